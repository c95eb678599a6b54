//! Where a test's store is kept.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use greenroom_domain::{Secret, ports::Storage, spec::DatabaseSpec};
use greenroom_rig::Database;
use greenroom_store::{PostgresStore, SledStore};
use tempfile::TempDir;
use tokio::sync::OnceCell;

#[derive(Clone, Copy)]
pub enum Backend {
    Sled,
    Postgres,
}

pub enum Site {
    Folder(TempDir),
    Schema(DatabaseSpec),
}

impl Backend {
    /// A test that needs hundreds of stores runs one case in so many. The rules are the same code for both.
    pub fn thinning(self) -> usize {
        match self {
            Self::Sled => 1,
            Self::Postgres => 13,
        }
    }
}

impl Site {
    pub async fn new(backend: Backend) -> Self {
        match backend {
            Backend::Sled => Self::Folder(tempfile::tempdir().unwrap()),
            Backend::Postgres => Self::Schema(new_schema(shared_database().await.url())),
        }
    }

    pub async fn open(&self) -> Arc<dyn Storage> {
        match self {
            Self::Folder(folder) => Arc::new(SledStore::open(folder.path()).unwrap()),
            Self::Schema(spec) => Arc::new(PostgresStore::connect(spec).await.unwrap()),
        }
    }
}

/// All the tests' fleets share it, as real ones may.
pub async fn shared_database() -> &'static Database {
    static DATABASE: OnceCell<Database> = OnceCell::const_new();
    DATABASE.get_or_init(Database::fresh).await
}

/// Its name is of no use unless it is quoted.
pub fn new_schema(url: String) -> DatabaseSpec {
    static FLEETS: AtomicU32 = AtomicU32::new(0);
    let schema = format!("Fleet \"{}\"; é'", FLEETS.fetch_add(1, Ordering::Relaxed));
    DatabaseSpec { url_env: "FLEET_DATABASE".into(), url: Secret::new(url), schema, ca_file: None }
}
