//! The seam through which voice rooms join the fleet. What a person says enters as a message, so it passes the same
//! gate, routers, caps and budgets as text; only its turn's delivery differs.

mod host;
mod services;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{ports::StoreResult, *};
use greenroom_supervise::ChildSpec;
pub use host::{Changes, Host};
use serde_json::Value;
pub(crate) use services::Services;
pub use services::Voice;
use tokio::sync::watch;

use crate::Draft;

#[async_trait]
pub trait Rooms: Send + Sync {
    /// The supervisor of the rooms.
    fn actor(self: Arc<Self>) -> ChildSpec;

    /// A bot's `voice` actor for one server.
    fn session(self: Arc<Self>, bot: &BotKey, server: ServerId) -> ChildSpec;

    /// Reads its stored state, at the start and after a restore.
    async fn recall(&self) -> StoreResult<()>;

    fn cue(&self, message: &Message) -> Cue;

    /// Carries out a person's message if it is a voice command, and gives every bot's verdict on it. `addressed` are
    /// the bots that would otherwise have answered.
    async fn obey(&self, message: &Message, addressed: &[BotKey]) -> Option<Verdict>;

    /// Something said aloud has been decided.
    fn decided(&self, message: &Message, decisions: &[Decision]);

    fn has_opted_out(&self, person: UserId) -> bool;

    /// The model that an operator has chosen for this bot's speech.
    fn chosen_model(&self, bot: &BotKey) -> Option<ModelKey>;

    /// Absent if the bot is not in that room.
    fn performance(self: Arc<Self>, room: ChannelId, bot: &BotKey) -> Option<Arc<dyn Performance>>;

    async fn order(&self, order: VoiceOrder) -> Result<String, String>;

    /// Answers [`Host::ask`] and [`Host::ask_others`].
    async fn asked(&self, _question: Value) -> Result<Value, String> {
        Err("the rooms take no questions".into())
    }

    /// In a cluster, only of the rooms whose bots this node holds.
    fn status(&self) -> Vec<RoomStatus>;

    /// Leaves every call, for a shutdown. Waits briefly for that.
    async fn close(&self);
}

/// One reply on its way into a room.
#[async_trait]
pub trait Performance: Send + Sync {
    /// Speaks the draft as it grows. Dropping this stops the sound.
    async fn run(&self, drafts: watch::Receiver<Draft>) -> Result<(), Halted>;

    /// The words that have reached the room.
    fn said(&self) -> String;

    /// Why it did not finish, if the room or the speech was the cause.
    fn halted(&self) -> Option<Halted>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halted {
    Interrupted,
    Failed(String),
}
