//! An entry of `channels`.

use std::time::Duration;

use super::{AgentSettings, RoomSettings, WatchSettings};
use crate::{BotKey, ChannelId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChannelSpec {
    pub name: String,
    pub id: ChannelId,
    pub mode: ChannelMode,
    /// Channels with the same one share what is remembered from them.
    pub scope: Option<String>,
    pub settings: ChannelSettings,
    pub agent: AgentSettings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChannelMode {
    Shared,
    /// These bots need no address here. `bot` takes one name or a list.
    Home(Vec<BotKey>),
    /// Gets the alerts, and is otherwise shared.
    Ops,
    /// `voice` or `private_voice`. Its text chat is shared.
    Voice(RoomSettings),
}

impl ChannelSpec {
    pub fn room(&self) -> Option<&RoomSettings> {
        match &self.mode {
            ChannelMode::Voice(room) => Some(room),
            _ => None,
        }
    }
}

/// The defaults also govern DMs and undeclared channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelSettings {
    pub max_bot_turns: u32,
    pub replies_per_bot: u32,
    /// `names: anywhere`, as against `names: addressed`.
    pub names_anywhere: bool,
    pub follow_up: Option<Duration>,
    pub reopen_after: Option<Duration>,
    /// How long an outside bot must have stopped posting and editing before its message is acted on.
    pub settle: Duration,
    pub auto_thread: bool,
    pub watch: WatchSettings,
}

impl Default for ChannelSettings {
    fn default() -> Self {
        Self {
            max_bot_turns: 8,
            replies_per_bot: 1,
            names_anywhere: false,
            follow_up: None,
            reopen_after: None,
            settle: Duration::from_millis(1500),
            auto_thread: false,
            watch: WatchSettings::default(),
        }
    }
}
