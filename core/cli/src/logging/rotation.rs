//! A log file and its older parts, `FILE.1`, `FILE.2` and so on, bounded in size and number.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use crate::append::append_lines;

pub struct Rotation {
    path: PathBuf,
    largest: usize,
    /// The current one included.
    files: u16,
}

impl Rotation {
    /// Fails for a path that can never work. A full disk may yet be emptied, and so is no failure.
    pub fn open(path: &Path, largest: usize, files: u16) -> io::Result<Self> {
        // A symlink stays, and its target rotates.
        let rotation = Self { path: path.canonicalize().or_else(|_| std::path::absolute(path))?, largest, files };
        let folder = rotation.path.parent().map_or(Ok(()), fs::create_dir_all);
        match folder.and_then(|()| rotation.length()).and_then(|_| append_lines(&rotation.path, b"")) {
            Err(error) if !matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Err(error),
            _ => Ok(rotation),
        }
    }

    /// An entry is never split between files.
    pub fn write(&self, entry: &[u8]) -> io::Result<()> {
        if entry.len() > self.largest {
            return Err(io::Error::other("an entry is larger than --log-file-size"));
        }
        if self.length()? + entry.len() as u64 > self.largest as u64 {
            self.rotate()?;
        }
        append_lines(&self.path, entry)
    }

    fn length(&self) -> io::Result<u64> {
        match self.path.metadata() {
            Ok(file) if file.is_file() => Ok(file.len()),
            // Rotation would rename a device or a folder.
            Ok(_) => Err(io::Error::other("it is not an ordinary file")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(0),
            Err(error) => Err(error),
        }
    }

    fn rotate(&self) -> io::Result<()> {
        // An earlier run may have kept more.
        for surplus in (self.files - 1..u16::MAX).map(|age| self.part(age)).take_while(|part| part.exists()) {
            fs::remove_file(surplus)?;
        }
        for age in (0..self.files - 1).rev().filter(|age| self.part(*age).exists()) {
            fs::rename(self.part(age), self.part(age + 1))?;
        }
        Ok(())
    }

    fn part(&self, age: u16) -> PathBuf {
        if age == 0 { self.path.clone() } else { self.path.with_added_extension(age.to_string()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes the entries to `log` in files of six bytes, and gives each file of the folder as `name=content`.
    fn after(folder: &Path, files: u16, entries: &[&str]) -> Vec<String> {
        let rotation = Rotation::open(&folder.join("log"), 6, files).unwrap();
        entries.iter().for_each(|entry| rotation.write(entry.as_bytes()).unwrap());
        let show =
            |file: fs::DirEntry| format!("{}={}", file.file_name().display(), fs::read_to_string(file.path()).unwrap());
        let mut files: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(show).collect();
        files.sort();
        files
    }

    #[test]
    fn the_oldest_part_goes_and_no_entry_is_split() {
        let folder = tempfile::tempdir().unwrap();
        let entries = ["aaa", "bbb", "cccc", "ddd", "e", "ffffff"];
        assert_eq!(after(folder.path(), 3, &entries), ["log.1=ddde", "log.2=cccc", "log=ffffff"]);
    }

    #[test]
    fn a_later_run_appends_and_removes_what_it_does_not_keep() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(after(folder.path(), 5, &["aaaa", "bbbb", "cccc", "dddd", "eeee"]).len(), 5);
        assert_eq!(after(folder.path(), 2, &["ff", "g"]), ["log.1=eeeeff", "log=g"]);
        assert_eq!(after(folder.path(), 1, &["hhhhhh"]), ["log=hhhhhh"]);
    }

    #[test]
    fn a_symlink_stays_and_its_target_rotates() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("real"), "aaaa").unwrap();
        std::os::unix::fs::symlink("real", folder.path().join("log")).unwrap();
        assert_eq!(after(folder.path(), 2, &["bbbb"]), ["log=bbbb", "real.1=aaaa", "real=bbbb"]);
    }

    #[test]
    fn a_folder_and_an_entry_past_the_bound_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Rotation::open(folder.path(), 6, 2).is_err_and(|error| error.to_string().contains("ordinary file")));
        let path = folder.path().join("made/for/log");
        assert!(Rotation::open(&path, 6, 2).unwrap().write(b"1234567").is_err());
        assert_eq!(fs::read(path).unwrap(), b"");
    }
}
