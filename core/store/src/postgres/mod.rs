//! The engine for a cluster, and the only module that knows PostgreSQL.
//!
//! Each connection belongs to a thread that blocks on it. They are in pools by purpose, so that no kind of call waits
//! behind a slower kind.

mod address;
mod cache;
mod commons;
mod conclude;
mod cursor;
mod dial;
mod examine;
mod fault;
mod line;
mod listen;
mod locks;
mod mailbox;
mod migrate;
mod pool;
mod post;
mod reading;
mod renewer;
mod roll;
mod shelf_log;
mod tls;
mod transact;
mod transfer;

use std::{fs::File, sync::Arc};

use greenroom_domain::{
    ports::{Epoch, StoreError, StoreResult},
    spec::DatabaseSpec,
};
use parking_lot::Mutex;

use self::{
    cache::Cache, commons::Membership, dial::Database, mailbox::Mailbox, pool::Pool, post::Post, renewer::Renewer,
};
pub use self::{
    dial::check_database,
    examine::{DatabaseFacts, examine},
    migrate::SCHEMA_VERSION,
};
use crate::{
    archive::merge::Terms,
    engine::{Engine, Fence, Op},
};

const WORKERS: usize = 4;
const LOOKOUTS: usize = 2;
/// The other three renew, send and listen. An export or a restore takes one more while it runs.
pub const CONNECTIONS_PER_NODE: u32 = (WORKERS + LOOKOUTS) as u32 + 3;

pub struct Postgres {
    database: Arc<Database>,
    /// For whatever may wait for a lock.
    workers: Pool,
    /// For short questions.
    lookouts: Pool,
    renewer: Renewer,
    post: Arc<Post>,
    mailbox: Arc<Mailbox>,
    cache: Arc<Cache>,
    last_roll: Arc<Mutex<roll::Parts>>,
    membership: Mutex<Option<Membership>>,
}

impl Postgres {
    pub async fn connect(spec: &DatabaseSpec) -> StoreResult<Self> {
        let database = Arc::new(Database::of(spec)?);
        let workers = Pool::start(&database, WORKERS)?;
        workers.run(migrate::prepare).await?;
        Ok(Self {
            workers,
            lookouts: Pool::start(&database, LOOKOUTS)?,
            renewer: Renewer::start(&database)?,
            post: Arc::new(Post::new(Pool::start(&database, 1)?)),
            mailbox: Arc::default(),
            cache: Arc::default(),
            last_roll: Arc::default(),
            membership: Mutex::default(),
            database,
        })
    }

    async fn transact<T: Send + 'static>(&self, fence: Option<Fence>, op: impl Op<T>) -> StoreResult<T> {
        let (cache, post) = (self.cache.clone(), self.post.clone());
        let work = move |line: &mut line::Line| {
            let mut result = Err(StoreError::Unavailable(String::new()));
            let nudges = transact::run(line, &cache, fence.as_ref(), &mut |txn| {
                result = op.clone()(txn);
                result.is_ok()
            })?;
            fence.inspect(|fence| post.nudge(fence.epoch(), nudges));
            result
        };
        self.workers.run(work).await
    }
}

impl Engine for Postgres {
    async fn take_ownership(&self) -> StoreResult<Epoch> {
        let row = self.workers.call(|line| line.signed("SELECT * FROM take_ownership($1)", &[])).await?;
        match row.get::<_, Option<String>>("living") {
            None => Ok(Epoch(row.get::<_, i64>("owning") as u64)),
            Some(nodes) => Err(StoreError::Refused(format!("the fleet is running on other nodes ({nodes})"))),
        }
    }

    async fn read<T: Send + 'static>(&self, op: impl Op<T>) -> StoreResult<T> {
        self.transact(None, op).await
    }

    async fn write<T: Send + 'static>(&self, fence: Fence, op: impl Op<T>) -> StoreResult<T> {
        self.transact(Some(fence), op).await
    }

    async fn tidy(&self) -> StoreResult<bool> {
        self.workers.call(|line| line.query("SELECT tidy()", &[]).map(|_| true)).await
    }

    async fn export(&self, to: Arc<File>) -> StoreResult<u64> {
        Pool::run_apart(&self.database, |line| transfer::export(line, to)).await
    }

    async fn restore(&self, from: Arc<File>, terms: Terms) -> StoreResult<u64> {
        self.write(terms.epoch.into(), move |txn| terms.check(txn)).await?;
        let records = Pool::run_apart(&self.database, move |line| transfer::restore(line, from, terms)).await?;
        self.post.nudge(terms.epoch, post::SHELVES | post::HISTORY);
        Ok(records)
    }
}

/// Epochs are counted up from 1, so none is near the sign.
fn number(epoch: Epoch) -> i64 {
    epoch.0 as i64
}
