//! Brings what a node runs into line with the plan, and begins again after a lapse.
//!
//! A bot is leased before it runs, and has stopped before its lease is released. Each round starts from the roll, so
//! one that is cut short is finished by the next.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use greenroom_domain::{
    BotKey, NodeCard, Offer,
    ports::{StoreError, StoreResult},
};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    Node, Tenant, View,
    lease::{Phase, Tenure},
    timing::{renew_every, settle_within},
};

/// How long a bot that has to move may stay busy. Its turns are then cut short, and run again on the next node.
const PATIENCE: Duration = Duration::from_secs(10);
const LOOK_FOR_IDLE_EVERY: Duration = Duration::from_millis(50);
/// Lets a burst of changes be published as one.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Rounds {
    /// Since when each bot has had to move.
    due: BTreeMap<BotKey, Instant>,
    /// One of them is not merely wanted elsewhere for balance.
    is_hurried: bool,
    /// After an outage all nodes come back at once. Until this time each takes only the bots that it had.
    reclaiming: Option<(Instant, Vec<BotKey>)>,
}

impl Node {
    pub(crate) async fn steward(&self, tenant: &impl Tenant) -> ! {
        let mut former = None;
        loop {
            tokio::select! {
                biased;
                _ = self.lapse() => {}
                never = self.serve(tenant, former.take()) => never,
            }
            if let Phase::Lapsed(_, bots) = &*self.phase.borrow() {
                former = Some(bots.clone());
            }
            while let Err(error) = self.rejoin(tenant).await {
                self.note_trouble(&error);
                sleep(renew_every(self.lease)).await;
            }
        }
    }

    async fn rejoin(&self, tenant: &impl Tenant) -> StoreResult<()> {
        tenant.suspend().await?;
        self.commons.leave(self.epoch()).await?;
        self.locks.unwind().await?;
        let tenure = Tenure::begin(&*self.commons, self.card(tenant), self.lease).await?;
        let view = View::new(tenure.epoch, self.commons.roll().await?);
        *self.tenure.lock() = tenure;
        self.view.send_replace(Arc::new(view));
        self.feed.clear();
        self.phase.send_replace(Phase::Rejoined);
        Ok(())
    }

    async fn serve(&self, tenant: &impl Tenant, former: Option<Vec<BotKey>>) -> ! {
        while *self.phase.borrow() == Phase::Rejoined {
            match tenant.resume().await {
                Ok(()) => drop(self.phase.send_if_modified(|phase| {
                    *phase == Phase::Rejoined && std::mem::replace(phase, Phase::AtWork) != Phase::AtWork
                })),
                Err(error) => self.rest_after(&error).await,
            }
        }
        let reclaiming = former.map(|bots| (Instant::now() + settle_within(self.lease), bots));
        let mut rounds = Rounds { reclaiming, ..Rounds::default() };
        self.post.has_missed.store(true, Ordering::Relaxed);
        loop {
            if let Err(error) = self.round(tenant, &mut rounds).await {
                self.post.has_missed.store(true, Ordering::Relaxed);
                self.rest_after(&error).await;
            }
            sleep(BETWEEN_ROUNDS).await;
            let rest = if rounds.is_hurried { LOOK_FOR_IDLE_EVERY } else { renew_every(self.lease) };
            let _ = timeout(rest, self.stirred.notified()).await;
        }
    }

    async fn rest_after(&self, error: &StoreError) {
        tracing::warn!(%error, "the node could not follow the cluster, and tries again");
        sleep(renew_every(self.lease)).await;
    }

    async fn round(&self, tenant: &impl Tenant, rounds: &mut Rounds) -> StoreResult<()> {
        let (epoch, card) = (self.epoch(), self.card(tenant));
        self.publish(tenant, &card).await?;
        let has_missed = self.post.has_missed.swap(false, Ordering::Relaxed);
        let view = Arc::new(View::new(epoch, self.commons.roll().await?));
        self.view.send_replace(view.clone());
        tenant.observe(&view, has_missed).await?;
        let leaving = rounds.leaving(&view, &card, tenant);
        if !leaving.is_empty() {
            self.release(tenant, leaving.clone()).await?;
        }
        let wanted = card.offers.iter().filter(|offer| !leaving.contains(&offer.bot));
        let wanted = wanted.filter(|offer| !self.runs(&offer.bot, &offer.login) && rounds.wants(&view, &card, offer));
        let wanted: Vec<Offer> = wanted.cloned().collect();
        if wanted.is_empty() { Ok(()) } else { self.take(tenant, wanted).await }
    }

