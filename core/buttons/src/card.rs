//! What is stored of a card, and who may use it. Every text in it is masked already.

use std::time::Duration;

use greenroom_domain::{AccountKind, Author, BotKey, ChannelId, MessageId, TurnKey, UnixMs, UserId, spec::Fleet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// From its last change.
pub const LIST_LASTS: Duration = Duration::from_secs(7 * 24 * 3600);
pub const VETO_LASTS: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub bot: BotKey,
    pub channel: ChannelId,
    /// Absent until Discord has confirmed the post.
    pub message: Option<MessageId>,
    /// It is withdrawn when this ends.
    pub turn: Option<TurnKey>,
    /// Whose request it came of.
    pub owner: Option<UserId>,
    pub pings: Vec<UserId>,
    pub body: Body,
    pub opened: UnixMs,
    /// When it expires, or else when it ended.
    pub until: UnixMs,
    pub ending: Option<Ending>,
    /// Present while the message may show something else.
    pub repaint_at: Option<UnixMs>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    /// Each option is a label, and whether it allows.
    Approval {
        title: String,
        detail: String,
        is_attached: bool,
        options: Vec<(String, bool)>,
    },
    Choice {
        question: String,
        options: Vec<String>,
    },
    Todo {
        title: String,
        items: Vec<Item>,
        last_number: u32,
    },
    Veto {
        title: String,
        detail: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Never given to another item, so a tap on an old view cannot hit the wrong one.
    pub number: u32,
    pub text: String,
    pub is_done: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Picked { option: usize, by: UserId },
    Typed { text: String, by: UserId },
    BackedOut { by: UserId },
    Undone { by: UserId },
    Expired,
    Withdrawn,
}

impl Card {
    pub fn new(id: String, bot: BotKey, channel: ChannelId, body: Body, now: UnixMs, lasts: Duration) -> Self {
        let (message, turn, owner, pings, ending, repaint_at) = Default::default();
        let until = after(now, lasts);
        Self { id, bot, channel, message, turn, owner, pings, body, opened: now, until, ending, repaint_at }
    }

    pub fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// The first ending stands.
    pub fn end(&mut self, ending: Ending, now: UnixMs) {
        if self.is_open() {
            (self.ending, self.until, self.repaint_at) = (Some(ending), now, Some(now));
        }
    }

    pub fn admits(&self, fleet: &Fleet, person: &Author) -> bool {
        match self.body {
            Body::Approval { .. } => may_approve(fleet, person, self.owner),
            _ => fleet.is_operator(person) || (is_human(person) && self.owner == Some(person.id())),
        }
    }
}

pub fn may_approve(fleet: &Fleet, person: &Author, requester: Option<UserId>) -> bool {
    let has_role = person.roles.iter().any(|role| fleet.tools.approvals.roles.contains(role));
    is_human(person) && (has_role || may_approve_by_id(fleet, person.id(), requester))
}

pub fn may_approve_by_id(fleet: &Fleet, person: UserId, requester: Option<UserId>) -> bool {
    let settings = &fleet.tools.approvals;
    fleet.operators.contains(&person)
        || settings.users.contains(&person)
        || (settings.requester && requester == Some(person))
}

fn is_human(person: &Author) -> bool {
    person.person.kind == AccountKind::Human
}

impl Body {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Approval { .. } => "approval",
            Self::Choice { .. } => "choice",
            Self::Todo { .. } => "todo",
            Self::Veto { .. } => "veto",
        }
    }

    /// Whether work waits for its answer.
    pub fn is_question(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::Choice { .. })
    }
}

impl Ending {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Picked { .. } | Self::Typed { .. } | Self::BackedOut { .. } | Self::Undone { .. } => "answered",
            Self::Expired => "expired",
            Self::Withdrawn => "withdrawn",
        }
    }
}

/// Short enough that two fit a button's id.
pub fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text)).chars().take(24).collect()
}

pub fn after(time: UnixMs, wait: Duration) -> UnixMs {
    time.saturating_add(UnixMs::try_from(wait.as_millis()).unwrap_or(UnixMs::MAX))
}
