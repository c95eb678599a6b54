//! A running turn's state, as the outbox, the line, the metrics and the watchdogs follow it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use greenroom_domain::{ModelKey, Scopes, TextReply, TurnKey, TurnStats, Usage, spec::BotSpec};
use greenroom_output::Aside;
use greenroom_turn::{Stage, TurnObserver};
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::line::{Line, Ticket};
use crate::{
    Performance,
    outbox::{Draft, Phase},
    shared::Shared,
    watchdogs::Concern,
};

pub struct Progress {
    pub shared: Arc<Shared>,
    pub key: TurnKey,
    pub ticket: Ticket,
    pub draft: watch::Sender<Draft>,
    pub phase: watch::Sender<Phase>,
    pub performance: Mutex<Option<Arc<dyn Performance>>>,
    /// As they were when the prompt was made.
    pub setting: Mutex<Option<(Arc<BotSpec>, Scopes)>>,
    pub asides: Mutex<Vec<Aside>>,
    stats: Mutex<TurnStats>,
    began: Instant,
    _live: TaskTrackerToken,
}

/// When each turn that is past its queue last made progress.
#[derive(Default)]
pub struct Working(Mutex<HashMap<TurnKey, Instant>>);

impl Working {
    pub fn idle_for(&self, limit: Duration) -> Vec<TurnKey> {
        self.0.lock().iter().filter(|(_, since)| since.elapsed() >= limit).map(|(turn, _)| turn.clone()).collect()
    }
}

impl Progress {
    pub fn new(shared: &Arc<Shared>, key: TurnKey, line: &Line) -> Self {
        Self {
            shared: shared.clone(),
            key,
            ticket: line.join(),
            draft: watch::Sender::default(),
            phase: watch::Sender::new(Phase::Queued),
            performance: None.into(),
            setting: None.into(),
            asides: Mutex::default(),
            stats: Mutex::default(),
            began: Instant::now(),
            _live: shared.live_turns.token(),
        }
    }

    pub fn stats(&self) -> TurnStats {
        let mut stats = self.stats.lock().clone();
        stats.seconds.insert("total".into(), self.began.elapsed().as_secs_f64());
        stats
    }

    pub fn rest(&self) {
        self.shared.working.0.lock().remove(&self.key);
    }

    fn stir(&self) {
        self.shared.working.0.lock().insert(self.key.clone(), Instant::now());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.rest();
    }
}

impl TurnObserver for Progress {
    fn drafted(&self, text: &TextReply) {
        self.draft.send_modify(|draft| draft.text = text.clone());
        if !text.as_str().is_empty() {
            self.phase.send_if_modified(|phase| std::mem::replace(phase, Phase::Showing) != Phase::Showing);
        }
    }

    fn stalled(&self) {
        self.ticket.give_way();
    }

    fn spent(&self, usage: Usage) {
        self.stats.lock().usage = usage;
        self.stir();
    }

    fn asking(&self, model: &ModelKey) {
        let mut stats = self.stats.lock();
        (stats.model, stats.requests) = (Some(model.clone()), stats.requests + 1);
    }

    fn asked(&self, model: &ModelKey, fault: Option<&str>, has_fallback: bool) {
        let (generation, watchdogs) = (self.shared.generation(), &self.shared.watchdogs);
        let Some(fault) = fault else { return watchdogs.observe(Concern::Models, model.as_str(), None) };
        if has_fallback {
            metrics::counter!("greenroom_model_fallbacks_total", "model" => model.to_string()).increment(1);
        }
        // With no fallback the turn fails, and that has an alert of its own.
        if has_fallback || generation.models.get(model).is_some_and(|model| model.breaker.is_open()) {
            watchdogs.observe(Concern::Models, model.as_str(), Some(format!("model {model} is failing: {fault}")));
        }
    }

    fn marked(&self, asides: Vec<Aside>) {
        *self.asides.lock() = asides;
    }

    fn timed(&self, stage: Stage, took: Duration) {
        *self.stats.lock().seconds.entry(stage.label().into()).or_default() += took.as_secs_f64();
        self.stir();
        metrics::histogram!("greenroom_turn_stage_seconds", "bot" => self.key.bot.to_string(), "stage" => stage.label())
            .record(took);
    }
}
