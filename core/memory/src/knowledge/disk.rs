//! Reads the knowledge folder, and nothing outside it. All of this blocks.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs::{self, File, Metadata},
    io::{self, Read},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use greenroom_recall::is_document;

pub const MOST_FILES: usize = 10_000;
const MOST_NAMES: usize = 200_000;
/// Some file systems' clocks are this coarse, so a newer file could change again and keep its stamp.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Listing {
    /// By path within the folder. An error is why that one cannot be read.
    pub files: BTreeMap<String, Result<Listed, String>>,
    pub is_cut: bool,
}

pub struct Listed {
    pub path: PathBuf,
    /// Absent while it cannot be trusted.
    pub stamp: Option<Stamp>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
    /// A copy can keep its size and its time of modification, but not this.
    changed: (i64, i64),
}

pub fn list(folder: &Path) -> io::Result<Listing> {
    let root = folder.canonicalize()?;
    let (mut listing, mut names) = (Listing::default(), 0);
    let (mut folders, mut visited) = (VecDeque::from([(String::new(), root.clone())]), BTreeSet::new());
    while let Some((prefix, folder)) = folders.pop_front() {
        if !visited.insert(folder.clone()) {
            continue;
        }
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if prefix.is_empty() => return Err(error),
            Err(error) => {
                listing.files.insert(prefix, Err(format!("it cannot be read: {error}")));
                continue;
            }
        };
        let mut entries: Vec<_> = entries.flatten().take(MOST_NAMES).collect();
        // Links last, so that a folder goes by its own name.
        entries.sort_by_cached_key(|entry| (entry.file_type().is_ok_and(|it| it.is_symlink()), entry.file_name()));
        for entry in entries {
            names += 1;
            let own_name = entry.file_name().to_string_lossy().into_owned();
            if names > MOST_NAMES || listing.files.len() >= MOST_FILES {
                return Ok(Listing { is_cut: true, ..listing });
            } else if own_name.starts_with('.') {
                continue;
            }
            let name = format!("{prefix}{own_name}");
            let listed = match resolve(&entry.path()) {
                Ok((_, found)) if !found.is_dir() && !is_document(&name) => continue,
                Ok((path, _)) if !path.starts_with(&root) => Err("it is a link that leads out of the folder".into()),
                Ok((path, found)) if found.is_dir() => {
                    folders.push_back((name + "/", path));
                    continue;
                }
                Ok((path, found)) if found.is_file() => Ok(Listed { path, stamp: stamp(&found) }),
                Ok(_) => Err("it is not an ordinary file".into()),
                Err(error) if is_document(&name) => Err(format!("it cannot be read: {error}")),
                Err(_) => continue,
            };
            listing.files.insert(name, listed);
        }
    }
    Ok(listing)
}

fn resolve(path: &Path) -> io::Result<(PathBuf, Metadata)> {
    let found = fs::symlink_metadata(path)?;
    if found.is_symlink() { Ok((path.canonicalize()?, fs::metadata(path)?)) } else { Ok((path.into(), found)) }
}

fn stamp(found: &Metadata) -> Option<Stamp> {
    let modified = found.modified().ok().filter(|time| !time.elapsed().is_ok_and(|age| age < SETTLED_AFTER))?;
    Some(Stamp { size: found.len(), modified, changed: (found.ctime(), found.ctime_nsec()) })
}

/// `path` is as it was listed, with no link in it.
pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, String> {
    let unreadable = |error: io::Error| format!("it cannot be read: {error}");
    let found = fs::symlink_metadata(path).map_err(unreadable)?;
    if !found.is_file() || path.canonicalize().map_err(unreadable)? != path {
        return Err("it was replaced while it was being read".into());
    }
    let mut bytes = Vec::new();
    if found.len() <= most_bytes {
        let file = File::open(path).map_err(unreadable)?;
        file.take(most_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if found.len().max(bytes.len() as u64) > most_bytes {
        return Err(format!("it is over the {most_bytes} bytes that `memory.max_file_size` allows"));
    }
    Ok(bytes)
}
