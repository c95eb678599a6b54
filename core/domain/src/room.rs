//! What operators tell voice rooms, and what the rooms report.

use serde::{Deserialize, Serialize};

use crate::{BotKey, spec::Listening};

/// Rooms go by their names in the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case", deny_unknown_fields)]
pub enum VoiceOrder {
    /// With no room, its own.
    Join {
        bot: BotKey,
        room: Option<String>,
    },
    Leave {
        bot: BotKey,
    },
    Say {
        bot: BotKey,
        text: String,
    },
    Listen {
        room: String,
        mode: Listening,
    },
    /// `name` is one of the bot's models or a key of `speech.tts`. With none, it goes back to what the file says.
    Use {
        bot: BotKey,
        name: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomStatus {
    pub name: String,
    pub listen: Listening,
    /// People in it, heard or not.
    pub people: usize,
    /// Why a private room is neither hearing nor speaking.
    pub paused: Option<String>,
    /// Nobody is speaking, being transcribed or being spoken to.
    pub is_quiet: bool,
    #[serde(default)]
    pub floor: crate::FloorStatus,
    pub sessions: Vec<SessionStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionStatus {
    pub bot: BotKey,
    pub links: Links,
    /// Why it is not in the call.
    pub trouble: Option<String>,
}

/// The evidence that a call works, from end to end. It starts afresh with each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    pub joined: bool,
    pub encrypted: bool,
    pub heard: bool,
    pub transcribed: bool,
    pub routed: bool,
    pub answered: bool,
    pub played: bool,
    /// It is encrypted and not deaf, and the room has someone to listen to.
    pub listening: bool,
}

impl Links {
    pub fn labelled(self) -> [(&'static str, bool); 8] {
        [
            ("joined", self.joined),
            ("encrypted", self.encrypted),
            ("heard", self.heard),
            ("transcribed", self.transcribed),
            ("routed", self.routed),
            ("answered", self.answered),
            ("played", self.played),
            ("listening", self.listening),
        ]
    }
}
