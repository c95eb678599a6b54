//! What a node asks of the fleet that runs on it.

use std::collections::BTreeSet;

use greenroom_domain::{BotKey, NodeCard, NodeReport, ports::StoreResult};
use serde_json::Value;

use crate::View;

/// Any call may be dropped, or made again.
pub trait Tenant: Send + Sync + 'static {
    /// The node fills in its name, and whether it is draining.
    fn card(&self) -> NodeCard;

    fn report(&self) -> NodeReport;

    /// The bots that a move would interrupt.
    fn busy(&self) -> BTreeSet<BotKey>;

    /// Called with each reading of the roll. With `has_missed`, letters may have been lost since the last.
    fn observe(&self, view: &View, has_missed: bool) -> impl Future<Output = StoreResult<()>> + Send;

    /// The node has the leases of these bots, and is about to count them as running.
    fn prepare(&self, bots: &[BotKey]) -> impl Future<Output = StoreResult<()>> + Send;

    /// Bots have come to count as running.
    fn seat(&self) -> impl Future<Output = StoreResult<()>> + Send;

    /// These no longer count as running. Their leases are released once this has succeeded.
    fn unseat(&self, bots: &[BotKey]) -> impl Future<Output = StoreResult<()>> + Send;

    /// The lease is lost. Ends all work, without the database.
    fn suspend(&self) -> impl Future<Output = StoreResult<()>> + Send;

    /// The node has a new lease. Reads all state afresh, and begins work.
    fn resume(&self) -> impl Future<Output = StoreResult<()>> + Send;

    /// Records under these prefixes have changed on other nodes.
    fn catch_up(&self, prefixes: &[&'static str]) -> impl Future<Output = StoreResult<()>> + Send;

    /// Takes another node's [`crate::Node::tell`], in order. It may not block.
    fn hear(&self, signal: Value);

    /// Answers another node's [`crate::Node::call`].
    fn answer(&self, request: Value) -> impl Future<Output = Result<Value, String>> + Send;
}
