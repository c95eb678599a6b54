//! What a feature may ask of the fleet. The provided methods are those of a fleet that is not running.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{
    BotKey, ChannelId, HistoryText, MessageId, UnixMs, UserId, Verdict,
    ports::{ApiError, ApiRequest, ApiResult, Control, DiscordLink, Epoch, SendError, Storage, StoreResult},
    spec::Fleet,
};
use greenroom_output::Redactor;
use serde_json::Value;

use crate::{Brief, Changed, Lock, Notice, Peer, Shelf, Summons};

const NOT_RUNNING: &str = "the fleet is not running";

#[async_trait]
pub trait Backstage: Send + Sync {
    /// The newest generation's.
    fn fleet(&self) -> Arc<Fleet>;

    fn store(&self) -> &Arc<dyn Storage>;

    /// It changes when a node joins its cluster again, so neither it nor a `shelf` is to be kept.
    fn epoch(&self) -> Epoch;

    fn now(&self) -> UnixMs;

    /// An item after each reload, and each time that a bot connects, disconnects or moves, or another node leads.
    /// Several may come as one.
    fn changes(&self) -> BoxStream<'static, ()>;

    /// Absent for a bot that is parked or no longer in the file. That of a bot which another node holds knows its
    /// servers, but no voice channel's occupants, and makes no request.
    fn link(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>>;

    /// Alerts the operators on a change of state. No `trouble` means that `subject` is well.
    fn observe(&self, subject: &str, trouble: Option<String>);

    /// By the bot's first model.
    fn count_tokens(&self, bot: &BotKey, text: &str) -> usize;

    /// Asks a bot's models something whose answer is not posted, within their limits and the budgets. The answer is
    /// cleaned and masked, and is empty if the model chose silence.
    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String>;

    fn shelf(&self) -> Shelf {
        Shelf::new(self.store().clone(), self.epoch())
    }

    fn redactor(&self) -> Redactor {
        Redactor::new(&self.fleet().secrets)
    }

    /// A parked bot has no gateway, but may still make requests.
    fn link_even_if_parked(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        self.link(bot)
    }

    /// For a feature through which operators run the fleet.
    fn control(&self) -> Option<Arc<dyn Control>> {
        None
    }

    /// An id for a summons. Each is higher than the last.
    fn mint(&self) -> MessageId {
        MessageId::first_at(self.now()).as_own()
    }

    /// Returns the verdict, once it and any turn are stored, or `None` if this id has had its summons. After an
    /// error, such as a bot that has not yet connected, the same summons may be made again.
    async fn summon(&self, _summons: Summons) -> Result<Option<Verdict>, String> {
        Err(NOT_RUNNING.into())
    }

    /// For a few minutes, posting again under the same `key` gives the same message. It waits for a bot that is
    /// connecting, and is refused while the fleet is out.
    async fn post(&self, _bot: &BotKey, _key: &str, _notice: Notice) -> Result<MessageId, SendError> {
        Err(SendError::Unavailable(NOT_RUNNING.into()))
    }

    async fn edit(&self, _bot: &BotKey, _message: MessageId, _notice: Notice) -> Result<(), SendError> {
        Err(SendError::Unavailable(NOT_RUNNING.into()))
    }

    /// The first bot in the file that can post there now.
    fn poster(&self, _channel: ChannelId) -> Option<BotKey> {
        None
    }

    /// The brief with which a member does `task` for `leader`. `call` is unique within the turn.
    fn understudy(&self, _leader: &Brief, _member: &BotKey, _call: &str, _task: &str) -> Option<Brief> {
        None
    }

    /// Hands a request to the feature whose route it is.
    async fn serve(&self, _request: ApiRequest) -> ApiResult {
        Err(ApiError::Conflict(NOT_RUNNING.into()))
    }

    /// As `observe`, for work that this node does as `peer`. The alert ends unannounced when another node has the work.
    fn observe_as(&self, _peer: Peer, subject: &str, trouble: Option<String>) {
        self.observe(subject, trouble);
    }

    /// This node's name. Absent on one machine.
    fn node(&self) -> Option<String> {
        None
    }

    /// Whether this very node is `peer`. `post`, `edit` and `summon` work for a bot wherever it is.
    fn is(&self, _peer: &Peer) -> bool {
        true
    }

    /// Excludes whoever else asks for `name` in a cluster, on this node too. On one machine it excludes nobody. A node
    /// that has died keeps it until its lease ends.
    async fn lock(&self, _name: &str) -> StoreResult<Lock> {
        Ok(Lock::default())
    }

    /// What other nodes have changed under this prefix of [`crate::Feature::follows`], up to this moment. A key is
    /// given again until `caught_up` has been called.
    async fn changed_elsewhere(&self, _prefix: &'static str) -> StoreResult<Changed> {
        Ok(Changed::default())
    }

    fn caught_up(&self, _prefix: &'static str, _with: &Changed) {}

    /// Calls [`crate::Feature::asked`] on a node, which may be this one. After an error it may have been called or not.
    async fn ask(&self, _peer: Peer, _feature: &'static str, _question: Value) -> Result<Value, String> {
        Err(NOT_RUNNING.into())
    }

    /// As `ask`, of every other node, by name.
    async fn ask_others(&self, _feature: &'static str, _question: Value) -> Vec<(String, Result<Value, String>)> {
        Vec::new()
    }

    /// Has [`crate::Feature::serve`] called on a node, which may be this one.
    async fn forward(&self, _peer: Peer, request: ApiRequest) -> ApiResult {
        self.serve(request).await
    }
}

#[derive(Clone, Debug)]
pub struct Pondering {
    pub bot: BotKey,
    /// Whose place in the model's queue it takes.
    pub channel: ChannelId,
    /// Whose budget pays.
    pub payer: UserId,
    pub system: String,
    /// Cut in the middle if it does not fit.
    pub text: String,
    pub max_tokens: usize,
}

/// The store of a fleet that is not running.
pub struct Offstage {
    pub fleet: Arc<Fleet>,
    pub store: Arc<dyn Storage>,
    pub epoch: Epoch,
    pub clock: fn() -> UnixMs,
}

#[async_trait]
impl Backstage for Offstage {
    fn fleet(&self) -> Arc<Fleet> {
        self.fleet.clone()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        &self.store
    }

    fn epoch(&self) -> Epoch {
        self.epoch
    }

    fn now(&self) -> UnixMs {
        (self.clock)()
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        futures::stream::pending().boxed()
    }

    fn link(&self, _: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        None
    }

    fn observe(&self, _: &str, _: Option<String>) {}

    fn count_tokens(&self, _: &BotKey, text: &str) -> usize {
        text.len().div_ceil(3)
    }

    async fn ponder(&self, _: Pondering) -> Result<HistoryText, String> {
        Err(NOT_RUNNING.into())
    }
}
