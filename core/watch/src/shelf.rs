//! The feature's stored records.

use greenroom_domain::ports::{Record, StoreResult};
use greenroom_turn::Backstage;
use serde::{Serialize, de::DeserializeOwned};

pub const SHOWS: &str = "watch/show/";
pub const RETRIES: &str = "watch/retry/";
pub const CARDS: &str = "watch/card/";

/// By their keys, without the prefix. One that is unreadable must not keep the fleet from starting.
pub async fn read<T: DeserializeOwned>(backstage: &dyn Backstage, prefix: &str) -> StoreResult<Vec<(String, T)>> {
    let (mut all, mut after) = (Vec::new(), None);
    loop {
        let page = backstage.store().browse(prefix.into(), after.take(), 256).await?;
        for (key, record) in page {
            match record.read(&key) {
                Ok(value) => all.push((key[prefix.len()..].to_owned(), value)),
                Err(error) => tracing::warn!(%error, "a record is passed over"),
            }
            after = Some(key);
        }
        if after.is_none() {
            return Ok(all);
        }
    }
}

/// No value removes the record.
pub async fn write<T: Serialize + Sync>(
    backstage: &dyn Backstage,
    prefix: &str,
    key: &str,
    value: Option<&T>,
) -> StoreResult<()> {
    let record = value.map(Record::of).transpose()?;
    backstage.store().shelve(backstage.epoch(), vec![(format!("{prefix}{key}"), record)]).await
}
