//! What plugins remember. It is small, and nothing says when a plugin is gone for good, so it is never pruned.

use greenroom_domain::ports::{Space, SpaceChange, SpaceKey, StoreResult};

use crate::{
    keys,
    txn::{KEPT, Txn},
};

pub fn read(txn: &Txn, key: &SpaceKey) -> StoreResult<Space> {
    Ok(txn.get(&keys::space(key))?.map(|(_, space)| space).unwrap_or_default())
}

pub fn is_current(txn: &Txn, changes: &[SpaceChange]) -> StoreResult<bool> {
    for change in changes {
        if read(txn, &change.key)? != change.before {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn write(txn: &mut Txn, changes: Vec<SpaceChange>) -> StoreResult<()> {
    for SpaceChange { key, after, .. } in changes.into_iter().filter(|change| change.after != change.before) {
        match keys::space(&key) {
            stored if after.is_empty() => txn.remove(stored),
            stored => txn.put(stored, &(key, after), KEPT)?,
        }
    }
    Ok(())
}
