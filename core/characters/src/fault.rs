//! What can go wrong, and the way to a file from async code.

use std::{fmt, io, path::Path, time::Duration};

use greenroom_domain::ports::{StoreError, StoreResult};

const BRIEF_WORK: Duration = Duration::from_secs(20);
const LONG_WORK: Duration = Duration::from_secs(10 * 60);

pub enum Fault {
    Store(StoreError),
    /// Names the file and the cause.
    File(String),
}

impl Fault {
    /// Trouble with a file is for the operators, and the work goes on. Trouble with the store ends it.
    pub fn note(self, first_trouble: &mut Option<String>) -> StoreResult<()> {
        match self {
            Self::Store(error) => return Err(error),
            Self::File(trouble) => first_trouble.get_or_insert(trouble),
        };
        Ok(())
    }
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Store(error) => error.fmt(f),
            Self::File(trouble) => trouble.fmt(f),
        }
    }
}

pub async fn on_file<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T, Fault> {
    within(BRIEF_WORK, path, work).await
}

/// For work that grows with the file.
pub async fn on_whole_file<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T, Fault> {
    within(LONG_WORK, path, work).await
}

async fn within<T: Send + 'static>(
    deadline: Duration,
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T, Fault> {
    let owned = path.to_owned();
    let cause = match tokio::time::timeout(deadline, tokio::task::spawn_blocking(move || work(&owned))).await {
        Ok(Ok(Ok(done))) => return Ok(done),
        Ok(Ok(Err(error))) => error.to_string(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the disk does not answer".into(),
    };
    Err(Fault::File(format!("{}: {cause}", path.display())))
}
