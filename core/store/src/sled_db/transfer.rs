//! An export reads a snapshot. A restore fills the spare table, which becomes the live one only if the whole file is
//! valid.

use std::{fs::File, sync::Arc};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{SpareLease, writer::Writer};
use crate::{
    archive::{
        export::Output,
        merge::{Terms, merge},
        restore::Input,
    },
    keys,
    ops::owner,
    txn::{KEPT, Txn},
};

pub async fn export(writer: &Writer, to: Arc<File>) -> StoreResult<u64> {
    let snapshot = writer.with_db(|db| Ok(db.live()?.snapshot())).await?;
    let mut output = off_thread(move || Output::begin(to)).await?;
    loop {
        let snapshot = snapshot.clone();
        match writer.with_db(move |db| snapshot.next_page(db.live()?)).await? {
            Some(page) => output = off_thread(move || output.add(page).map(|()| output)).await?,
            None => return off_thread(move || output.finish()).await,
        }
    }
}

pub async fn restore(writer: &Writer, from: Arc<File>, terms: Terms) -> StoreResult<u64> {
    let input = off_thread(move || Input::begin(from)).await?;
    let check = move |txn: &mut Txn| owner::check_epoch(txn, terms.epoch).and_then(|()| terms.check(txn));
    let lease = writer.with_db(move |db| Txn::run(db, check).and_then(|_| db.lease_spare())).await?;
    clear_spare(writer, &lease).await?;
    let restored = fill_and_swap(writer, &lease, input, terms).await;
    // Pruning finishes this, if it fails.
    let _ = clear_spare(writer, &lease).await;
    restored
}

async fn fill_and_swap(writer: &Writer, lease: &SpareLease, mut input: Input, terms: Terms) -> StoreResult<u64> {
    while !input.is_finished {
        let (page, lease) = (off_thread(move || input.next_page().map(|page| (input, page))).await?, lease.clone());
        input = page.0;
        writer.with_db(move |db| db.spare(&lease)?.apply(page.1)).await?;
    }
    let (lease, records) = (lease.clone(), input.totals.records);
    writer
        .with_db(move |db| {
            Txn::run(db, |current| Txn::on(db.spare(&lease)?, |restored| succeed(current, restored, terms)))?;
            db.swap(&lease).map(|()| records)
        })
        .await
}

fn succeed(current: &Txn, restored: &mut Txn, terms: Terms) -> StoreResult<()> {
    owner::check_epoch(current, terms.epoch)?;
    merge(current, restored, terms)?;
    owner::check_format(restored)?;
    restored.put(keys::epoch(), &terms.epoch, KEPT)
}

async fn clear_spare(writer: &Writer, lease: &SpareLease) -> StoreResult<()> {
    loop {
        let lease = lease.clone();
        if writer.with_db(move |db| db.spare(&lease)?.clear_some()).await? {
            return Ok(());
        }
    }
}

/// The caller's file may be slow, so neither the store's thread nor the caller's touches it.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> StoreResult<T> + Send + 'static) -> StoreResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| StoreError::Unavailable(error.to_string()))?
}
