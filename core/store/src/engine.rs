//! What the operations need of a database.

use std::{fs::File, sync::Arc, time::Duration};

use greenroom_domain::{
    BotKey,
    ports::{Epoch, StoreResult},
};

use crate::{archive::merge::Terms, txn::Txn};

/// How long a call waits for its database.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub trait Engine: Send + Sync + 'static {
    fn take_ownership(&self) -> impl Future<Output = StoreResult<Epoch>> + Send;

    /// For an operation that writes nothing.
    fn read<T: Send + 'static>(&self, op: impl Op<T>) -> impl Future<Output = StoreResult<T>> + Send;

    /// As if no other operation ran meanwhile. One that fails writes nothing.
    fn write<T: Send + 'static>(&self, fence: Fence, op: impl Op<T>) -> impl Future<Output = StoreResult<T>> + Send;

    /// One step of the engine's own upkeep. Returns whether there is no more to do for now.
    fn tidy(&self) -> impl Future<Output = StoreResult<bool>> + Send;

    fn export(&self, to: Arc<File>) -> impl Future<Output = StoreResult<u64>> + Send;

    fn restore(&self, from: Arc<File>, terms: Terms) -> impl Future<Output = StoreResult<u64>> + Send;
}

/// An engine may run several clones of it, of which only the last counts, so it touches nothing but its transaction.
pub trait Op<T>: FnOnce(&mut Txn) -> StoreResult<T> + Clone + Send + 'static {}

impl<T, F: FnOnce(&mut Txn) -> StoreResult<T> + Clone + Send + 'static> Op<T> for F {}

/// What a writer must be. An epoch from `take_ownership` holds every bot.
pub enum Fence {
    Living(Epoch),
    Holder(Epoch, BotKey),
    /// The bot is its own, or nobody's.
    NoOtherHolder(Epoch, BotKey),
}

impl Fence {
    pub fn epoch(&self) -> Epoch {
        let (Self::Living(epoch) | Self::Holder(epoch, _) | Self::NoOtherHolder(epoch, _)) = self;
        *epoch
    }
}

impl From<Epoch> for Fence {
    fn from(epoch: Epoch) -> Self {
        Self::Living(epoch)
    }
}
