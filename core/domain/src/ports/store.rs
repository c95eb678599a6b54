//! The durable record of messages, exchanges and turns. Each operation is atomic, and survives a crash of the
//! process once it has returned.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Record, Roster, Space, SpaceChange, SpaceKey, Traffic, TrafficCursor, TrafficPage};
use crate::{
    Allowance, Author, BotKey, ChannelId, Decision, HistoryRow, HoldChange, Holds, Keep, Lane, LastAnswer, Message,
    MessageId, Nonce, Outcome, Place, Reason, SentChunk, TextReply, Trigger, Turn, TurnKey, UnixMs, Usage, UserId,
    Verdict, spec::RateLimit,
};

pub type StoreResult<T> = Result<T, StoreError>;

/// Identifies the current owner of the fleet's work. A write under an older epoch is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u64);

#[async_trait]
pub trait Store: Send + Sync {
    /// Becomes the owner, fencing off the one before. It is refused while any node of a cluster lives.
    async fn take_ownership(&self) -> StoreResult<Epoch>;

    /// Takes one gateway's copy of a message: dedupes it, updates history, and puts it in the inbox if it needs a
    /// decision.
    async fn admit(&self, epoch: Epoch, copy: MessageCopy) -> StoreResult<Admission>;

    /// Records every verdict on a message and empties its place in the inbox. Each answer that passes dedupe, stop,
    /// cap and budget becomes a turn.
    async fn reserve(&self, epoch: Epoch, request: Reservation) -> StoreResult<Reserved>;

    /// Records why a copy was set aside unread, for the bots that have no verdict yet. Returns what it recorded.
    async fn note(&self, epoch: Epoch, about: About, decisions: Vec<Decision>) -> StoreResult<Vec<Decision>>;

    /// Takes a turn to run it. An earlier attempt may have used all that it held, so a later one must hold anew.
    async fn claim(&self, epoch: Epoch, turn: TurnKey, now: UnixMs) -> StoreResult<Claim>;

    /// Why this turn may no longer send, if there is a reason.
    async fn cancellation(&self, turn: TurnKey) -> StoreResult<Option<Reason>>;

    /// Stores the intent to post, so that the echo is known as ours. For a cancelled turn it gives the reason instead.
    async fn begin_send(&self, epoch: Epoch, intent: SendIntent) -> StoreResult<Option<Reason>>;

    /// Records what Discord now shows of a turn's reply.
    async fn record_sent(&self, epoch: Epoch, turn: TurnKey, place: Place, sent: Vec<SentChunk>) -> StoreResult<()>;

    /// Records a post that is no turn's, so that no copy of it is ever acted on.
    async fn record_notice(&self, epoch: Epoch, message: MessageId) -> StoreResult<()>;

    /// Ends a turn: its chunks join the history, its budget is squared, and an answer's completion record enters
    /// the inbox for the other bots, and is returned.
    async fn settle(&self, epoch: Epoch, settlement: Settlement) -> StoreResult<Option<Inbound>>;

    /// For a model call that is no turn's. The error is the key of a budget that has no room.
    async fn hold_budget(&self, epoch: Epoch, held: Vec<Allowance>, now: UnixMs) -> StoreResult<Result<(), String>>;

    async fn square_budget(&self, epoch: Epoch, held: Vec<Allowance>, usage: Usage, now: UnixMs) -> StoreResult<()>;

    async fn stop(&self, epoch: Epoch, stop: Stop) -> StoreResult<()>;

    /// Forgets deleted messages, and cancels the turns that answer them.
    async fn delete(&self, epoch: Epoch, channel: ChannelId, messages: Vec<MessageId>) -> StoreResult<()>;

    /// A channel's undecided messages, oldest first. Each read counts as an attempt at the oldest.
    async fn inbox(&self, epoch: Epoch, channel: ChannelId) -> StoreResult<Vec<Inbound>>;

    /// A channel's turns that have not settled, in order.
    async fn open_turns(&self, channel: ChannelId) -> StoreResult<Vec<Turn>>;

    /// Every place with an undecided message or an open turn.
    async fn busy_places(&self) -> StoreResult<Vec<Place>>;

