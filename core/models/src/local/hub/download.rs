//! Downloads one file into the cache. It gets its real name only once it is whole, and resumes where it broke off.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{StatusCode, header::CONTENT_RANGE};
use sha2::{Digest, Sha256};
use tokio::{
    fs,
    io::AsyncWriteExt,
    time::{sleep, timeout},
};

use super::{
    cache::RepoCache,
    remote::{Remote, RemoteFile},
};

const ATTEMPTS: usize = 4;
const FILE_DEADLINE: Duration = Duration::from_secs(6 * 60 * 60);
const LOCK_POLL: Duration = Duration::from_millis(200);
/// Smaller files come and go too quickly to be worth showing.
const ANNOUNCED_BYTES: u64 = 10_000_000;

enum Fault {
    Network(String),
    Disk(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

pub(super) async fn store(
    remote: &Remote<'_>,
    file: &RemoteFile,
    cache: &RepoCache,
    commit: &str,
) -> Result<(), String> {
    let steps = async {
        let _lock = lock(cache.lock_file(&file.etag)?, &file.name).await?;
        let blob = cache.blob(&file.etag)?;
        if !blob.is_file() && !cache.snapshot(commit).join(&file.name).is_file() {
            download(remote, file, &blob).await?;
        }
        Ok(cache.link(&file.etag, commit, &file.name)?)
    };
    match timeout(FILE_DEADLINE, steps).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Fault::Network(why))) => Err(why),
        Ok(Err(Fault::Disk(error))) => Err(cache.explain(&error)),
        Err(_) => Err(format!("{} took too long; try again to resume", file.name)),
    }
}

async fn lock(lock: File, name: &str) -> io::Result<File> {
    let mut has_said = false;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if has_said => sleep(LOCK_POLL).await,
            Err(TryLockError::WouldBlock) => {
                tracing::info!("waiting for another download of {name}");
                has_said = true;
            }
        }
    }
}

async fn download(remote: &Remote<'_>, file: &RemoteFile, blob: &Path) -> Result<(), Fault> {
    let partial = blob.with_added_extension("incomplete");
    let mut output = fs::OpenOptions::new().create(true).append(true).open(&partial).await?;
    let progress = progress_bar(remote.repo(), file);
    for attempt in 1.. {
        let outcome = append_rest(remote, file, &mut output, &progress).await;
        output.flush().await?;
        match outcome {
            Ok(()) => break,
            Err(Fault::Network(why)) if attempt < ATTEMPTS => tracing::debug!("{why}"),
            Err(fault) => return Err(fault),
        }
    }
    output.sync_all().await?;
    if !is_intact(file, partial.clone()).await? {
        fs::remove_file(&partial).await?;
        return Err(Fault::Network(format!("{} arrived damaged, and was discarded; try again", file.name)));
    }
    Ok(fs::rename(partial, blob).await?)
}

async fn append_rest(
    remote: &Remote<'_>,
    file: &RemoteFile,
    output: &mut fs::File,
    progress: &ProgressBar,
) -> Result<(), Fault> {
    let mut length = output.metadata().await?.len();
    if length >= file.size {
        return Ok(());
    }
    let broke_off = |cause| Fault::Network(format!("{} broke off: {cause}; try again to resume", file.name));
    let mut response = remote.get(file, length).await.map_err(Fault::Network)?;
    let range = response.headers().get(CONTENT_RANGE).and_then(|range| range.to_str().ok());
    if !range.is_some_and(|range| range.starts_with(&format!("bytes {length}-"))) {
        output.set_len(0).await?;
        length = 0;
        if response.status() != StatusCode::OK {
            return Err(broke_off("the server sent the wrong part".into()));
        }
    }
    // Reading one chunk past the stated size shows whether the body really ends there.
    while length <= file.size {
        progress.set_position(length);
        match timeout(remote.patience(), response.chunk()).await {
            Ok(Ok(Some(bytes))) => {
                output.write_all(&bytes).await?;
                length += bytes.len() as u64;
            }
            _ if length == file.size => break,
            Ok(Ok(None)) => return Err(broke_off(format!("{length} of {} bytes came", file.size))),
            Ok(Err(error)) => return Err(broke_off(crate::http::cause(error))),
            Err(_) => return Err(broke_off(format!("nothing came for {:?}", remote.patience()))),
        }
    }
    Ok(())
}

async fn is_intact(file: &RemoteFile, path: PathBuf) -> io::Result<bool> {
    if fs::metadata(&path).await?.len() != file.size {
        return Ok(false);
    }
    let Some(expected) = file.sha256.clone() else { return Ok(true) };
    let hash = move || {
        let mut hasher = Sha256::new();
        io::copy(&mut File::open(path)?, &mut hasher)?;
        Ok(format!("{:x}", hasher.finalize()).eq_ignore_ascii_case(&expected))
    };
    tokio::task::spawn_blocking(hash).await?
}

/// It draws only when standard error is a terminal.
fn progress_bar(repo: &str, file: &RemoteFile) -> ProgressBar {
    if file.size < ANNOUNCED_BYTES {
        return ProgressBar::hidden();
    }
    tracing::info!("downloading {} of {repo} ({} MB)", file.name, file.size / 1_000_000);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left");
    ProgressBar::new(file.size)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(repo.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
