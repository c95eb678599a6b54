//! A node's own lease. The database's clock decides when it ends; the node gives it up earlier, by its own.

use std::time::Duration;

use greenroom_domain::{
    BotKey, NodeCard,
    ports::{Admitted, Commons, Epoch, StoreError, StoreResult},
};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use crate::{
    Node,
    timing::{renew_every, trusted_for},
};

const LEAVE_WITHIN: Duration = Duration::from_secs(3);
const ENDED: &str = "the database has ended its lease";

pub struct Tenure {
    pub epoch: Epoch,
    pub slot: u8,
    trusted_until: Instant,
    /// Why the last renewal, or the last try at joining, failed.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    AtWork,
    /// With the cause, and the bots that it ran.
    Lapsed(String, Vec<BotKey>),
    /// It has a new lease, and has yet to read its state afresh.
    Rejoined,
}

impl Tenure {
    pub async fn begin(commons: &dyn Commons, card: NodeCard, lease: Duration) -> StoreResult<Self> {
        let node = card.name.clone();
        let Admitted { epoch, slot } = commons.join(card, lease).await?;
        // Joining may have waited long for the database, so only a renewal tells when the lease began.
        let sent = Instant::now();
        commons.renew(epoch).await?;
        tracing::info!(node, fence = epoch.0, "joined the cluster");
        Ok(Self { epoch, slot, trusted_until: sent + trusted_for(lease), trouble: None })
    }
}

impl Node {
    pub async fn keep_lease(&self) -> ! {
        loop {
            let _ = self.phase.subscribe().wait_for(|phase| !matches!(phase, Phase::Lapsed(..))).await;
            let (epoch, sent, deadline) = (self.epoch(), Instant::now(), self.trusted_until());
            let renewal = timeout_at(deadline, self.commons.renew(epoch)).await;
            match renewal {
                _ if self.epoch() != epoch || !self.has_lease() => {}
                Ok(Ok(())) => {
                    let mut tenure = self.tenure.lock();
                    (tenure.trusted_until, tenure.trouble) = (sent + trusted_for(self.lease), None);
                }
                Ok(Err(StoreError::Fenced)) => self.give_up(ENDED),
                Ok(Err(error)) => self.note_trouble(&error),
                Err(_) => {}
            }
            sleep_until(self.trusted_until().min(sent + renew_every(self.lease))).await;
        }
    }

    /// Whoever first finds that its time is up gives it up, so a process that was frozen does nothing more under it.
    pub fn has_lease(&self) -> bool {
        if Instant::now() >= self.trusted_until() {
            self.give_up("it was not renewed in time");
        }
        !matches!(*self.phase.borrow(), Phase::Lapsed(..))
    }

    /// Whether it has its lease, and its state is of this tenure.
    pub fn is_at_work(&self) -> bool {
        self.has_lease() && *self.phase.borrow() == Phase::AtWork
    }

    /// Completes with the cause once the lease is given up. It needs no actor to be running.
    pub async fn lapse(&self) -> String {
        let mut phases = self.phase.subscribe();
        loop {
            self.has_lease();
            if let Phase::Lapsed(why, _) = &*phases.borrow_and_update() {
                return why.clone();
            }
            let _ = timeout_at(self.trusted_until(), phases.changed()).await;
        }
    }

    /// The check before each use of a bot's token. It waits for a database that is away, while the lease lasts.
    pub async fn confirm(&self, bot: &BotKey, login: &str) -> Result<(), String> {
        let may_send = || self.has_lease() && self.runs(bot, login);
        while may_send() {
            let epoch = self.epoch();
            match timeout_at(self.trusted_until(), self.commons.confirm(epoch, bot.clone())).await {
                Ok(Ok(())) if may_send() => return Ok(()),
                Ok(Err(StoreError::Fenced)) if may_send() && epoch == self.epoch() => self.give_up(ENDED),
                Ok(Err(_)) => sleep(renew_every(self.lease)).await,
                Ok(Ok(())) | Err(_) => {}
            }
        }
        Err(format!("node {} does not hold {bot}", self.name))
    }

    /// For a shutdown. If the database does not answer, the lease runs out instead.
    pub async fn leave(&self) {
        if !matches!(timeout(LEAVE_WITHIN, self.commons.leave(self.epoch())).await, Ok(Ok(()))) {
            tracing::warn!("the database was not told of the leaving, so the other nodes wait for the lease to end");
        }
    }

    pub(crate) fn give_up(&self, why: &str) {
        // The bots go first, so that whoever sees the lapse finds none running.
        let bots: Vec<BotKey> = self.running.borrow().keys().cloned().collect();
        let lost = bots.len() as u64;
        let is_news = self.phase.send_if_modified(|phase| {
            let is_news = !matches!(phase, Phase::Lapsed(..));
            if is_news {
                self.running.send_replace(Default::default());
                *phase = Phase::Lapsed(why.into(), bots);
            }
            is_news
        });
        if is_news {
            tracing::error!(node = self.name, cause = why, bots = lost, "the lease is lost");
            metrics::counter!("greenroom_cluster_lapses_total").increment(1);
            crate::steward::count_moves("lost", lost);
        }
    }

    pub(crate) fn note_trouble(&self, error: &StoreError) {
        if self.tenure.lock().trouble.replace(error.to_string()).is_none() {
            tracing::warn!(%error, "the database does not answer, so nothing is sent until it does");
        }
    }

    /// For what an operator asks, who is better told at once than kept waiting for the database.
    pub fn check_reach(&self) -> StoreResult<()> {
        self.trouble()
            .map_or(Ok(()), |why| Err(StoreError::Unavailable(format!("node {} is cut off: {why}", self.name))))
    }

    pub(crate) fn trouble(&self) -> Option<String> {
        self.has_lease();
        let (phase, trouble) = (self.phase.borrow().clone(), self.tenure.lock().trouble.clone());
        match phase {
            Phase::AtWork => trouble,
            Phase::Lapsed(why, _) => Some(trouble.unwrap_or(why)),
            Phase::Rejoined => Some("it has a new lease, and is reading its state".into()),
        }
    }

    fn trusted_until(&self) -> Instant {
        self.tenure.lock().trusted_until
    }
}
