//! What a feature may ask of the fleet. The provided methods are those of a fleet that is not running.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{
    BotKey, ChannelId, HistoryText, MessageId, UnixMs, UserId, Verdict,
    ports::{ApiError, ApiRequest, ApiResult, Control, DiscordLink, Epoch, SendError, Storage},
    spec::Fleet,
};
use greenroom_output::Redactor;

use crate::{Brief, Notice, Shelf, Summons};

const NOT_RUNNING: &str = "the fleet is not running";

#[async_trait]
pub trait Backstage: Send + Sync {
    /// The newest generation's.
    fn fleet(&self) -> Arc<Fleet>;

    fn store(&self) -> &Arc<dyn Storage>;

    fn epoch(&self) -> Epoch;

    fn now(&self) -> UnixMs;

    /// An item after each reload, and each time that a bot connects or disconnects. Several may come as one.
    fn changes(&self) -> BoxStream<'static, ()>;

    /// Absent for a bot that is parked or no longer in the file.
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
