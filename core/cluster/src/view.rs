//! One reading of the roll, and what follows from it.

use std::collections::{BTreeSet, HashMap};

use greenroom_domain::{
    BotKey, BotStatus, NodeCard, NodeState, NodeStatus,
    ports::{Enrolled, Epoch, Roll},
};

use crate::{
    plan::{Plan, logins_in_use, plan},
    timing::{is_late, is_starting},
};

pub struct View {
    /// The epoch of the node that read it.
    pub me: Epoch,
    pub roll: Roll,
    pub(crate) plan: Plan,
    /// The nodes that renew on time, and run the same files as this one.
    alike: Vec<Epoch>,
}

impl View {
    pub(crate) fn new(me: Epoch, mut roll: Roll) -> Self {
        // A command joins for a moment, only to have an epoch.
        roll.nodes.retain(|node| !node.card.release.is_empty());
        let own = roll.nodes.iter().find(|node| node.epoch == me).map(|node| &node.card.files);
        let alike = roll.nodes.iter().filter(|node| !is_late(node) && Some(&node.card.files) == own);
        Self { me, alike: alike.map(|node| node.epoch).collect(), plan: plan(&roll), roll }
    }

    pub fn node(&self, epoch: Epoch) -> Option<&Enrolled> {
        self.roll.nodes.iter().find(|node| node.epoch == epoch)
    }

    pub fn others(&self) -> impl Iterator<Item = &Enrolled> {
        self.roll.nodes.iter().filter(|node| node.epoch != self.me)
    }

    /// Whether it is worth asking anything.
    pub fn is_responsive(&self, epoch: Epoch) -> bool {
        self.node(epoch).is_some_and(|node| !is_late(node))
    }

    pub fn lead(&self) -> Option<&Enrolled> {
        self.roll.nodes.iter().min_by_key(|node| (is_late(node), is_starting(node), node.card.is_draining, node.epoch))
    }

    pub fn holder(&self, bot: &BotKey) -> Option<&Enrolled> {
        self.node(self.roll.leases.get(bot)?.holder)
    }

    /// The bot under whose name each token is held.
    pub fn logins_in_use(&self) -> HashMap<&str, &BotKey> {
        logins_in_use(&self.roll)
    }

    /// Whether some node holds the bot, or is about to.
    pub fn has_place_for(&self, bot: &BotKey) -> bool {
        self.plan.contains_key(bot) || self.holder(bot).is_some()
    }

    pub fn bots_of(&self, epoch: Epoch) -> impl Iterator<Item = &BotKey> {
        self.roll.leases.iter().filter(move |(_, lease)| lease.holder == epoch).map(|(bot, _)| bot)
    }

    /// Whether this node `runs` each bot that is planned for it, and that no other still holds.
    pub fn has_begun(&self, runs: impl Fn(&BotKey) -> bool) -> bool {
        let epoch = self.me;
        let is_free = |bot: &&BotKey| self.holder(bot).is_none_or(|holder| holder.epoch == epoch);
        let planned = self.plan.iter().filter(|(_, placement)| placement.node == epoch).map(|(bot, _)| bot);
        self.node(epoch).is_some_and(|me| !is_starting(me)) && planned.filter(is_free).all(runs)
    }

    /// One of the nodes that hold `bots`, the same for one `subject` on all nodes with the same files. It changes only
    /// if that node goes, or a better one comes.
    pub fn elect<'a>(&self, subject: u64, bots: impl Iterator<Item = &'a BotKey>) -> Option<Epoch> {
        let mut candidates = BTreeSet::new();
        for holder in bots.filter_map(|bot| self.holder(bot)).filter(|node| self.alike.contains(&node.epoch)) {
            candidates.insert((!holder.card.is_draining, scramble(subject ^ scramble(holder.epoch.0)), holder.epoch));
            if candidates.len() == self.alike.len() {
                break;
            }
        }
        candidates.last().map(|(.., epoch)| *epoch)
    }

    pub fn statuses(&self) -> Vec<NodeStatus> {
        let (own, lead) = (self.node(self.me).or(self.lead()), self.lead().map(|lead| lead.epoch));
        let status = |node: &Enrolled| NodeStatus {
            name: node.card.name.clone(),
            fence: node.epoch.0,
            release: node.card.release.clone(),
            generation: node.report.generation,
            state: match node.card.is_draining {
                _ if is_late(node) => NodeState::Late,
                _ if is_starting(node) => NodeState::Starting,
                true => NodeState::Draining,
                false => NodeState::Up,
            },
            is_self: node.epoch == self.me,
            leads: Some(node.epoch) == lead,
            up_seconds: node.age.as_secs_f64(),
            lease_left_seconds: node.lease.saturating_sub(node.silence).as_secs_f64(),
            bots: self.bots_of(node.epoch).cloned().collect(),
            differs: own.map(|own| differences(&own.card, &node.card)).unwrap_or_default(),
            has_rejected_reload: node.report.has_rejected_reload,
            troubles: node.report.troubles.clone(),
        };
        self.roll.nodes.iter().map(status).collect()
    }

    /// As its holder last reported it. `pin` is the node that the file names.
    pub fn bot_status(&self, bot: &BotKey, pin: Option<&str>) -> BotStatus {
        let holder = self.holder(bot);
        BotStatus {
            name: bot.clone(),
            connected: holder.is_some_and(|node| node.report.connected.contains(bot) && !is_late(node)),
            parked: holder.and_then(|node| node.report.parked.get(bot).cloned()),
            held_back: holder.and_then(|node| node.report.held_back.get(bot).cloned()),
            node: holder.map(|node| node.card.name.clone()),
            unplaced: holder.is_none().then(|| self.why_unplaced(bot, pin)),
        }
    }

    fn why_unplaced(&self, bot: &BotKey, pin: Option<&str>) -> String {
        let offers = |node: &&Enrolled| node.card.offers.iter().any(|offer| offer.bot == *bot);
        let offering = || self.roll.nodes.iter().filter(offers);
        let is_here = |pin: &&str| self.roll.nodes.iter().any(|node| node.card.name == *pin);
        match (self.plan.get(bot).and_then(|placement| self.node(placement.node)), pin.filter(|pin| !is_here(pin))) {
            (Some(next), _) => format!("it is on its way to node {}", next.card.name),
            (None, Some(pin)) => format!("it is pinned to node {pin}, and waits for that node to run"),
            _ if offering().next().is_none() => "no running node has it in its files".into(),
            _ if offering().all(|node| node.card.is_draining || is_late(node) || is_starting(node)) => {
                "each node that can run it is starting, draining or late".into()
            }
            _ => "the nodes' files differ over its token or its voice room".into(),
        }
    }

    /// As a process that is no node sees a roll: no node is itself, and files are compared with the lead's.
    pub fn from_outside(roll: Roll) -> Self {
        Self::new(Epoch(0), roll)
    }
}

fn differences(one: &NodeCard, other: &NodeCard) -> Vec<String> {
    let names: BTreeSet<_> = one.files.keys().chain(other.files.keys()).collect();
    names.into_iter().filter(|name| one.files.get(*name) != other.files.get(*name)).cloned().collect()
}

/// SplitMix64's finaliser. The standard library's hashers may differ between releases, and all nodes must agree.
fn scramble(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
