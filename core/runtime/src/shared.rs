//! What every actor can reach, and what outlives them all.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use greenroom_domain::{
    Activity, Decision, MessageId, Reason, UnixMs,
    ports::{Epoch, Store},
};
use greenroom_supervise::{Address, Context, Monitor};
use greenroom_turn::{ContextSource, HistorySource};
use tokio::{
    sync::{broadcast, watch},
    time::Instant,
};
use tokio_util::task::TaskTracker;

use crate::{
    Generation,
    bots::Arrivals,
    channels::Directory,
    reload::Reloads,
    watchdogs::{Concern, Watchdogs},
};

const ACTIVITY_BACKLOG: usize = 1024;
/// After start-up, how long work waits for bots that have yet to connect.
const ROLL_CALL: Duration = Duration::from_secs(5);

pub struct Shared {
    pub store: Arc<dyn Store>,
    pub epoch: Epoch,
    pub generations: watch::Sender<Arc<Generation>>,
    pub sources: Vec<Arc<dyn ContextSource>>,
    pub monitor: Monitor,
    pub arrivals: Arrivals,
    pub channels: Directory,
    pub reloads: Reloads,
    pub watchdogs: Watchdogs,
    /// Sent when a turn may have lost its right to go on: a stop, a deletion, a reload, a parked bot.
    pub rechecks: watch::Sender<()>,
    /// Sent when a bot connects, disconnects or is parked.
    pub connections: watch::Sender<()>,
    pub activity: broadcast::Sender<Activity>,
    pub live_turns: TaskTracker,
    /// Once set, messages are still stored and stops still obeyed, but nothing new is decided.
    pub closing: AtomicBool,
    started: Instant,
}

impl Shared {
    pub fn new(store: Arc<dyn Store>, epoch: Epoch, generation: Generation, reloads: Reloads) -> Self {
        Self {
            sources: vec![Arc::new(HistorySource(store.clone()))],
            store,
            epoch,
            generations: watch::Sender::new(Arc::new(generation)),
            monitor: Monitor::default(),
            arrivals: Arrivals::default(),
            channels: Directory::default(),
            reloads,
            watchdogs: Watchdogs::default(),
            rechecks: watch::Sender::new(()),
            connections: watch::Sender::new(()),
            activity: broadcast::Sender::new(ACTIVITY_BACKLOG),
            live_turns: TaskTracker::new(),
            closing: AtomicBool::new(false),
            started: Instant::now(),
        }
    }

    pub fn generation(&self) -> Arc<Generation> {
        self.generations.borrow().clone()
    }

    pub fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    /// Tells the actor at `address` of each new generation. A full mailbox has such a notice in it already.
    pub fn forward_reloads<M: Send + 'static>(&self, cx: &mut Context, address: Address<M>, notice: fn() -> M) {
        let mut generations = self.generations.subscribe();
        cx.spawn(async move {
            while generations.changed().await.is_ok() {
                let _ = address.try_send(notice());
            }
        });
    }

    /// Waits until `holds`, which is asked again whenever a bot's connection changes.
    pub async fn await_connections(&self, deadline: Instant, holds: impl Fn(&Generation) -> bool) -> bool {
        let mut connections = self.connections.subscribe();
        tokio::time::timeout_at(deadline, connections.wait_for(|()| holds(&self.generation()))).await.is_ok()
    }

    /// Until a bot has connected, nobody knows its id, and a mention of it would go unrecognised.
    pub async fn await_roll_call(&self) {
        let all_in = |now: &Generation| now.bots.iter().all(|bot| bot.seat.link.is_connected() || bot.seat.is_parked());
        if self.started.elapsed() < ROLL_CALL {
            self.await_connections(self.started + ROLL_CALL, all_in).await;
        }
    }

    pub fn publish(&self, activity: impl FnOnce() -> Activity) {
        if self.activity.receiver_count() > 0 {
            let _ = self.activity.send(activity());
        }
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
                self.watchdogs.observe(Concern::Decisions, bot.as_str(), Some(trouble));
            } else if verdict.answer {
                self.watchdogs.observe(Concern::Decisions, bot.as_str(), None);
            }
        }
        if !decisions.is_empty() {
            self.publish(|| Activity::Decided { message, decisions });
        }
    }
}

pub fn now() -> UnixMs {
    jiff::Timestamp::now().as_millisecond()
}
