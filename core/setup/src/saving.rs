//! Writes several files as one act: each appears whole and replaces nothing, and a failure takes back those before it.

use std::{
    fs::{self, File, Permissions, TryLockError},
    io::{self, ErrorKind, Read, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use rustix::fs::OFlags;

/// Unless it is finished, dropping it undoes it.
pub struct Saving {
    steps: Vec<Step>,
    /// Keeps two commands from editing one fleet at once.
    _lock: Option<File>,
}

enum Step {
    Folder(PathBuf),
    File(PathBuf),
    Appended { file: File, from: u64, to: u64 },
}

/// A link counts, even one that leads nowhere.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The secrets go into the `.env` beside it.
pub fn check_fleet_name(file: &Path) -> Result<(), String> {
    match file.file_name().is_none_or(|name| name == ".env") {
        true => Err(format!("{} cannot be a fleet's file; name one such as fleet.yaml with -c", file.display())),
        false => Ok(()),
    }
}

impl Saving {
    pub fn begin(fleet_file: &Path) -> Result<Self, String> {
        let lock = File::open(folder_of(fleet_file)).ok();
        // Where folders cannot be locked, each step is still safe by itself.
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err("another `greenroom init` or `import` is saving in this folder; run the command again".into());
        }
        Ok(Self { steps: Vec::new(), _lock: lock })
    }

    /// The umask applies to `mode`.
    pub fn create(&mut self, path: &Path, bytes: &[u8], mode: u32) -> Result<(), String> {
        self.try_create(path, bytes, mode).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                format!("{} has appeared meanwhile, and this command overwrites nothing", path.display())
            }
            _ => format!("cannot write {}: {error}", path.display()),
        })
    }

    /// In the file's own encoding and line endings. Afterwards only its owner can read it.
    pub fn append_privately(&mut self, path: &Path, lines: &str) -> Result<(), String> {
        self.try_append(path, lines).map_err(|error| format!("cannot add to {}: {error}", path.display()))
    }

    pub fn finish(mut self) {
        self.steps.clear();
    }

    fn try_create(&mut self, path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
        let folder = folder_of(path);
        let missing: Vec<_> = folder.ancestors().take_while(|it| *it != Path::new("") && !exists(it)).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.steps.push(Step::Folder(folder.into()));
        }
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        self.steps.push(Step::File(path.into()));
        Ok(())
    }

    fn try_append(&mut self, path: &Path, lines: &str) -> io::Result<()> {
        if path.is_symlink() {
            return Err(io::Error::other("it is a link, and what it leads to may be shared; use a file of its own"));
        }
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let mut file = File::options().read(true).append(true).custom_flags(flags).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut old = Vec::new();
        file.read_to_end(&mut old)?;
        let (from, added) = (old.len() as u64, continuation(&old, lines));
        file.set_permissions(Permissions::from_mode(0o600))?;
        self.steps.push(Step::Appended { file: file.try_clone()?, from, to: from + added.len() as u64 });
        file.write_all(&added)?;
        file.sync_all()
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        for step in self.steps.drain(..).rev() {
            let _ = match step {
                Step::Folder(path) => fs::remove_dir(path),
                Step::File(path) => fs::remove_file(path),
                Step::Appended { file, from, to } => match file.metadata() {
                    Ok(now) if (from..=to).contains(&now.len()) => file.set_len(from),
                    // Someone else has written to it since.
                    _ => Ok(()),
                },
            };
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn continuation(old: &[u8], lines: &str) -> Vec<u8> {
    let encoding = Encoding::for_bom(old).map_or(UTF_8, |(encoding, _)| encoding);
    let (text, _) = encoding.decode_with_bom_removal(old);
    let lead = if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" };
    let added = format!("{lead}{lines}").replace('\n', if text.contains("\r\n") { "\r\n" } else { "\n" });
    match encoding {
        encoding if encoding == UTF_8 => added.into_bytes(),
        encoding if encoding == UTF_16BE => added.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => added.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_name_that_is_taken_by_a_link_to_nowhere_undoes_all() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at(".env"), "A=1").unwrap();
        symlink(at("elsewhere"), at("fleet.yaml")).unwrap();
        let mut saving = Saving::begin(&at("fleet.yaml")).unwrap();
        saving.create(&at("personas/ada.md"), b"Ada", 0o666).unwrap();
        saving.append_privately(&at(".env"), "B=2\n").unwrap();
        assert_eq!(fs::read_to_string(at(".env")).unwrap(), "A=1\nB=2\n");
        assert!(saving.append_privately(&at("fleet.yaml"), "B=2\n").unwrap_err().contains("it is a link"));
        assert!(saving.create(&at("fleet.yaml"), b"bots:", 0o666).unwrap_err().contains("overwrites nothing"));
        assert!(Saving::begin(&at("fleet.yaml")).is_err());
        drop(saving);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        assert_eq!(fs::read_to_string(at(".env")).unwrap(), "A=1");
    }

    #[test]
    fn added_lines_are_written_as_the_file_is() {
        assert_eq!(continuation(b"", "B=2\n"), b"B=2\n");
        assert_eq!(continuation(b"A=1\r\nC=3", "B=2\n"), b"\r\nB=2\r\n");
        assert_eq!(continuation(b"\xff\xfeA\0\n\0", "B\n"), b"B\0\n\0");
        assert_eq!(continuation(b"\xfe\xff\0A\0\n", "B\n"), b"\0B\0\n");
    }
}
