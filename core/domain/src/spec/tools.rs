//! What bots may call, and under which rules.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use crate::{BotKey, ChannelId, RoleId, Secret, ServerId, UserId};

/// The groups that need no entry in `mcp_servers`, and whose names no entry may take.
pub const BUILT_IN_TOOLS: [&str; 7] = ["memory", "ledger", "discord", "workspace", "skills", "cards", "team"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolSpec {
    /// Only those that a bot lists.
    pub servers: BTreeMap<String, McpServerSpec>,
    pub rules: Vec<ToolRule>,
    pub audit: AuditSettings,
    pub approvals: ApprovalSettings,
}

/// A program to start. It is never given to a shell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// Never empty. A program with a `/` in its name is absolute.
    pub command: Vec<String>,
    /// Absolute.
    pub folder: PathBuf,
    pub env: Environment,
}

/// All that a child gets besides the harmless basics: `env` as written, and `pass_env` as found. No bot's token is here.
pub type Environment = BTreeMap<String, Secret>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpServerSpec {
    pub transport: McpTransport,
    /// For its start, and for each call.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum McpTransport {
    Stdio(Launch),
    /// `key` is sent as a bearer token.
    Http {
        url: String,
        key: Option<Secret>,
        headers: BTreeMap<String, Secret>,
    },
}

/// Matches when each list that is not empty has a match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolRule {
    pub effect: Effect,
    /// Each is `name` or `server.name`, in which `*` stands for any run of characters.
    pub tools: Vec<String>,
    pub bots: Vec<BotKey>,
    pub users: Vec<UserId>,
    pub roles: Vec<RoleId>,
    pub channels: Vec<ChannelId>,
    pub servers: Vec<ServerId>,
}

/// The greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Allow,
    #[default]
    Ask,
    Deny,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuditSettings {
    /// Absent: `audit.jsonl` in `data_dir`.
    pub file: Option<PathBuf>,
    pub arguments: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApprovalSettings {
    /// For approvals and choices, for which a turn waits.
    pub expire_after: Duration,
    /// Who may approve besides the operators.
    pub users: Vec<UserId>,
    pub roles: Vec<RoleId>,
    /// The person who asked for the work may approve it.
    pub requester: bool,
}

impl Default for ApprovalSettings {
    fn default() -> Self {
        Self { expire_after: Duration::from_secs(15 * 60), users: Vec::new(), roles: Vec::new(), requester: false }
    }
}

/// A bot's `tools`, `tool_limits`, `workspace` and `skills`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BotTools {
    /// With `skills` added for a bot that has some, and `team` for one that has members.
    pub listed: Vec<ToolListing>,
    pub limits: ToolLimits,
    /// Absolute. Absent: `workspaces/BOT` in `data_dir`.
    pub workspace: Option<PathBuf>,
    pub skills: Vec<Skill>,
}

/// `files`, or `files.read_file`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolListing {
    /// A built-in group, or a key of `mcp_servers`.
    pub group: String,
    /// Absent: all of them.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolLimits {
    /// How many times in one turn the model may call tools.
    pub rounds: usize,
    /// A longer result is cut.
    pub result_bytes: usize,
}

impl Default for ToolLimits {
    fn default() -> Self {
        Self { rounds: 8, result_bytes: 16 << 10 }
    }
}

/// A folder with a `SKILL.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// What follows the front matter.
    pub body: std::sync::Arc<str>,
    /// Absolute.
    pub folder: PathBuf,
}
