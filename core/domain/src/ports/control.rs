//! The one way in which the command line and the web reach a running fleet.

use std::{fs::File, sync::Arc};

use async_trait::async_trait;
use futures::stream::BoxStream;

use super::{ApiRequest, ApiResult, MessageReport, StoreError, TrafficCursor, TrafficPage};
use crate::{Activity, BotKey, Drained, FleetStatus, HoldChange, MessageId, VoiceOrder};

#[async_trait]
pub trait Control: Send + Sync {
    fn status(&self) -> FleetStatus;

    /// What the fleet does from now on. A reader that falls far behind misses some.
    fn activity(&self) -> BoxStream<'static, Activity>;

    /// Reads the files again, changed or not, and gives parked bots another try.
    fn reload(&self);

    /// Kills the actors of this kind and name, as a drill. Returns how many there were.
    fn kill(&self, kind: &str, name: &str) -> usize;

    /// Like `kill`, but each panics in its next handler.
    fn panic(&self, kind: &str, name: &str) -> usize;

    /// Returns once the change is stored. `Out` returns only once every bot has disconnected.
    async fn hold(&self, change: HoldChange) -> Result<(), ControlError>;

    /// Restarts a bot's actors, parked or not. Returns once it has connected again.
    async fn restart(&self, bot: BotKey) -> Result<(), ControlError>;

    /// Returns what was done, once it is done: a bot has joined, left, or finished speaking.
    async fn voice(&self, order: VoiceOrder) -> Result<String, ControlError>;

    /// Has a node of a cluster hand its bots over, or with `lift` take bots again. No `node` means the one that is
    /// asked. Returns once all that can move have moved.
    async fn drain(&self, _node: Option<String>, _lift: bool) -> Result<Drained, ControlError> {
        Err(ControlError::no_cluster())
    }

    /// Returns to the good generation before the running one. Returns what that changed.
    async fn roll_back(&self) -> Result<Vec<String>, ControlError>;

    /// As [`super::Archive::export`].
    async fn export(&self, to: Arc<File>) -> Result<u64, StoreError>;

    /// As [`super::Archive::restore`]. Turns that are running when their rows are replaced end.
    async fn restore(&self, from: Arc<File>, replace: bool) -> Result<u64, StoreError>;

    /// Whether no message awaits a decision and no turn is queued or running.
    async fn is_idle(&self) -> Result<bool, StoreError>;

    /// Absent for a message that no bot has seen.
    async fn report(&self, message: MessageId) -> Result<Option<MessageReport>, StoreError>;

    /// Hands a request to the feature whose route it is.
    async fn serve(&self, request: ApiRequest) -> ApiResult;

    /// As [`super::Store::traffic`].
    async fn traffic(&self, before: Option<TrafficCursor>) -> Result<TrafficPage, StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum ControlError {
    #[error("the fleet has no bot `{0}`")]
    NoSuchBot(BotKey),
    /// It could not be done, or could not be confirmed. The text says which.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ControlError {
    pub fn no_cluster() -> Self {
        Self::Failed("this fleet is no cluster, so there is no node to hand its bots to".into())
    }
}
