//! Characters' lives in SillyTavern: the mirror of conversations to its chats, seeds, and avatars.

mod avatar;
mod chat;
mod fault;
mod keeper;
mod log;
mod mirror;
mod seed;
mod speakers;

use std::{path::Path, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{
    ChannelId, UserId,
    ports::{ApiError, StoreResult},
};
use greenroom_turn::{Backstage, Brief, Feature, Material, Peer};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::{sync::watch, time::timeout};

pub use crate::seed::seed_flaw;
use crate::{log::Log, mirror::Mirror, seed::Seeds};

/// The longest that a turn waits for a file.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Characters {
    log: Arc<Log>,
    mirror: Mirror,
    seeds: Seeds,
    /// Whether this node keeps the log and the chats now.
    is_keeping: watch::Sender<bool>,
}

impl Characters {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        let log = Arc::new(Log::new(backstage));
        Self { mirror: Mirror::new(log.clone()), log, seeds: Seeds::default(), is_keeping: watch::Sender::default() }
    }

    /// Looks at the news and at every chat file once, as `run` keeps doing. Returns the first trouble with a file.
    pub async fn catch_up(&self) -> StoreResult<Option<String>> {
        self.mirror.catch_up().await
    }

    /// Brings into the history what a person has changed in the chats of `channel`, and of `person` there.
    /// A file that cannot be read is left to `run`, which alerts.
    pub async fn take_changes(&self, channel: ChannelId, person: UserId) {
        let fleet = self.log.backstage.fleet();
        match timeout(PATIENCE, self.mirror.take_changes(&fleet, channel, person)).await {
            Ok(Ok(())) => {}
            Ok(Err(fault)) => tracing::warn!(%fault, "went on without the changes to a chat"),
            Err(_) => tracing::warn!(%channel, "went on without the changes to a chat, which took too long to read"),
        }
    }
}

#[async_trait]
impl Feature for Characters {
    fn name(&self) -> &'static str {
        "characters"
    }

    async fn load(&self) -> StoreResult<()> {
        self.mirror.load().await
    }

    fn follows(&self) -> &'static [&'static str] {
        &[log::KNOWN]
    }

    async fn catch_up(&self) -> StoreResult<()> {
        self.log.catch_up().await
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        self.answer_peer(question).await
    }

    async fn run(self: Arc<Self>) -> String {
        let Err(error) = tokio::select! {
            ended = self.keep_when_due() => ended,
            ended = avatar::keep_setting(&self.log) => ended,
        };
        error.to_string()
    }

    async fn prepare(&self, brief: &Brief) -> StoreResult<()> {
        if mirror::mirrored_to(&brief.fleet).is_some() {
            self.have_changes_taken(brief.turn.setting().channel, brief.turn.lane_owner()).await;
        }
        Ok(())
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        if let Some(path) = Seeds::wanted(brief, material).filter(|_| !brief.is_isolated()) {
            let trouble = match timeout(PATIENCE, self.seeds.sow(path, brief, &self.log.forgotten(), material)).await {
                Ok(sown) => sown.err().map(|fault| fault.to_string()),
                Err(_) => Some(format!("{}: it takes too long to read", path.display())),
            };
            let holder = Peer::HolderOf(brief.turn.key.bot.clone());
            self.log.backstage.observe_as(holder, &format!("{}'s seed", brief.bot.spec.key), trouble);
        }
        speakers::tell_apart(brief, &mut material.earlier);
        Ok(())
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        self.forget_everywhere(person).await
    }
}

fn report_malformed(file: &Path, rows: usize) {
    if rows > 0 {
        metrics::counter!("greenroom_chat_rows_malformed_total").increment(rows as u64);
        tracing::warn!(file = %file.display(), rows, "skipped malformed rows of a chat, and left them in it");
    }
}

/// Stands for a person in what must outlast `forget`.
fn pseudonym(person: UserId) -> String {
    digest(&["person", &person.to_string()], 12)
}

/// Twice as many hex digits as `bytes`.
fn digest(parts: &[&str], bytes: usize) -> String {
    let add = |hash: Sha256, part: &&str| hash.chain_update((part.len() as u64).to_be_bytes()).chain_update(part);
    hex(&parts.iter().fold(Sha256::new(), add).finalize()[..bytes])
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
