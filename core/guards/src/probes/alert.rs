//! The alert about someone who keeps probing. It is stored with the count, and posted apart from any reply.

use std::time::Duration;

use greenroom_domain::{
    MessageId, UnixMs, UserId,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::Notice;
use serde::{Deserialize, Serialize};

use super::Probes;
use crate::shelf::Expiring;

pub const PREFIX: &str = "probes/alerts/";
pub const MOST_WAITING: usize = 100;
const RETRY_AFTER: Duration = Duration::from_secs(15);
const POSTED_WITHIN_MS: UnixMs = 60 * 60 * 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Alert {
    /// Absent for a test through the API.
    pub person: Option<UserId>,
    pub probes: usize,
    pub is_test: bool,
    pub at: UnixMs,
}

pub fn key(message: MessageId) -> String {
    format!("{PREFIX}{message}")
}

impl Alert {
    /// The id is no mention, so it notifies nobody.
    fn text(&self) -> String {
        let who = self.person.map_or("an operator".into(), |person| format!("user `{person}`"));
        match self.is_test {
            true => format!("Probe guard, test: {who} forced this alert. The guard works, and nothing was counted."),
            false => {
                let times = if self.probes == 1 { "once".into() } else { format!("{} times", self.probes) };
                format!("Probe guard: {who} has asked {times} for prompts, secrets or internals, and was deflected.")
            }
        }
    }

    pub fn announce(&self) {
        let person = self.person.map(|person| person.to_string());
        tracing::warn!(person, probes = self.probes, test = self.is_test, "probe guard alert");
        metrics::counter!("greenroom_probe_alerts_total", "test" => self.is_test.to_string()).increment(1);
    }
}

impl Expiring for Alert {
    fn expires_at(&self) -> UnixMs {
        self.at + POSTED_WITHIN_MS
    }
}

impl Probes {
    pub(super) async fn post_alerts(&self) -> StoreError {
        let mut alerted = self.alerts.changed.subscribe();
        loop {
            match self.post_waiting().await {
                Ok(true) => drop(alerted.changed().await),
                Ok(false) => tokio::time::sleep(RETRY_AFTER).await,
                Err(error) => return error,
            }
        }
    }

    /// Returns whether none is left.
    async fn post_waiting(&self) -> StoreResult<bool> {
        // The node that led before may have posted some.
        self.alerts.catch_up(&*self.backstage).await?;
        let waiting = self.alerts.records.lock().clone();
        for (key, alert) in waiting {
            if let Some(ops) = self.backstage.fleet().ops_channel().map(|channel| channel.id) {
                let Some(bot) = self.backstage.poster(ops) else { return Ok(false) };
                if let Err(error) = self.backstage.post(&bot, &key, Notice::new(ops, alert.text())).await {
                    tracing::warn!(%error, "the probe guard's alert could not be posted");
                    return Ok(false);
                }
            }
            let _writing = self.alerts.write(&*self.backstage).await?;
            self.alerts.remove(&*self.backstage, &[key]).await?;
        }
        Ok(true)
    }
}
