//! What every actor can reach, and what outlives them all.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use greenroom_domain::{
    Activity, BotKey, Decision, Holds, MessageId, Reason, UnixMs, Verdict,
    ports::{About, Epoch, Storage, StoreError, StoreResult},
};
use greenroom_supervise::{Address, Context, Monitor};
use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{broadcast, watch},
    time::Instant,
};
use tokio_util::task::TaskTracker;

use crate::{
    Generation, Rooms,
    bots::{self, Arrivals},
    channels::{Directory, Rosters},
    cluster::{Cluster, Signal},
    features::Features,
    generation::Bot,
    reload::Reloads,
    tree,
    turns::Working,
    watchdogs::{Concern, Watchdogs},
};

const ACTIVITY_BACKLOG: usize = 1024;
/// However short `backfill` is, a message this young is answered when a gateway delivers it.
const ALWAYS_ANSWERABLE: Duration = Duration::from_secs(60 * 60);

/// By what right this process writes.
pub enum Tenure {
    Alone(Epoch),
    Node(Box<Cluster>),
}

pub struct Shared {
    pub store: Arc<dyn Storage>,
    tenure: Tenure,
    pub root: Address<tree::Order>,
    pub generations: watch::Sender<Arc<Generation>>,
    pub holds: watch::Sender<Holds>,
    /// Held while the holds are being changed, so that they change here in the order in which they were stored.
    pub changing_holds: tokio::sync::Mutex<()>,
    pub bots: Address<bots::Notice>,
    pub working: Working,
    pub features: RwLock<Features>,
    pub monitor: Monitor,
    pub arrivals: Arrivals,
    pub channels: Directory,
    pub rosters: Rosters,
    /// Held by a decision that is made again, so that those do not keep undoing each other.
    pub redeciding: tokio::sync::Mutex<()>,
    pub reloads: Reloads,
    pub watchdogs: Watchdogs,
    /// Sent when a turn may have lost its right to go on: a stop, a deletion, a reload, a parked bot.
    pub rechecks: watch::Sender<()>,
    /// Sent when a bot connects, disconnects or is parked.
    pub connections: watch::Sender<()>,
    /// Sent when a bot with a voice learns who is in a voice channel, or loses or gains its connection.
    pub voice_states: watch::Sender<()>,
    pub rooms: RwLock<Option<Arc<dyn Rooms>>>,
    last_minted: AtomicU64,
    /// Each is in an `Arc`, so that a lone follower takes it without a copy. There always is one: the dashboard.
    pub activity: broadcast::Sender<Arc<Activity>>,
    pub live_turns: TaskTracker,
    /// Once set, messages are still stored and stops still obeyed, but nothing new is decided.
    pub closing: AtomicBool,
}

impl Shared {
    pub fn new(
        store: Arc<dyn Storage>,
        tenure: Tenure,
        holds: Holds,
        generation: Generation,
        reloads: Reloads,
    ) -> Self {
        Self {
            features: RwLock::default(),
            holds: watch::Sender::new(holds),
            changing_holds: ().into(),
            bots: Address::new(bots::MAILBOX),
            working: Working::default(),
            store,
            watchdogs: Watchdogs::new(matches!(tenure, Tenure::Node(_))),
            tenure,
            root: Address::new(1),
            generations: watch::Sender::new(Arc::new(generation)),
            monitor: Monitor::default(),
            arrivals: Arrivals::default(),
            channels: Directory::default(),
            rosters: Rosters::default(),
            redeciding: ().into(),
            reloads,
            rechecks: watch::Sender::new(()),
            connections: watch::Sender::new(()),
            voice_states: watch::Sender::new(()),
            rooms: None.into(),
            last_minted: 0.into(),
            activity: broadcast::Sender::new(ACTIVITY_BACKLOG),
            live_turns: TaskTracker::new(),
            closing: AtomicBool::new(false),
        }
    }

    pub fn epoch(&self) -> Epoch {
        match &self.tenure {
            Tenure::Alone(epoch) => *epoch,
            Tenure::Node(cluster) => cluster.node.epoch(),
        }
    }

