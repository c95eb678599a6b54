//! Who may be heard in a room: one bot at a time, and people before bots.

use std::{collections::BTreeSet, time::Duration};

use greenroom_domain::{BotKey, UserId};
use tokio::{
    sync::{Mutex, MutexGuard, watch},
    time::{Instant, sleep_until, timeout},
};

/// Between two bots, so that the last frames of one never meet the first of the next.
const GAP: Duration = Duration::from_millis(250);
/// After this long a bot begins, quietly, over people who go on talking.
const WAIT_FOR_SILENCE: Duration = Duration::from_secs(10);

pub struct Floor {
    /// Holds when it was last given up. Those who wait are served in order.
    turn: Mutex<Instant>,
    state: watch::Sender<State>,
}

#[derive(Clone, Default)]
pub struct State {
    pub speaking: BTreeSet<UserId>,
    /// Utterances that have ended, and may yet turn out to replace what a bot is about to answer.
    pub unread: usize,
    pub holder: Option<BotKey>,
    /// The holder must stop.
    pub is_interrupted: bool,
    /// A private room has a third party in it.
    pub is_closed: bool,
}

pub struct Hold<'a> {
    floor: &'a Floor,
    given_up: MutexGuard<'a, Instant>,
}

/// Keeps bots from beginning, until it is dropped.
pub struct Unread(watch::Sender<State>);

impl Default for Floor {
    fn default() -> Self {
        let long_ago = Instant::now().checked_sub(GAP).unwrap_or_else(Instant::now);
        Self { turn: Mutex::new(long_ago), state: watch::Sender::default() }
    }
}

impl Floor {
    /// The caller sets the deadline.
    pub async fn take(&self, bot: BotKey) -> Hold<'_> {
        let given_up = self.turn.lock().await;
        if given_up.elapsed() < GAP {
            sleep_until(*given_up + GAP).await;
        }
        let _ =
            timeout(WAIT_FOR_SILENCE, self.follow().wait_for(|state| state.speaking.is_empty() && state.unread == 0))
                .await;
        self.state.send_modify(|state| (state.holder, state.is_interrupted) = (Some(bot), false));
        Hold { floor: self, given_up }
    }

    pub fn follow(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    pub fn began(&self, person: UserId) {
        self.state.send_if_modified(|state| state.speaking.insert(person));
    }

    pub fn ended(&self, person: UserId) -> Unread {
        self.state.send_modify(|state| {
            state.speaking.remove(&person);
            state.unread += 1;
        });
        Unread(self.state.clone())
    }

    /// For a listener that starts afresh, and may have missed the end of an utterance.
    pub fn forget_speakers(&self) {
        self.state.send_modify(|state| state.speaking.clear());
    }

    /// Returns whether there was a bot to interrupt.
    pub fn interrupt(&self) -> bool {
        self.state
            .send_if_modified(|state| state.holder.is_some() && !std::mem::replace(&mut state.is_interrupted, true))
    }

    pub fn close(&self, is_closed: bool) {
        self.state.send_if_modified(|state| std::mem::replace(&mut state.is_closed, is_closed) != is_closed);
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        self.0.send_modify(|state| state.unread -= 1);
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        *self.given_up = Instant::now();
        self.floor.state.send_modify(|state| state.holder = None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_bot_waits_for_the_one_before_it_and_for_people_but_not_for_ever() {
        let (floor, start) = (Floor::default(), Instant::now());
        assert!(!floor.interrupt());
        let first = floor.take("ada".into()).await;
        assert!(timeout(Duration::from_secs(60), floor.take("bram".into())).await.is_err());
        assert_eq!([floor.interrupt(), floor.interrupt()], [true, false]);
        drop(first);
        floor.began(UserId(1));
        let _second = floor.take("bram".into()).await;
        assert_eq!(start.elapsed(), Duration::from_secs(60) + GAP + WAIT_FOR_SILENCE);
        assert!(!floor.state().is_interrupted);
        assert_eq!(floor.state().holder, Some("bram".into()));
    }
}