    /// The newest rows, oldest first. A thread's history begins with the message that it was opened from.
    async fn history(&self, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>>;

    async fn report(&self, message: MessageId) -> StoreResult<Option<MessageReport>>;

    /// As [`super::PluginState::read`].
    async fn spaces(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>>;

    /// As [`super::PluginState::write`].
    async fn write_spaces(&self, epoch: Epoch, changes: Vec<SpaceChange>) -> StoreResult<bool>;

    async fn write_roster(&self, epoch: Epoch, roster: Roster) -> StoreResult<()>;

    /// With no cursor, the newest.
    async fn traffic(&self, before: Option<TrafficCursor>) -> StoreResult<TrafficPage>;

    async fn holds(&self) -> StoreResult<Holds>;

    /// Returns the holds as they then are.
    async fn change_holds(&self, epoch: Epoch, change: HoldChange, now: UnixMs) -> StoreResult<Holds>;

    /// A memo is the private state of one part of the program, such as a gateway's session. No rule reads one.
    async fn memo(&self, key: String) -> StoreResult<Option<String>>;

    /// No value removes it. One that is not written for a long time is pruned.
    async fn write_memo(&self, epoch: Epoch, key: String, value: Option<String>, now: UnixMs) -> StoreResult<()>;
}

#[derive(Clone, Debug)]
pub struct MessageCopy {
    /// The bot whose gateway delivered it, and the others that are known to see its channel.
    pub seen_by: Vec<BotKey>,
    /// With secrets masked.
    pub message: Message,
    pub row: HistoryRow,
    pub keep: Keep,
    /// An older message only updates the history.
    pub answerable_from: MessageId,
}

/// The ids that a decision rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct About {
    pub message: MessageId,
    pub place: Place,
    pub author: UserId,
    pub author_kind: crate::AccountKind,
}

impl About {
    pub fn of(message: &Message) -> Self {
        let (author, author_kind) = (message.author.id(), message.author.person.kind);
        Self { message: message.id, place: message.place, author, author_kind }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    Granted(Box<Turn>),
    /// With the key that sets the budget.
    OverBudget(String),
    Settled,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admission {
    /// A turn or an alert of this fleet sent it.
    Ours,
    /// Seen already, overtaken by an edit, or deleted.
    NothingToDecide,
    /// It only updates the history.
    TooOld,
    Undecided(Box<Inbound>),
}

/// A message in the inbox.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inbound {
    pub message: Message,
    pub row: HistoryRow,
    pub receipt: Receipt,
    /// Empty on a completion record, which no gateway delivered.
    pub seen_by: Vec<BotKey>,
    /// Bots that have a turn for it, or a final verdict on this text.
    pub decided: Vec<BotKey>,
    /// Present on a completion record.
    pub handoff: Option<Handoff>,
    /// What its author was last told in this channel.
    pub last_answer: Option<LastAnswer>,
    /// How many times it has been the oldest when the inbox was read back.
    pub attempts: u32,
}

/// Names one state of a message in the inbox, so that deciding it cannot swallow a later edit or copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub message: MessageId,
    pub fingerprint: u64,
    pub serial: u32,
}

/// What a finished answer passes on to the turns that it causes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handoff {
    pub exchange: MessageId,
    pub on_behalf_of: Option<Author>,
    pub parts: Vec<MessageId>,
}

#[derive(Clone, Debug)]
pub struct Reservation {
    pub trigger: Trigger,
    /// One for each entry of the inbox that this decides.
    pub receipts: Vec<Receipt>,
    pub origin: Origin,
    pub proposals: Vec<Proposal>,
    pub caps: Caps,
    pub reply_place: Place,
    pub keep: Keep,
    /// What the routers read and wrote.
    pub spaces: Vec<SpaceChange>,
    pub traffic: Option<Traffic>,
    /// The trigger's row is a voice message's transcript, which replaces its row in the history.
    pub is_transcript: bool,
    pub now: UnixMs,
}

/// How a message finds its exchange.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A human whom some bot here admits. `calls_a_bot` is set when they mention or reply to any bot account.
    AllowedHuman {
        calls_a_bot: bool,
    },
    Handoff {
        exchange: MessageId,
        on_behalf_of: Option<Author>,
    },
    OutsideBot {
        reopen_after_ms: Option<i64>,
    },
    /// A schedule, or anything else that begins work with no message.
    Occasion {
        on_behalf_of: Option<Author>,
    },
    /// A stop, or an author whom no bot admits.
    Bystander,
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub decision: Decision,
    pub allowances: Vec<Allowance>,
    pub rate_limit: Option<RateLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caps {
    pub max_bot_turns: u32,
    pub replies_per_bot: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reserved {
    /// As recorded: a refused answer has become a silence, and bots that already had a turn are left out.
    pub decisions: Vec<Decision>,
    pub turns: Vec<Turn>,
    /// Nothing was stored, because the routers' state has changed since they read it.
    pub is_outdated: bool,
}

#[derive(Clone, Debug)]
pub struct SendIntent {
    pub nonce: Nonce,
    pub author: UserId,
    /// With the chunk's position in the reply. Absent for an alert.
    pub turn: Option<(TurnKey, usize)>,
    pub now: UnixMs,
}

#[derive(Clone, Debug)]
pub struct Settlement {
    pub turn: TurnKey,
    pub outcome: Outcome,
    /// The bot's own account. Absent if it never connected, in which case nothing was sent.
    pub author: Option<Author>,
    /// The reply before splitting.
    pub whole: TextReply,
    pub asks_question: bool,
    /// For a turn in a voice room: what reached the room, under an id of the fleet's own. It is all that the history
    /// and the other bots get.
    pub said: Option<SentChunk>,
    /// Features' records, which are shelved if this settles the turn.
    pub shelved: Vec<(String, Record)>,
    /// As [`BotReport::trail`].
    pub trail: Vec<String>,
    pub usage: Usage,
    pub now: UnixMs,
}

/// Closes the exchanges in a channel that were opened before `message`, whenever they come to light.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub message: MessageId,
    pub channel: ChannelId,
    /// Absent for an operator, who stops everyone's.
    pub opened_by: Option<UserId>,
    /// Empty: every bot.
    pub bots: Vec<BotKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageReport {
    /// Absent if only its deletion, or the fleet's own sending of it, was seen.
    pub about: Option<About>,
    /// This fleet sent it.
    pub ours: bool,
    pub deleted: bool,
    /// The exchange that it opened or joined, and who opened that.
    pub exchange: Option<(MessageId, UserId)>,
    /// Empty while it awaits a decision.
    pub bots: Vec<BotReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotReport {
    pub bot: BotKey,
    pub verdict: Verdict,
    /// How its turn ended, once it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// The messages of its reply, once its turn has ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<MessageId>,
    /// What its turn did on the way: tools, delegations, corrections. It holds no argument and no result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trail: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum StoreError {
    #[error("another process has taken over this fleet's store")]
    Fenced,
    #[error("{0}")]
    Unavailable(String),
    /// The request was wrong, and nothing has changed.
    #[error("{0}")]
    Refused(String),
    #[error("the store is damaged: {0}")]
    Damaged(String),
}
