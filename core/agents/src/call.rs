//! One of the agent's tool calls, put together from partial updates.

use greenroom_domain::Deed;
use greenroom_output::Redactor;
use greenroom_turn::{FileEdit, Step, StepState, Subagent, ToolStep};
use serde_json::Value;

use crate::{excerpt, items};

const KINDS: [&str; 9] = ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode"];
const READ_ONLY: [&str; 4] = ["read", "search", "think", "fetch"];

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub title: String,
    pub input: Value,
    pub state: StepState,
    /// It is known only from a request for permission, which some agents make under another id than the call's.
    pub is_only_asked: bool,
    /// Such a request, which seems to be about this call and has not been granted.
    pub held_by: Option<String>,
    kind: Option<&'static str>,
    /// The tool's own name, which only some agents give.
    name: Option<String>,
    edits: Vec<FileEdit>,
    output: String,
}

impl Call {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Returns whether this ends it.
    pub fn update(&mut self, update: &Value) -> bool {
        let text = |value: &Value| value.as_str().map(String::from);
        self.title = text(&update["title"]).unwrap_or(std::mem::take(&mut self.title));
        self.name = text(&update["_meta"]["claudeCode"]["toolName"]).or(self.name.take());
        self.kind = KINDS.into_iter().find(|kind| update["kind"] == *kind).or(self.kind);
        if !update["rawInput"].is_null() {
            self.input = update["rawInput"].clone();
        }
        let content = items(&update["content"]);
        let edit = |diff: &Value| {
            let (path, after) = (text(&diff["path"])?, text(&diff["newText"])?);
            Some(FileEdit { path, before: text(&diff["oldText"]).unwrap_or_default(), after })
        };
        // The update that ends an edit often has a word in place of the diff.
        if content.iter().any(|item| item["type"] == "diff") {
            self.edits = content.iter().filter_map(edit).collect();
        }
        let said: Vec<_> = content.iter().filter_map(|item| item["content"]["text"].as_str()).collect();
        match &update["rawOutput"] {
            _ if !said.is_empty() => self.output = said.join("\n"),
            Value::Null => {}
            raw => self.output = text(raw).unwrap_or_else(|| raw.to_string()),
        }
        self.state = match update["status"].as_str() {
            _ if self.is_over() => return false,
            Some("completed") => StepState::Done,
            Some("failed") => StepState::Failed,
            _ => return false,
        };
        true
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, StepState::Done | StepState::Failed | StepState::Blocked)
    }

    /// Always one of the protocol's own words.
    pub fn kind(&self) -> &'static str {
        self.kind.unwrap_or("other")
    }

    pub fn step(&self) -> Step {
        let (id, state) = (self.id.clone(), self.state);
        if self.is_subagent() {
            let name = self.input["subagent_type"].as_str().unwrap_or("subagent").into();
            let task = ["description", "goal"].into_iter().find_map(|field| self.input[field].as_str());
            return Step::Subagent(Subagent { id, name, task: task.unwrap_or(&self.title).into(), state, tokens: 0 });
        }
        let (subject, edits, output) = (self.title.clone(), self.edits.clone(), self.output.clone());
        Step::Tool(ToolStep { id, name: self.name().into(), subject, state, edits, output })
    }

    pub fn deed(&self, redactor: &Redactor) -> Deed {
        let input = if self.input.is_null() { String::new() } else { self.input.to_string() };
        let detail = [&self.title, &input, &self.output].map(|part| excerpt(redactor, part, 300)).join(" ");
        let is_read_only = READ_ONLY.contains(&self.kind()) && !self.is_subagent();
        Deed { name: excerpt(redactor, self.name(), 64), detail: redactor.history_text(detail.trim()), is_read_only }
    }

    /// What someone must see to approve it.
    pub fn particulars(&self) -> String {
        if !self.edits.is_empty() {
            return self.edits.iter().map(changed_lines).collect::<Vec<_>>().join("\n");
        }
        match (&self.input["command"], &self.input) {
            (Value::String(command), _) => command.clone(),
            (_, Value::Null) => format!("{}\n{}", self.title, self.output).trim().into(),
            (_, input) => format!("{}\n{input:#}", self.title),
        }
    }

    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.kind())
    }

    /// Claude Code's, OpenCode's and Hermes's. The protocol has no kind for it.
    fn is_subagent(&self) -> bool {
        matches!(self.name(), "Task" | "Agent")
            || self.input["subagent_type"].is_string()
            || ["delegate:", "delegate batch"].iter().any(|start| self.title.starts_with(start))
    }
}

/// All from the first line that differs to the last, since an agent may send the whole file.
fn changed_lines(FileEdit { path, before, after }: &FileEdit) -> String {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let marked = |sign: char, lines: &[&str]| -> String {
        lines[head..lines.len() - tail].iter().map(|line| format!("\n{sign} {line}")).collect()
    };
    format!("{path}{}{}", marked('-', &before), marked('+', &after))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_later_update_keeps_what_it_does_not_name_and_a_call_ends_once() {
        let mut call = Call::new("1");
        let diff = json!({ "type": "diff", "path": "a.rs", "oldText": "a\nb\nc", "newText": "a\nB\nB\nc" });
        let word = json!({ "type": "content", "content": { "type": "text", "text": "ok" } });
        let endings = [
            json!({ "title": "Edit a.rs", "kind": "edit", "content": [diff] }),
            json!({ "title": null, "status": "completed", "content": [word] }),
            json!({ "status": "completed" }),
        ];
        assert_eq!(endings.map(|update| call.update(&update)), [false, true, false]);
        assert_eq!(call.particulars(), "a.rs\n- b\n+ B\n+ B");
        let Deed { name, detail, is_read_only } = call.deed(&Redactor::default());
        assert_eq!((&*name, detail.as_str(), is_read_only), ("edit", "Edit a.rs  ok", false));
    }

    #[test]
    fn a_task_is_a_subagent() {
        let mut call = Call::new("1");
        call.update(&json!({ "kind": "think", "rawInput": { "subagent_type": "Explore", "description": "Find it" } }));
        let (id, name, task) = ("1".into(), "Explore".into(), "Find it".into());
        assert_eq!(call.step(), Step::Subagent(Subagent { id, name, task, ..Subagent::default() }));
    }
}
