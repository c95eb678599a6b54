//! Replaces one of the operator's files. A running fleet watches it, and so must never see half of it.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::Path,
};

/// A new file gets the usual mode: the fleet may run as another user, who must be able to read it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_file(path, bytes, 0o666)
}

/// A symlink stays one, and its target keeps its mode and its owner. The umask applies to `mode_if_new`.
pub fn replace_file(path: &Path, bytes: &[u8], mode_if_new: u32) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode_if_new)).tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(&target) {
        // A rename would succeed, against the owner's wish.
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Only root may give a file away, and under `sudo` the fleet's own user would otherwise lose it.
        let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_its_owner_and_its_mode_and_a_read_only_one_its_text() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fleet.yaml");
        replace_file(&path, b"old", 0o600).unwrap();
        // Only root can, and only root's save could take it back.
        let _ = std::os::unix::fs::chown(&path, Some(1), Some(1));
        let rights = || path.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
        let before = rights();
        replace(&path, b"new").unwrap();
        assert_eq!(rights(), before);

        fs::set_permissions(&path, Permissions::from_mode(0o400)).unwrap();
        assert_eq!(replace(&path, b"newer").unwrap_err().to_string(), "it is read-only");
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"new".into(), 1));
    }
}
