//! What a terminal tells the fleet, and what it is told. Nothing in a report has been masked.

use greenroom_turn::{FileEdit, StepState, ToolStep};
use serde::{Deserialize, Serialize};

/// A sender may cut any text to this many bytes. The fleet shows nothing from so far in, so no half of a secret.
pub const LONGEST_TEXT: usize = crate::sight::LARGEST_COMPARED + 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Report {
    pub bot: String,
    /// A declared channel's name, or an id.
    pub channel: String,
    pub session: String,
    /// What the session is called in Discord.
    pub title: String,
    pub event: Event,
    /// The latest prose between tools, oldest first. What has been reported before is passed over.
    #[serde(default)]
    pub prose: Vec<Prose>,
    #[serde(default)]
    pub subagent: Option<SubagentNews>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Opened,
    Prompted(String),
    Tool(ToolUse),
    /// The terminal asks whether it may use a tool. With a `card`, so does the fleet.
    Asking {
        tool: ToolUse,
        card: Option<Card>,
    },
    /// There is only news of a subagent.
    Progress,
    Notified {
        text: String,
        is_idle: bool,
    },
    Stopped {
        message: String,
        has_subagents: bool,
    },
    Failed(String),
    Interrupted,
    /// The latest of the conversation, oldest first.
    Compacting(Vec<String>),
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolUse {
    pub id: String,
    pub name: String,
    pub subject: String,
    pub state: State,
    /// Each is a path, the text before and the text after.
    pub edits: Vec<[String; 3]>,
    pub output: String,
    /// It starts a subagent, whose task is its subject.
    pub delegates: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Running,
    Done,
    Failed,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// Reported again, it waits for the same card.
    pub id: String,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prose {
    pub id: String,
    pub text: String,
}

/// What is empty stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SubagentNews {
    pub id: String,
    pub name: String,
    pub task: String,
    pub state: Option<State>,
    pub tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "answer", content = "text")]
pub enum Answer {
    #[default]
    Noted,
    /// For the model to read.
    Context(String),
    /// The card is still open.
    Pending,
    Allowed,
    Denied,
    /// Why the card gave no decision.
    Undecided(String),
}

impl ToolUse {
    pub(super) fn into_step(self) -> ToolStep {
        let Self { id, name, subject, state, edits, output, .. } = self;
        let edits = edits.into_iter().map(|[path, before, after]| FileEdit { path, before, after }).collect();
        ToolStep { id, name, subject, state: state.into(), edits, output }
    }
}

impl From<State> for StepState {
    fn from(state: State) -> Self {
        match state {
            State::Running => Self::Running,
            State::Done => Self::Done,
            State::Failed => Self::Failed,
            State::Blocked => Self::Blocked,
        }
    }
}
