//! The only module that knows sled: an ordered map of bytes with atomic batches.

use std::{ops::Bound, path::Path};

use greenroom_domain::ports::{StoreError, StoreResult};

pub type Bytes = sled::IVec;

const CACHE_BYTES: u64 = 16 << 20;

pub struct Db(sled::Db);

impl Db {
    pub fn open(folder: &Path) -> StoreResult<Self> {
        let opened = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).open();
        opened.map(Self).map_err(|error| match failure(error) {
            StoreError::Unavailable(cause) if cause.contains("could not acquire lock") => {
                StoreError::Unavailable(format!(
                    "another process is using {}; stop it, or give this fleet its own `data_dir`",
                    folder.display()
                ))
            }
            StoreError::Unavailable(cause) => StoreError::Unavailable(format!("{}: {cause}", folder.display())),
            other => other,
        })
    }

    pub fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>> {
        self.0.get(key).map_err(failure)
    }

    pub fn range(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<(Bytes, Bytes)>> + use<> {
        self.0.range((from, to)).map(|entry| entry.map_err(failure))
    }

    /// An absent value removes its key.
    pub fn apply(&self, writes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> StoreResult<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in writes {
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.0.apply_batch(batch).map_err(failure)
    }

    /// Enough to outlive the process. sled's own thread syncs to the disk every half second.
    pub fn flush(&self) -> StoreResult<()> {
        self.0.flush().map(drop).map_err(failure)
    }
}

fn failure(error: sled::Error) -> StoreError {
    match error {
        sled::Error::Io(error) => StoreError::Unavailable(format!("the store cannot use its files: {error}")),
        other => StoreError::Damaged(other.to_string()),
    }
}
