//! An entry of `bots`, with `defaults` applied.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use super::{
    AgentSettings, BotTools, Budget, CharacterSpec, ContextFile, Honesty, LearnSettings, Lore, ModelChoice,
    PluginChains, Presence, ProbeGuard, RateLimit, RecallSettings, Seed, TeamSpec, VoiceSpec,
};
use crate::{BotKey, ChannelId, RoleId, Secret, ServerId, UserId};

#[derive(Clone, Debug, PartialEq)]
pub struct BotSpec {
    pub key: BotKey,
    /// What it is called in prompts: `name`, else the key with a capital.
    pub name: String,
    /// Everything that it answers to: key, name and aliases, without repeats.
    pub names: Vec<String>,
    pub token_env: String,
    pub token: Secret,
    /// Whether to ask Discord for the Message Content intent.
    pub message_content: bool,
    /// Empty for a bot with a card.
    pub persona: String,
    pub persona_file: Option<PathBuf>,
    pub character: Option<CharacterSpec>,
    /// It speaks only in age-restricted channels.
    pub adult: bool,
    pub lore: Option<Arc<dyn Lore>>,
    pub seed: Option<Seed>,
    pub context_files: Vec<ContextFile>,
    pub recall: RecallSettings,
    pub learn: LearnSettings,
    /// The model, then its fallbacks. Never empty.
    pub models: Vec<ModelChoice>,
    /// Absent: any channel.
    pub channels: Option<BTreeSet<ChannelId>>,
    pub allow: Allow,
    pub deny: Deny,
    pub rules: Vec<RouteRule>,
    pub plugins: PluginChains,
    pub history: HistorySettings,
    pub reactions: Reactions,
    pub typing: bool,
    pub presence: Presence,
    pub budget: Budget,
    pub rate_limit: Option<RateLimit>,
    pub restart: RestartSettings,
    /// Absent: it never joins a call.
    pub voice: Option<VoiceSpec>,
    pub tools: BotTools,
    pub agent: AgentSettings,
    pub team: TeamSpec,
    pub honesty: Honesty,
    /// Absent: it is off.
    pub probe_guard: Option<ProbeGuard>,
    /// The only node of a cluster that may run it. Absent: any.
    pub node: Option<String>,
}

impl BotSpec {
    /// A bot with every optional key absent.
    pub fn new(key: &str, token_env: &str, token: Secret, model: ModelChoice) -> Self {
        let mut letters = key.chars();
        Self {
            key: key.into(),
            name: letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
            names: vec![key.into()],
            token_env: token_env.into(),
            token,
            message_content: true,
            persona: String::new(),
            persona_file: None,
            character: None,
            adult: false,
            lore: None,
            seed: None,
            context_files: Vec::new(),
            recall: RecallSettings::default(),
            learn: LearnSettings::default(),
            models: vec![model],
            channels: None,
            allow: Allow::default(),
            deny: Deny::default(),
            rules: Vec::new(),
            plugins: PluginChains::default(),
            history: HistorySettings::default(),
            reactions: Reactions::default(),
            typing: true,
            presence: Presence::default(),
            budget: Budget::default(),
            rate_limit: None,
            restart: RestartSettings::default(),
            voice: None,
            tools: BotTools::default(),
            agent: AgentSettings::default(),
            team: TeamSpec::default(),
            node: None,
            honesty: Honesty::default(),
            probe_guard: Some(ProbeGuard::default()),
        }
    }

    /// Those for speech first.
    pub fn all_models(&self) -> impl Iterator<Item = &ModelChoice> {
        self.voice.iter().flat_map(|voice| &voice.models).chain(&self.models)
    }
}

/// Who may use a bot, besides the operators.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allow {
    /// `"*"` under `users`: every human.
    pub everyone: bool,
    /// An id listed here is admitted even if it is a bot's or a webhook's.
    pub users: BTreeSet<UserId>,
    pub roles: BTreeSet<RoleId>,
    /// Empty: any server.
    pub servers: BTreeSet<ServerId>,
    pub bots: AllowBots,
    pub dms: AllowDms,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AllowBots {
    #[default]
    None,
    Fleet,
    All,
}

/// Who may write to a bot directly, besides the operators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AllowDms {
    None,
    /// The people listed by id under `users`.
    #[default]
    Listed,
    /// Also those whom `"*"` admits.
    All,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deny {
    pub users: BTreeSet<UserId>,
    pub roles: BTreeSet<RoleId>,
}

/// Matches when each list that is not empty has a match. The first rule that matches decides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RouteRule {
    pub channels: Vec<ChannelId>,
    pub users: Vec<UserId>,
    pub servers: Vec<ServerId>,
    pub contains: Vec<String>,
    pub starts_with: Vec<String>,
    /// `action: answer`, as against `action: ignore`.
    pub answer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HistorySettings {
    /// `scope: user`, as against `scope: channel`.
    pub per_user: bool,
    pub messages: usize,
    /// Whether prompts include people and outside bots who may not use this bot.
    pub bystanders: bool,
    /// Whether what no longer fits is summarised.
    pub summarize: bool,
}

impl HistorySettings {
    /// How many the store keeps. Messages wait there to be summarised until the bot next answers.
    pub fn stored(&self) -> usize {
        if self.summarize { self.messages.saturating_mul(4) } else { self.messages }
    }
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self { per_user: false, messages: 50, bystanders: false, summarize: false }
    }
}

/// Each is a Unicode emoji or a custom one as `name:id`; absent means no reaction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reactions {
    pub seen: Option<String>,
    pub answered: Option<String>,
    pub failed: Option<String>,
}

impl Default for Reactions {
    fn default() -> Self {
        Self { seen: Some("👀".into()), answered: Some("✅".into()), failed: Some("❌".into()) }
    }
}

/// A bot whose actors crash more than `max` times `within` a span is parked. `restart: never` is a `max` of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RestartSettings {
    pub max: u32,
    pub within: std::time::Duration,
}

impl Default for RestartSettings {
    fn default() -> Self {
        Self { max: 5, within: std::time::Duration::from_secs(60) }
    }
}
