//! One repository's corner of the Hugging Face cache: `blobs` by etag, `snapshots` by commit, and `refs` by revision.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use crate::local::files::is_plain_name;

pub(super) struct RepoCache {
    folder: PathBuf,
    locks: PathBuf,
}

impl RepoCache {
    pub(super) fn new(root: &Path, repo: &str) -> Self {
        let name = format!("models--{}", repo.replace('/', "--"));
        Self { folder: root.join(&name), locks: root.join(".locks").join(name) }
    }

    /// The snapshot that `revision` last named. It may be absent or partial.
    pub(super) fn find(&self, revision: &str) -> Option<PathBuf> {
        let commit = fs::read_to_string(self.folder.join("refs").join(revision)).unwrap_or_else(|_| revision.into());
        is_plain_name(commit.trim()).then(|| self.snapshot(commit.trim()))
    }

    pub(super) fn point(&self, revision: &str, commit: &str) -> io::Result<()> {
        if revision == commit {
            return Ok(());
        }
        fs::write(with_parent(self.folder.join("refs").join(revision))?, commit)
    }

    pub(super) fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    pub(super) fn snapshots(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.folder.join("snapshots")).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    pub(super) fn blob(&self, etag: &str) -> io::Result<PathBuf> {
        with_parent(self.folder.join("blobs").join(etag))
    }

    /// The file that any program locks while it downloads this blob.
    pub(super) fn lock_file(&self, etag: &str) -> io::Result<File> {
        File::create(with_parent(self.locks.join(format!("{etag}.lock")))?)
    }

    /// Makes a blob appear in a snapshot.
    pub(super) fn link(&self, etag: &str, commit: &str, name: &str) -> io::Result<()> {
        let link = with_parent(self.snapshot(commit).join(name))?;
        if link.is_file() {
            return Ok(());
        }
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        #[cfg(unix)]
        if std::os::unix::fs::symlink(format!("{}blobs/{etag}", "../".repeat(name.split('/').count() + 1)), &link)
            .is_ok()
        {
            return Ok(());
        }
        // The file system has no symbolic links.
        fs::rename(self.blob(etag)?, link)
    }

    pub(super) fn explain(&self, error: &io::Error) -> String {
        format!("cannot write to {}: {error}; make room there, or set HF_HOME", self.folder.display())
    }
}

fn with_parent(path: PathBuf) -> io::Result<PathBuf> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(path)
}
