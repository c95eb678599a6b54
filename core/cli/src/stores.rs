//! The store that a fleet's file names: sled in `data_dir`, or a cluster's database.

use std::{path::Path, sync::Arc};

use anyhow::{anyhow, ensure};
use greenroom_domain::{
    ports::{Commons, Epoch, Storage, StoreError},
    spec::DatabaseSpec,
};
use greenroom_store::{PostgresStore, SCHEMA_VERSION};

use crate::data_dir;

#[derive(Clone)]
pub struct Stores {
    pub store: Arc<dyn Storage>,
    /// In a cluster.
    pub commons: Option<Arc<dyn Commons>>,
}

impl Stores {
    /// Creates it if need be.
    pub fn local(data_dir: &Path) -> anyhow::Result<Self> {
        Ok(Self { store: Arc::new(data_dir::open_store(data_dir)?), commons: None })
    }

    /// Creates or migrates its tables if need be.
    pub async fn shared(database: &DatabaseSpec) -> anyhow::Result<Self> {
        let store = Arc::new(Box::pin(PostgresStore::connect(database)).await?);
        Ok(Self { store: store.clone(), commons: Some(store) })
    }

    /// For a command that only reads, and so must neither create tables nor migrate them under running nodes.
    pub async fn existing(database: &DatabaseSpec) -> anyhow::Result<Self> {
        let (version, schema) = (greenroom_store::examine(database).await?.schema_version, &database.schema);
        ensure!(version > Some(0), "the database has no tables in the schema `{schema}`: no fleet has run there");
        ensure!(
            version == Some(SCHEMA_VERSION),
            "the schema `{schema}` is that of an older release; use that release, or start a node of this one"
        );
        Self::shared(database).await
    }

    /// For a command that writes. `or_else` continues the remedy for a cluster whose nodes are running.
    pub async fn own(&self, or_else: &str) -> anyhow::Result<Epoch> {
        self.store.take_ownership().await.map_err(|error| match error {
            StoreError::Refused(why) => anyhow!("{why}; run this on a node's machine, with that node's file{or_else}"),
            error => error.into(),
        })
    }
}
