//! Sorts what an agent reports in one turn into narration, tool calls, the reply and its files.

use std::mem::{replace, take};

use greenroom_domain::RawOutput;
use greenroom_output::{Cleaner, Redactor};
use greenroom_turn::{Step, StepState};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::call::Call;

pub const MARKER: &str = "ATTACH:";
/// Between two tool calls.
const LONGEST_STRETCH: usize = 64 << 10;
const MOST_CALLS_KEPT: usize = 128;
const MOST_FILES_KEPT: usize = 32;

#[derive(Default)]
pub struct Transcript {
    redactor: Redactor,
    stretch: String,
    is_thinking: bool,
    calls: Vec<Call>,
    steps: Vec<Step>,
    pub call_count: usize,
    /// Paths, as the agent wrote them.
    pub files: Vec<String>,
}

impl Transcript {
    pub fn new(redactor: Redactor) -> Self {
        Self { redactor, ..Self::default() }
    }

    /// Returns the call that this ends, if any.
    pub fn update(&mut self, update: &Value) -> Result<Option<Call>, String> {
        let is_a_subagents = update["_meta"]["claudeCode"]["parentToolUseId"].is_string();
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_thought_chunk" if !replace(&mut self.is_thinking, true) => self.steps.push(Step::Thinking),
            "agent_message_chunk" if !is_a_subagents => self.hear(&update["content"]),
            "tool_call" | "tool_call_update" => {
                let (call, has_ended) = self.follow(update);
                call.is_only_asked = false;
                let (step, ended) = (call.step(), has_ended.then(|| call.clone()));
                self.steps.push(step);
                return Ok(ended);
            }
            _ => {}
        }
        if self.stretch.len() > LONGEST_STRETCH {
            return Err(format!("it flooded its reply with over {} KiB", LONGEST_STRETCH >> 10));
        }
        Ok(None)
    }

    /// The agent asks whether it may make this call.
    pub fn asks(&mut self, update: &Value) -> Call {
        let known = self.call_count;
        let call = self.follow(update).0.clone();
        if self.call_count > known
            && let Some((asked, earlier)) = self.calls.split_last_mut()
        {
            asked.is_only_asked = true;
            let is_alike = |other: &&mut Call| !other.is_over() && !other.is_only_asked && other.kind() == call.kind();
            earlier.iter_mut().rfind(is_alike).into_iter().for_each(|other| other.held_by = Some(call.id.clone()));
        }
        self.set_state(&call.id, StepState::AwaitingApproval);
        call
    }

    pub fn decided(&mut self, id: &str, is_allowed: bool) {
        self.calls.iter_mut().for_each(|call| drop(call.held_by.take_if(|held_by| is_allowed && *held_by == id)));
        self.set_state(id, if is_allowed { StepState::Running } else { StepState::Blocked });
    }

    /// Ends the calls whose end the agent never reported, as Hermes does not. Returns those that nothing held back.
    pub fn close(&mut self) -> Vec<Call> {
        let mut done = Vec::new();
        for call in self.calls.iter_mut().filter(|call| !call.is_over()) {
            let has_run = call.state == StepState::Running && call.held_by.is_none();
            call.state = if has_run { StepState::Done } else { StepState::Blocked };
            self.steps.push(call.step());
            done.extend((has_run && !call.is_only_asked).then(|| call.clone()));
        }
        done
    }

    pub fn take_steps(&mut self) -> Vec<Step> {
        take(&mut self.steps)
    }

    /// What was said since the last call began, without the lines that attach files.
    pub fn take_words(&mut self) -> String {
        let (stretch, mut words, mut is_code) = (take(&mut self.stretch), String::new(), false);
        for line in stretch.split_inclusive('\n') {
            is_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
            match line.strip_prefix(MARKER).filter(|_| !is_code) {
                Some(path) => self.attach(path.trim().trim_matches(['`', '"'])),
                None => words.push_str(line),
            }
        }
        words
    }

    fn hear(&mut self, content: &Value) {
        self.is_thinking = false;
        let link = content["uri"].as_str().filter(|_| content["type"] == "resource_link");
        match link.and_then(|uri| uri.strip_prefix("file://")) {
            Some(path) => self.attach(&percent_decode_str(path).decode_utf8_lossy()),
            None => self.stretch.extend(content["text"].as_str().or(link)),
        }
    }

    fn attach(&mut self, path: &str) {
        if !path.is_empty() && self.files.len() < MOST_FILES_KEPT && self.files.iter().all(|known| known != path) {
            self.files.push(path.into());
        }
    }

    fn follow(&mut self, update: &Value) -> (&mut Call, bool) {
        let id = update["toolCallId"].as_str().unwrap_or_default();
        // Some agents number their calls anew in each round.
        let is_next = |call: &Call| call.is_over() && update["sessionUpdate"] == "tool_call";
        let position = self.calls.iter().rposition(|call| call.id == id).filter(|at| !is_next(&self.calls[*at]));
        let position = position.unwrap_or_else(|| self.begin(id));
        let has_ended = self.calls[position].update(update);
        (&mut self.calls[position], has_ended)
    }

    fn begin(&mut self, id: &str) -> usize {
        let words = self.take_words();
        let narration = cleaned(&words, &self.redactor);
        self.steps.extend((!narration.is_empty()).then_some(Step::Narration(narration)));
        if self.calls.len() >= MOST_CALLS_KEPT {
            self.calls.remove(self.calls.iter().position(Call::is_over).unwrap_or(0));
        }
        self.calls.push(Call::new(id));
        (self.is_thinking, self.call_count) = (false, self.call_count + 1);
        self.calls.len() - 1
    }

    fn set_state(&mut self, id: &str, state: StepState) {
        if let Some(call) = self.calls.iter_mut().rfind(|call| call.id == id).filter(|call| !call.is_over()) {
            call.state = state;
            self.steps.push(call.step());
        }
    }
}

