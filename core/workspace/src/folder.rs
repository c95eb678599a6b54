//! A folder that no name and no symbolic link can lead out of. Every method blocks, and every error is fit for a model.

use std::{
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, File, OpenOptions, OpenOptionsExt},
};
use rustix::fs::OFlags;

pub struct Folder {
    root: PathBuf,
    dir: Dir,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    pub bytes: u64,
}

impl Folder {
    /// Creates it if need be.
    pub fn open(root: &Path) -> Result<Self, String> {
        let opened = std::fs::create_dir_all(root).and_then(|()| Dir::open_ambient_dir(root, ambient_authority()));
        let dir = opened.map_err(|error| format!("the workspace {} cannot be opened: {error}", root.display()))?;
        Ok(Self { root: root.into(), dir })
    }

    pub fn read(&self, name: &str, most_bytes: usize) -> Result<Vec<u8>, String> {
        let (file, mut bytes) = (self.file(name, OpenOptions::new().read(true))?, Vec::new());
        file.take(most_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|error| explain(name, &error))?;
        if bytes.len() > most_bytes {
            Err(format!("{name} is over the limit of {most_bytes} bytes"))
        } else {
            Ok(bytes)
        }
    }

    /// Creates the folders on the way. With `replace` unset, a file that exists is an error.
    pub fn write(&self, name: &str, bytes: &[u8], replace: bool) -> Result<(), String> {
        if let Some(parent) = self.within(name).parent().filter(|parent| !parent.as_os_str().is_empty()) {
            self.dir.create_dir_all(parent).map_err(|error| explain(name, &error))?;
        }
        let mut file =
            self.file(name, OpenOptions::new().write(true).create(true).truncate(true).create_new(!replace))?;
        file.write_all(bytes).map_err(|error| explain(name, &error))
    }

    pub fn remove(&self, name: &str) -> Result<(), String> {
        self.dir.remove_file(self.within(name)).map_err(|error| explain(name, &error))
    }

    /// By name. Of a folder with more than `most`, some are left out.
    pub fn list(&self, name: &str, most: usize) -> Result<Vec<Entry>, String> {
        let entries = self.dir.read_dir(self.within(name)).map_err(|error| explain(name, &error))?;
        let entry = |entry: cap_std::fs::DirEntry| {
            let about = entry.metadata().ok()?;
            Some(Entry {
                name: entry.file_name().to_string_lossy().into(),
                is_folder: about.is_dir(),
                bytes: about.len(),
            })
        };
        let mut entries: Vec<_> = entries.flatten().filter_map(entry).take(most).collect();
        entries.sort();
        Ok(entries)
    }

    /// Without blocking, since opening a named pipe would wait for ever.
    fn file(&self, name: &str, options: &mut OpenOptions) -> Result<File, String> {
        let options = options.custom_flags(OFlags::NONBLOCK.bits().cast_signed());
        let file = self.dir.open_with(self.within(name), options).map_err(|error| explain(name, &error))?;
        file.metadata().is_ok_and(|about| about.is_file()).then_some(file).ok_or(format!("{name} is not a file"))
    }

    /// Agents name their files by absolute paths.
    fn within<'a>(&self, name: &'a str) -> &'a Path {
        let path = Path::new(name).strip_prefix(&self.root).unwrap_or(Path::new(name));
        if path.as_os_str().is_empty() { Path::new(".") } else { path }
    }
}

fn explain(name: &str, error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => format!("{name} does not exist"),
        // cap-std's own refusals carry no number from the system.
        ErrorKind::PermissionDenied if error.raw_os_error().is_none() => format!("{name} is outside the workspace"),
        _ => format!("{name}: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_name_and_no_link_leads_out() {
        let outer = tempfile::tempdir().unwrap();
        let (root, secret) = (outer.path().join("in"), outer.path().join("secret"));
        let folder = Folder::open(&root).unwrap();
        std::fs::write(&secret, "kept").unwrap();
        symlink(&secret, root.join("absolute")).unwrap();
        symlink("..", root.join("up")).unwrap();
        symlink("../new", root.join("dangling")).unwrap();
        let by_the_root = format!("{}/../secret", root.display());
        for name in
            ["../secret", "absolute", "up/secret", "up/new/x", "dangling", secret.to_str().unwrap(), &by_the_root]
        {
            assert_eq!(folder.read(name, 99), Err(format!("{name} is outside the workspace")));
            assert!(folder.write(name, b"lost", true).is_err(), "{name}");
        }
        assert!(folder.list("up", 9).is_err() && folder.remove("up/secret").is_err());
        assert_eq!((std::fs::read(secret).unwrap(), outer.path().read_dir().unwrap().count()), (b"kept".into(), 2));
    }

    #[test]
    fn files_inside_are_written_listed_and_read_within_a_limit() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        folder.write("a/b.txt", b"longer", false).unwrap();
        assert!(folder.write("a/b.txt", b"no", false).is_err());
        folder.write(root.path().join("a/b.txt").to_str().unwrap(), b"four", true).unwrap();
        assert_eq!(folder.list("a", 9), Ok(vec![Entry { name: "b.txt".into(), is_folder: false, bytes: 4 }]));
        assert_eq!(folder.read("a/../a/b.txt", 4), Ok(b"four".into()));
        assert_eq!(folder.read("a/b.txt", 3), Err("a/b.txt is over the limit of 3 bytes".into()));
        assert!(std::process::Command::new("mkfifo").arg(root.path().join("pipe")).status().unwrap().success());
        assert_eq!(
            ["a", "pipe"].map(|name| folder.read(name, 9)),
            ["a", "pipe"].map(|name| Err(format!("{name} is not a file")))
        );
    }
}
