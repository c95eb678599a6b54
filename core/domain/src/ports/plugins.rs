//! Chains of WASM plugins. The types mirror `wit/`, which documents each field.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use super::{PluginState, Role, ScratchState};
use crate::{
    BotKey, Message, Person, Place, RoleId, UserId, Verdict,
    spec::{BotSpec, Passage, PluginSource, PluginSpec},
};

/// Each method compiles and probes a whole chain, off the async threads. Equal bytes are compiled once.
#[async_trait]
pub trait PluginHost: Send + Sync {
    async fn router(&self, chain: &[PluginSpec]) -> Result<Arc<dyn RouterChain>, Vec<PluginLoadError>>;
    async fn persona(&self, chain: &[PluginSpec]) -> Result<Arc<dyn PersonaChain>, Vec<PluginLoadError>>;
    async fn speech(&self, chain: &[PluginSpec]) -> Result<Arc<dyn SpeechChain>, Vec<PluginLoadError>>;

    /// Compiles a file and says what it is, without running it.
    async fn describe(&self, file: &PluginSource) -> Result<PluginDescription, PluginLoadError>;

    /// The plugins of living chains that have been taken out for failing.
    fn quarantined(&self) -> Vec<Quarantined>;

    /// Takes out again those of `earlier` that living chains still have, unchanged.
    fn resume_quarantine(&self, earlier: Vec<Quarantined>);
}

#[async_trait]
pub trait RouterChain: Send + Sync {
    /// One verdict for each candidate, in their order.
    async fn route(&self, call: Call, request: RouteRequest) -> Result<Vec<Verdict>, PluginFailure>;
}

#[async_trait]
pub trait PersonaChain: Send + Sync {
    async fn shape_prompt(&self, call: Call, scene: Arc<Scene>, prompt: Prompt) -> Result<Prompt, PluginFailure>;
    fn begin_reply(&self, call: Call, scene: Arc<Scene>) -> Box<dyn Shaper>;
}

pub trait SpeechChain: Send + Sync {
    fn begin_speech(&self, call: Call, bot: BotKey) -> Box<dyn Shaper>;
}

/// One reply on its way through a chain. It keeps, for each plugin, the text so far.
#[async_trait]
pub trait Shaper: Send {
    /// When a plugin ends the reply, those after it see their segment as the last.
    async fn shape(&mut self, text: String, last: bool) -> Result<Shaped, PluginFailure>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaped {
    pub text: String,
    pub end: bool,
}

/// All that a call may depend on, besides its arguments and settings.
#[derive(Clone)]
pub struct Call {
    /// In the fleet's timezone.
    pub now: ZonedDateTime,
    pub seed: u64,
    pub state: Arc<dyn PluginState>,
}

impl Call {
    /// With state that starts empty and is stored nowhere.
    pub fn scratch(now: ZonedDateTime, seed: u64) -> Self {
        Self { now, seed, state: Arc::new(ScratchState::default()) }
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("now", &self.now).field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// A bot of the fleet, as one server knows it. Plugins get its names and ids, and nothing else of the spec.
#[derive(Clone, Debug)]
pub struct Member {
    pub spec: Arc<BotSpec>,
    pub user: Option<UserId>,
    pub role: Option<RoleId>,
}

#[derive(Clone, Debug)]
pub struct RouteRequest {
    pub message: Arc<Message>,
    pub from_operator: bool,
    pub channel_name: Option<String>,
    pub names_anywhere: bool,
    pub summons: Vec<String>,
    pub candidates: Vec<Candidate>,
    /// With the candidates, every bot that may be in this server: this is how an account is known to be a fleet bot.
    pub others: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub member: Member,
    pub at_home: bool,
    pub following_up: bool,
    pub asked_question: bool,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub bot: Member,
    pub others: Vec<Member>,
    pub speaker: Person,
    pub people: Vec<Person>,
    /// Ids and names of roles and channels.
    pub labels: Vec<(u64, String)>,
    pub place: Place,
    pub channel_name: Option<String>,
    pub portrayal: Portrayal,
}

/// What a prompt is made from besides the persona and the history. The card is in the bot's spec.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Portrayal {
    /// The entries that are active, with their macros as they were written.
    pub lore: Vec<Passage>,
    /// How the person being answered has asked to be described.
    pub speaker_persona: Option<String>,
    /// Present while the bot has said nothing in this scene: what it is taken to have opened it with.
    pub greeting: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    pub system: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub role: Role,
    pub speaker: Option<String>,
    /// The account behind `speaker`, since two people may share a name. Set it whenever `speaker` is set.
    pub author: Option<UserId>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PluginDescription {
    /// `router`, `persona` or `speech`.
    pub world: String,
    /// Of the contract that it was built against.
    pub version: String,
    /// The interfaces that it can call, with their versions.
    pub imports: Vec<String>,
    pub sha256: String,
    /// What each call takes of `limits.memory` before it begins.
    pub initial_memory_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarantined {
    /// Stands for the file's content, and the entry's settings and limits.
    pub fingerprint: String,
    pub plugin: String,
    /// Its last failure, as in [`PluginFailure::cause`].
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct PluginLoadError {
    /// Position in the chain.
    pub index: usize,
    pub cause: String,
    pub remedy: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("plugin {plugin} {cause}")]
pub struct PluginFailure {
    /// A file's stem, or `builtin-router` and the like.
    pub plugin: String,
    /// Completes the sentence, as in "ran past its 1s limit".
    pub cause: String,
}
