//! The audit: a file that only grows, by one line of JSON for each event. Each node of a cluster has its own.

use std::{
    fs::{self, OpenOptions},
    io::{self, ErrorKind, Write},
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use greenroom_domain::{BotKey, ChannelId, MessageId, UserId};
use greenroom_turn::{Audit, AuditEntry, AuditEvent, Backstage};
use serde::Serialize;
use serde_json::Value;
use tokio::{sync::Mutex, task::spawn_blocking, time::timeout};

use crate::{arguments, cut};

const WRITE_WITHIN: Duration = Duration::from_secs(10);
const LONGEST_WORDS: usize = 500;
const LONGEST_ARGUMENTS: usize = 64 << 10;

pub struct AuditLog {
    backstage: Arc<dyn Backstage>,
    /// Held by the thread that writes, so that a disk that hangs takes only one.
    pen: Arc<Mutex<()>>,
    is_failing: AtomicBool,
}

#[derive(Serialize)]
struct Line {
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    event: &'static str,
    tool: String,
    bot: Option<BotKey>,
    user: Option<UserId>,
    channel: ChannelId,
    message: MessageId,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved_by: Option<UserId>,
    #[serde(skip_serializing_if = "String::is_empty")]
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    took_ms: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Value>,
}

impl AuditLog {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, pen: Arc::default(), is_failing: false.into() }
    }

    fn line(&self, entry: AuditEntry, keeps_arguments: bool) -> Line {
        let AuditEntry { event, tool, bot, user, channel, message, approved_by, reason, arguments, took } = entry;
        let redactor = self.backstage.redactor();
        let [tool, reason] = [tool, reason].map(|words| cut(&redactor.mask(&words), LONGEST_WORDS).into());
        let arguments = arguments.filter(|_| keeps_arguments).map(|it| arguments::mask(&it, &redactor));
        let arguments = arguments.map(|value| match value.to_string() {
            long if long.len() > LONGEST_ARGUMENTS => cut(&long, LONGEST_ARGUMENTS).into(),
            _ => value,
        });
        let time = format!("{:.3}", jiff::Timestamp::from_millisecond(self.backstage.now()).unwrap_or_default());
        let (event, took_ms) = (label(event), took.map(|took| took.as_millis()));
        let node = self.backstage.node();
        Line { time, node, event, tool, bot, user, channel, message, approved_by, reason, took_ms, arguments }
    }
}

#[async_trait]
impl Audit for AuditLog {
    async fn record(&self, entry: AuditEntry) -> Result<(), String> {
        let fleet = self.backstage.fleet();
        let path = fleet.tools.audit.file.clone().unwrap_or_else(|| fleet.data_dir.join("audit.jsonl"));
        let line = self.line(entry, fleet.tools.audit.arguments);
        let writing = async {
            let (pen, path) = (self.pen.clone().lock_owned().await, path.clone());
            spawn_blocking(move || append(&path, &serde_json::to_string(&line)?).inspect(|()| drop(pen))).await?
        };
        let written = timeout(WRITE_WITHIN, writing).await.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()));
        let written = written.map_err(|error| format!("the audit {} cannot be written: {error}", path.display()));
        if self.is_failing.swap(written.is_err(), Ordering::Relaxed) || written.is_err() {
            let advice = |cause| format!("{cause}. Nothing with side effects runs until it can; see `audit.file`.");
            self.backstage.observe("audit", written.as_ref().err().map(advice));
        }
        written
    }
}

pub fn label(event: AuditEvent) -> &'static str {
    match event {
        AuditEvent::Allowed => "allowed",
        AuditEvent::Blocked => "blocked",
        AuditEvent::Executed => "executed",
        AuditEvent::Failed => "failed",
    }
}

/// Opens the file each time, and so follows a rotation.
fn append(path: &Path, line: &str) -> io::Result<()> {
    let open = || OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
    let mut file = match (open(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| open())?
        }
        (opened, _) => opened?,
    };
    let mut last = *b"\n";
    if let Some(at) = file.metadata()?.len().checked_sub(1) {
        file.read_at(&mut last, at)?;
    }
    file.write_all([if last == *b"\n" { "" } else { "\n" }, line, "\n"].concat().as_bytes())
}
