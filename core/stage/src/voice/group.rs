//! One channel's encrypted group: who holds which leaf, and the one change of keys that is under way.
//! Whoever arrives or leaves during a change is dealt with in the next, all together. Members are known by SSRC.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::frame::{Frame, op};
use super::mls::{Commit, Offer, Proposer};

/// Both are far above Discord's, so that a busy machine changes nothing.
const COMMIT_DEADLINE: Duration = Duration::from_secs(30);
const TRANSITION_DEADLINE: Duration = Duration::from_secs(10);

pub struct Group {
    channel: u64,
    proposer: Arc<Proposer>,
    pub epoch: u64,
    /// The server never sees the tree, so it mirrors MLS's rule: each addition takes the lowest blank leaf.
    leaves: Vec<Leaf>,
    waiting: Vec<(u32, Offer)>,
    phase: Phase,
    last_transition: u16,
    /// Transitions have id 0 until the group next settles.
    immediate: bool,
    /// Nobody is added.
    pub held: bool,
    /// What is to be sent, and to whom.
    pub outbox: Vec<(u32, Frame)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaf {
    Blank,
    Member(u32),
    /// Still in the tree, until a commit removes it.
    Departed,
}

enum Phase {
    Settled,
    /// At epoch 0, `added` are two founders, each asked to add the other.
    Proposed {
        removed: Vec<usize>,
        added: Vec<(Leaf, Offer)>,
        until: Instant,
    },
    Committed {
        transition: u16,
        unready: Vec<u32>,
        until: Instant,
    },
}

impl Leaf {
    fn member(self) -> Option<u32> {
        if let Self::Member(ssrc) = self { Some(ssrc) } else { None }
    }
}

impl Group {
    pub fn new(channel: u64, proposer: Arc<Proposer>) -> Self {
        Self {
            channel,
            proposer,
            epoch: 0,
            leaves: Vec::new(),
            waiting: Vec::new(),
            phase: Phase::Settled,
            last_transition: 0,
            immediate: false,
            held: false,
            outbox: Vec::new(),
        }
    }

    /// Empty while the keys are changing.
    pub fn settled_members(&self) -> Vec<u32> {
        if matches!(self.phase, Phase::Settled) { self.members() } else { Vec::new() }
    }

    /// A client sends a key package only when it has thrown its keys away, so any leaf that it held is dead.
    pub fn offer(&mut self, ssrc: u32, key_package: &[u8], account: u64) -> Option<()> {
        let offer = self.proposer.check(key_package, account)?;
        self.remove(ssrc);
        self.waiting.push((ssrc, offer));
        Some(())
    }

    pub fn remove(&mut self, ssrc: u32) {
        let mut leaves: Vec<_> = self.leaves.iter_mut().collect();
        match &mut self.phase {
            Phase::Settled => {}
            Phase::Proposed { added, .. } => leaves.extend(added.iter_mut().map(|(leaf, _)| leaf)),
            Phase::Committed { unready, .. } => unready.retain(|other| *other != ssrc),
        }
        leaves.into_iter().filter(|leaf| **leaf == Leaf::Member(ssrc)).for_each(|leaf| *leaf = Leaf::Departed);
        self.waiting.retain(|(other, _)| *other != ssrc);
    }

    /// Every member commits. The first commit that does just what was proposed wins, and the rest are ignored.
    pub fn commit(&mut self, from: u32, payload: &[u8], now: Instant) {
        let Phase::Proposed { removed, added, .. } = &self.phase else { return };
        let Some(commit) = Commit::parse(payload, self.channel).filter(|it| it.epoch == self.epoch) else { return };
        let committer = Leaf::Member(from);
        let (founder, joiners): (Vec<_>, Vec<_>) = added.iter().partition(|(leaf, _)| *leaf == committer);
        let entitled = if self.epoch == 0 { !founder.is_empty() } else { self.leaves.contains(&committer) };
        let welcomes_all = joiners.iter().all(|(_, offer)| commit.welcomed.contains(&offer.reference));
        if !entitled || !welcomes_all || commit.welcomed.len() != joiners.len() {
            return;
        }
        let joiners: Vec<Leaf> = joiners.into_iter().map(|(leaf, _)| *leaf).collect();
        removed.iter().for_each(|leaf| self.leaves[*leaf] = Leaf::Blank);
        if self.epoch == 0 {
            self.leaves.push(committer);
        }

        self.last_transition = self.last_transition.checked_add(1).unwrap_or(1);
        let transition = if self.immediate { 0 } else { self.last_transition };
        let frame = |op, body: &[u8]| Frame::Binary(op, [&transition.to_be_bytes()[..], body].concat().into());
        self.tell_members(&frame(op::ANNOUNCE_COMMIT, commit.message));
        for joiner in joiners {
            self.outbox.extend(joiner.member().map(|ssrc| (ssrc, frame(op::WELCOME, commit.welcome))));
            match self.leaves.iter_mut().find(|leaf| **leaf == Leaf::Blank) {
                Some(blank) => *blank = joiner,
                None => self.leaves.push(joiner),
            }
        }
        self.epoch += 1;
        self.phase = match transition {
            0 => Phase::Settled,
            _ => Phase::Committed { transition, unready: self.members(), until: now + TRANSITION_DEADLINE },
        };
    }

