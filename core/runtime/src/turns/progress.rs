//! A running turn's state, as the outbox, the line, the metrics and the watchdogs follow it.

use std::{cmp::Ordering, collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{spec::BotSpec, *};
use greenroom_output::Aside;
use greenroom_turn::{Brief, Stage, Step, TurnObserver, Watcher};
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::{
    line::{Line, Ticket, position},
    tab::Tab,
};
use crate::{
    Performance,
    outbox::{Draft, Phase},
    shared::{Shared, now},
    watchdogs::Concern,
};

const LONGEST_TRAIL: usize = 64;
const MOST_DEEDS: usize = 256;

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
    pub watchers: Mutex<Vec<Box<dyn Watcher>>>,
    pub trail: Mutex<Vec<String>>,
    pub tab: Mutex<Tab>,
    /// The turn's budgets, with nothing to hold.
    budgets: Mutex<Vec<Allowance>>,
    deeds: Mutex<Vec<Deed>>,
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

    /// A turn that waits under a deadline of its own stays off the list, though its agent reports tokens.
    fn renew(&self, turn: &TurnKey) {
        self.0.lock().get_mut(turn).into_iter().for_each(|since| *since = Instant::now());
    }
}

impl Progress {
    pub fn new(shared: &Arc<Shared>, turn: &Turn, line: &Line) -> Self {
        Self {
            shared: shared.clone(),
            key: turn.key.clone(),
            ticket: line.join(position(turn)),
            draft: watch::Sender::default(),
            phase: watch::Sender::new(Phase::Queued),
            performance: None.into(),
            setting: None.into(),
            asides: Mutex::default(),
            watchers: Mutex::default(),
            trail: Mutex::default(),
            tab: Mutex::default(),
            budgets: Mutex::default(),
            deeds: Mutex::default(),
            stats: Mutex::default(),
            began: Instant::now(),
            _live: shared.live_turns.token(),
        }
    }

    pub fn begin(&self, brief: &Brief) {
        *self.setting.lock() = Some((brief.bot.spec.clone(), brief.scopes()));
        *self.budgets.lock() = brief.turn.held.iter().map(|held| Allowance { hold: 0, ..held.clone() }).collect();
        *self.watchers.lock() = brief.features.iter().filter_map(|feature| feature.watch(brief)).collect();
        self.phase.send_replace(Phase::Working);
    }

    pub fn stats(&self) -> TurnStats {
        let mut stats = self.stats.lock().clone();
        stats.usage = self.tab.lock().total();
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

#[async_trait]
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

    fn waiting(&self) {
        self.ticket.give_way();
        self.rest();
    }

    fn spent(&self, part: &str, usage: Usage) {
        self.tab.lock().record(part, usage);
        self.shared.working.renew(&self.key);
    }

    /// The turn's own hold stays in place, and serves for the next request.
    async fn afford(&self) -> Result<(), Outcome> {
        let (store, epoch, budgets) = (&self.shared.store, self.shared.epoch(), self.budgets.lock().clone());
        if budgets.is_empty() {
            return Ok(());
        }
        let due = self.tab.lock().take_due();
        let unrecorded =
            |error| Outcome::failed(Reason::OverBudget, format!("its spending cannot be recorded: {error}"));
        store.square_budget(epoch, budgets.clone(), due, now()).await.map_err(unrecorded)?;
        store.hold_budget(epoch, budgets, now()).await.map_err(unrecorded)?.map_err(|budget| {
            self.shared.observe_budget(&budget, true);
            Outcome::Silent(Reason::OverBudget)
        })
    }

    fn stepped(&self, step: Step) {
        self.watchers.lock().iter().for_each(|watcher| watcher.stepped(&step));
    }

    fn noted(&self, line: String) {
        let mut trail = self.trail.lock();
        match trail.len().cmp(&LONGEST_TRAIL) {
            Ordering::Less => trail.push(self.shared.generation().redactor.mask(&line)),
            Ordering::Equal => trail.push("and more, which is not kept".into()),
            Ordering::Greater => {}
        }
    }

    fn did(&self, deed: Deed) {
        let mut deeds = self.deeds.lock();
        if deeds.len() >= MOST_DEEDS {
            let least_telling = deeds.iter().position(|deed| deed.is_read_only).unwrap_or(0);
            deeds.remove(least_telling);
        }
        deeds.push(deed);
    }

    fn deeds(&self) -> Vec<Deed> {
        self.deeds.lock().clone()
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
        self.asides.lock().extend(asides);
    }

    fn timed(&self, stage: Stage, took: Duration) {
        *self.stats.lock().seconds.entry(stage.label().into()).or_default() += took.as_secs_f64();
        self.stir();
        metrics::histogram!("greenroom_turn_stage_seconds", "bot" => self.key.bot.to_string(), "stage" => stage.label())
            .record(took);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spending_puts_no_waiting_turn_back_under_the_watchdog() {
        let (working, turn) =
            (Working::default(), TurnKey { channel: ChannelId(1), cause: MessageId(2), bot: "ada".into() });
        working.renew(&turn);
        assert_eq!(working.idle_for(Duration::ZERO), []);

        let minute = Duration::from_secs(60);
        working.0.lock().insert(turn.clone(), Instant::now() - minute);
        assert_eq!(working.idle_for(minute).len(), 1);
        working.renew(&turn);
        assert_eq!(working.idle_for(minute), []);
    }
}
