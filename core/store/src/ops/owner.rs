//! The store as a whole: its format, its owner and its size.

use std::ops::Bound;

use greenroom_domain::{UnixMs, ports::*};

use crate::{
    keys,
    txn::{Entry, KEPT, Txn},
};

const FORMAT: u32 = 1;
/// Other work waits while one step of pruning runs.
const PRUNE_STEP: usize = 500;

pub fn check_format(txn: &mut Txn) -> StoreResult<()> {
    match txn.get(&keys::format())? {
        None => txn.put(keys::format(), &FORMAT, KEPT),
        Some(FORMAT) => Ok(()),
        Some(other) => Err(StoreError::Unavailable(format!(
            "the store has format {other} and this version reads format {FORMAT}; upgrade Greenroom"
        ))),
    }
}

pub fn take_ownership(txn: &mut Txn) -> StoreResult<Epoch> {
    let epoch = Epoch(txn.get(&keys::epoch())?.map_or(1, |last| last.0 + 1));
    txn.put(keys::epoch(), &epoch, KEPT).map(|()| epoch)
}

pub fn check_epoch(txn: &Txn, epoch: Epoch) -> StoreResult<()> {
    if txn.get(&keys::epoch())? == Some(epoch) { Ok(()) } else { Err(StoreError::Fenced) }
}

pub fn prune(txn: &mut Txn, cutoff: UnixMs) -> StoreResult<bool> {
    let from = txn.get(&keys::prune_cursor())?.map_or(Bound::Unbounded, Bound::Excluded);
    let entries: Vec<Entry<()>> = txn.range(from, Bound::Unbounded).take(PRUNE_STEP).collect::<StoreResult<_>>()?;
    let resume_after = entries.get(PRUNE_STEP - 1).map(|last| last.key.bytes().to_vec());
    entries.into_iter().filter(|entry| entry.time() < cutoff).for_each(|entry| txn.remove(entry.key));
    match &resume_after {
        Some(key) => txn.put(keys::prune_cursor(), key, KEPT)?,
        None => txn.remove(keys::prune_cursor()),
    }
    Ok(resume_after.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_format_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let db = crate::sled_db::Db::open(folder.path()).unwrap();
        Txn::run(&db, |txn| txn.put(keys::format(), &(FORMAT + 1), KEPT)).unwrap();
        assert!(Txn::run(&db, check_format).unwrap_err().to_string().contains("upgrade Greenroom"));
        assert_eq!(Txn::run(&db, |txn| txn.get(&keys::format())), Ok(Some(FORMAT + 1)));
    }
}
