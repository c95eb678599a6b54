//! Looks at `data_dir` without changing it. Even opening a store writes to it, so a stopped one is tried as a copy.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rustix::fs::{Access, access};
use tempfile::TempDir;

const LARGEST_COPY: u64 = 2 << 30;
const DEEPEST: usize = 8;

/// Whether files could be made in `folder`, once it has been created if need be.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&folder);
    if !nearest.is_dir() {
        return Err(io::Error::other(format!("{} is not a folder", nearest.display())));
    }
    Ok(access(nearest, Access::WRITE_OK | Access::EXEC_OK)?)
}

/// Only its owner can read the copy, which goes when it is dropped. Blocks.
pub fn private_copy(folder: &Path) -> io::Result<TempDir> {
    let before = inventory(folder, DEEPEST)?;
    if before.iter().map(|(_, bytes, _)| bytes).sum::<u64>() > LARGEST_COPY {
        return Err(io::Error::other(format!("it is over {} GiB", LARGEST_COPY >> 30)));
    }
    let copy = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir()?;
    for (file, ..) in &before {
        let target = copy.path().join(file.strip_prefix(folder).map_err(io::Error::other)?);
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(file, target)?;
    }
    // A copy of a store in use would look damaged.
    if inventory(folder, DEEPEST)? == before {
        Ok(copy)
    } else {
        Err(io::Error::other("another process is writing to it"))
    }
}

fn inventory(folder: &Path, depth: usize) -> io::Result<Vec<(PathBuf, u64, SystemTime)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let metadata = path.metadata()?;
        if metadata.is_file() {
            files.push((path, metadata.len(), metadata.modified()?));
        } else if metadata.is_dir() && depth > 0 {
            files.extend(inventory(&path, depth - 1)?);
        }
    }
    files.sort();
    Ok(files)
}