    pub fn ready(&mut self, from: u32, id: u16) {
        if let Phase::Committed { transition, unready, .. } = &mut self.phase
            && *transition == id
        {
            unready.retain(|other| *other != from);
        }
    }

    /// Only a change of members changes the keys, so `visitor` is added, and has left by the time it is in.
    pub fn rekey(&mut self, visitor: u64, key_package: &[u8], immediate: bool, now: Instant) -> Option<()> {
        let offer = self.proposer.check(key_package, visitor)?;
        self.immediate = immediate;
        self.tell_members(&Frame::Json(op::CLIENTS_CONNECT, json!({ "user_ids": [visitor.to_string()] })));
        self.propose(Vec::new(), vec![(Leaf::Departed, offer)], now);
        self.tell_members(&Frame::Json(op::CLIENT_DISCONNECT, json!({ "user_id": visitor.to_string() })));
        Some(())
    }

    /// Tells whoever has any state of this group to drop it and send a new key package.
    pub fn dissolve(&mut self) {
        if let Phase::Proposed { added, .. } = std::mem::replace(&mut self.phase, Phase::Settled) {
            if self.epoch == 0 {
                self.leaves.extend(added.into_iter().map(|(founder, _)| founder));
            } else {
                self.waiting.extend(added.into_iter().filter_map(|(leaf, offer)| Some((leaf.member()?, offer))));
            }
        }
        self.tell_members(&Frame::Json(op::PREPARE_EPOCH, json!({ "protocol_version": 1, "epoch": 1 })));
        self.tell_members(&Frame::Json(op::PREPARE_TRANSITION, json!({ "protocol_version": 1, "transition_id": 0 })));
        (self.epoch, self.immediate) = (0, false);
        self.leaves.clear();
    }

    /// Ends a change that is complete or hopeless, and begins the next. It follows every other call.
    pub fn advance(&mut self, now: Instant) {
        match &self.phase {
            Phase::Settled => {}
            Phase::Proposed { added, until, .. } => {
                let joining = added.iter().filter_map(|(leaf, _)| leaf.member()).count();
                let abandoned = match (self.epoch, self.members().len()) {
                    (0, _) => joining < 2,
                    (_, 0) => true,
                    (_, members) => members + joining + self.waiting.len() == 1,
                };
                if !abandoned && now < *until {
                    return;
                }
                self.dissolve();
            }
            Phase::Committed { unready, until, .. } if !unready.is_empty() && now < *until => return,
            Phase::Committed { transition, .. } => {
                self.tell_members(&Frame::Json(op::EXECUTE_TRANSITION, json!({ "transition_id": transition })));
                self.phase = Phase::Settled;
            }
        }
        let (members, admissible) = (self.members().len(), if self.held { 0 } else { self.waiting.len() });
        if self.epoch > 0 && (members == 0 || members + admissible == 1) {
            self.dissolve();
        }
        let joining = match (self.epoch, admissible) {
            (0, 0 | 1) => 0,
            (0, _) => 2,
            _ => admissible,
        };
        let added: Vec<_> = self.waiting.drain(..joining).map(|(ssrc, offer)| (Leaf::Member(ssrc), offer)).collect();
        let removed: Vec<_> = (0..self.leaves.len()).filter(|leaf| self.leaves[*leaf] == Leaf::Departed).collect();
        if added.is_empty() && removed.is_empty() {
            self.immediate = false;
        } else {
            self.propose(removed, added, now);
        }
    }

    fn propose(&mut self, removed: Vec<usize>, added: Vec<(Leaf, Offer)>, now: Instant) {
        let proposals = |except: Option<u32>| {
            let others = added.iter().filter(|(leaf, _)| except.is_none() || leaf.member() != except);
            let offers: Vec<_> = others.map(|(_, offer)| offer).collect();
            let payload = self.proposer.propose(self.channel, self.epoch, &removed, &offers)?;
            Some(Frame::Binary(op::PROPOSALS, payload.into()))
        };
        if self.epoch == 0 {
            let founders = added.iter().filter_map(|(founder, _)| founder.member());
            let frames: Vec<_> = founders.filter_map(|ssrc| Some((ssrc, proposals(Some(ssrc))?))).collect();
            self.outbox.extend(frames);
        } else if let Some(frame) = proposals(None) {
            self.tell_members(&frame);
        }
        self.phase = Phase::Proposed { removed, added, until: now + COMMIT_DEADLINE };
    }

    fn members(&self) -> Vec<u32> {
        self.leaves.iter().filter_map(|leaf| leaf.member()).collect()
    }

    fn tell_members(&mut self, frame: &Frame) {
        self.outbox.extend(self.leaves.iter().filter_map(|leaf| Some((leaf.member()?, frame.clone()))));
    }
}
