//! Finds the notes in a folder, and never reads outside it.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::Context;

use crate::context::read_at_most;

const MOST_ENTRIES: usize = 1_000_000;

pub struct Folder {
    /// With no symlink in it.
    root: PathBuf,
    /// In order, each with why it cannot be read.
    pub notes: Vec<(PathBuf, Option<String>)>,
}

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdown", "mkd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Folder {
    /// A file is a folder of that one note. What begins with a dot, such as `.git` and `.trash`, is left out.
    pub fn scan(path: &Path) -> anyhow::Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let root = path.canonicalize().with_context(cannot_read)?;
        if let Some(parent) = root.parent().filter(|_| !root.is_dir()) {
            return Ok(Self { root: parent.into(), notes: vec![(root, None)] });
        }
        root.read_dir().with_context(cannot_read)?;
        let (mut pending, mut folder) = (vec![root.clone()], Self { root, notes: Vec::new() });
        while let Some(next) = pending.pop() {
            if let Err(error) = folder.visit(&next, &mut pending) {
                folder.notes.push((next, Some(error.to_string())));
            }
            let is_bounded = folder.notes.len() + pending.len() <= MOST_ENTRIES;
            anyhow::ensure!(is_bounded, "{} has over {MOST_ENTRIES} notes; import it in parts", path.display());
        }
        folder.notes.sort();
        Ok(folder)
    }

    fn visit(&mut self, folder: &Path, pending: &mut Vec<PathBuf>) -> io::Result<()> {
        for entry in folder.read_dir()? {
            let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
            if is_hidden(path.strip_prefix(folder).unwrap_or(&path)) {
                continue;
            }
            if kind.is_dir() {
                pending.push(path);
            } else if kind.is_symlink() && (is_markdown(&path) || path.is_dir()) {
                match self.inside(&path) {
                    // Its target is found under its own name.
                    Ok(target) if target.is_dir() || (is_markdown(&target) && !is_hidden(self.relative(&target))) => {}
                    target => self.notes.push((path, target.err().map(|error| error.to_string()))),
                }
            } else if is_markdown(&path) {
                self.notes.push((path, None));
            }
        }
        Ok(())
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.inside(path)? {
            // Opening a pipe would wait for ever.
            path if !path.is_file() => Err(io::Error::other("it is not an ordinary file")),
            path => read_at_most(std::fs::File::open(path)?, limit),
        }
    }

    fn inside(&self, path: &Path) -> io::Result<PathBuf> {
        let target = path.canonicalize()?;
        if target.starts_with(&self.root) { Ok(target) } else { Err(io::Error::other("it leads out of the folder")) }
    }
}

fn is_hidden(relative: &Path) -> bool {
    relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}
