//! Most of the memory's troubles show at the start, before any bot can post. They wait here a little for one.

use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};

use crate::library::Library;

const WAITS_FOR: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Alerts {
    /// By subject.
    held: Mutex<BTreeMap<String, Option<String>>>,
    any_held: Notify,
}

impl Library {
    /// No `cause` means that `subject` is well.
    pub fn alert(&self, subject: &str, cause: Option<String>) {
        self.alerts.held.lock().insert(subject.into(), cause.map(|cause| format!("{subject}: {cause}")));
        if self.can_be_heard() { self.release_alerts() } else { self.alerts.any_held.notify_one() }
    }

    pub async fn relay_alerts(&self) -> Infallible {
        loop {
            self.alerts.any_held.notified().await;
            let deadline = Instant::now() + WAITS_FOR;
            while !self.can_be_heard() && Instant::now() < deadline {
                sleep(LOOK_EVERY).await;
            }
            self.release_alerts();
        }
    }

    fn can_be_heard(&self) -> bool {
        let fleet = self.backstage.fleet();
        let mut links = fleet.bots.iter().filter_map(|bot| self.backstage.link(&bot.key));
        fleet.ops_channel().is_none_or(|ops| links.any(|link| link.can_post(ops.id)))
    }

    fn release_alerts(&self) {
        let mut held = self.alerts.held.lock();
        while let Some((subject, trouble)) = held.pop_first() {
            self.backstage.observe(&subject, trouble);
        }
    }
}
