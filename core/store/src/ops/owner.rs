//! The store as a whole: its format, and its owner on one machine.

use greenroom_domain::ports::*;

use crate::{
    keys,
    txn::{KEPT, Txn},
};

/// Of the store and of its exports. Raise it when an older release would misread a record.
pub const FORMAT: u32 = 2;

pub fn check_format(txn: &mut Txn) -> StoreResult<()> {
    match txn.get(&keys::format())? {
        None => txn.put(keys::format(), &FORMAT, KEPT),
        Some(format) => accept_format(format, "the store"),
    }
}

pub fn accept_format(format: u32, of: &str) -> StoreResult<()> {
    let remedy = match format {
        FORMAT => return Ok(()),
        ..FORMAT => "it cannot be converted, so move it aside and start afresh",
        _ => "it comes from a newer release, so upgrade Greenroom",
    };
    Err(StoreError::Unavailable(format!("{of} has format {format} and this release reads format {FORMAT}; {remedy}")))
}

pub fn take_ownership(txn: &mut Txn) -> StoreResult<Epoch> {
    let epoch = Epoch(txn.get(&keys::epoch())?.map_or(1, |last| last.0 + 1));
    txn.put(keys::epoch(), &epoch, KEPT).map(|()| epoch)
}

pub fn check_epoch(txn: &Txn, epoch: Epoch) -> StoreResult<()> {
    if txn.get(&keys::epoch())? == Some(epoch) { Ok(()) } else { Err(StoreError::Fenced) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sled_db::Db;

    #[test]
    fn another_format_is_refused_even_without_the_marker() {
        for (format, remedy) in [(FORMAT + 1, "upgrade Greenroom"), (FORMAT - 1, "move it aside")] {
            let folder = tempfile::tempdir().unwrap();
            Txn::run(&Db::open(folder.path()).unwrap(), |txn| txn.put(keys::format(), &format, KEPT)).unwrap();
            std::fs::remove_file(folder.path().join("marker.json")).unwrap();
            for _ in 0..2 {
                let refusal = Db::open(folder.path()).err().unwrap().to_string();
                assert!(refusal.contains(&format!("has format {format}")) && refusal.contains(remedy), "{refusal}");
            }
        }
    }
}
