//! How a command gets at a fleet: through its process if there is one, and else through its store. It goes by
//! `data_dir` and not by the port, where a rehearsal or another fleet may be listening.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use greenroom_config::{Loaded, Needs};
use greenroom_domain::spec::{ClusterSpec, Fleet};

use crate::{
    admin_token,
    client::Client,
    data_dir::{self, Presence},
    stores::Stores,
};

/// Where a fleet lives. It can be read from a file that is otherwise invalid.
pub struct Home {
    pub file: PathBuf,
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
}

pub enum Reach {
    Running(Client),
    /// No process runs from `data_dir`. In a cluster, nodes may be running elsewhere.
    Direct(Stores),
}

impl Home {
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        let (listen, data_dir) = greenroom_config::read_endpoint(path).with_context(|| {
            format!("cannot read `listen` and `data_dir` from {}; `greenroom check` says why", path.display())
        })?;
        Ok(Self { file: path.into(), listen, data_dir })
    }

    /// The fleet as it would start now, if its files are valid.
    pub fn fleet(&self) -> Option<Fleet> {
        self.load(Needs::Nothing).fleet
    }

    /// From the kept generation, while a rollback stands.
    pub fn load(&self, needs: Needs) -> Loaded {
        data_dir::history(&self.data_dir).load(&self.file, &|name| std::env::var(name).ok(), needs)
    }

    /// It is an error, and no reason to use sled, if the file may have a `cluster` that cannot be read.
    pub fn cluster(&self) -> anyhow::Result<Option<ClusterSpec>> {
        let unsure = |why| anyhow!("cannot tell from {} which database the fleet has: {why}", self.file.display());
        match greenroom_config::read_cluster(&self.file, &|name| std::env::var(name).ok()).map_err(unsure)? {
            // As when a save has left the file empty, or cut it short.
            None if data_dir::has_only_held_nodes(&self.data_dir) && self.fleet().is_none() => {
                Err(unsure("it is invalid, and a node has run from its `data_dir`; `greenroom check` says why".into()))
            }
            cluster => Ok(cluster),
        }
    }

    pub fn running(&self) -> anyhow::Result<Option<Client>> {
        let Some(address) = Presence::find(&self.data_dir)? else { return Ok(None) };
        let file = admin_token::path_in(&self.data_dir);
        let token = admin_token::read(&file).with_context(|| {
            format!("the fleet on {address} wants its admin token, and {} is missing or unreadable", file.display())
        })?;
        Client::new(address, Some(token)).map(Some)
    }

    pub fn running_for(&self, command: &str) -> anyhow::Result<Client> {
        self.running()?.with_context(|| match self.cluster() {
            Ok(None) => format!("`{command}` needs the fleet running; start it with `greenroom run`"),
            _ => format!("`{command}` needs a node, and none runs from this `data_dir`; run it on a node's machine"),
        })
    }

    /// Never creates a store.
    pub async fn for_reading(&self) -> anyhow::Result<Reach> {
        if let Some(client) = self.running()? {
            return Ok(Reach::Running(client));
        }
        if let Some(ClusterSpec { database, .. }) = self.cluster()? {
            return Stores::existing(&database).await.map(Reach::Direct);
        }
        let folder = self.data_dir.display();
        ensure!(data_dir::has_store(&self.data_dir)?, "there is no store in {folder}: no fleet has run from there");
        Stores::local(&self.data_dir).map(Reach::Direct)
    }

    /// Creates the store if there is none.
    pub async fn for_writing(&self) -> anyhow::Result<Reach> {
        match self.running()? {
            Some(client) => Ok(Reach::Running(client)),
            None => self.stores().await.map(Reach::Direct),
        }
    }

    /// Likewise, for when no process runs from `data_dir`.
    pub async fn stores(&self) -> anyhow::Result<Stores> {
        match self.cluster()? {
            Some(cluster) => Stores::shared(&cluster.database).await,
            None => Stores::local(&self.data_dir),
        }
    }
}
