//! An entry of `models`, and a bot's use of one.

use std::{path::PathBuf, time::Duration};

use super::{AgentProgram, Price};
use crate::{ModelKey, Secret};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelSpec {
    pub provider: Provider,
    /// Requests at once, over all bots. Defaults to 4 for a server and 1 for `local`.
    pub concurrency: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provider {
    OpenAi {
        /// Such as `http://127.0.0.1:11434/v1`, with no trailing slash.
        url: String,
        model: String,
        key: Option<Secret>,
        /// `max_tokens`, or `max_completion_tokens` for servers that demand it.
        max_tokens_field: String,
    },
    Anthropic {
        /// What comes before `/v1/messages`, with no trailing slash.
        url: String,
        model: String,
        key: Option<Secret>,
    },
    Local(LocalSource),
    /// A bot that has this model has no other.
    Acp(AgentProgram),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalSource {
    Hub { repo: String, revision: Option<String> },
    Folder(PathBuf),
}

/// A model's own settings, with the bot's `model_settings` laid over them.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelChoice {
    pub model: ModelKey,
    pub settings: ModelSettings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelSettings {
    /// For the whole reply.
    pub timeout: Duration,
    /// For any one wait on the model.
    pub idle_timeout: Duration,
    /// After this long without progress, a turn lets the next one start.
    pub stall_after: Duration,
    /// Prompt and reply together.
    pub context_tokens: usize,
    pub max_tokens: usize,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub top_k: Option<usize>,
    pub frequency_penalty: Option<f64>,
    pub presence_penalty: Option<f64>,
    pub seed: Option<u64>,
    pub stop: Vec<String>,
    /// Further fields for the request body.
    pub extra: serde_json::Map<String, serde_json::Value>,
    /// The model's template opens the reasoning itself, so only a closing tag shows in the output.
    pub starts_in_reasoning: bool,
    /// Post nothing until the reply is complete.
    pub whole_reply: bool,
    /// It accepts images.
    pub vision: bool,
    /// `tool_calls: text`: tools are described in the prompt, for a model or server that has no field for them.
    pub calls_as_text: bool,
    /// Further tries after a failure that may pass, made only while nothing of the reply has shown.
    pub retries: u32,
    pub price: Option<Price>,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(180),
            idle_timeout: Duration::from_secs(60),
            stall_after: Duration::from_secs(10),
            context_tokens: 4096,
            max_tokens: 1024,
            temperature: None,
            top_p: None,
            top_k: None,
            frequency_penalty: None,
            presence_penalty: None,
            seed: None,
            stop: Vec::new(),
            extra: serde_json::Map::new(),
            starts_in_reasoning: false,
            whole_reply: false,
            vision: false,
            calls_as_text: false,
            retries: 2,
            price: None,
        }
    }
}
