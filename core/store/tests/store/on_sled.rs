//! The contract on sled, and what can go wrong with its files.

mod child;
#[path = "contract/mod.rs"]
mod contract;
mod crashes;
mod damage;
mod full_disk;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use greenroom_domain::{ports::*, spec::Retention, *};
use greenroom_store::SledStore;

use crate::{desk::*, furniture::*};

const BACKEND: Backend = Backend::Sled;

fn open(folder: &Path) -> StoreResult<Arc<dyn Storage>> {
    Ok(Arc::new(SledStore::open(folder)?))
}

async fn desk_at(folder: &Path) -> Desk {
    let mut desk = Desk::on(BACKEND).await;
    desk.store = open(folder).unwrap();
    desk.epoch = desk.store.take_ownership().await.unwrap();
    desk
}

#[test]
fn a_folder_serves_one_store_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let _first = open(folder.path()).unwrap();
    let refusal = open(folder.path()).err().unwrap().to_string();
    assert!(refusal.contains("another process is using"), "{refusal}");
}
