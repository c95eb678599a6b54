//! A scratch PostgreSQL server on loopback, and its databases.

mod keeper;

use std::{
    net::TcpListener,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::PathBuf,
    process::Command,
    sync::{Arc, LazyLock},
};

use keeper::{Keeper, find_programs, without_settings};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::Relay;

const ROLE: &str = "greenroom";
/// Below those that the system hands out, so that nothing takes one while its server is stopped.
const PORTS: std::ops::Range<u16> = 12_000..32_000;
/// With `mmap`, what is shared lies in the server's folder.
const SETTINGS: &str = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=600 \
    -c shared_buffers=64MB -c dynamic_shared_memory_type=mmap";

/// It ends with its last clone, or else with the process.
#[derive(Clone)]
pub struct Postgres(Arc<Server>);

struct Server {
    keeper: Mutex<Keeper>,
    programs: PathBuf,
    password: String,
    port: u16,
    start_order: String,
    is_shared: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Shutdown {
    Fast,
    /// As in a crash: the next start recovers from the log.
    Immediate,
}

#[derive(Clone)]
pub struct Database {
    pub server: Postgres,
    pub name: String,
}

impl Postgres {
    /// One test's own. It does not wait for the disk.
    pub async fn start() -> Self {
        spawn_blocking(|| Self::create("off", false)).await.unwrap()
    }

    /// Like [`Postgres::start`], but each commit waits for the disk, as in production.
    pub async fn durable() -> Self {
        spawn_blocking(|| Self::create("on", false)).await.unwrap()
    }

    fn create(fsync: &str, is_shared: bool) -> Self {
        let (programs, password) = (find_programs(), format!("pw{:032x}", rand::random::<u128>()));
        let mut keeper = Keeper::hire(&programs, &password);
        keeper.order("create").unwrap();
        let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
        let port = std::iter::repeat_with(|| rand::random_range(PORTS)).take(100).find(is_free).unwrap();
        let start_order = format!("start -p {port} -c fsync={fsync} {SETTINGS}");
        keeper.order(&start_order).unwrap();
        let server = Server { keeper: Mutex::new(keeper), programs, password, port, start_order, is_shared };
        server
            .psql("postgres", "postgres", &format!("create role {ROLE} login password '{}'", server.password))
            .unwrap();
        Self(Arc::new(server))
    }

    /// A new and empty one.
    pub async fn database(&self) -> Database {
        let name = format!("test_{:016x}", rand::random::<u64>());
        self.sql(&format!("create database {name} owner {ROLE}")).await;
        Database { server: self.clone(), name }
    }

    /// As the superuser.
    pub async fn sql(&self, sql: &str) -> String {
        self.psql("postgres", "postgres", sql).await.unwrap()
    }

    pub async fn stop(&self, how: Shutdown) {
        self.order(format!("stop {how:?}").to_lowercase()).await;
    }

    /// On the same port. Returns once it takes connections.
    pub async fn resume(&self) {
        self.order(self.0.start_order.clone()).await;
    }

    pub async fn restart(&self, how: Shutdown) {
        self.stop(how).await;
        self.resume().await;
    }

    /// Restarts it so that it refuses plain connections. Returns the file of its certificate, which is for 127.0.0.1.
    pub async fn require_tls(&self) -> PathBuf {
        self.stop(Shutdown::Fast).await;
        let (data, identity) = (self.folder().join("data"), rcgen::generate_simple_self_signed(["127.0.0.1".into()]));
        let (owner, identity) = (data.metadata().unwrap(), identity.unwrap());
        for (name, contents) in [
            ("server.crt", identity.cert.pem()),
            ("server.key", identity.signing_key.serialize_pem()),
            ("pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256\n".into()),
            ("postgresql.auto.conf", "ssl = on\n".into()),
        ] {
            std::fs::write(data.join(name), contents).unwrap();
            std::fs::set_permissions(data.join(name), PermissionsExt::from_mode(0o600)).unwrap();
            chown(data.join(name), Some(owner.uid()), Some(owner.gid())).unwrap();
        }
        self.resume().await;
        data.join("server.crt")
    }

    /// It holds `log` and `data`.
    pub fn folder(&self) -> PathBuf {
        self.0.keeper.lock().folder.clone()
    }

    async fn order(&self, order: String) {
        assert!(!self.0.is_shared, "other tests use this server; start one with `Postgres::start`");
        let server = self.0.clone();
        spawn_blocking(move || server.keeper.lock().order(&order)).await.unwrap().unwrap();
    }

    async fn psql(&self, role: &'static str, database: &str, sql: &str) -> Result<String, String> {
        let (server, database, sql) = (self.0.clone(), database.to_owned(), sql.to_owned());
        spawn_blocking(move || server.psql(role, &database, &sql)).await.unwrap()
    }
}

impl Server {
    fn psql(&self, role: &str, database: &str, sql: &str) -> Result<String, String> {
        let mut psql = Command::new(self.programs.join("psql"));
        without_settings(&mut psql).env("PGPASSWORD", &self.password).env("PGCONNECT_TIMEOUT", "70");
        psql.env("PGOPTIONS", "-c statement_timeout=70s").env("PGCLIENTENCODING", "UTF8");
        psql.args(["-XAtqw", "-h", "127.0.0.1", "-p", &self.port.to_string(), "-U", role, "-d", database, "-c", sql]);
        let (output, text) = (psql.output().unwrap(), |bytes| String::from_utf8_lossy(bytes).trim().to_owned());
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

impl Database {
    /// A new and empty one, on the server that this process's tests share.
    pub async fn fresh() -> Self {
        static SHARED: LazyLock<Postgres> = LazyLock::new(|| Postgres::create("off", true));
        spawn_blocking(|| SHARED.clone()).await.unwrap().database().await
    }

    /// For its owner, who is no superuser.
    pub fn url(&self) -> String {
        self.url_at(self.port())
    }

    pub fn url_at(&self, port: u16) -> String {
        format!("postgres://{ROLE}:{}@127.0.0.1:{port}/{}", self.password(), self.name)
    }

    pub fn password(&self) -> &str {
        &self.server.0.password
    }

    pub fn port(&self) -> u16 {
        self.server.0.port
    }

    pub fn relay(&self) -> Relay {
        Relay::to(self)
    }

    /// As its owner. Each row is a line, with `|` between its columns.
    pub async fn sql(&self, sql: &str) -> String {
        self.try_sql(sql).await.unwrap()
    }

    pub async fn try_sql(&self, sql: &str) -> Result<String, String> {
        self.server.psql(ROLE, &self.name, sql).await
    }
}
