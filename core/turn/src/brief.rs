//! All that a turn is given. It comes from one generation, so a reload cannot change a turn halfway.

use std::sync::Arc;

use greenroom_domain::{
    Turn,
    ports::{Call, ChatModel, DiscordLink, Member, PersonaChain},
    spec::{Fleet, ModelChoice},
};
use greenroom_output::Redactor;

use crate::{Breaker, ContextSource, Limiter};

pub struct Brief {
    pub turn: Turn,
    pub fleet: Arc<Fleet>,
    pub bot: Member,
    /// The fleet's other bots in this channel.
    pub others: Vec<Member>,
    /// For names and files. A turn sends nothing itself.
    pub link: Arc<dyn DiscordLink>,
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
    pub breaker: Arc<Breaker>,
}
