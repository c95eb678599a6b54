//! The feature's stored records.

use greenroom_domain::ports::{Record, StoreResult};
use greenroom_turn::Backstage;
use serde::{Serialize, de::DeserializeOwned};

pub const SHOWS: &str = "watch/show/";
pub const RETRIES: &str = "watch/retry/";
pub const CARDS: &str = "watch/card/";

/// By their keys, without the prefix.
pub async fn read<T: DeserializeOwned>(backstage: &dyn Backstage, prefix: &str) -> StoreResult<Vec<(String, T)>> {
    let records = backstage.shelf().readable(prefix).await?;
    Ok(records.into_iter().map(|(key, value)| (key[prefix.len()..].to_owned(), value)).collect())
}

/// No value removes the record.
pub async fn write<T: Serialize + Sync>(
    backstage: &dyn Backstage,
    prefix: &str,
    key: &str,
    value: Option<&T>,
) -> StoreResult<()> {
    let record = value.map(Record::of).transpose()?;
    backstage.shelf().change(vec![(format!("{prefix}{key}"), record)]).await
}
