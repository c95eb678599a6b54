//! All that a turn is given. It comes from one generation, so a reload cannot change a turn halfway.

use std::sync::Arc;

use greenroom_domain::{
    Lane, Scopes, Turn,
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

impl Brief {
    /// Asked anew each time, so that a channel that has just been closed counts as closed.
    pub fn scopes(&self) -> Scopes {
        let place = self.turn.setting();
        // A thread that is about to be opened is as open as its channel.
        let known =
            if self.turn.reply_place.parent == Some(self.turn.key.channel) { self.turn.trigger.place } else { place };
        Scopes::at(&self.fleet, &place, self.link.openness(&known), self.turn.lane_owner())
    }

    pub fn lane(&self) -> Lane {
        let is_apart = self.fleet.keeps_apart(&self.bot.spec, &self.turn.setting());
        if is_apart { Lane::User(self.turn.lane_owner()) } else { Lane::Channel }
    }

    /// By the first model.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.models.first().map_or(text.len(), |option| option.model.count_tokens(text))
    }
}

pub struct ModelOption {
    pub choice: ModelChoice,
    pub model: Arc<dyn ChatModel>,
    pub limiter: Arc<dyn Limiter>,
    pub breaker: Arc<Breaker>,
}
