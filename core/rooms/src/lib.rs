//! Voice rooms: who is in them, what counts as said, and one floor for all who speak.
//!
//! ```text
//! ears → room (barge-in, transcript, filler) → the channel, as a message → turn
//!      → performance (speech plugin → synthesis → floor) → the bot's call
//! ```
//!
//! `rules` has no I/O and no clock. What must outlive an actor is in [`VoiceRooms`] or in the store.

mod actors;
mod adult;
mod commands;
mod floor;
mod memo;
mod nodes;
mod obey;
mod performance;
mod room;
mod rules;
mod seam;

use std::{collections::BTreeMap, sync::Arc};

use greenroom_domain::{ChannelId, ports::Voices};
use greenroom_runtime::Host;
use parking_lot::Mutex;
use tokio::sync::watch;

pub use self::rules::calibration::{CARRIERS, Mishearing, mishearing};
use self::{
    room::Room,
    rules::{orders::Orders, presence::Plan},
};

pub struct VoiceRooms {
    host: Host,
    voices: Arc<dyn Voices>,
    in_cluster: bool,
    /// Every room in the file. One that another node hosts stays empty here.
    rooms: Mutex<BTreeMap<ChannelId, Arc<Room>>>,
    orders: watch::Sender<Orders>,
    /// Held while the orders are being changed, so that they change here in the order in which they were stored.
    changing_orders: tokio::sync::Mutex<()>,
    plan: watch::Sender<Plan>,
    /// Sent when a bot enters or leaves a call, or its call changes.
    seating: watch::Sender<()>,
    /// Sent when a session that has given up is to try again.
    retries: watch::Sender<()>,
    closing: watch::Sender<bool>,
}

impl VoiceRooms {
    pub fn new(host: Host, voices: Arc<dyn Voices>) -> Self {
        let (rooms, orders, changing_orders, plan, seating, retries, closing) = Default::default();
        let in_cluster = host.fleet().cluster.is_some();
        Self { host, voices, in_cluster, rooms, orders, changing_orders, plan, seating, retries, closing }
    }

    fn room(&self, id: ChannelId) -> Option<Arc<Room>> {
        self.rooms.lock().get(&id).cloned()
    }

    fn all_rooms(&self) -> Vec<Arc<Room>> {
        self.rooms.lock().values().cloned().collect()
    }
}
