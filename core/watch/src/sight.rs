//! A step, reduced to what a channel's settings show of it. All text is masked here, and cut afterwards.

use std::time::Duration;

use greenroom_domain::spec::{Narration, Trace, WatchSettings};
use greenroom_output::{Redactor, units};
use greenroom_turn::{FileEdit, Step, StepState, Subagent, ToolStep};
use similar::{ChangeTag, TextDiff};

use crate::text::{inert, line, masked, printable};

/// In bytes, before or after the edit. A larger file is not compared.
pub const LARGEST_COMPARED: usize = 256 << 10;
/// After this the diff is still right, though not the shortest.
const COMPARE_WITHIN: Duration = Duration::from_millis(10);
const MOST_EDITS: usize = 4;
const MOST_PARAGRAPHS: usize = 50;
const LONGEST_PARAGRAPH: usize = 1400;
const LONGEST_LINE: usize = 120;
/// For a call's diffs, and again for its output.
const MOST_LINES: usize = 16;
const DETAIL_ROOM: usize = 700;

pub enum Sight {
    /// Quoted lines.
    Narration(Vec<String>),
    Call(Call),
    Subagent(Subagent),
}

#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub title: String,
    pub state: StepState,
    /// The lines under the title, each after a line break.
    pub detail: String,
}

impl Sight {
    pub fn of(step: &Step, settings: WatchSettings, redactor: &Redactor) -> Option<Self> {
        match step {
            Step::Thinking => None,
            Step::Narration(_) if settings.narration == Narration::Never => None,
            Step::Narration(prose) => Some(Self::Narration(quoted(prose, redactor))),
            Step::Tool(tool) => Some(Self::Call(Call::of(tool, settings.tools, redactor))),
            Step::Subagent(subagent) => Some(Self::Subagent(tidied(subagent, redactor))),
        }
    }
}

pub fn tidied(Subagent { id, name, task, state, tokens }: &Subagent, redactor: &Redactor) -> Subagent {
    let (name, task) = (line(name, 20, redactor), line(task, 44, redactor));
    Subagent { id: id.clone(), name, task, state: *state, tokens: *tokens }
}

fn quoted(prose: &str, redactor: &Redactor) -> Vec<String> {
    let prose = masked(prose, redactor);
    let paragraphs = prose.lines().map(str::trim).filter(|paragraph| !paragraph.is_empty()).take(MOST_PARAGRAPHS);
    // Guarded now, because the guard lengthens a mention of a crowd.
    paragraphs.map(|it| redactor.reply(&format!("> {}", inert(it, LONGEST_PARAGRAPH))).as_str().into()).collect()
}

impl Call {
    pub fn of(tool: &ToolStep, trace: Trace, redactor: &Redactor) -> Self {
        let title = format!("{} {}", line(&tool.name, 60, redactor), line(&tool.subject, LONGEST_LINE, redactor));
        let mut detail = String::new();
        let is_undone = matches!(tool.state, StepState::Failed | StepState::Blocked);
        if matches!(trace, Trace::Diffs | Trace::Collapse | Trace::Full) && !is_undone {
            let diffs = tool.edits.iter().take(MOST_EDITS).flat_map(|edit| diff(edit, redactor));
            let unread = tool.edits.iter().skip(MOST_EDITS).map(|_| " │(another edit)".into());
            detail += &excerpt(diffs.chain(unread));
        }
        if trace == Trace::Full {
            detail += &excerpt(masked(&tool.output, redactor).trim_end().lines().map(|line| format!(" │{line}")));
        }
        Self { id: tool.id.clone(), title: title.trim().into(), state: tool.state, detail }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, StepState::Running | StepState::AwaitingApproval)
    }

    /// For a `diff` fence, which colours a line by its first character.
    pub fn render(&self, has_ended: bool) -> String {
        let (mark, remark) = match self.state {
            _ if has_ended && self.is_open() => ("- ■", " (unfinished)"),
            StepState::AwaitingApproval => ("  ?", " (awaits approval)"),
            StepState::Running => ("  ▸", " (running)"),
            StepState::Done => ("+ ✓", ""),
            StepState::Failed => ("- ✗", " (failed)"),
            StepState::Blocked => ("- ⊘", " (blocked)"),
        };
        format!("{mark} {}{remark}{}", self.title, self.detail)
    }
}

fn diff(FileEdit { path, before, after }: &FileEdit, redactor: &Redactor) -> Vec<String> {
    let path = line(path, 80, redactor);
    if before.len().max(after.len()) > LARGEST_COMPARED {
        return vec![format!(" ┌ {path}: too large to compare")];
    }
    let [before, after] = [before, after].map(|text| redactor.mask(&printable(text)));
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let diff = TextDiff::configure().timeout(COMPARE_WITHIN).diff_slices(&before, &after);
    let (mut lines, mut added, mut removed) = (Vec::new(), 0, 0);
    for change in diff.iter_all_changes() {
        let (sign, count) = match change.tag() {
            ChangeTag::Equal => continue,
            ChangeTag::Insert => ('+', &mut added),
            ChangeTag::Delete => ('-', &mut removed),
        };
        *count += 1;
        lines.push(format!("{sign}│{}", change.value()));
    }
    lines.insert(0, format!(" ┌ {path}: +{added} -{removed}"));
    lines
}

/// The first of these masked lines, and how many are left out.
fn excerpt(mut lines: impl Iterator<Item = String>) -> String {
    let mut kept = String::new();
    for line in lines.by_ref().take(MOST_LINES) {
        kept.extend(["\n", &inert(&line, LONGEST_LINE)]);
        if units(&kept) + LONGEST_LINE >= DETAIL_ROOM {
            break;
        }
    }
    match lines.count() {
        0 => kept,
        more => format!("{kept}\n └ {more} more"),
    }
}
