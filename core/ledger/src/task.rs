//! A task as it is stored. What the fleet still owes it is in the same record, so no crash can part the two.

use greenroom_domain::{Author, BotKey, MessageId, Place, Scope, UnixMs, UserId};
use serde::{Deserialize, Serialize};

use crate::claim::Claim;

/// The first, and the newest of the rest.
pub const MOST_ENTRIES: usize = 24;
/// The author of what the fleet itself records. No party can have this name.
pub const THE_FLEET: &str = "the fleet";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: u64,
    pub title: String,
    pub owner: String,
    /// Who handed it to its owner.
    pub from: Option<String>,
    pub state: State,
    pub claim: Option<Claim>,
    pub ttl: i64,
    pub expires: UnixMs,
    /// Where its title and its scope may be repeated.
    pub audience: Scope,
    pub chain: Chain,
    pub asker: Option<Asker>,
    pub entries: Vec<Entry>,
    pub errands: Vec<Errand>,
    /// The causes of the latest turns that were summoned to work on it.
    pub summonses: Vec<MessageId>,
    /// Numbers its entries and errands.
    pub serial: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Handed,
    Claimed,
    NeedsApproval,
    Blocked,
    Done,
    Abandoned,
    Expired,
}

/// What work carries from hand to hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chain {
    /// Absent: it began outside Discord, and no bot has been woken yet.
    pub place: Option<Place>,
    pub person: Option<Author>,
    /// For work that a bot's message began with no person behind it.
    pub asking_bot: Option<AskingBot>,
    /// Absent: the next wake opens one.
    pub exchange: Option<MessageId>,
    /// Of what is written in the course of the work.
    pub audience: Scope,
    pub handoffs: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskingBot {
    pub author: Author,
    pub from_fleet: bool,
}

