//! The troubles that nothing reports by itself, and that a watchdog has to look for.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use futures::future::join_all;
use greenroom_domain::BotKey;
use greenroom_supervise::Health;
use tokio::time::{Instant, sleep};

use super::Concern;
use crate::shared::Shared;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const OFFLINE_TOO_LONG: Duration = Duration::from_secs(60);
const STORM_WINDOW: Duration = Duration::from_secs(60);
const STORM_RESTARTS: u64 = 5;
/// Smaller mailboxes hold only wake-up calls, and are full by design.
const SMALLEST_REAL_MAILBOX: usize = 64;

pub async fn connections(shared: &Shared) {
    let mut offline_since: HashMap<BotKey, Instant> = HashMap::new();
    loop {
        sleep(LOOK_EVERY).await;
        let (mut before, mut troubles) = (std::mem::take(&mut offline_since), BTreeMap::new());
        if shared.is_closing() || shared.holds.borrow().out {
            continue;
        }
        for bot in shared.generation().bots.iter().filter(|bot| shared.runs(bot) && !bot.seat.link.is_connected()) {
            let key = bot.key();
            let since = *offline_since.entry(key.clone()).or_insert(before.remove(key).unwrap_or_else(Instant::now));
            let trouble = match bot.seat.parked.lock().as_ref() {
                Some(cause) => Some(format!("{key} is parked until the next reload: {cause}")),
                None if since.elapsed() < OFFLINE_TOO_LONG => None,
                None => Some(match bot.seat.link.held_back() {
                    Some(why) => format!("{key} is staying offline: {why}"),
                    None => format!("{key} has been unable to reach Discord for a minute"),
                }),
            };
            troubles.insert(key.to_string(), trouble);
        }
        shared.watchdogs.survey(Concern::Connections, troubles);
    }
}

pub async fn restarts(shared: &Shared) {
    let (mut since, mut before, mut before_that) =
        (Instant::now(), shared.monitor.restarts(), shared.monitor.restarts());
    loop {
        sleep(LOOK_EVERY).await;
        let counts = shared.monitor.restarts();
        // A storm is over only after a whole window without a restart.
        let unsteady = counts.iter().filter(|(actor, count)| before_that.get(*actor) != Some(*count));
        let troubles = unsteady.map(|(actor, count)| {
            let (subject, recent) = (format!("{} {}", actor.0, actor.1), count - before.get(actor).unwrap_or(&0));
            let trouble = (recent >= STORM_RESTARTS).then(|| format!("{subject} restarted {recent} times in a minute"));
            (subject, trouble)
        });
        shared.watchdogs.survey(Concern::Restarts, troubles.collect());
        if since.elapsed() >= STORM_WINDOW {
            (since, before_that) = (Instant::now(), std::mem::replace(&mut before, counts));
        }
    }
}

pub async fn stuck_turns(shared: &Shared) {
    loop {
        sleep(LOOK_EVERY).await;
        let limit = shared.generation().fleet.watchdogs.stuck_after;
        let troubles = shared.working.idle_for(limit).into_iter().map(|turn| {
            let (bot, cause, channel) = (turn.bot, turn.cause, turn.channel);
            (
                bot.to_string(),
                Some(format!("{bot} has made no progress for {limit:?} on message {cause} in <#{channel}>")),
            )
        });
        shared.watchdogs.survey(Concern::Stuck, troubles.collect());
    }
}

pub async fn mailboxes(shared: &Shared) {
    fn collect(actor: &Health, troubles: &mut BTreeMap<String, Option<String>>) {
        let Health { kind, name, mailbox_depth: depth, mailbox_capacity: capacity, .. } = actor;
        if *capacity >= SMALLEST_REAL_MAILBOX && depth * 2 >= *capacity {
            let trouble =
                format!("{kind} {name} is falling behind: {depth} of the {capacity} places in its mailbox are taken");
            troubles.insert(format!("{kind} {name}"), Some(trouble));
        }
        actor.children.iter().for_each(|child| collect(child, troubles));
    }
    loop {
        sleep(LOOK_EVERY * 3).await;
        let mut troubles = BTreeMap::new();
        shared.monitor.health().iter().for_each(|root| collect(root, &mut troubles));
        shared.watchdogs.survey(Concern::Mailboxes, troubles);
    }
}

pub async fn models(shared: &Shared) {
    let mut suspects = Vec::new();
    loop {
        shared.until_next_probe().await;
        let generation = shared.generation();
        let probes = join_all(generation.models.values().map(|model| model.chat.probe())).await;
        let faults = probes.into_iter().map(|probe| probe.err().map(|error| error.to_string()));
        let findings = generation.models.keys().map(ToString::to_string).zip(faults).collect();
        suspects = confirm(shared, Concern::Models, "model ", &suspects, findings);
    }
}

pub async fn speech(shared: &Shared) {
    let mut suspects = Vec::new();
    loop {
        shared.until_next_probe().await;
        let generation = shared.generation();
        let findings = generation.speech.probe(&generation.fleet).await;
        suspects = confirm(shared, Concern::Speech, "", &suspects, findings);
    }
}

/// One failed probe may be a blip, so only `suspects`, which failed the last one, are reported. Returns the next ones.
fn confirm(
    shared: &Shared,
    concern: Concern,
    title: &str,
    suspects: &[String],
    findings: Vec<(String, Option<String>)>,
) -> Vec<String> {
    for (subject, fault) in findings.iter().filter(|(subject, _)| suspects.contains(subject)) {
        let trouble = fault.as_ref().map(|fault| format!("{title}{subject} is not serving: {fault}"));
        shared.watchdogs.observe(concern, subject, trouble);
    }
    findings.into_iter().filter_map(|(subject, fault)| fault.and(Some(subject))).collect()
}
