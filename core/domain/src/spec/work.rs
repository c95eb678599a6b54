//! Coding agents, teams, the ledger, the shell, the guards, and how work is shown.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use super::{Environment, Launch};
use crate::{BotKey, ChannelId, Secret};

/// `provider: acp`. The model's `timeout` bounds a turn, its `idle_timeout` a silence, and its `concurrency` the
/// number of children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentProgram {
    /// Its `folder` is that of the file; a child runs in its workspace.
    pub launch: Launch,
    pub retire_after: Duration,
}

/// The `agent` of a bot or of a channel. What a channel sets wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentSettings {
    /// Absolute, and it existed at the load. Absent: `workspaces/BOT/CHANNEL` in `data_dir`.
    pub workdir: Option<PathBuf>,
    pub env: Environment,
    /// One of the agent's own session modes, such as `acceptEdits`.
    pub permission_mode: Option<String>,
    /// Each thread gets a git worktree of `workdir`.
    pub worktrees: Option<bool>,
    /// Messages are kept until `/enter`.
    pub compose: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TeamSpec {
    /// Keys of `members` or of `bots`. Empty: it delegates to nobody.
    pub members: Vec<BotKey>,
    /// The limits of the bot that was asked hold for all below it.
    pub max_depth: usize,
    /// Members at work at once, for one call.
    pub fan_out: usize,
    /// For all delegated work in one turn.
    pub max_tasks: usize,
    pub max_tokens: u64,
}

impl Default for TeamSpec {
    fn default() -> Self {
        Self { members: Vec::new(), max_depth: 2, fan_out: 4, max_tasks: 12, max_tokens: 200_000 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LedgerSpec {
    /// Agents on other machines, by name. None has a bot's name.
    pub agents: BTreeMap<String, LedgerAgent>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LedgerAgent {
    /// Absent only where secrets are not needed, as in `check`.
    pub token: Option<Secret>,
    /// The URL that wakes it.
    pub webhook: Option<Secret>,
    /// The bots to which it may hand work.
    pub wakes: Vec<BotKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellSpec {
    /// Never empty. Their threads are not included.
    pub channels: Vec<ChannelId>,
    /// Who posts the output. Absent: the first bot that can.
    pub bot: Option<BotKey>,
    /// Its `command` is the shell, to which a `!command` is given as one more argument. Default: `sh -c`.
    pub launch: Launch,
    /// With `false`, only `scripts` run.
    pub commands: bool,
    pub scripts: BTreeMap<String, Launch>,
    pub timeout: Duration,
    pub output_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Honesty {
    Off,
    #[default]
    Correct,
    /// Corrects, and offers to hand the work to this bot or ledger agent.
    Handoff(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeGuard {
    /// One person's probes within `window` that raise the alert.
    pub alert_after: u32,
    pub window: Duration,
}

impl Default for ProbeGuard {
    fn default() -> Self {
        Self { alert_after: 3, window: Duration::from_secs(60 * 60) }
    }
}

/// A channel's `watch`. All is off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WatchSettings {
    pub narration: Narration,
    pub tools: Trace,
    pub thinking: bool,
    pub reaction: bool,
    pub retry: bool,
    pub subagents: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Narration {
    #[default]
    Never,
    Collapse,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trace {
    #[default]
    Off,
    Ticker,
    Diffs,
    Collapse,
    Full,
}
