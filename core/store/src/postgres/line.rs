//! One thread's connection, which is replaced whenever it fails. Every wait on it has a deadline.
//!
//! A call that changes something signs the line's receipt in the same commit. Each new connection takes the receipt
//! over, which tells it whether the last call took effect and bars that call from doing so later.

use std::{
    collections::HashMap,
    future::poll_fn,
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{StoreError, StoreResult};
use tokio::{runtime::Runtime, sync::mpsc, task::JoinHandle};
use tokio_postgres::{AsyncMessage, Client, Row, Statement, types::ToSql};

use super::{
    dial::{Connection, Database, STEP},
    fault::{Fault, SILENT, Tried},
};

/// Plans are made once, perhaps while the tables are still empty, so the planner is left only their indexes. The
/// timeouts bound what a frozen or vanished node can hold.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed'; SET plan_cache_mode = force_generic_plan; SET jit = off;
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET client_min_messages = error;
    SET lock_timeout = '2s'; SET idle_in_transaction_session_timeout = '1s';
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 5; SET tcp_user_timeout = '10s'";
const TAKE_OVER: &str = "
    INSERT INTO receipts (line, connection) VALUES ($1, $2) ON CONFLICT (line)
    DO UPDATE SET connection = $2, used = DEFAULT WHERE receipts.connection <= $2 RETURNING call";
const FIRST_CONNECTIONS: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub type Params<'a> = &'a [&'a (dyn ToSql + Sync)];
/// The line, its connection and the call.
pub type Receipt = [i64; 3];

pub struct Line {
    pub database: Arc<Database>,
    /// Of the job in hand.
    pub deadline: Instant,
    /// Where notifications go. If it overflows, the connection ends.
    pub notifications: Option<mpsc::Sender<String>>,
    pub runtime: Runtime,
    open: Option<Open>,
    last: Receipt,
}

struct Open {
    client: Client,
    driver: JoinHandle<()>,
    statements: HashMap<String, Statement>,
    has_receipt: bool,
}

impl Line {
    /// Not for a thread that is in a runtime already.
    pub fn new(database: Arc<Database>) -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let last = [rand::random(), 0, 0];
        Ok(Self { database, deadline: Instant::now(), notifications: None, runtime, open: None, last })
    }

    /// Tries again on a new connection after each passing fault, until the deadline.
    pub fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Tried<T>) -> StoreResult<T> {
        let (mut pause, mut problem) = (Duration::ZERO, SILENT.to_owned());
        while Instant::now() + pause < self.deadline {
            std::thread::sleep(pause);
            match attempt(self).inspect_err(|fault| self.recover_from(fault)) {
                Err(Fault::Passing(cause)) => problem = cause,
                settled => return settled.map_err(|fault| self.error(fault)),
            }
            tracing::debug!(problem, "a call to the database failed");
            pause = (pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        }
        Err(self.database.failure(&problem))
    }

    pub fn once<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Tried<T>) -> StoreResult<T> {
        attempt(self).inspect_err(|fault| self.recover_from(fault)).map_err(|fault| self.error(fault))
    }

    /// Closing also ends any transaction.
    fn recover_from(&mut self, fault: &Fault) {
        if !matches!(fault, Fault::Verdict(StoreError::Fenced)) {
            self.hang_up();
        }
    }

    fn error(&self, fault: Fault) -> StoreError {
        match fault {
            Fault::Passing(problem) | Fault::Lasting(problem) => self.database.failure(&problem),
            Fault::Verdict(error) => error,
        }
    }

    pub fn hang_up(&mut self) {
        if let Some(Open { driver, .. }) = self.open.take() {
            driver.abort();
            let _ = self.runtime.block_on(driver);
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// For the first connection. A refusal is final, but silence may only be a busy machine.
    pub fn connect_promptly(&mut self) -> StoreResult<()> {
        for _ in 1..FIRST_CONNECTIONS {
            match self.once(Self::connect) {
                Err(error) if error.to_string().contains(SILENT) => {}
                settled => return settled,
            }
        }
        self.once(Self::connect)
    }

    pub fn connect(&mut self) -> Tried<()> {
        if self.is_open() {
            return Ok(());
        }
        let (client, connection) = self.runtime.block_on(self.database.dial(self.deadline)).map_err(Fault::Passing)?;
        let driver = self.runtime.spawn(drive(connection, self.notifications.clone()));
        self.open = Some(Open { client, driver, statements: HashMap::new(), has_receipt: false });
        self.last[1] += 1;
        self.script(&format!("SET search_path = {}, pg_temp; {SETTINGS}", self.database.quoted_schema()))
    }

    pub fn script(&mut self, sql: &str) -> Tried<()> {
        self.round_trip(async |open| open.client.batch_execute(sql).await)
    }

    pub fn query(&mut self, sql: &str, params: Params) -> Tried<Vec<Row>> {
        let statement = match self.open.as_ref().and_then(|open| open.statements.get(sql)) {
            Some(statement) => statement.clone(),
            None => self.round_trip(async |open| {
                let statement = open.client.prepare(sql).await?;
                open.statements.insert(sql.into(), statement.clone());
                Ok(statement)
            })?,
        };
        self.round_trip(async |open| open.client.query(&statement, params).await)
    }

    pub fn row(&mut self, sql: &str, params: Params) -> Tried<Row> {
        self.query(sql, params)?.pop().ok_or_else(|| Fault::Lasting("a row that must exist is missing".into()))
    }

    /// For a statement that may be repeated but must not take effect late. `$1` is its receipt.
    pub fn signed(&mut self, sql: &str, params: Params) -> Tried<Row> {
        let receipt = &self.next_receipt()?[..];
        let all: Vec<_> = [&receipt as &(dyn ToSql + Sync)].into_iter().chain(params.iter().copied()).collect();
        self.row(sql, &all).inspect(|_| count_commit())
    }

    /// Not within a transaction, unless this connection has had one before.
    pub fn next_receipt(&mut self) -> Tried<Receipt> {
        if !self.open.as_ref().is_some_and(|open| open.has_receipt) {
            self.take_over_receipt()?;
        }
        self.last[2] += 1;
        Ok(self.last)
    }

    /// For the last call, after its connection has been given up.
    pub fn took_effect(&mut self, receipt: Receipt) -> Tried<bool> {
        Ok(self.take_over_receipt()? == receipt[2])
    }

    fn take_over_receipt(&mut self) -> Tried<i64> {
        self.connect()?;
        let [line, connection, _] = self.last;
        let call = self.row(TAKE_OVER, &[&line, &connection])?.try_get(0)?;
        self.open.iter_mut().for_each(|open| open.has_receipt = true);
        Ok(call)
    }

    fn round_trip<T>(&mut self, call: impl AsyncFnOnce(&mut Open) -> Result<T, tokio_postgres::Error>) -> Tried<T> {
        self.connect()?;
        let (began, silent) = (Instant::now(), || Fault::Passing(SILENT.into()));
        let limit = self.deadline.saturating_duration_since(began).min(STEP);
        let open = self.open.as_mut().filter(|_| !limit.is_zero()).ok_or_else(silent)?;
        let answer = self.runtime.block_on(async { tokio::time::timeout(limit, call(open)).await });
        metrics::counter!("greenroom_database_round_trips_total").increment(1);
        metrics::histogram!("greenroom_database_seconds").record(began.elapsed());
        Ok(answer.map_err(|_| silent())??)
    }
}

impl Drop for Line {
    /// Says goodbye, so that the server's log has no complaint.
    fn drop(&mut self) {
        if let Some(Open { client, driver, statements, .. }) = self.open.take() {
            drop((client, statements));
            let _ = self.runtime.block_on(async { tokio::time::timeout(LONGEST_PAUSE, driver).await });
        }
    }
}

pub fn count_commit() {
    metrics::counter!("greenroom_database_commits_total").increment(1);
}

async fn drive(mut connection: Connection, notifications: Option<mpsc::Sender<String>>) {
    while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
        if let (AsyncMessage::Notification(notification), Some(reader)) = (message, &notifications)
            && reader.try_send(notification.payload().into()).is_err()
        {
            return;
        }
    }
}
