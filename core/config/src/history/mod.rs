//! The last good generations of a fleet's files, and the rollback to one of them. The operator's files are only read.

mod shelf;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;

use self::shelf::{Damage, Index, Shelf};
use crate::{
    Loaded, Needs, Severity, Sources,
    endpoint::read_cluster_into,
    limits,
    load::{load, load_from},
    read_endpoint,
    sources::{Digest, Files, Origin, Rollback, Snapshot},
};

/// Every method blocks.
#[derive(Clone, Debug)]
pub struct History {
    /// Locked, so that nothing is swept away while it is being read.
    shelf: Arc<Mutex<Shelf>>,
}

type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

impl History {
    /// `folder` is created when first needed.
    pub fn new(folder: PathBuf) -> Self {
        Self { shelf: Arc::new(Mutex::new(Shelf::new(folder))) }
    }

    /// Like [`load`], but reads the kept copy while a rollback stands and the files are as they were at the rollback.
    pub fn load(&self, path: &Path, env: Env, needs: Needs) -> Loaded {
        let (mut on_disk, shelf) = (load(path, env, needs), self.shelf.lock());
        let index = match shelf.index() {
            Ok(index) => index,
            Err(damage) => {
                let message = format!("no rollback is possible, and none is applied: {damage}");
                on_disk.note(Severity::Warning, message, shelf.remedy());
                return on_disk;
            }
        };
        let stands = index.rolled_back_from.as_ref().is_some_and(|from| *from == on_disk.sources.on_disk);
        let Some(rollback) = index.rollback(0).filter(|_| stands) else { return on_disk };
        match shelf.snapshot(&rollback.generation) {
            Ok(kept) => rolled_back(path, env, needs, on_disk.sources, kept, rollback),
            // The files on disk are what the operator turned away from, so they do not stand in.
            Err(damage) => {
                let message = format!("a rollback stands, but its generation is damaged: {damage}");
                on_disk.note(Severity::Error, message, "to end the rollback, make any edit to this file".into());
                on_disk
            }
        }
    }

    /// The kept generation before the one in use. Nothing changes until it is given to [`Self::keep`].
    pub fn load_previous(&self, path: &Path, env: Env, needs: Needs) -> Result<Loaded, String> {
        let (on_disk, shelf) = (load(path, env, needs).sources, self.shelf.lock());
        let damaged = |damage: Damage| format!("the previous generation is damaged: {damage}; {}", shelf.remedy());
        let rollback = shelf.index().map_err(damaged)?.rollback(1);
        let rollback = rollback.ok_or("there is no previous generation to return to")?;
        let kept = shelf.snapshot(&rollback.generation).map_err(damaged)?;
        Ok(rolled_back(path, env, needs, on_disk, kept, rollback))
    }

    /// Records that a load was adopted. Files from disk become the newest generation, which ends any rollback.
    /// A kept generation becomes the one in use, and those after it are forgotten. A rejected load changes nothing.
    pub fn keep(&self, sources: &Sources) -> io::Result<()> {
        let shelf = self.shelf.lock();
        let before = shelf.index().map_err(|damage| io::Error::other(format!("{damage}; {}", shelf.remedy())))?;
        let mut index = before.clone();
        match &sources.origin {
            Origin::Rejected => {}
            Origin::Disk(snapshot) => index.advance(shelf.put(snapshot)?),
            Origin::Kept(rollback) => index.return_to(rollback, &sources.on_disk)?,
        }
        if index == before { Ok(()) } else { shelf.commit(&index) }
    }
}

fn rolled_back(path: &Path, env: Env, needs: Needs, on_disk: Sources, kept: Snapshot, rollback: Rollback) -> Loaded {
    let mut loaded = load_from(Files::kept(path, kept.clone()), path, env, needs);
    // Every command finds the fleet and its data by the file on disk, so these two never go back.
    if let Some((fleet, endpoint)) = loaded.fleet.as_mut().zip(read_endpoint(path)) {
        (fleet.listen, fleet.data_dir) = endpoint;
    }
    // Nor does the choice of a store.
    if let Some(fleet) = &mut loaded.fleet {
        if let Ok(cluster) = read_cluster_into(path, env, &mut fleet.secrets) {
            fleet.cluster = cluster;
        }
        fleet.cluster.iter_mut().for_each(|cluster| cluster.files = kept.comparable());
    }
    let origin = if loaded.fleet.is_some() { Origin::Kept(rollback) } else { Origin::Rejected };
    loaded.sources = on_disk.beneath(loaded.sources, origin);
    loaded.rolled_back = true;
    loaded
}

impl Index {
    fn rollback(&self, steps: usize) -> Option<Rollback> {
        let position = self.generations.len().checked_sub(steps + 1)?;
        Some(Rollback { position, generation: self.generations.get(position)?.clone() })
    }

    fn advance(&mut self, generation: Digest) {
        self.rolled_back_from = None;
        if self.generations.last() != Some(&generation) {
            self.generations.push(generation);
        }
        self.generations.drain(..self.generations.len().saturating_sub(limits::GENERATIONS));
    }

    fn return_to(&mut self, Rollback { position, generation }: &Rollback, on_disk: &Digest) -> io::Result<()> {
        if self.generations.get(*position) != Some(generation) {
            return Err(io::Error::other("the kept generations changed during the rollback; try it again"));
        }
        self.generations.truncate(position + 1);
        self.rolled_back_from = Some(on_disk.clone());
        Ok(())
    }
}
