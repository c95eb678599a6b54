//! What a running fleet reports about itself.

use serde::{Deserialize, Serialize};

use crate::{BotKey, Decision, MessageId, Outcome, TurnKey};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FleetStatus {
    /// Every bot that is not parked is connected, there is at least one, and the fleet is not shutting down.
    pub ready: bool,
    pub generation: u64,
    /// Why the files on disk are not the ones that are running.
    pub rejected_reload: Option<String>,
    /// Changed keys that take effect at the next start.
    pub needs_restart: Vec<String>,
    pub bots: Vec<BotStatus>,
    /// Absent in the moments of starting and stopping.
    pub tree: Option<ActorStatus>,
    /// Restarts since start-up, including those of actors that have since retired.
    pub restarts: Vec<RestartCount>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BotStatus {
    pub name: BotKey,
    pub connected: bool,
    /// Why it has stopped for good, and what to change.
    pub parked: Option<String>,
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

/// Something that the fleet just did.
#[derive(Clone, Debug)]
pub enum Activity {
    Decided { message: MessageId, decisions: Vec<Decision> },
    TurnEnded { turn: TurnKey, outcome: Outcome },
    Reloaded { generation: u64, changes: Vec<String> },
    ReloadRejected { why: String },
}
