//! The durable store. Each operation is a plain function of a transaction, which an engine runs: sled on one machine,
//! or PostgreSQL for a cluster.

mod archive;
mod engine;
mod keys;
mod ops;
mod postgres;
mod records;
mod shelves;
mod sled_db;
mod store;
mod txn;

use std::{path::Path, sync::Arc};

use greenroom_domain::{ports::StoreResult, spec::DatabaseSpec};
use tokio::sync::Notify;

pub use crate::postgres::{CONNECTIONS_PER_NODE, DatabaseFacts, SCHEMA_VERSION, check_database, examine};
use crate::{
    engine::{Engine, Fence, Op},
    postgres::Postgres,
    sled_db::Sled,
};

pub type SledStore = StoreOn<Sled>;
pub type PostgresStore = StoreOn<Postgres>;

pub struct StoreOn<E> {
    engine: E,
    /// Told of each operation that may have changed a history.
    news: Arc<Notify>,
}

impl SledStore {
    /// Creates the folder if need be. Blocks.
    pub fn open(folder: &Path) -> StoreResult<Self> {
        Ok(Self { engine: Sled::open(folder)?, news: Arc::default() })
    }
}

impl PostgresStore {
    /// Creates or upgrades the schema if need be. It does not wait for a database that is away.
    pub async fn connect(spec: &DatabaseSpec) -> StoreResult<Self> {
        Ok(Self { engine: Postgres::connect(spec).await?, news: Arc::default() })
    }
}

impl<E: Engine> StoreOn<E> {
    async fn write<T: Send + 'static>(&self, fence: impl Into<Fence>, op: impl Op<T>) -> StoreResult<T> {
        self.engine.write(fence.into(), op).await
    }

    async fn write_history<T: Send + 'static>(&self, fence: impl Into<Fence>, op: impl Op<T>) -> StoreResult<T> {
        self.write(fence, op).await.inspect(|_| self.news.notify_one())
    }
}
