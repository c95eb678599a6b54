//! The addresses of the channels that are awake. Sending and retiring share one lock, so no message is left at the
//! address of a channel that has retired.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use greenroom_domain::{ChannelId, Place};
use greenroom_supervise::{Address, Undelivered};
use parking_lot::Mutex;

use super::Notice;

const MAILBOX: usize = 512;

type Awake = HashMap<ChannelId, (Place, Address<Notice>)>;

pub struct Directory {
    awake: Mutex<Awake>,
    pub(super) supervisor: Address<()>,
    pub(super) is_sweep_due: AtomicBool,
}

impl Default for Directory {
    fn default() -> Self {
        Self { awake: Mutex::default(), supervisor: Address::new(1), is_sweep_due: false.into() }
    }
}

impl Directory {
    /// Wakes the channel if need be.
    pub fn tell(&self, place: Place, notice: Notice) -> Result<(), Undelivered<Notice>> {
        self.address(&mut self.awake.lock(), place).try_send(notice)
    }

    pub fn tell_if_awake(&self, channel: ChannelId, notice: Notice) {
        if let Some((_, address)) = self.awake.lock().get(&channel) {
            let _ = address.try_send(notice);
        }
    }

    /// Lets a reader of history go no faster than the channel decides. It gives up on one that is stuck.
    pub async fn await_room(&self, channel: ChannelId) {
        let is_crowded = || self.awake.lock().get(&channel).is_some_and(|(_, address)| address.depth() > MAILBOX / 4);
        for _ in (0..1000).take_while(|_| is_crowded()) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub fn wake(&self, place: Place) {
        self.address(&mut self.awake.lock(), place);
    }

    /// Has the store searched for work that no actor knows of.
    pub fn sweep(&self) {
        self.is_sweep_due.store(true, Ordering::Relaxed);
        let _ = self.supervisor.try_send(());
    }

    /// While no channel runs.
    pub fn forget_all(&self) {
        self.awake.lock().clear();
    }

    pub(super) fn entries(&self) -> Vec<(Place, Address<Notice>)> {
        self.awake.lock().values().cloned().collect()
    }

    pub(super) fn lists(&self, channel: ChannelId, address: &Address<Notice>) -> bool {
        self.awake.lock().get(&channel).is_some_and(|(_, listed)| listed.is(address))
    }

    /// Returns whether the channel may end, which it may not while it has mail.
    pub(super) fn retire(&self, channel: ChannelId) -> bool {
        let mut awake = self.awake.lock();
        awake.get(&channel).is_none_or(|(_, address)| address.depth() == 0) && {
            awake.remove(&channel);
            true
        }
    }

    fn address<'a>(&self, awake: &'a mut Awake, place: Place) -> &'a Address<Notice> {
        let (_, address) = awake.entry(place.channel).or_insert_with(|| {
            // If its mailbox is full, it has yet to look.
            let _ = self.supervisor.try_send(());
            (place, Address::new(MAILBOX))
        });
        address
    }
}
