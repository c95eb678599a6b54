//! What a running fleet reports about itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    BotKey, ClusterStatus, Decision, MessageId, ModelKey, Outcome, Person, RoomStatus, TurnKey, UnixMs, Usage,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FleetStatus {
    /// Every bot that is not parked is connected, there is at least one, and the fleet is not shutting down. A node
    /// of a cluster goes by its own bots, of which it may have none, and needs its lease.
    pub ready: bool,
    pub generation: u64,
    pub holds: Holds,
    /// An earlier generation runs in place of the files on disk, until they change.
    pub rolled_back: bool,
    /// The alerts that stand. With any, the fleet is degraded.
    pub troubles: Vec<Trouble>,
    /// Why the files on disk are not the ones that are running.
    pub rejected_reload: Option<String>,
    /// Changed keys that take effect at the next start.
    pub needs_restart: Vec<String>,
    pub bots: Vec<BotStatus>,
    #[serde(default)]
    pub rooms: Vec<RoomStatus>,
    /// Absent in the moments of starting and stopping.
    pub tree: Option<ActorStatus>,
    /// Restarts since start-up, including those of actors that have since retired.
    pub restarts: Vec<RestartCount>,
    /// In a cluster `bots` and `rooms` are the whole fleet's, and the rest is of the node that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterStatus>,
}

/// What operators have switched off. It holds across restarts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holds {
    /// Every bot is disconnected.
    pub out: bool,
    /// When `out` was last lifted. Nothing said before then is answered.
    pub lifted_at: UnixMs,
    pub paused: BTreeSet<BotKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum HoldChange {
    Pause { bot: BotKey },
    Resume { bot: BotKey },
    Out,
    Lift,
}

impl Holds {
    pub fn apply(&mut self, change: HoldChange, now: UnixMs) {
        match change {
            HoldChange::Pause { bot } => self.paused.extend([bot]),
            HoldChange::Resume { bot } => self.paused.retain(|paused| *paused != bot),
            HoldChange::Out => self.out = true,
            HoldChange::Lift if self.out => (self.out, self.lifted_at) = (false, now),
            HoldChange::Lift => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trouble {
    pub watchdog: String,
    /// A name from the file, or a fixed phrase.
    pub subject: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BotStatus {
    pub name: BotKey,
    pub connected: bool,
    /// Why it has stopped for good, and what to change.
    pub parked: Option<String>,
    /// Why it is waiting to connect, if that is to spare Discord's quotas.
    pub held_back: Option<String>,
    /// The node of a cluster that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// Why no node of a cluster holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unplaced: Option<String>,
}

/// Who is heard in a voice room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloorStatus {
    /// The bot that is speaking.
    pub holder: Option<BotKey>,
    /// The names of the people who are speaking.
    pub speaking: Vec<String>,
    /// The names of the other people in the room.
    pub silent: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActorStatus {
    pub kind: String,
    /// From `fleet.yaml`, so actors may share one: a thread has its parent's.
    pub name: String,
    /// Unique among its siblings.
    pub id: String,
    pub state: ActorState,
    pub restarts: u64,
    pub mailbox_depth: usize,
    pub last_failure: Option<String>,
    pub children: Vec<ActorStatus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActorState {
    Up,
    Restarting,
    Parked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RestartCount {
    pub kind: String,
    pub name: String,
    pub count: u64,
}

impl ActorStatus {
    /// This actor and all below it, parents first.
    pub fn walk(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::walk)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnStats {
    /// The last one that was asked.
    pub model: Option<ModelKey>,
    /// Requests to models, retries and fallbacks included.
    pub requests: u32,
    pub usage: Usage,
    /// By stage, and `total`.
    pub seconds: BTreeMap<String, f64>,
}

/// Something that the fleet just did.
#[derive(Clone, Debug)]
pub enum Activity {
    /// Something was said in a voice room: a person's transcript, or what was played of a bot's speech.
    Spoken {
        message: MessageId,
        speaker: Person,
        text: String,
    },
    Decided {
        message: MessageId,
        decisions: Vec<Decision>,
    },
    TurnEnded {
        turn: TurnKey,
        outcome: Outcome,
        stats: TurnStats,
    },
    Reloaded {
        generation: u64,
        changes: Vec<String>,
        needs_restart: Vec<String>,
    },
    ReloadRejected {
        why: String,
    },
}
