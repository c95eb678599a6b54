//! The troubles that nothing reports by itself, and that a watchdog has to look for.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use greenroom_domain::BotKey;
use tokio::time::Instant;

use super::{Concern, Observation};
use crate::shared::Shared;

const OFFLINE_TOO_LONG: Duration = Duration::from_secs(60);
const STORM_WINDOW: Duration = Duration::from_secs(60);
const STORM_RESTARTS: u64 = 5;

pub trait Patrol: Send {
    fn look(&mut self, shared: &Shared, now: Instant) -> Vec<Observation>;
}

pub fn patrol_for(concern: Concern, shared: &Shared) -> Option<Box<dyn Patrol>> {
    match concern {
        Concern::Connections => Some(Box::new(Connections::default())),
        Concern::Restarts => Some(Box::new(Restarts { since: Instant::now(), before: shared.monitor.restarts() })),
        Concern::Decisions | Concern::Turns | Concern::Files | Concern::Store => None,
    }
}

#[derive(Default)]
struct Connections {
    offline_since: HashMap<BotKey, Instant>,
}

impl Patrol for Connections {
    fn look(&mut self, shared: &Shared, now: Instant) -> Vec<Observation> {
        let (mut before, mut observations) = (std::mem::take(&mut self.offline_since), Vec::new());
        for bot in &shared.generation().bots {
            let key = bot.key();
            let trouble = if let Some(cause) = bot.seat.parked.lock().as_ref() {
                Some(format!("{key} is parked until the next reload: {cause}"))
            } else if bot.seat.link.is_connected() {
                None
            } else {
                let since = *self.offline_since.entry(key.clone()).or_insert(before.remove(key).unwrap_or(now));
                if now.duration_since(since) < OFFLINE_TOO_LONG {
                    continue;
                }
                Some(format!("{key} has been unable to reach Discord for a minute"))
            };
            observations.push(Observation { subject: key.to_string(), trouble });
        }
        observations
    }
}

struct Restarts {
    since: Instant,
    before: BTreeMap<(&'static str, String), u64>,
}

impl Patrol for Restarts {
    fn look(&mut self, shared: &Shared, now: Instant) -> Vec<Observation> {
        let (counts, window_ended) = (shared.monitor.restarts(), now.duration_since(self.since) >= STORM_WINDOW);
        let observe = |(actor, count): (&(&'static str, String), &u64)| {
            let (subject, recent) = (format!("{} {}", actor.0, actor.1), count - self.before.get(actor).unwrap_or(&0));
            let trouble = (recent >= STORM_RESTARTS).then(|| format!("{subject} restarted {recent} times in a minute"));
            (trouble.is_some() || (window_ended && recent == 0)).then_some(Observation { subject, trouble })
        };
        let observations = counts.iter().filter_map(observe).collect();
        if window_ended {
            (self.since, self.before) = (now, counts);
        }
        observations
    }
}
