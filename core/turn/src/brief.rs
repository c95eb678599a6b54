//! All that a turn is given. It comes from one generation, so a reload cannot change a turn halfway.

use std::sync::Arc;

use greenroom_domain::{
    BotKey, ChannelId, Lane, Scopes, Turn, TurnKey,
    ports::{Call, ChatModel, DiscordLink, Member, PersonaChain, Store},
    spec::{Fleet, ModelChoice},
};
use greenroom_output::Redactor;

use crate::{Breaker, Feature, Limiter, Toolbox};

pub struct Brief {
    pub turn: Turn,
    pub fleet: Arc<Fleet>,
    pub bot: Member,
    /// The fleet's other bots in this channel.
    pub others: Vec<Member>,
    /// For names and files. A turn sends nothing itself.
    pub link: Arc<dyn DiscordLink>,
    /// For the history.
    pub store: Arc<dyn Store>,
    pub persona: Arc<dyn PersonaChain>,
    /// The model, then its fallbacks.
    pub models: Vec<ModelOption>,
    pub redactor: Redactor,
    pub call: Call,
    pub features: Arc<[Arc<dyn Feature>]>,
    pub toolbox: Arc<dyn Toolbox>,
    /// For a member: who delegated, from the turn's own bot on. `bot` is then the member, and `turn` its leader's.
    pub leaders: Vec<BotKey>,
    /// Empty for the turn's own bot. For a member, it tells this task from the turn's others, after a crash too.
    pub part: String,
}

impl Brief {
    /// Names this work, in the same way in every attempt. It begins with [`Self::prefix_of`] its turn.
    pub fn id(&self) -> String {
        Self::prefix_of(&self.turn.key) + &self.part
    }

    pub fn prefix_of(TurnKey { channel, cause, bot }: &TurnKey) -> String {
        format!("{channel}/{cause}/{bot}/")
    }

    /// Where its cards and notices go. A thread that the reply would open is opened now.
    pub async fn venue(&self) -> ChannelId {
        venue(&self.turn, &*self.link).await
    }

    /// Asked anew each time, so that a channel that has just been closed counts as closed.
    pub fn scopes(&self) -> Scopes {
        let place = self.turn.setting();
        // A thread that is about to be opened is as open as its channel.
        let known =
            if self.turn.reply_place.parent == Some(self.turn.key.channel) { self.turn.trigger.place } else { place };
        Scopes::at(&self.fleet, &place, self.link.openness(&known), self.turn.lane_owner())
    }

    /// Whether the model is shown nothing of the conversation.
    pub fn is_isolated(&self) -> bool {
        self.turn.trigger.occasion.as_ref().is_some_and(|occasion| occasion.is_isolated)
    }

    /// Whether the reply will be heard. A member's is only read, by its leader.
    pub fn is_aloud(&self) -> bool {
        self.turn.trigger.aloud && self.leaders.is_empty()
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

/// As [`Brief::venue`].
pub async fn venue(turn: &Turn, link: &dyn DiscordLink) -> ChannelId {
    let TurnKey { channel, cause, .. } = turn.key;
    let is_unopened = turn.reply_place.parent == Some(channel) && link.place_of(turn.reply_place.channel).is_none();
    if is_unopened && link.open_thread(channel, cause, &thread_title(turn)).await.is_err() {
        return channel;
    }
    turn.reply_place.channel
}

pub fn thread_title(turn: &Turn) -> String {
    const LONGEST: usize = 60;
    let words = turn.trigger.row.text.as_str().split_whitespace().filter(|word| !word.starts_with('<'));
    let title: String = words.collect::<Vec<_>>().join(" ").chars().take(LONGEST).collect();
    if title.is_empty() { turn.trigger.row.author.person.name.clone() } else { title }
}

pub struct ModelOption {
    pub choice: ModelChoice,
    pub model: Arc<dyn ChatModel>,
    pub limiter: Arc<dyn Limiter>,
    pub breaker: Arc<Breaker>,
}
