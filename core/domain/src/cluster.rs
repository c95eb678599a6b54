//! What the nodes of a cluster know of each other, and what an operator is shown of that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{BotKey, RoomStatus, Trouble};

/// What a node is, and what its files let it run. It changes seldom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeCard {
    pub name: String,
    pub release: String,
    /// As [`crate::spec::ClusterSpec::files`].
    pub files: BTreeMap<String, String>,
    pub offers: Vec<Offer>,
    /// It takes no bot, and gives up those that another node can run.
    pub is_draining: bool,
}

/// A bot that a node may run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub bot: BotKey,
    /// A digest of its token.
    pub login: String,
    /// The first of the bots with which it has to share a node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<BotKey>,
}

/// How a node is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeReport {
    pub generation: u64,
    /// Of the bots that it holds, as are the next two.
    pub connected: BTreeSet<BotKey>,
    pub parked: BTreeMap<BotKey, String>,
    pub held_back: BTreeMap<BotKey, String>,
    pub rooms: Vec<RoomStatus>,
    pub troubles: Vec<Trouble>,
    /// Its files on disk were rejected, and are not what it runs.
    pub has_rejected_reload: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClusterStatus {
    /// The name of the node that was asked.
    pub node: String,
    /// Why it has no lease, or cannot renew it. `nodes` is then as it last saw them.
    pub cut_off: Option<String>,
    pub lease_seconds: f64,
    /// The oldest first.
    pub nodes: Vec<NodeStatus>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeStatus {
    pub name: String,
    /// Its fencing number, which is higher each time that a node joins.
    pub fence: u64,
    pub release: String,
    pub generation: u64,
    pub state: NodeState,
    /// It is the node that was asked.
    pub is_self: bool,
    /// It does what one node must do for the whole fleet.
    pub leads: bool,
    /// On the database's clock, as is the next.
    pub up_seconds: f64,
    pub lease_left_seconds: f64,
    /// Those whose leases it holds.
    pub bots: Vec<BotKey>,
    /// The files in which it differs from the node that was asked.
    pub differs: Vec<String>,
    pub has_rejected_reload: bool,
    /// Its alerts that stand.
    pub troubles: Vec<Trouble>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeState {
    #[default]
    Up,
    /// It has missed renewals, and loses its bots unless it is back before its lease ends.
    Late,
    Draining,
    /// It has joined, and takes no bot until it has read its state.
    Starting,
}

impl NodeState {
    pub const ALL: [Self; 4] = [Self::Up, Self::Late, Self::Draining, Self::Starting];

    pub fn label(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Late => "late",
            Self::Draining => "draining",
            Self::Starting => "starting",
        }
    }
}

/// What a drain did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drained {
    pub node: String,
    pub moved: Vec<BotKey>,
    /// No other node can run these.
    pub kept: Vec<BotKey>,
}
