//! Keeps the orders in the store. They are one memo, which any node of a cluster may change.

use std::time::Duration;

use greenroom_domain::ports::StoreResult;
use tokio::time::timeout;

use crate::{VoiceRooms, rules::orders::Orders};

const MEMO: &str = "voice";
/// Beyond the default lease, for which a dead node keeps a lock.
const LOCK_WITHIN: Duration = Duration::from_secs(15);

impl VoiceRooms {
    pub(crate) async fn read_orders(&self) -> StoreResult<()> {
        let _turn = self.changing_orders.lock().await;
        let stored: Orders = self.host.recall(MEMO).await?.unwrap_or_default();
        self.orders.send_if_modified(|known| std::mem::replace(known, stored) != *known);
        Ok(())
    }

    /// Learns what other nodes have ordered.
    pub(crate) async fn catch_up(&self) -> StoreResult<()> {
        if self.in_cluster { self.read_orders().await } else { Ok(()) }
    }

    /// On one machine the change holds even if it cannot be stored: someone who opts out must not be heard meanwhile.
    /// A node transcribes nobody while it cannot read the orders.
    pub(crate) async fn change_orders(&self, change: impl FnOnce(&mut Orders)) -> Result<(), String> {
        let undone = |cause: String| format!("it could not be stored, so ask again: {cause}");
        let lock = timeout(LOCK_WITHIN, self.host.lock(MEMO)).await;
        let lock = lock.map_err(|_| undone("another node is changing the voice orders".into()))?;
        let _lock = lock.map_err(|error| undone(error.to_string()))?;
        self.catch_up().await.map_err(|error| undone(error.to_string()))?;

        let _turn = self.changing_orders.lock().await;
        let Some(orders) = self.changed_by(change) else { return Ok(()) };
        let stored = self.host.keep(MEMO, &orders).await;
        if let (true, Err(error)) = (self.in_cluster, &stored) {
            return Err(undone(error.to_string()));
        }
        self.orders.send_replace(orders);
        stored.map_err(|error| format!("it is done, but a restart would undo it: {error}"))
    }

    /// For what is noted again at every look, and so takes no lock unless it is news.
    pub(crate) async fn note_in_orders(&self, note: impl Fn(&mut Orders)) {
        if self.changed_by(&note).is_some() {
            let _ = self.change_orders(note).await;
        }
    }

    fn changed_by(&self, change: impl FnOnce(&mut Orders)) -> Option<Orders> {
        let mut orders = self.orders.borrow().clone();
        change(&mut orders);
        (*self.orders.borrow() != orders).then_some(orders)
    }
}
