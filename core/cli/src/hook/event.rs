//! From one of Claude Code's events to a report for the fleet.

use std::path::{Path, PathBuf};

use greenroom_watch::terminal::{Card, Event, Report, State, SubagentNews};
use serde_json::Value;

use super::{Hook, text, tool, transcript::Tail};

/// Those that [`report`] knows.
pub const EVENTS: [&str; 15] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    "Notification",
    "Stop",
    "StopFailure",
    "Interrupt",
    "PreCompact",
    "SessionEnd",
];
/// Their prompts want an answer, which a yes or a no cannot give.
const DIALOGS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

pub fn report(input: &Value, hook: &Hook) -> Option<Report> {
    let (name, transcript) = (input["hook_event_name"].as_str()?, PathBuf::from(text(&input["transcript_path"])));
    // Claude Code's own subagents, such as the one that compacts, have no type.
    if input["agent_id"].is_string() && text(&input["agent_type"]).is_empty() {
        return None;
    }
    let mut subagent = within_subagent(input, &transcript);
    let tail = if subagent.is_none() { Tail::of(&transcript) } else { Tail::default() };
    let mut stated = |state| {
        subagent.as_mut()?.state = Some(state);
        Some(Event::Progress)
    };
    let event = match name {
        "SessionStart" => Event::Opened,
        "UserPromptSubmit" => Event::Prompted(text(&input["prompt"])),
        "PreToolUse" => Event::Tool(tool::used(input, State::Running)),
        "PostToolUse" => Event::Tool(tool::used(input, State::Done)),
        "PostToolUseFailure" => Event::Tool(tool::used(input, State::Failed)),
        "PermissionDenied" => Event::Tool(tool::used(input, State::Blocked)),
        "PermissionRequest" => {
            let tool = tool::used(input, State::Running);
            let detail = tool::detail(input).filter(|_| !hook.mirror_only && !DIALOGS.contains(&tool.name.as_str()));
            let card = detail.map(|detail| Card { id: format!("{:032x}", rand::random::<u128>()), detail });
            Event::Asking { tool, card }
        }
        "SubagentStart" => stated(State::Running)?,
        "SubagentStop" => stated(State::Done)?,
        "Notification" => {
            Event::Notified { text: text(&input["message"]), is_idle: input["notification_type"] == "idle_prompt" }
        }
        "Stop" => {
            let mut tasks = input["background_tasks"].as_array().into_iter().flatten();
            let has_subagents = tasks.any(|task| task["type"] == "subagent");
            Event::Stopped { message: text(&input["last_assistant_message"]), has_subagents }
        }
        "StopFailure" => Event::Failed(format!("{} {}", text(&input["error"]), text(&input["error_details"]))),
        "Interrupt" => Event::Interrupted,
        "PreCompact" => Event::Compacting(tail.remarks()),
        "SessionEnd" => Event::Closed,
        _ => return None,
    };
    let cwd = PathBuf::from(text(&input["cwd"]));
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map_or(cwd, PathBuf::from);
    Some(Report {
        bot: hook.bot.clone(),
        channel: hook.channel.clone(),
        session: text(&input["session_id"]),
        title: project.file_name().map_or("Claude Code".into(), |name| format!("Claude Code in {}", name.display())),
        event,
        prose: tail.prose(),
        subagent: launched(input).or(subagent),
    })
}

fn within_subagent(input: &Value, transcript: &Path) -> Option<SubagentNews> {
    let id = input["agent_id"].as_str()?;
    let beside = || transcript.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
    let own = input["agent_transcript_path"].as_str().map_or_else(beside, PathBuf::from);
    let (name, tokens) = (text(&input["agent_type"]), Tail::of(&own).tokens());
    Some(SubagentNews { id: text(&input["agent_id"]), name, tokens, ..SubagentNews::default() })
}

/// Only the result of the call that starts a subagent ties its id to its task.
fn launched(input: &Value) -> Option<SubagentNews> {
    let response = tool::delegates(input).then_some(&input["tool_response"]).filter(|it| it["agentId"].is_string())?;
    Some(SubagentNews {
        id: text(&response["agentId"]),
        name: text(&input["tool_input"]["subagent_type"]),
        task: text(&input["tool_input"]["description"]),
        state: (response["status"] == "completed").then_some(State::Done),
        tokens: response["totalTokens"].as_u64().unwrap_or(0),
    })
}
