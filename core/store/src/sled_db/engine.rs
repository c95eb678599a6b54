//! The engine for one machine. One thread runs the operations in turn, each of them once.

use std::{fs::File, ops::Bound, path::Path, sync::Arc};

use greenroom_domain::ports::{Epoch, StoreResult};

use super::{Bytes, Db, Table, transfer, writer::Writer};
use crate::{
    archive::merge::Terms,
    engine::{Engine, Fence, Op},
    ops::owner,
    txn::{Need, Rows, Source, Txn},
};

pub struct Sled(Writer);

impl Sled {
    pub fn open(folder: &Path) -> StoreResult<Self> {
        Writer::start(Db::open(folder)?).map(Self)
    }
}

impl Engine for Sled {
    async fn take_ownership(&self) -> StoreResult<Epoch> {
        self.0.run(owner::take_ownership).await
    }

    async fn read<T: Send + 'static>(&self, op: impl Op<T>) -> StoreResult<T> {
        self.0.run(op).await
    }

    async fn write<T: Send + 'static>(&self, fence: Fence, op: impl Op<T>) -> StoreResult<T> {
        let epoch = fence.epoch();
        self.0.run(move |txn| owner::check_epoch(txn, epoch).and_then(|()| op(txn))).await
    }

    async fn tidy(&self) -> StoreResult<bool> {
        self.0.with_db(Db::tidy).await
    }

    async fn export(&self, to: Arc<File>) -> StoreResult<u64> {
        transfer::export(&self.0, to).await
    }

    async fn restore(&self, from: Arc<File>, terms: Terms) -> StoreResult<u64> {
        transfer::restore(&self.0, from, terms).await
    }
}

impl Txn<'_> {
    pub fn run<T>(db: &Db, op: impl FnOnce(&mut Txn) -> StoreResult<T>) -> StoreResult<T> {
        Self::on(db.live()?, op)
    }

    pub fn on<T>(table: &Table, op: impl FnOnce(&mut Txn) -> StoreResult<T>) -> StoreResult<T> {
        let mut txn = Txn::over(table);
        let (result, writes) = (op(&mut txn)?, txn.into_writes());
        if !writes.is_empty() {
            table.apply(writes)?;
        }
        Ok(result)
    }
}

impl Source for Table {
    fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>> {
        Table::get(self, key)
    }

    fn range(&self, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>, need: Need) -> Rows<'_> {
        match need {
            Need::ManyEntries => Box::new(self.long_range(from, to)),
            _ => Box::new(Table::range(self, from, to)),
        }
    }

    fn messages(&self) -> StoreResult<u64> {
        Ok(self.tally().messages)
    }
}
