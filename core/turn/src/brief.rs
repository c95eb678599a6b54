//! All that a turn is given. It comes from one generation, so a reload cannot change a turn halfway.

use std::sync::Arc;

use greenroom_domain::{
    Turn,
    ports::{Call, ChatModel, Member, PersonaChain},
    spec::{Fleet, ModelChoice},
};
use greenroom_output::Redactor;

use crate::{ContextSource, Limiter};

pub struct Brief {
    pub turn: Turn,
    pub fleet: Arc<Fleet>,
    pub bot: Member,
    /// The fleet's other bots in this channel.
    pub others: Vec<Member>,
    /// The name of the role or channel with this id.
    pub label: Box<dyn Fn(u64) -> Option<String> + Send + Sync>,
    pub sources: Vec<Arc<dyn ContextSource>>,
    pub persona: Arc<dyn PersonaChain>,
    /// The model, then its fallbacks.
    pub models: Vec<ModelOption>,
    pub redactor: Redactor,
    pub call: Call,
}

pub struct ModelOption {
    pub choice: ModelChoice,
    pub model: Arc<dyn ChatModel>,
    pub limiter: Arc<dyn Limiter>,
}