/// Who is told of an outcome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asker {
    Bot {
        bot: BotKey,
        aloud: bool,
        /// Of the turn in which it asked.
        cause: MessageId,
    },
    Outsider(String),
    /// The task of which this one is a part.
    Task(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub serial: u32,
    pub kind: Kind,
    pub by: String,
    pub at: UnixMs,
    pub text: String,
    pub proof: String,
    pub audience: Scope,
    /// For whom it was written, or who decided.
    pub person: Option<UserId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Claim,
    Handoff,
    Status,
    Done,
    Blocked,
    NeedsApproval,
    Abandon,
    Approved,
    Denied,
    Expired,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Errand {
    pub serial: u32,
    pub duty: Duty,
    /// Stored before the summons is made, so that it is made once.
    pub summons: Option<MessageId>,
    /// Calls of a webhook that were begun.
    pub tries: u32,
    /// In a cluster, stored before an outcome is posted, since Discord knows a repeated post only from the same bot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub poster: Option<BotKey>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    /// It lasts until the owner's turn has ended, or its webhook has answered.
    Wake,
    Announce(Entry),
    Report(Entry),
    Ask(Entry),
    Withdraw(Entry),
}

impl Task {
    /// As the fleet would write it.
    pub fn entry(&self, kind: Kind, text: impl Into<String>, at: UnixMs) -> Entry {
        let (text, audience) = (text.into(), self.chain.audience.clone());
        Entry { serial: 0, kind, by: THE_FLEET.into(), at, text, proof: String::new(), audience, person: None }
    }

    /// Adds an entry, with all that follows from it.
    pub fn record(&mut self, mut entry: Entry) {
        use Kind::*;
        self.serial += 1;
        entry.serial = self.serial;
        let state = match entry.kind {
            Status if self.state == State::Handed && entry.by == self.owner => State::Claimed,
            Status => self.state,
            Claim if self.state == State::NeedsApproval => self.state,
            Claim | Approved | Denied => State::Claimed,
            Handoff => State::Handed,
            NeedsApproval => State::NeedsApproval,
            Blocked => State::Blocked,
            Done => State::Done,
            Abandon => State::Abandoned,
            Expired => State::Expired,
        };
        if !matches!(entry.kind, Status | Claim) {
            self.call_off();
        }
        match entry.kind {
            Status => {}
            Claim => self.renew(entry.at),
            Handoff | Approved | Denied => {
                self.renew(entry.at);
                self.owe(Duty::Wake);
            }
            NeedsApproval => self.owe(Duty::Ask(entry.clone())),
            Done | Blocked | Abandon | Expired => self.owe(Duty::Announce(entry.clone())),
        }
        let is_told = match &self.asker {
            Some(Asker::Task(_)) => self.from.is_some() && entry.kind != NeedsApproval,
            Some(Asker::Outsider(name)) => *name != entry.by,
            asker => asker.is_some(),
        };
        if is_told && matches!(entry.kind, Done | Blocked | NeedsApproval | Abandon | Expired) {
            self.owe(Duty::Report(entry.clone()));
        }
        // Renewals must not push the history out.
        if entry.kind == Claim && self.entries.len() > 1 {
            self.entries.pop_if(|last| last.kind == Claim);
        }
        if self.entries.len() >= MOST_ENTRIES {
            self.entries.remove(1);
        }
        self.state = state;
        self.entries.push(entry);
    }

    fn call_off(&mut self) {
        for errand in std::mem::take(&mut self.errands) {
            match errand.duty {
                Duty::Wake => {}
                Duty::Ask(question) => self.owe(Duty::Withdraw(question)),
                _ => self.errands.push(errand),
            }
        }
    }

    pub fn owe(&mut self, duty: Duty) {
        self.serial += 1;
        self.errands.push(Errand { serial: self.serial, duty, summons: None, tries: 0, poster: None });
    }

    pub fn discharge(&mut self, errand: u32) {
        self.errands.retain(|it| it.serial != errand);
    }

    pub fn renew(&mut self, now: UnixMs) {
        self.expires = now.saturating_add(self.ttl);
    }

    pub fn wake(&self) -> Option<&Errand> {
        self.errands.iter().find(|errand| matches!(errand.duty, Duty::Wake))
    }

    /// A turn and a card have deadlines of their own.
    pub fn deadline(&self) -> Option<UnixMs> {
        (matches!(self.state, State::Handed | State::Claimed) && self.wake().is_none()).then_some(self.expires)
    }

    /// Of an entry's post or card. The time tells it from a task of the same number that a restore has replaced.
    pub fn key(&self, entry: &Entry) -> String {
        format!("ledger/{}/{}/{}", self.id, entry.serial, entry.at)
    }

    /// The keys of its cards that may be open.
    pub fn cards(&self) -> impl Iterator<Item = String> {
        self.errands.iter().filter_map(|errand| match &errand.duty {
            Duty::Ask(question) | Duty::Withdraw(question) => Some(self.key(question)),
            _ => None,
        })
    }

    pub fn updated(&self) -> UnixMs {
        self.entries.last().map_or(0, |entry| entry.at)
    }

    pub fn is_part_of(&self, whole: u64) -> bool {
        self.asker == Some(Asker::Task(whole))
    }
}

impl State {
    /// Whether the task holds its scope.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Handed | Self::Claimed | Self::NeedsApproval)
    }

    pub fn is_open(self) -> bool {
        self.is_active() || self == Self::Blocked
    }
}

impl Default for Chain {
    fn default() -> Self {
        Self { place: None, person: None, asking_bot: None, exchange: None, audience: Scope::Fleet, handoffs: 0 }
    }
}

impl Entry {
    pub fn words(&self) -> String {
        if self.proof.is_empty() { self.text.clone() } else { format!("{}\nProof: {}", self.text, self.proof) }
    }
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Claim => "CLAIM",
            Self::Handoff => "HANDOFF",
            Self::Status => "STATUS",
            Self::Done => "DONE",
            Self::Blocked => "BLOCKED",
            Self::NeedsApproval => "NEEDS-APPROVAL",
            Self::Abandon => "ABANDON",
            Self::Approved => "APPROVED",
            Self::Denied => "DENIED",
            Self::Expired => "EXPIRED",
        }
    }
}
