//! What a fleet keeps in `data_dir`: its store, its good generations and, while it runs, its address.

use std::{
    fs::{DirBuilder, File, TryLockError},
    io::{self, ErrorKind, Write},
    net::SocketAddr,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use greenroom_config::History;
use greenroom_store::SledStore;

const STORE: &str = "store";
const NODE_LOCK: &str = "node.lock";
const ADDRESS: &str = "address";

pub fn create(data_dir: &Path) -> anyhow::Result<()> {
    // It holds people's messages.
    let created = DirBuilder::new().recursive(true).mode(0o700).create(data_dir);
    created.with_context(|| format!("cannot create `data_dir` {}", data_dir.display()))
}

pub fn store_in(data_dir: &Path) -> PathBuf {
    data_dir.join(STORE)
}

pub fn has_store(data_dir: &Path) -> anyhow::Result<bool> {
    store_in(data_dir).try_exists().with_context(|| format!("cannot look in `data_dir` {}", data_dir.display()))
}

/// Creates it if need be.
pub fn open_store(data_dir: &Path) -> anyhow::Result<SledStore> {
    create(data_dir)?;
    Ok(SledStore::open(&store_in(data_dir))?)
}

/// In place of the lock that sled takes. It lasts until the file is closed.
pub fn lock_for_node(data_dir: &Path) -> anyhow::Result<File> {
    create(data_dir)?;
    let path = data_dir.join(NODE_LOCK);
    let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!(in_use(data_dir)),
        locked => locked.map(|()| file).with_context(|| format!("cannot lock {}", path.display())),
    }
}

pub fn has_only_held_nodes(data_dir: &Path) -> bool {
    data_dir.join(NODE_LOCK).exists() && !store_in(data_dir).exists()
}

pub fn in_use(data_dir: &Path) -> String {
    format!("another process is running from {}; stop it, or give this one its own `data_dir`", data_dir.display())
}

pub fn history(data_dir: &Path) -> History {
    History::new(data_dir.join("generations"))
}

/// Tells commands where the fleet of this folder listens, whatever `listen` has come to say. The file counts only
/// while it is locked, so one that a crash left behind misleads nobody.
pub struct Presence {
    _locked: File,
}

impl Presence {
    /// For the process that has the store open.
    pub fn announce(data_dir: &Path, address: SocketAddr) -> anyhow::Result<Self> {
        let path = data_dir.join(ADDRESS);
        let announce = || -> io::Result<Self> {
            // It is locked before it has its name, so that no command can be in the way.
            let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
            writeln!(file, "{address}")?;
            file.as_file().try_lock()?;
            Ok(Self { _locked: file.persist(&path)? })
        };
        announce().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn find(data_dir: &Path) -> anyhow::Result<Option<SocketAddr>> {
        let path = data_dir.join(ADDRESS);
        let find = || -> anyhow::Result<_> {
            let file = match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                opened => opened?,
            };
            match file.try_lock_shared() {
                Ok(()) => Ok(None),
                Err(TryLockError::WouldBlock) => Ok(Some(io::read_to_string(file)?.trim().parse()?)),
                Err(TryLockError::Error(error)) => Err(error.into()),
            }
        };
        find().with_context(|| format!("cannot tell from {} whether the fleet is running", path.display()))
    }
}