    pub fn cluster(&self) -> Option<&Cluster> {
        match &self.tenure {
            Tenure::Alone(_) => None,
            Tenure::Node(cluster) => Some(cluster),
        }
    }

    /// Whether the bot is this process's to connect. Another node's has a seat here too, which mirrors it.
    pub fn runs(&self, bot: &Bot) -> bool {
        self.cluster().is_none_or(|cluster| cluster.node.runs(bot.key(), &bot.seat.token_digest))
    }

    pub fn leads(&self) -> bool {
        self.cluster().is_none_or(|cluster| cluster.node.leads())
    }

    /// Tells the other nodes of a cluster.
    pub fn broadcast(&self, signal: impl FnOnce() -> Signal) {
        if let Some(cluster) = self.cluster() {
            cluster.node.tell(None, &signal());
        }
    }

    /// A stop or a deletion has been stored.
    pub fn recheck_everywhere(&self) {
        self.rechecks.send_replace(());
        self.broadcast(|| Signal::Recheck);
    }

    /// The name of a memo of which each node has its own.
    pub fn own_memo(&self, name: &str) -> String {
        self.cluster().map_or_else(|| name.into(), |cluster| format!("node/{}/{name}", cluster.node.name))
    }

    pub fn generation(&self) -> Arc<Generation> {
        self.generations.borrow().clone()
    }

    pub fn rooms(&self) -> Option<Arc<dyn Rooms>> {
        self.rooms.read().clone()
    }

