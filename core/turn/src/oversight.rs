//! How people keep a hand on work: approvals and the audit.

use async_trait::async_trait;
use greenroom_domain::{BotKey, ChannelId, MessageId, TurnKey, UserId};

#[async_trait]
pub trait Approvals: Send + Sync {
    /// Posts a card and waits until it is settled or expires. Asked again with the same key, even after a restart, it
    /// waits for the same card, or gives what was decided. Dropping this leaves the card open until its turn ends.
    async fn ask(&self, request: ApprovalRequest) -> Approval;

    /// Closes a card that nobody waits for any more.
    async fn withdraw(&self, key: &str);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApprovalRequest {
    pub key: String,
    /// Who posts the card. A member has no account, so this is the bot that it works for.
    pub bot: BotKey,
    pub channel: ChannelId,
    /// The card is withdrawn when this turn ends.
    pub turn: Option<TurnKey>,
    /// Who is pinged. Absent: the operators.
    pub requester: Option<UserId>,
    /// One line, such as "Ada wants to use files.write_file".
    pub title: String,
    /// Shown as code. Both are masked and cut by the card.
    pub detail: String,
    /// One to five.
    pub options: Vec<ApprovalOption>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApprovalOption {
    pub id: String,
    pub label: String,
    pub allows: bool,
}

impl ApprovalOption {
    pub fn allow_or_deny() -> Vec<Self> {
        let option = |id: &str, label: &str, allows| Self { id: id.into(), label: label.into(), allows };
        vec![option("allow", "Allow", true), option("deny", "Deny", false)]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Approval {
    Chosen {
        option: ApprovalOption,
        by: UserId,
    },
    Expired,
    /// The card could not be stored or posted, or was withdrawn.
    Failed(String),
}

#[async_trait]
pub trait Audit: Send + Sync {
    /// The error says why it was not written. What has side effects must then not begin.
    async fn record(&self, entry: AuditEntry) -> Result<(), String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AuditEntry {
    pub event: AuditEvent,
    /// `group.name`, such as `files.write_file`, `agent.execute` or `shell.command`.
    pub tool: String,
    pub bot: Option<BotKey>,
    /// Whose rights the work has.
    pub user: Option<UserId>,
    pub channel: ChannelId,
    pub message: MessageId,
    pub approved_by: Option<UserId>,
    /// The rule or the failure. It holds no argument and no result.
    pub reason: String,
    /// Written, masked, only with `audit.arguments`.
    pub arguments: Option<serde_json::Value>,
    pub took: Option<std::time::Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuditEvent {
    Allowed,
    Blocked,
    Executed,
    Failed,
}
