//! What happens in a turn besides its reply, for those who watch. No text here has been masked or cut.

use greenroom_domain::Outcome;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A model has been asked, or is reasoning.
    Thinking,
    /// Prose between tools, a paragraph at a time. It is cleaned of reasoning.
    Narration(String),
    /// It replaces the last one with the same id.
    Tool(ToolStep),
    /// So does this.
    Subagent(Subagent),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolStep {
    pub id: String,
    pub name: String,
    /// What it acts on, such as a path or a command. May be empty.
    pub subject: String,
    pub state: StepState,
    pub edits: Vec<FileEdit>,
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    pub path: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subagent {
    pub id: String,
    pub name: String,
    pub task: String,
    pub state: StepState,
    pub tokens: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepState {
    AwaitingApproval,
    #[default]
    Running,
    Done,
    Failed,
    Blocked,
}

/// Follows one attempt at a turn. No method may block. One that is dropped before `ended` was cut short by a crash or
/// a shutdown, and the turn will be attempted again.
pub trait Watcher: Send + Sync {
    fn stepped(&self, step: &Step);

    fn ended(&self, outcome: &Outcome);
}
