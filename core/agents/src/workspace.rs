//! Makes the folder in which an agent works, which for a thread may be a git worktree.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use greenroom_domain::spec::Launch;
use greenroom_workspace::Child;
use tokio::{fs, io::AsyncReadExt, sync::Mutex, time::timeout};

use crate::setup::{Setup, Source};

const CHECK_OUT_WITHIN: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Workspaces {
    checking_out: Mutex<()>,
}

impl Workspaces {
    /// Returns its path as the agent will see it, with links resolved.
    pub async fn prepare(&self, setup: &Setup) -> Result<PathBuf, String> {
        let folder = &setup.launch.folder;
        let unusable = |error| format!("its workspace {} cannot be used: {error}", folder.display());
        match &setup.source {
            Source::Made => fs::create_dir_all(folder).await.map_err(unusable)?,
            Source::Worktree { repository, branch } if !is_checked_out(folder).await => {
                let checking_out = async {
                    let _alone = self.checking_out.lock().await;
                    check_out(repository, branch, folder).await
                };
                let done = timeout(CHECK_OUT_WITHIN, checking_out).await.unwrap_or(Err("git took too long".into()));
                done.map_err(|cause| format!("`worktrees` needs `workdir` to be a git repository: {cause}"))?;
            }
            Source::Worktree { .. } | Source::Workdir => {}
        }
        fs::canonicalize(folder).await.map_err(unusable)
    }
}

/// It is there while git is at work, so that a crash cannot leave half a checkout that passes for a whole one.
fn unfinished_mark(folder: &Path) -> PathBuf {
    folder.with_extension("unfinished")
}

async fn is_checked_out(folder: &Path) -> bool {
    fs::metadata(folder.join(".git")).await.is_ok() && fs::metadata(unfinished_mark(folder)).await.is_err()
}

async fn check_out(repository: &Path, branch: &str, folder: &Path) -> Result<(), String> {
    if is_checked_out(folder).await {
        return Ok(());
    }
    let (mark, path) = (unfinished_mark(folder), folder.to_string_lossy());
    let unwritable = |error| format!("{path}: {error}");
    if fs::metadata(&mark).await.is_ok() {
        let _ = fs::remove_dir_all(folder).await;
    }
    fs::create_dir_all(folder).await.map_err(unwritable)?;
    if fs::read_dir(folder).await.map_err(unwritable)?.next_entry().await.map_err(unwritable)?.is_some() {
        return Err(format!("{path} is no worktree any more; move it away"));
    }
    fs::write(&mark, "").await.map_err(unwritable)?;
    if git(repository, &["rev-parse", "--verify", &format!("refs/heads/{branch}")]).await.is_err() {
        git(repository, &["branch", branch]).await?;
    }
    // Twice, since git may still list a worktree that is gone, and have it locked.
    git(repository, &["worktree", "add", "--quiet", "--force", "--force", &path, branch]).await?;
    fs::remove_file(&mark).await.map_err(unwritable)
}

async fn git(repository: &Path, arguments: &[&str]) -> Result<(), String> {
    let command = ["git"].iter().chain(arguments).map(|word| word.to_string()).collect();
    let (mut child, pipes) = Child::start(&Launch { command, folder: repository.into(), ..Launch::default() })?;
    let mut said = Vec::new();
    let _ = pipes.errors.take(8 << 10).read_to_end(&mut said).await;
    let succeeded = child.wait().await.is_ok_and(|status| status.success());
    if succeeded { Ok(()) } else { Err(String::from_utf8_lossy(&said).trim().into()) }
}
