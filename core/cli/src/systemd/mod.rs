//! Keeps systemd informed of a fleet that it runs with `Type=notify`. Elsewhere it does nothing.

mod socket;
mod verdicts;

use std::{cell::Cell, convert::Infallible, future, time::Duration};

use futures::StreamExt;
use greenroom_domain::{Activity, MessageId, ports::Control};
use rustix::time::{ClockId, clock_gettime};
use socket::Socket;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};

const SLOWEST_BEAT: Duration = Duration::from_secs(5);
const FASTEST_BEAT: Duration = Duration::from_millis(10);
const LOOK_FOR_BOTS_EVERY: Duration = Duration::from_millis(100);
const EXTEND_START_BY: Duration = Duration::from_secs(60);
/// The deadline of a model's download.
const LONGEST_START: Duration = Duration::from_secs(6 * 60 * 60);
/// A reload that fetches a model goes on after this, unannounced.
const ANNOUNCE_RELOAD_FOR: Duration = Duration::from_secs(60);
const STORE_ANSWERS_WITHIN: Duration = Duration::from_secs(10);

pub struct Systemd {
    socket: Option<Socket>,
    has_started: Cell<bool>,
    is_unheard: Cell<bool>,
    reload_wanted: Notify,
}

impl Systemd {
    pub fn from_environment() -> Self {
        let socket = Socket::from_environment();
        Self { socket, has_started: false.into(), is_unheard: false.into(), reload_wanted: Notify::new() }
    }

    /// To be run beside the start, which may have gigabytes to fetch. Each of its steps has its own deadline.
    pub async fn starting(&self) -> Infallible {
        let began = Instant::now();
        while self.socket.is_some() && began.elapsed() < LONGEST_START {
            let more = EXTEND_START_BY.as_micros();
            self.tell(&format!("STATUS=loading plugins and models\nEXTEND_TIMEOUT_USEC={more}")).await;
            sleep(self.beat()).await;
        }
        future::pending().await
    }

    /// To be run beside the fleet.
    pub async fn running(&self, control: &dyn Control) -> Infallible {
        if self.socket.is_none() {
            return future::pending().await;
        }
        self.await_start(control).await;
        tokio::select! {
            never = self.report_health(control) => never,
            never = self.report_reloads(control) => never,
        }
    }

    /// Returns at once, so that the next signal is heard.
    pub fn reload(&self, control: &dyn Control) {
        if self.has_started.get() { self.reload_wanted.notify_one() } else { control.reload() }
    }

    pub async fn stopping(&self) {
        self.tell("STOPPING=1\nSTATUS=finishing the turns in progress").await;
    }

    async fn await_start(&self, control: &dyn Control) {
        let began = Instant::now();
        self.tell(&format!("STATUS=connecting\nEXTEND_TIMEOUT_USEC={}", EXTEND_START_BY.as_micros())).await;
        while !verdicts::has_started(&control.status(), began.elapsed()) {
            sleep(LOOK_FOR_BOTS_EVERY).await;
        }
        self.has_started.set(true);
        self.tell_ready(control).await;
    }

    async fn report_health(&self, control: &dyn Control) -> Infallible {
        let is_watched = self.socket.as_ref().is_some_and(|socket| socket.watchdog.is_some());
        loop {
            // A node rides out a silent database, and could not start again without it.
            let store_fault = match control.status().cluster {
                Some(_) => None,
                None => silence_of_store(control.report(MessageId(0))).await,
            };
            let status = control.status();
            let faults = [greenroom_web::faults(&status), Vec::from_iter(store_fault)].concat();
            let lines = match &faults[..] {
                [] if is_watched => format!("STATUS={}\nWATCHDOG=1", verdicts::summary(&status)),
                [] => format!("STATUS={}", verdicts::summary(&status)),
                faults => format!("STATUS=unhealthy: {}", faults.join(", ")),
            };
            self.tell(&lines).await;
            sleep(self.beat()).await;
        }
    }

    async fn report_reloads(&self, control: &dyn Control) -> Infallible {
        let ends_it = |activity: &Activity| {
            future::ready(matches!(activity, Activity::Reloaded { .. } | Activity::ReloadRejected { .. }))
        };
        loop {
            self.reload_wanted.notified().await;
            let now = clock_gettime(ClockId::Monotonic);
            let micros = now.tv_sec * 1_000_000 + now.tv_nsec / 1_000;
            self.tell(&format!("RELOADING=1\nMONOTONIC_USEC={micros}")).await;
            let mut endings = control.activity().filter(ends_it);
            control.reload();
            let _ = timeout(ANNOUNCE_RELOAD_FOR, endings.next()).await;
            self.tell_ready(control).await;
        }
    }

    async fn tell_ready(&self, control: &dyn Control) {
        self.tell(&format!("READY=1\nSTATUS={}", verdicts::summary(&control.status()))).await;
    }

    async fn tell(&self, lines: &str) {
        let Some(socket) = &self.socket else { return };
        let sent = socket.send(lines).await;
        if let (false, Err(error)) = (self.is_unheard.replace(sent.is_err()), sent) {
            tracing::warn!("systemd cannot be reached at NOTIFY_SOCKET: {error}");
        }
    }

    fn beat(&self) -> Duration {
        let watchdog = self.socket.as_ref().and_then(|socket| socket.watchdog);
        watchdog.map_or(SLOWEST_BEAT, |limit| (limit / 4).clamp(FASTEST_BEAT, SLOWEST_BEAT))
    }
}

/// An error is an answer too: a restart would not empty a full disk.
async fn silence_of_store(answer: impl Future) -> Option<String> {
    timeout(STORE_ANSWERS_WITHIN, answer).await.is_err().then(|| "the store does not answer".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_store_that_hangs_is_a_fault_and_one_that_fails_is_not() {
        assert!(silence_of_store(future::pending::<()>()).await.is_some());
        assert_eq!(silence_of_store(future::ready(Err::<(), _>("the disk is full"))).await, None);
    }
}