fn cleaned(words: &str, redactor: &Redactor) -> String {
    let (mut cleaner, mut text) = (Cleaner::new(false).masking(redactor.clone()), String::new());
    let releases = cleaner.push(&RawOutput::new(words));
    releases.into_iter().chain(cleaner.finish().releases).for_each(|release| release.apply_to(&mut text));
    text.trim().into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chunk(kind: &str, text: &str) -> Value {
        json!({ "sessionUpdate": format!("agent_{kind}_chunk"), "content": { "type": "text", "text": text } })
    }

    fn after(updates: impl IntoIterator<Item = Value>) -> Transcript {
        let mut transcript = Transcript::default();
        updates.into_iter().for_each(|update| drop(transcript.update(&update).unwrap()));
        transcript
    }

    #[test]
    fn words_before_a_call_are_narration_and_thoughts_are_not_kept() {
        let mut transcript = after([
            chunk("thought", "private"),
            chunk("thought", "still private"),
            chunk("message", "<think>hm</think>Let me "),
            chunk("message", "look."),
            json!({ "sessionUpdate": "tool_call", "toolCallId": "1" }),
            chunk("message", "Found "),
            json!({ "sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed" }),
            chunk("message", "it."),
        ]);
        assert_eq!(transcript.take_steps()[..2], [Step::Thinking, Step::Narration("Let me look.".into())]);
        assert_eq!(transcript.take_words(), "Found it.");
    }

    #[test]
    fn a_marker_attaches_a_file_except_in_code() {
        let link = json!({ "type": "resource_link", "name": "x", "uri": "file:///w/my%20notes.md" });
        let mut transcript = after([
            json!({ "sessionUpdate": "agent_message_chunk", "content": link }),
            chunk("message", "Here.\nATTACH: `a.txt`\n```\nATTACH: b.txt\n```\nATTACH: a.txt"),
        ]);
        assert_eq!(transcript.take_words(), "Here.\n```\nATTACH: b.txt\n```\n");
        assert_eq!(transcript.files, ["/w/my notes.md", "a.txt"]);
    }

    #[test]
    fn a_call_that_was_denied_is_no_deed_whatever_the_agent_reports() {
        let mut transcript = Transcript::default();
        transcript.asks(&json!({ "toolCallId": "1" }));
        transcript.decided("1", false);
        let done = json!({ "sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed" });
        assert!(transcript.update(&done).unwrap().is_none());
    }

    #[test]
    fn a_call_that_never_ends_counts_only_if_a_request_about_it_was_granted() {
        let done = [None, Some(false), Some(true)].map(|decision| {
            let mut transcript = after([json!({ "sessionUpdate": "tool_call", "toolCallId": "1", "kind": "edit" })]);
            transcript.asks(&json!({ "toolCallId": "approval", "kind": "edit" }));
            decision.into_iter().for_each(|is_allowed| transcript.decided("approval", is_allowed));
            transcript.close().len()
        });
        assert_eq!(done, [0, 0, 1]);
    }

    #[test]
    fn updates_of_the_wrong_shape_say_nothing() {
        let wrong = [json!(null), json!([1]), json!({ "sessionUpdate": "agent_message_chunk", "content": 7 })];
        assert_eq!(after(wrong).take_words(), "");
    }
}
