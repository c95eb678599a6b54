//! What is known of one message: its newest text's fingerprint, and what each bot made of it. It holds no text.

use std::collections::BTreeMap;

use greenroom_conversation::Revision;
use greenroom_domain::{ports::*, *};
use serde::{Deserialize, Serialize};

use crate::{keys, ops::reposts::Pairing, txn::Txn};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MessageRecord {
    pub about: Option<About>,
    pub exchange: Option<(MessageId, UserId)>,
    pub revision: Option<Revision>,
    pub ours: bool,
    pub deleted: bool,
    /// How many times it has entered the inbox.
    pub serial: u32,
    /// Bots with the same verdict share an entry, since in a large fleet nearly all are not addressed.
    verdicts: Vec<SharedVerdict>,
    /// Every bot that got a turn, and how the turn ended.
    pub turns: BTreeMap<BotKey, Option<Ending>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Pairing>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    forgotten: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub replies: Vec<MessageId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trail: Vec<String>,
}

/// Stored under its nonce before a post is made.
#[derive(Debug, Serialize, Deserialize)]
pub struct Intent {
    pub author: UserId,
    /// With the chunk's position. Absent for an alert.
    pub turn: Option<(TurnKey, usize)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SharedVerdict {
    verdict: Verdict,
    /// The text on which it is final. Absent if it is provisional.
    final_for: Option<u64>,
    bots: Vec<BotKey>,
}

impl MessageRecord {
    /// All that stays of a forgotten person's message. As of one of ours, no copy of it is stored or decided.
    pub fn forgotten() -> Self {
        Self { forgotten: true, ours: true, deleted: true, ..Self::default() }
    }

    pub fn load(txn: &Txn, id: MessageId) -> StoreResult<Self> {
        Ok(txn.get(&keys::message(id))?.unwrap_or_default())
    }

    pub fn save(&self, txn: &mut Txn, id: MessageId) -> StoreResult<()> {
        txn.put(keys::message(id), self, id.created_at())
    }

    /// The bots that have a turn, or a final verdict on this text.
    pub fn decided(&self, fingerprint: u64) -> Vec<BotKey> {
        let finals = self.verdicts.iter().filter(|shared| shared.final_for == Some(fingerprint));
        let mut bots: Vec<_> = finals.flat_map(|shared| &shared.bots).chain(self.turns.keys()).cloned().collect();
        bots.sort_unstable();
        bots.dedup();
        bots
    }

    pub fn has_verdict(&self, bot: &BotKey) -> bool {
        self.verdicts.iter().any(|shared| shared.bots.contains(bot))
    }

    /// With no `fingerprint`, the verdicts settle nothing.
    pub fn set_verdicts(&mut self, decisions: &[Decision], fingerprint: Option<u64>) {
        self.verdicts.retain_mut(|shared| {
            shared.bots.retain(|bot| !decisions.iter().any(|decision| decision.bot == *bot));
            !shared.bots.is_empty()
        });
        for Decision { bot, verdict } in decisions {
            let final_for = fingerprint.filter(|_| !verdict.reason.is_provisional());
            match self.verdicts.iter_mut().find(|shared| shared.verdict == *verdict && shared.final_for == final_for) {
                Some(shared) => shared.bots.push(bot.clone()),
                None => {
                    self.verdicts.push(SharedVerdict { verdict: verdict.clone(), final_for, bots: vec![bot.clone()] })
                }
            }
            if verdict.answer {
                self.turns.entry(bot.clone()).or_default();
            }
        }
    }

    pub fn report(mut self) -> MessageReport {
        let mut bots = Vec::new();
        for SharedVerdict { verdict, bots: keys, .. } in self.verdicts {
            for bot in keys {
                let ending = self.turns.remove(&bot).flatten();
                let (outcome, replies, trail) =
                    ending.map(|end| (Some(end.outcome), end.replies, end.trail)).unwrap_or_default();
                bots.push(BotReport { bot, verdict: verdict.clone(), outcome, replies, trail });
            }
        }
        bots.sort_by(|a, b| a.bot.cmp(&b.bot));
        let ours = self.ours && !self.forgotten;
        MessageReport { about: self.about, ours, deleted: self.deleted, exchange: self.exchange, bots }
    }
}