    async fn publish(&self, tenant: &impl Tenant, card: &NodeCard) -> StoreResult<()> {
        let view = self.view();
        let known = view.node(view.me);
        let card = known.is_none_or(|known| *known.card != *card).then(|| card.clone());
        let report = Some(tenant.report()).filter(|report| known.is_none_or(|known| *known.report != *report));
        if card.is_some() || report.is_some() {
            self.commons.publish(self.epoch(), card, report).await?;
            self.announce_roll();
        }
        Ok(())
    }

    async fn release(&self, tenant: &impl Tenant, bots: Vec<BotKey>) -> StoreResult<()> {
        self.running.send_modify(|running| bots.iter().for_each(|bot| drop(running.remove(bot))));
        tenant.unseat(&bots).await?;
        self.commons.release(self.epoch(), bots.clone()).await?;
        self.moved("released", &bots);
        tracing::info!(bots = names(&bots), "released bots");
        Ok(())
    }

    async fn take(&self, tenant: &impl Tenant, mut wanted: Vec<Offer>) -> StoreResult<()> {
        let bots = self.commons.take(self.epoch(), wanted.clone()).await?;
        if bots.is_empty() {
            return Ok(());
        }
        tenant.prepare(&bots).await?;
        wanted.retain(|offer| bots.contains(&offer.bot));
        {
            // Held meanwhile, so that a lapse cannot come between the check and the change.
            let phase = self.phase.borrow();
            if *phase != Phase::AtWork {
                return Err(StoreError::Fenced);
            }
            self.running.send_modify(|running| running.extend(wanted.into_iter().map(|it| (it.bot, it.login))));
        }
        self.moved("taken", &bots);
        tracing::info!(bots = names(&bots), "took bots");
        tenant.seat().await
    }

    fn moved(&self, direction: &'static str, bots: &[BotKey]) {
        count_moves(direction, bots.len() as u64);
        self.announce_roll();
        self.stir();
    }

    fn card(&self, tenant: &impl Tenant) -> NodeCard {
        NodeCard { name: self.name.clone(), is_draining: self.is_draining(), ..tenant.card() }
    }
}

impl Rounds {
    /// The leased bots to give up now.
    fn leaving(&mut self, view: &View, card: &NodeCard, tenant: &impl Tenant) -> Vec<BotKey> {
        let logins: BTreeMap<_, _> = card.offers.iter().map(|offer| (&offer.bot, &offer.login)).collect();
        let is_offered = |bot: &BotKey| logins.get(bot).copied() == view.roll.leases.get(bot).map(|it| &it.login);
        let stays = |bot: &BotKey| is_offered(bot) && view.plan.get(bot).is_some_and(|it| it.node == view.me);
        let (mut before, now) = (std::mem::take(&mut self.due), Instant::now());
        let due = view.bots_of(view.me).filter(|bot| !stays(bot));
        self.due = due.map(|bot| (bot.clone(), before.remove(bot).unwrap_or(now))).collect();
        let is_optional = |bot: &BotKey| is_offered(bot) && view.plan.get(bot).is_some_and(|it| it.is_optional);
        self.is_hurried = !self.due.keys().all(is_optional);
        if self.due.is_empty() {
            return Vec::new();
        }
        let busy = tenant.busy();
        self.due.iter_mut().filter(|(bot, _)| is_optional(bot)).for_each(|(_, since)| *since = now);
        let may_go = |bot: &BotKey, since: &mut Instant| !busy.contains(bot) || now - *since >= PATIENCE;
        self.due.extract_if(.., may_go).map(|(bot, _)| bot).collect()
    }

    fn wants(&self, view: &View, card: &NodeCard, offer: &Offer) -> bool {
        let is_planned = view.plan.get(&offer.bot).is_some_and(|placement| placement.node == view.me);
        match (view.holder(&offer.bot), &self.reclaiming) {
            // An earlier round was cut short between the lease and the start.
            (Some(holder), _) => is_planned && holder.epoch == view.me && !self.due.contains_key(&offer.bot),
            (None, Some((until, former))) if Instant::now() < *until && !card.is_draining => {
                former.binary_search(&offer.bot).is_ok()
            }
            (None, _) => is_planned,
        }
    }
}

pub fn count_moves(direction: &'static str, bots: u64) {
    metrics::counter!("greenroom_cluster_moves_total", "direction" => direction).increment(bots);
}

fn names(bots: &[BotKey]) -> String {
    bots.iter().map(BotKey::as_str).collect::<Vec<_>>().join(", ")
}
