//! What the nodes of a cluster share besides the store: leases, locks and mail. All time is the database's.
//!
//! A node's epoch is its fencing number. Once its lease has ended, nothing is ever again done under that epoch: each
//! write of the [`super::Store`], and each call here that takes it, is [`super::StoreError::Fenced`]. So are `claim`,
//! `begin_send` and `record_sent` for a turn whose bot it does not hold, and `settle` if another node holds that bot.
//!
//! A call waits for a database that is away, up to a deadline, and takes effect at most once. Only `renew` is tried
//! just once.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;

use super::{Epoch, StoreResult};
use crate::{BotKey, NodeCard, NodeReport, Offer};

/// So many nodes can be alive at once.
pub const MOST_NODES: usize = 256;

#[async_trait]
pub trait Commons: Send + Sync {
    /// Gives a new epoch, higher than any before, and fences off whoever called `take_ownership`.
    async fn join(&self, card: NodeCard, lease: Duration) -> StoreResult<Admitted>;

    /// Begins the lease anew, unless it has ended. No other call can hold it up.
    async fn renew(&self, epoch: Epoch) -> StoreResult<()>;

    /// Ends the lease now, which frees its bots and locks. It succeeds if the lease has ended already.
    async fn leave(&self, epoch: Epoch) -> StoreResult<()>;

    /// Replaces whichever is given.
    async fn publish(&self, epoch: Epoch, card: Option<NodeCard>, report: Option<NodeReport>) -> StoreResult<()>;

    /// As it stood at one moment. It costs little when only the times have changed.
    async fn roll(&self) -> StoreResult<Roll>;

    /// Takes each bot of which no living node holds the name or the login. Returns those of them that it now holds.
    async fn take(&self, epoch: Epoch, bots: Vec<Offer>) -> StoreResult<Vec<BotKey>>;

    /// Passes over those that it does not hold.
    async fn release(&self, epoch: Epoch, bots: Vec<BotKey>) -> StoreResult<()>;

    /// `Fenced` unless it holds this bot now.
    async fn confirm(&self, epoch: Epoch, bot: BotKey) -> StoreResult<()>;

    /// Returns whether this epoch now has the lock, as it may have had already.
    async fn try_lock(&self, epoch: Epoch, name: String) -> StoreResult<bool>;

    /// Does nothing if another has it.
    async fn unlock(&self, epoch: Epoch, name: String) -> StoreResult<()>;

    /// A letter of any size, to one node or else to all the others. It is lost if its reader is not listening.
    async fn send(&self, from: Epoch, to: Option<Epoch>, letter: String) -> StoreResult<()>;

    /// For whoever last joined through this value. It is for one reader, and dropping it loses nothing.
    async fn receive(&self) -> Mail;

    /// What other epochs have shelved or removed since this last returned, or else since `join`. It includes all that
    /// was committed before the call. It is for one reader.
    async fn shelf_changes(&self, epoch: Epoch) -> StoreResult<ShelfChanges>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Admitted {
    pub epoch: Epoch,
    /// No other living node has it.
    pub slot: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Roll {
    /// Those whose leases have not ended, by epoch.
    pub nodes: Vec<Enrolled>,
    pub leases: Arc<BTreeMap<BotKey, Lease>>,
}

#[derive(Clone, Debug)]
pub struct Enrolled {
    pub epoch: Epoch,
    pub card: Arc<NodeCard>,
    pub report: Arc<NodeReport>,
    /// Since it joined.
    pub age: Duration,
    pub lease: Duration,
    /// Since it last renewed.
    pub silence: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    /// The bot is free unless this is one of the roll's nodes.
    pub holder: Epoch,
    pub login: String,
    /// The holder's name, which outlasts it. A bot that was released has no lease at all.
    pub node: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mail {
    Letter {
        from: Epoch,
        text: String,
    },
    /// `shelf_changes` may have news.
    Shelves,
    /// Listening has begun or was interrupted, or the reader fell behind, so letters may have been lost.
    Missed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShelfChanges {
    pub keys: Vec<String>,
    /// The whole store has been replaced.
    pub was_restored: bool,
}
