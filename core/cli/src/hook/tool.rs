//! What Claude Code's tools act on, change and give back.

use std::path::Path;

use greenroom_watch::terminal::{LONGEST_TEXT, State, ToolUse};
use serde_json::Value;

use super::{bounded, text};

/// The first of these that a tool is given is its subject.
const SUBJECTS: [&str; 9] =
    ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "path", "description"];

pub fn used(event: &Value, state: State) -> ToolUse {
    let (input, response) = (&event["tool_input"], &event["tool_response"]);
    let subject = SUBJECTS.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
    let inside = event["cwd"].as_str().and_then(|cwd| Path::new(subject).strip_prefix(cwd).ok()?.to_str());
    let subject = bounded(inside.filter(|path| !path.is_empty() && input["command"].is_null()).unwrap_or(subject));
    let edit = change(event).map(|(before, after)| [subject.clone(), bounded(&before), bounded(&after)]);
    // Not what was read: a file's content is no command's output.
    let outputs = [&response["stdout"], &response["stderr"], &event["error"], &event["reason"], response];
    let blocks = response.as_array().into_iter().flatten().take(8).map(|block| &block["text"]);
    let output: Vec<_> = outputs.into_iter().chain(blocks).map(text).filter(|text| !text.is_empty()).collect();
    ToolUse {
        id: text(&event["tool_use_id"]),
        name: text(&event["tool_name"]),
        subject,
        state,
        edits: edit.into_iter().collect(),
        output: bounded(&output.join("\n")),
        delegates: delegates(event),
    }
}

pub fn delegates(event: &Value) -> bool {
    matches!(event["tool_name"].as_str(), Some("Agent" | "Task"))
}

/// All of the input, for whoever approves it. Its subject comes first, since a card may cut the rest. Absent if it
/// is too long to pass on whole.
pub fn detail(event: &Value) -> Option<String> {
    let mut fields: Vec<_> = event["tool_input"].as_object()?.iter().collect();
    let rank = |key: &str| SUBJECTS.iter().position(|subject| *subject == key).unwrap_or(SUBJECTS.len());
    fields.sort_by_cached_key(|(key, value)| (rank(key), value.as_str().map_or(0, str::len)));
    let line = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!("{key}: {}", text.trim_end().replace('\n', "\n  ")),
        other => format!("{key}: {other}"),
    };
    Some(fields.into_iter().map(line).collect::<Vec<_>>().join("\n")).filter(|all| all.len() <= LONGEST_TEXT)
}

/// The whole file before and after, where the result has it, so that a diff shows whole lines.
fn change(event: &Value) -> Option<(String, String)> {
    let (input, response) = (&event["tool_input"], &event["tool_response"]);
    let original = response["originalFile"].as_str();
    match event["tool_name"].as_str()? {
        "Write" if response.is_object() => Some((original.unwrap_or_default().into(), text(&input["content"]))),
        "NotebookEdit" => Some((text(&response["old_source"]), text(&input["new_source"]))),
        "Edit" => {
            let (old, new) = (input["old_string"].as_str()?, input["new_string"].as_str()?);
            let times = if input["replace_all"] == true { LONGEST_TEXT / new.len().max(1) } else { 1 };
            Some(match original.filter(|file| file.len() < LONGEST_TEXT / 2 && !old.is_empty() && file.contains(old)) {
                Some(file) => (file.into(), file.replacen(old, new, times.max(1))),
                None => (old.into(), new.into()),
            })
        }
        _ => None,
    }
}