    /// An id for something that was said aloud just now. Each is higher than the last.
    pub fn mint(&self) -> MessageId {
        let slot = self.cluster().map(|cluster| cluster.node.slot());
        let next = |last: u64| next_own_id(MessageId(last), now(), slot).0;
        let mut minted = 0;
        let _ = self.last_minted.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |last| {
            minted = next(last);
            Some(minted)
        });
        MessageId(minted)
    }

    pub fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    /// Tells the actor at `address` of each new generation.
    pub fn forward_reloads<M: Send + 'static>(&self, cx: &mut Context, address: Address<M>, notice: fn() -> M) {
        let mut generations = self.generations.subscribe();
        cx.spawn(async move {
            while generations.changed().await.is_ok() {
                let _ = address.send(notice(), Duration::from_secs(120)).await;
            }
        });
    }

    /// Waits until `holds`, which is asked again whenever a bot's connection changes.
    pub async fn await_connections(&self, deadline: Instant, holds: impl Fn(&Generation) -> bool) -> bool {
        let mut connections = self.connections.subscribe();
        tokio::time::timeout_at(deadline, connections.wait_for(|()| holds(&self.generation()))).await.is_ok()
    }

    /// Waits for as long as `awaited` gives a deadline, as [`bots::Seat::awaited_until`] does.
    pub async fn await_seats(&self, awaited: impl Fn(&Generation) -> Option<Instant>) {
        let mut connections = self.connections.subscribe();
        while let Some(deadline) = awaited(&self.generation()).filter(|_| !self.holds.borrow().out) {
            let _ = tokio::time::timeout_at(deadline, connections.changed()).await;
        }
    }

    /// A reload that shortens the interval takes effect at once.
    pub async fn until_next_probe(&self) {
        let (began, mut generations) = (Instant::now(), self.generations.subscribe());
        let due = || began + self.generation().fleet.watchdogs.probe_every;
        while tokio::time::timeout_at(due(), generations.changed()).await.is_ok() {}
    }

    /// Discord delivers an old message again when it is pinned or edited, and that is no call for an answer.
    pub fn answerable_from(&self) -> MessageId {
        let age = self.generations.borrow().fleet.backfill.max(ALWAYS_ANSWERABLE);
        MessageId::first_at(self.holds.borrow().lifted_at.max(now() - age.as_millis() as i64))
    }

    pub async fn recall<T: DeserializeOwned>(&self, memo: String) -> StoreResult<Option<T>> {
        let stored = self.store.memo(memo.clone()).await?;
        let parsed = stored.map(|text| serde_json::from_str(&text)).transpose();
        parsed.map_err(|_| StoreError::Damaged(format!("the memo {memo} is unreadable")))
    }

    pub async fn remember(&self, memo: String, value: &(impl Serialize + Sync)) -> StoreResult<()> {
        self.remember_as_of(memo, value, now()).await
    }

    /// Its age counts from `time`.
    pub async fn remember_as_of(&self, memo: String, value: &(impl Serialize + Sync), time: UnixMs) -> StoreResult<()> {
        let text = serde_json::to_string(value).map_err(|error| StoreError::Refused(error.to_string()))?;
        self.store.write_memo(self.epoch(), memo, Some(text), time).await
    }

    /// `key` is the one in the file. One person's spent budget is no trouble of the fleet's.
    pub fn observe_budget(&self, key: &str, is_spent: bool) {
        if !key.contains("budget.per_user.") {
            let trouble = is_spent.then(|| format!("`{key}` has no room for another turn today"));
            self.watchdogs.observe(Concern::Budgets, key, trouble);
        }
    }

    pub fn publish(&self, activity: impl FnOnce() -> Activity) {
        if self.activity.receiver_count() > 0 {
            let _ = self.activity.send(Arc::new(activity()));
        }
    }

    /// Records why a message was set aside unread.
    pub async fn note(&self, about: About, bots: &[BotKey], verdict: Verdict) -> StoreResult<()> {
        let decisions = bots.iter().map(|bot| Decision { bot: bot.clone(), verdict: verdict.clone() }).collect();
        self.announce(about.message, self.store.note(self.epoch(), about, decisions).await?);
        Ok(())
    }

    /// Makes recorded decisions known: to the metrics, the log and anyone who follows the activity.
    pub fn announce(&self, message: MessageId, decisions: Vec<Decision>) {
        for Decision { bot, verdict } in &decisions {
            let (label, reason) = (verdict.label(), verdict.reason.label());
            metrics::counter!("greenroom_decisions_total", "bot" => bot.to_string(), "verdict" => label, "reason" => reason)
                .increment(1);
            tracing::debug!(%bot, id = %message, verdict = label, reason, detail = verdict.detail, "decided");
            if matches!(verdict.reason, Reason::PluginFailed | Reason::Crashed | Reason::Overloaded) {
                let trouble = format!("{bot} could not consider a message: {}", verdict.explanation());
                if !self.tells_of_quarantine(&verdict.detail) {
                    self.watchdogs.observe(Concern::Decisions, bot.as_str(), Some(trouble));
                }
            } else if verdict.reason == Reason::OverBudget {
                self.observe_budget(&verdict.detail, true);
            } else if verdict.answer {
                self.watchdogs.observe(Concern::Decisions, bot.as_str(), None);
            }
        }
        if !decisions.is_empty() {
            self.publish(|| Activity::Decided { message, decisions });
        }
    }

    /// Whether this is the failure of a quarantined plugin, which has had its one alert.
    pub fn tells_of_quarantine(&self, failure: &str) -> bool {
        let quarantined = self.reloads.loader.adapters.plugins.quarantined();
        quarantined.iter().any(|taken_out| failure.starts_with(&format!("plugin {} ", taken_out.plugin)))
    }
}

/// A node has sixteen ids in each millisecond that no other node has.
fn next_own_id(last: MessageId, now: UnixMs, slot: Option<u8>) -> MessageId {
    let first_at = |time| MessageId(MessageId::first_at(time).as_own().0 | u64::from(slot.unwrap_or(0)) << 4);
    match MessageId(last.0 + 1) {
        next if next <= first_at(now) => first_at(now),
        next if slot.is_none() || next.0 >> 4 == first_at(last.created_at()).0 >> 4 => next,
        _ => first_at(last.created_at() + 1),
    }
}

pub fn now() -> UnixMs {
    jiff::Timestamp::now().as_millisecond()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_that_mint_in_one_millisecond_never_share_an_id() {
        let mut all = std::collections::BTreeSet::new();
        for slot in [0, 1, 255] {
            let mut last = MessageId(0);
            for _ in 0..100 {
                let next = next_own_id(last, 1_800_000_000_000, Some(slot));
                assert!(next > last && next == next.as_own() && all.insert(next));
                last = next;
            }
        }
    }
}
