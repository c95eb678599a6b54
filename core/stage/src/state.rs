//! Everything that the stage knows, behind one lock, so that all changes and their events have one order.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::RateLimit;
use crate::activity::Log;
use crate::bot::BotState;
use crate::error::{Result, unknown};
use crate::gateway::Gateway;
use crate::slash::Uses;
use crate::taps::Taps;
use crate::voice::Voice;
use crate::world::World;

pub struct Shared {
    pub state: Mutex<State>,
    pub changed: watch::Sender<()>,
    pub shutdown: CancellationToken,
}

impl Shared {
    /// Runs `change` under the lock, then wakes whoever waits on the stage.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.send_replace(());
        result
    }
}

pub struct State {
    pub world: World,
    pub bots: BTreeMap<u64, BotState>,
    /// Who last held each token.
    pub tokens: HashMap<String, u64>,
    pub gateway: Gateway,
    pub voice: Voice,
    pub taps: Taps,
    pub uses: Uses,
    pub log: Log,
    pub rate_limit: Option<RateLimit>,
}

impl State {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            world: World::new(format!("http://{address}/attachments")),
            bots: BTreeMap::new(),
            tokens: HashMap::new(),
            gateway: Gateway::new(format!("ws://{address}")),
            voice: Voice::default(),
            taps: Taps::default(),
            uses: Uses::default(),
            log: Log::default(),
            rate_limit: None,
        }
    }

    pub fn bot(&mut self, id: u64) -> Result<&mut BotState> {
        self.bots.get_mut(&id).ok_or(unknown("bot", id))
    }

    pub fn bot_with_token(&mut self, token: &str) -> Option<(u64, &mut BotState)> {
        let id = *self.tokens.get(token)?;
        self.bots.get_mut(&id).filter(|bot| bot.token.as_deref() == Some(token)).map(|bot| (id, bot))
    }
}

/// Appends `item`, and returns the oldest one if that had to make room.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: usize) -> Option<T> {
    queue.push_back(item);
    if queue.len() > limit { queue.pop_front() } else { None }
}
