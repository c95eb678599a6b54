//! One `watchdog` actor for each concern. They alert the log and the ops channel, and restart nothing.

mod alarms;
mod patrols;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use greenroom_domain::ports::StoreResult;
use greenroom_supervise::{Address, ChildSpec, Context, Intensity, Step, Worker};
use parking_lot::Mutex;
use tokio::time::Instant;

use self::{
    alarms::{Alarms, Change},
    patrols::{Patrol, patrol_for},
};
use crate::{outbox::Order, shared::Shared};

const MAILBOX: usize = 256;
const PATROL_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Connections,
    Decisions,
    Turns,
    Files,
    Restarts,
    Store,
}

impl Concern {
    const ALL: [Self; 6] = [Self::Connections, Self::Decisions, Self::Turns, Self::Files, Self::Restarts, Self::Store];

    /// Its name, and how its notice of recovery ends.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Connections => ("connections", "is connected again"),
            Self::Decisions => ("decisions", "considers messages again"),
            Self::Turns => ("turns", "answers again"),
            Self::Files => ("files", "has been reloaded"),
            Self::Restarts => ("restarts", "is steady again"),
            Self::Store => ("store", "works again"),
        }
    }
}

pub struct Observation {
    subject: String,
    trouble: Option<String>,
}

/// Each watchdog's address, and its memory of what it has said.
pub struct Watchdogs {
    posts: [(Address<Observation>, Mutex<Alarms>); Concern::ALL.len()],
    store_failed: AtomicBool,
}

impl Default for Watchdogs {
    fn default() -> Self {
        Self { posts: Concern::ALL.map(|_| (Address::new(MAILBOX), Mutex::default())), store_failed: false.into() }
    }
}

impl Watchdogs {
    /// No `trouble` means that `subject` is well. A watchdog that is behind misses it; the log has the event itself.
    pub fn observe(&self, concern: Concern, subject: &str, trouble: Option<String>) {
        let _ = self.posts[concern as usize].0.try_send(Observation { subject: subject.into(), trouble });
    }

    pub fn observe_store<T>(&self, result: &StoreResult<T>) {
        let trouble = result.as_ref().err().map(ToString::to_string);
        if let Some(error) = &trouble {
            tracing::error!(error, "the store failed");
        }
        if self.store_failed.swap(trouble.is_some(), Ordering::Relaxed) || trouble.is_some() {
            self.observe(Concern::Store, "the store", trouble);
        }
    }
}

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let shared = shared.clone();
    ChildSpec::unaddressed("watchdogs", "watchdogs", move || Kennel(shared.clone()))
}

struct Kennel(Arc<Shared>);

impl Worker for Kennel {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        for concern in Concern::ALL {
            let (shared, address) = (self.0.clone(), self.0.watchdogs.posts[concern as usize].0.clone());
            let make = move || Watchdog { concern, patrol: patrol_for(concern, &shared), shared: shared.clone() };
            let spec = ChildSpec::new("watchdog", concern.words().0, address, make);
            cx.start_child(spec.intensity(|| Intensity::UNLIMITED)).await?;
        }
        Ok(())
    }
}

struct Watchdog {
    shared: Arc<Shared>,
    concern: Concern,
    patrol: Option<Box<dyn Patrol>>,
}

impl Worker for Watchdog {
    type Message = Observation;

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.tick(cx).await
    }

    async fn tick(&mut self, cx: &mut Context) -> Step {
        if let Some(patrol) = self.patrol.as_mut().filter(|_| !self.shared.is_closing()) {
            cx.set_timer(PATROL_EVERY);
            patrol.look(&self.shared, Instant::now()).into_iter().for_each(|observation| self.consider(observation));
        }
        Ok(())
    }

    async fn handle(&mut self, _: &mut Context, observation: Observation) -> Step {
        self.consider(observation);
        Ok(())
    }
}

impl Watchdog {
    fn consider(&self, Observation { subject, trouble }: Observation) {
        let (alarms, (name, recovery)) = (&self.shared.watchdogs.posts[self.concern as usize].1, self.concern.words());
        let change = alarms.lock().observe(&subject, trouble.is_some(), Instant::now());
        match (change, trouble) {
            (Some(Change::Raised), Some(trouble)) => {
                tracing::error!(watchdog = name, "alert: {trouble}");
                self.post(&format!("⚠️ {trouble}"));
            }
            (Some(Change::Recovered), _) => {
                tracing::info!(watchdog = name, "{subject} {recovery}");
                self.post(&format!("✅ {subject} {recovery}"));
            }
            _ => {}
        }
    }

    /// Through whichever bot can.
    fn post(&self, text: &str) {
        let generation = self.shared.generation();
        let Some(ops) = generation.fleet.ops_channel() else { return };
        let mut able =
            generation.bots.iter().map(|bot| &bot.seat).filter(|seat| !seat.is_parked() && seat.link.can_post(ops.id));
        if !able.any(|seat| seat.outbox.try_send(Order::Alert(ops.id, generation.redactor.reply(text))).is_ok()) {
            tracing::warn!(channel = ops.name, "no bot can post in the ops channel");
        }
    }
}
