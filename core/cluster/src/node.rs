//! What a node knows of itself. It outlives the actor that keeps it current.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use greenroom_domain::{
    BotKey, ClusterStatus, Drained, NodeCard, NodeState,
    ports::{Commons, Epoch, StoreResult},
};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::timeout,
};

use crate::{
    Tenant, View,
    feed::Feed,
    lease::{Phase, Tenure},
    locks::Locks,
    mail::Post,
};

const DRAIN_WITHIN: Duration = Duration::from_secs(60);
/// For the other nodes to take up what has been released.
const TAKEN_WITHIN: Duration = Duration::from_secs(3);

/// With the digests of their tokens.
pub type Running = BTreeMap<BotKey, String>;

pub struct Node {
    pub name: String,
    pub lease: Duration,
    pub(crate) commons: Arc<dyn Commons>,
    pub(crate) tenure: Mutex<Tenure>,
    pub(crate) phase: watch::Sender<Phase>,
    /// Always among the bots whose leases it has.
    pub(crate) running: watch::Sender<Running>,
    pub(crate) view: watch::Sender<Arc<View>>,
    pub(crate) is_draining: AtomicBool,
    pub(crate) stirred: Notify,
    pub(crate) post: Post,
    pub(crate) locks: Locks,
    pub(crate) feed: Feed,
}

impl Node {
    /// Its lease ends unless [`Self::keep_lease`] or [`Self::run`] follows.
    pub async fn join(commons: Arc<dyn Commons>, name: String, lease: Duration, card: NodeCard) -> StoreResult<Self> {
        let tenure = Tenure::begin(&*commons, NodeCard { name: name.clone(), ..card }, lease).await?;
        let view = View::new(tenure.epoch, commons.roll().await?);
        Ok(Self {
            name,
            lease,
            commons,
            tenure: tenure.into(),
            phase: watch::Sender::new(Phase::AtWork),
            running: watch::Sender::default(),
            view: watch::Sender::new(Arc::new(view)),
            is_draining: false.into(),
            stirred: Notify::new(),
            post: Post::default(),
            locks: Locks::default(),
            feed: Feed::default(),
        })
    }

    /// The `cluster` actor's work. It may be dropped at any point and begun again.
    pub async fn run<T: Tenant>(self: &Arc<Self>, tenant: Arc<T>) -> ! {
        tokio::select! {
            biased;
            never = self.keep_lease() => never,
            never = self.send_mail() => never,
            never = self.read_mail(&tenant) => never,
            never = self.follow_shelves(&*tenant) => never,
            never = self.steward(&*tenant) => never,
        }
    }

    /// Has it publish its card and report, and read the roll, without waiting for the next renewal.
    pub fn stir(&self) {
        self.stirred.notify_one();
    }

    pub fn view(&self) -> Arc<View> {
        self.view.borrow().clone()
    }

    pub fn views(&self) -> watch::Receiver<Arc<View>> {
        self.view.subscribe()
    }

    pub fn leads(&self) -> bool {
        self.has_lease() && self.view().lead().is_some_and(|lead| lead.epoch == self.epoch())
    }

    pub fn runs(&self, bot: &BotKey, login: &str) -> bool {
        self.running.borrow().get(bot).is_some_and(|held| held == login)
    }

    /// Under whatever token.
    pub fn runs_any(&self, bot: &BotKey) -> bool {
        self.running.borrow().contains_key(bot)
    }

    /// Completes once the bot does not run here.
    pub async fn departure_of(&self, bot: &BotKey) {
        let _ = self.running.subscribe().wait_for(|running| !running.contains_key(bot)).await;
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }

    /// Hands over each bot that another node can run, or with `lift` takes bots again.
    pub async fn drain(&self, lift: bool) -> Result<Drained, String> {
        let before: Vec<BotKey> = self.running.borrow().keys().filter(|_| !lift).cloned().collect();
        self.is_draining.store(!lift, Ordering::Relaxed);
        self.stir();
        let is_done = |view: &Arc<View>| {
            let stays = |bot| view.plan.get(bot).is_none_or(|placement| placement.node == view.me);
            view.node(view.me).is_some_and(|me| me.card.is_draining != lift)
                && (lift || view.bots_of(view.me).all(stays))
        };
        let mut views = self.views();
        let has_drained = tokio::select! {
            why = self.lapse() => return Err(format!("node {} has no lease: {why}", self.name)),
            done = timeout(DRAIN_WITHIN, views.wait_for(is_done)) => done.is_ok(),
        };
        if !has_drained {
            return Err(format!("node {} has not finished, and goes on trying; see `greenroom status`", self.name));
        }
        let is_settled = |view: &View, bot| view.holder(bot).is_some() || !view.has_place_for(bot);
        let _ = timeout(TAKEN_WITHIN, views.wait_for(|view| before.iter().all(|bot| is_settled(view, bot)))).await;
        let (kept, moved) = before.into_iter().partition(|bot| self.running.borrow().contains_key(bot));
        Ok(Drained { node: self.name.clone(), moved, kept })
    }

    pub fn status(&self) -> ClusterStatus {
        let mut nodes = self.view().statuses();
        // The roll was last read while it still had its lease.
        for own in nodes.iter_mut().filter(|node| node.is_self && !self.has_lease()) {
            (own.state, own.leads, own.lease_left_seconds, own.bots) = (NodeState::Late, false, 0.0, Vec::new());
        }
        ClusterStatus {
            node: self.name.clone(),
            cut_off: self.trouble(),
            lease_seconds: self.lease.as_secs_f64(),
            nodes,
        }
    }

    pub fn epoch(&self) -> Epoch {
        self.tenure.lock().epoch
    }

    /// No other living node has it.
    pub fn slot(&self) -> u8 {
        self.tenure.lock().slot
    }
}
