//! The one way in which the command line and the web reach a running fleet.

use async_trait::async_trait;
use futures::stream::BoxStream;

use super::{MessageReport, StoreError};
use crate::{Activity, FleetStatus, MessageId};

#[async_trait]
pub trait Control: Send + Sync {
    fn status(&self) -> FleetStatus;

    /// What the fleet does from now on. A reader that falls far behind misses some.
    fn activity(&self) -> BoxStream<'static, Activity>;

    /// Reads the files again, changed or not, and gives parked bots another try.
    fn reload(&self);

    /// Kills the actors of this kind and name, as a drill. Returns how many there were.
    fn kill(&self, kind: &str, name: &str) -> usize;

    /// Whether no message awaits a decision and no turn is queued or running.
    async fn is_idle(&self) -> Result<bool, StoreError>;

    /// Absent for a message that no bot has seen.
    async fn report(&self, message: MessageId) -> Result<Option<MessageReport>, StoreError>;
}
