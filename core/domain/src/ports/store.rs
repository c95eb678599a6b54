//! The durable record of messages, exchanges and turns. Each operation is atomic, and survives a crash of the
//! process once it has returned.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{
    Author, BotKey, ChannelId, Decision, HistoryRow, Keep, Lane, LastAnswer, Message, MessageId, Nonce, Outcome, Place,
    Reason, SentChunk, TextReply, Trigger, Turn, TurnKey, UnixMs, UserId, Verdict,
};

pub type StoreResult<T> = Result<T, StoreError>;

/// Identifies the current owner of the fleet's work. A write under an older epoch is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u64);

#[async_trait]
pub trait Store: Send + Sync {
    /// Becomes the owner, fencing off the one before.
    async fn take_ownership(&self) -> StoreResult<Epoch>;

    /// Takes one gateway's copy of a message: dedupes it, updates history, and puts it in the inbox if it needs a
    /// decision.
    async fn admit(&self, epoch: Epoch, copy: MessageCopy) -> StoreResult<Admission>;

    /// Records every verdict on a message and empties its place in the inbox. Each answer that passes dedupe, stop,
    /// cap and budget becomes a turn.
    async fn reserve(&self, epoch: Epoch, request: Reservation) -> StoreResult<Reserved>;

    /// Records why a copy was set aside unread, for the bots that have no verdict yet. Returns what it recorded.
    async fn note(&self, epoch: Epoch, message: MessageId, decisions: Vec<Decision>) -> StoreResult<Vec<Decision>>;

    /// Takes a turn to run it. Absent if it has settled.
    async fn claim(&self, epoch: Epoch, turn: TurnKey) -> StoreResult<Option<Turn>>;

    /// Why this turn may no longer send, if there is a reason.
    async fn cancellation(&self, turn: TurnKey) -> StoreResult<Option<Reason>>;

    /// Stores the intent to post, so that the echo is known as ours. For a cancelled turn it gives the reason instead.
    async fn begin_send(&self, epoch: Epoch, intent: SendIntent) -> StoreResult<Option<Reason>>;

    /// Records what Discord now shows of a turn's reply.
    async fn record_sent(&self, epoch: Epoch, turn: TurnKey, place: Place, sent: Vec<SentChunk>) -> StoreResult<()>;

    /// Ends a turn: its chunks join the history, its budget is squared, and an answer's completion record enters
    /// the inbox for the other bots, and is returned.
    async fn settle(&self, epoch: Epoch, settlement: Settlement) -> StoreResult<Option<Inbound>>;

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

    /// Drops some of the records written before `cutoff`, other than history and open work. Returns whether a pass
    /// over the whole store is complete.
    async fn prune(&self, epoch: Epoch, cutoff: UnixMs) -> StoreResult<bool>;
}

#[derive(Clone, Debug)]
pub struct MessageCopy {
    /// The bot whose gateway delivered it, and the others that are known to see its channel.
    pub seen_by: Vec<BotKey>,
    /// With secrets masked.
    pub message: Message,
    pub row: HistoryRow,
    pub keep: Keep,
    pub now: UnixMs,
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
    /// The date in the fleet's timezone, as `YYYY-MM-DD`.
    pub day: String,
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
    /// A stop, or an author whom no bot admits.
    Bystander,
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub decision: Decision,
    pub budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub tokens_per_day: u64,
    /// The most that one turn can use.
    pub tokens_per_turn: u64,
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
}

#[derive(Clone, Debug)]
pub struct SendIntent {
    pub nonce: Nonce,
    pub author: UserId,
    /// Absent for an alert.
    pub turn: Option<TurnKey>,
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
    pub tokens_used: u64,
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
    pub bots: Vec<BotReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotReport {
    pub bot: BotKey,
    pub verdict: Verdict,
    /// How its turn ended, once it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("another process has taken over this fleet's store")]
    Fenced,
    #[error("{0}")]
    Unavailable(String),
    #[error("the store is damaged: {0}")]
    Damaged(String),
}
