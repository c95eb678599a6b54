//! What can be learnt from the store's folder before sled opens it, and so before sled changes anything in it.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    os::unix::fs::FileExt,
    path::Path,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{in_folder, io_failure};

const LOG: &str = "db";
const SEGMENT_BYTES: usize = 512 << 10;
const RELEASE_PATIENCE: Duration = Duration::from_secs(2);

/// Unlike sled's own lock, it is also held while sled is being reopened.
pub struct Lock(File);

impl Lock {
    pub fn take(folder: &Path) -> StoreResult<Self> {
        let failed = |error| in_folder(folder, io_failure(error));
        fs::create_dir_all(folder).map_err(failed)?;
        let file = File::options().create(true).append(true).open(folder.join("lock")).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::Error(error)) => Err(failed(error)),
            Err(TryLockError::WouldBlock) => Err(StoreError::Unavailable(format!(
                "another process is using {}; stop it, or give this fleet its own `data_dir`",
                folder.display()
            ))),
        }
    }
}

impl Drop for Lock {
    /// Closing alone would leave it held by a child process that is just starting.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub fn are_absent(folder: &Path) -> bool {
    [LOG, "conf"].iter().all(|name| !folder.join(name).exists())
}

/// sled's threads hold its lock for a moment after it is closed, and for good if a failed write has wedged them.
pub fn await_release(folder: &Path) -> StoreResult<()> {
    let Ok(log) = File::open(folder.join(LOG)) else { return Ok(()) };
    let deadline = Instant::now() + RELEASE_PATIENCE;
    while matches!(log.try_lock(), Err(TryLockError::WouldBlock)) {
        if Instant::now() > deadline {
            return Err(StoreError::Unavailable(
                "the store's files are still held open; make sure that the disk has space, then restart Greenroom"
                    .into(),
            ));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    log.unlock().map_err(io_failure)
}

/// sled's log is a row of segments, each of which begins with a checksum of the next 16 bytes.
pub fn check_log(folder: &Path) -> StoreResult<()> {
    let damaged = |how| Err(StoreError::Damaged(format!("its file `{LOG}` {how}")));
    let log = match File::open(folder.join(LOG)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return damaged("is missing"),
        opened => opened.map_err(io_failure)?,
    };
    let length = log.metadata().map_err(io_failure)?.len();
    let mut header = [0; 20];
    for offset in (0..length.saturating_sub(header.len() as u64)).step_by(SEGMENT_BYTES) {
        log.read_exact_at(&mut header, offset).map_err(io_failure)?;
        let (checksum, rest) = header.split_at(4);
        if checksum == (!crc32fast::hash(rest)).to_le_bytes() {
            return Ok(());
        }
    }
    damaged(if length == 0 { "is empty" } else { "holds no data that can be read" })
}
