//! What is recorded of each decided message, so that it can be decided again under another configuration.

use serde::{Deserialize, Serialize};

use super::{Space, SpaceKey};
use crate::{Author, BotKey, LastAnswer, Message, MessageId, RoleId, ServerId, UnixMs, UserId, Verdict};

/// One pass of the gate and the routers over one message. A late copy makes a further pass, for other bots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    /// With secrets masked, and without the text and links that no router is given.
    pub message: Message,
    /// It is the whole of a fleet bot's reply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reply: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_behalf_of: Option<Author>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_answer: Option<LastAnswer>,
    pub at: UnixMs,
    /// Not one number, since JSON readers round those above 2^53.
    pub seed: [u32; 2],
    /// Before stops, caps and budgets. Each with the bots that got it.
    pub verdicts: Vec<(Verdict, Vec<BotKey>)>,
    /// What the routers overwrote in their state, by which it can be wound back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwritten: Vec<Overwritten>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overwritten {
    pub space: SpaceKey,
    pub key: String,
    pub value: Option<String>,
}

/// The fleet's bots in one server or, with none, all of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    pub server: Option<ServerId>,
    pub bots: Vec<(BotKey, Option<UserId>, Option<RoleId>)>,
}

/// A message's id, and which pass over it this was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrafficCursor(pub MessageId, pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrafficPage {
    /// Newest first.
    pub traffic: Vec<Traffic>,
    /// Absent on the last page.
    pub older: Option<TrafficCursor>,
    /// Like `spaces`, only on the first page, and as they stood with it.
    pub rosters: Vec<Roster>,
    pub spaces: Vec<(SpaceKey, Space)>,
}
