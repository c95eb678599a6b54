//! Replaces a file's content so that a reader sees all of the old or all of the new.

use std::{
    io::{self, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::Path,
};

/// A symlink stays, and its target keeps its mode. A new file is readable by its owner alone.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    if let Ok(old) = target.metadata() {
        // A rename would succeed, against the owner's wish.
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Only root may give a file away, and under root it matters most.
        let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map(drop).map_err(Into::into)
}
