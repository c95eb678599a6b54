//! The providers that Hermes knows by name and reaches with an API key.

pub struct Provider {
    /// Hermes's own, and then its aliases.
    pub names: &'static [&'static str],
    pub url: &'static str,
    /// The variable that overrides `url`.
    pub url_variable: &'static str,
    pub keys: &'static [&'static str],
}

/// Names for a server whose address the profile gives.
pub const CUSTOM: [&str; 6] = ["custom", "ollama", "vllm", "llamacpp", "llama.cpp", "llama-cpp"];

const fn provider(
    names: &'static [&'static str],
    url: &'static str,
    url_variable: &'static str,
    keys: &'static [&'static str],
) -> Provider {
    Provider { names, url, url_variable, keys }
}

/// In the order in which Hermes tries their keys when no provider is chosen.
#[rustfmt::skip]
pub const PROVIDERS: &[Provider] = &[
    provider(&["openrouter"], "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", &["OPENROUTER_API_KEY"]),
    provider(&["openai-api", "openai"], "https://api.openai.com/v1", "OPENAI_BASE_URL", &["OPENAI_API_KEY"]),
    provider(&["gemini", "google"], "https://generativelanguage.googleapis.com/v1beta/openai", "", &["GOOGLE_API_KEY", "GEMINI_API_KEY"]),
    provider(&["zai", "glm", "z-ai", "z.ai", "zhipu"], "https://api.z.ai/api/paas/v4", "GLM_BASE_URL", &["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"]),
    provider(&["kimi-coding", "kimi", "moonshot"], "https://api.moonshot.ai/v1", "KIMI_BASE_URL", &["KIMI_API_KEY", "KIMI_CODING_API_KEY"]),
    provider(&["kimi-coding-cn", "kimi-cn", "moonshot-cn"], "https://api.moonshot.cn/v1", "", &["KIMI_CN_API_KEY"]),
    provider(&["stepfun", "step"], "https://api.stepfun.ai/step_plan/v1", "STEPFUN_BASE_URL", &["STEPFUN_API_KEY"]),
    provider(&["arcee", "arcee-ai"], "https://api.arcee.ai/api/v1", "ARCEE_BASE_URL", &["ARCEEAI_API_KEY"]),
    provider(&["gmi", "gmi-cloud"], "https://api.gmi-serving.com/v1", "GMI_BASE_URL", &["GMI_API_KEY"]),
    provider(&["minimax"], "https://api.minimax.io/anthropic", "MINIMAX_BASE_URL", &["MINIMAX_API_KEY"]),
    provider(&["anthropic", "claude"], "https://api.anthropic.com", "ANTHROPIC_BASE_URL", &["ANTHROPIC_API_KEY"]),
    provider(&["alibaba"], "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_BASE_URL", &["DASHSCOPE_API_KEY"]),
    provider(&["minimax-cn"], "https://api.minimaxi.com/anthropic", "MINIMAX_CN_BASE_URL", &["MINIMAX_CN_API_KEY"]),
    provider(&["deepseek"], "https://api.deepseek.com/v1", "DEEPSEEK_BASE_URL", &["DEEPSEEK_API_KEY"]),
    provider(&["xai", "x-ai", "x.ai", "grok"], "https://api.x.ai/v1", "XAI_BASE_URL", &["XAI_API_KEY"]),
    provider(&["nvidia"], "https://integrate.api.nvidia.com/v1", "NVIDIA_BASE_URL", &["NVIDIA_API_KEY"]),
    provider(&["kilocode", "kilo"], "https://api.kilo.ai/api/gateway", "KILOCODE_BASE_URL", &["KILOCODE_API_KEY"]),
    provider(&["huggingface", "hf"], "https://router.huggingface.co/v1", "HF_BASE_URL", &["HF_TOKEN"]),
    provider(&["xiaomi", "mimo"], "https://api.xiaomimimo.com/v1", "XIAOMI_BASE_URL", &["XIAOMI_API_KEY"]),
    provider(&["tencent-tokenhub", "tencent"], "https://tokenhub.tencentmaas.com/v1", "TOKENHUB_BASE_URL", &["TOKENHUB_API_KEY"]),
    provider(&["ollama-cloud"], "https://ollama.com/v1", "OLLAMA_BASE_URL", &["OLLAMA_API_KEY"]),
    provider(&["lmstudio", "lm-studio", "lm_studio"], "http://127.0.0.1:1234/v1", "LM_BASE_URL", &["LM_API_KEY"]),
];
