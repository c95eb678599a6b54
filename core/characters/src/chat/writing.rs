//! Changing files that SillyTavern may replace at any moment, with no lock.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, BufWriter, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use super::{Header, Lines, Stamp};

const LONGEST_NAME: usize = 40;

/// One part of a path, whatever `name` holds.
pub fn safe_name(name: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_');
    let safe: String = name.chars().filter(|letter| is_safe(*letter)).take(LONGEST_NAME).collect();
    if safe.trim().is_empty() { "Unnamed".into() } else { safe.trim().into() }
}

fn make_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Adds `lines` to a file that is as `stamp` says, and moves its mark. Absent if that cannot be, or if someone else
/// wrote meanwhile: then the file must be read before anything is added.
pub fn append(path: &Path, stamp: Stamp, lines: &str, (old_mark, new_mark): (u64, u64)) -> io::Result<Option<Stamp>> {
    // A file that is open for appending cannot be written elsewhere.
    let (file, mut end) =
        (File::options().read(true).write(true).open(path)?, File::options().append(true).open(path)?);
    let header = Lines::of(&file, 0)?.read()?.map(|line| line.bytes).unwrap_or_default();
    let old = Header::spelling(old_mark);
    let Some(mark_at) = header.windows(old.len()).position(|bytes| bytes == old.as_bytes()) else { return Ok(None) };
    if Stamp::from(file.metadata()?) != stamp || Stamp::from(end.metadata()?) != stamp {
        return Ok(None);
    }
    let mut last = [0];
    file.read_exact_at(&mut last, stamp.bytes.saturating_sub(1))?;
    let added = [if last == *b"\n" { "" } else { "\n" }, lines].concat();
    end.write_all(added.as_bytes())?;
    // A mark that ran ahead of the rows would make them look deleted.
    end.sync_data()?;
    let appended = Stamp::from(file.metadata()?);
    if appended.bytes != stamp.bytes + added.len() as u64 {
        return Ok(None);
    }
    file.write_all_at(Header::spelling(new_mark).as_bytes(), mark_at as u64)?;
    Ok(Some(Stamp::from(file.metadata()?)).filter(|marked| marked.bytes == appended.bytes))
}

/// A private file that takes another's place whole, or not at all.
pub struct Replacement {
    pub to: BufWriter<File>,
    draft: PathBuf,
    path: PathBuf,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        path.parent().map_or(Ok(()), make_folder)?;
        // Always the same name, so that what a crash leaves behind goes with the next attempt.
        let name = crate::digest(&[&path.file_name().unwrap_or_default().to_string_lossy()], 8);
        let draft = path.with_file_name(format!(".greenroom-{name}.tmp"));
        let _ = fs::remove_file(&draft);
        let file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        Ok(Self { to: BufWriter::new(file), draft, path: path.into() })
    }

    /// Absent, with nothing changed, if the file is no longer as `replaced` says.
    pub fn finish(mut self, replaced: Option<Stamp>) -> io::Result<Option<Stamp>> {
        self.to.flush()?;
        self.to.get_ref().sync_data()?;
        let stamp = Stamp::from(self.to.get_ref().metadata()?);
        if replaced.is_none() {
            // Unlike a rename, a link never replaces. Not every file system has them.
            match fs::hard_link(&self.draft, &self.path) {
                Ok(()) => return Ok(Some(stamp)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
                Err(_) => {}
            }
        }
        if Stamp::at(&self.path)? != replaced {
            return Ok(None);
        }
        fs::rename(&self.draft, &self.path).map(|()| Some(stamp))
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_folder() {
        let names = ["../../etc/passwd", "..", "C:\\a\0b", " Zoë-2 ", ""].map(safe_name);
        assert_eq!(names, ["etcpasswd", "Unnamed", "Cab", "Zoë-2", "Unnamed"]);
    }

    #[test]
    fn a_save_that_comes_first_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("chat.jsonl");
        for saved in ["made", "saved again"] {
            let (before, replacement) = (Stamp::at(&path).unwrap(), Replacement::of(&path).unwrap());
            fs::write(&path, saved).unwrap();
            assert_eq!(replacement.finish(before).unwrap(), None);
            assert_eq!(fs::read_to_string(&path).unwrap(), saved);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
