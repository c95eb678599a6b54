//! What was settled on the command line. The rest is asked, or takes its default.

use std::path::PathBuf;

use greenroom_domain::{ChannelId, UserId};

#[derive(Debug, Default)]
pub struct Wishes {
    pub file: PathBuf,
    /// By name.
    pub bots: Vec<String>,
    pub persona: Option<String>,
    /// Standard input has one token on a line for each bot.
    pub tokens_on_stdin: bool,
    /// Nothing is asked, and what has a default takes it.
    pub takes_defaults: bool,
}

/// For a new fleet.
#[derive(Debug, Default)]
pub struct FleetWishes {
    pub model_url: Option<String>,
    pub model: Option<String>,
    pub key_env: Option<String>,
    pub is_local: bool,
    /// Where a model server is looked for.
    pub candidates: Vec<String>,
    pub operators: Vec<UserId>,
    pub channels: Vec<(Option<String>, ChannelId)>,
    pub ops_channel: Option<ChannelId>,
    pub listen: Option<String>,
    pub api_url: Option<String>,
}

/// For a bot that joins a fleet.
#[derive(Debug, Default)]
pub struct BotWishes {
    pub token_env: Option<String>,
    /// A key of `models`.
    pub model: Option<String>,
    /// Keys of `channels`, or ids.
    pub channels: Vec<String>,
}

/// Where Ollama, LM Studio, llama.cpp and vLLM listen unless told otherwise.
pub const USUAL_SERVERS: [&str; 4] =
    ["http://127.0.0.1:11434/v1", "http://127.0.0.1:1234/v1", "http://127.0.0.1:8080/v1", "http://127.0.0.1:8000/v1"];

/// It quotes nothing, since people paste tokens in the wrong place.
pub fn parse_id(text: &str) -> Result<u64, String> {
    let digits = Some(text.trim()).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    digits.and_then(|digits| digits.parse().ok()).filter(|id| *id > 0).ok_or_else(|| {
        "an id is digits alone: turn on Developer Mode in Discord, then right-click and choose Copy ID".into()
    })
}
