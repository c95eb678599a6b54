//! The part of a request that offers tools and tells what came of earlier calls, in each dialect.

use greenroom_domain::ports::{ChatRequest, ToolCall, ToolDescription, ToolResult, ToolRound};
use serde_json::{Map, Value, json};

use super::{Dialect, Server};

const GEMINI_HOST: &str = "generativelanguage.googleapis.com";
/// What Gemini takes in place of the signature that it gave with a call.
const UNSIGNED: &str = "skip_thought_signature_validator";
const LONGEST_NAME: usize = 64;

/// `body` is complete but for this, and still has the nulls with which `extra` removes a field.
pub(super) fn add(server: &Server, request: &ChatRequest, body: &mut Map<String, Value>) {
    let (tools, dialect) = (&request.tools, server.dialect);
    if tools.offered.is_empty() {
        return;
    }
    // Those in `extra` are the provider's own, such as its web search.
    let mut offered: Vec<_> = tools.offered.iter().map(|tool| offer(dialect, tool)).collect();
    offered.extend(body.get("tools").and_then(Value::as_array).into_iter().flatten().cloned());
    body.insert("tools".into(), offered.into());
    if tools.is_closed && body.get("tool_choice") != Some(&Value::Null) {
        let none = if dialect == Dialect::OpenAi { json!("none") } else { json!({ "type": "none" }) };
        body.insert("tool_choice".into(), none);
    }
    // With a thinking budget, Anthropic wants each call back with the thinking that led to it, which is not kept.
    let has_budget = body.get("thinking").is_some_and(|thinking| thinking["type"] == "enabled");
    if dialect == Dialect::Anthropic && has_budget && !tools.rounds.is_empty() {
        body.remove("thinking");
    }
    if let Some(Value::Array(messages)) = body.get_mut("messages") {
        for round in &tools.rounds {
            match dialect {
                Dialect::OpenAi => messages.extend(openai_round(round, server.url.host_str() == Some(GEMINI_HOST))),
                Dialect::Anthropic => messages.extend(anthropic_round(round)),
            }
        }
    }
}

fn offer(dialect: Dialect, tool: &ToolDescription) -> Value {
    let ToolDescription { name, purpose, parameters, .. } = tool;
    match dialect {
        Dialect::OpenAi => {
            let function = json!({ "name": name, "description": purpose, "parameters": parameters });
            json!({ "type": "function", "function": function })
        }
        Dialect::Anthropic => json!({ "name": name, "description": purpose, "input_schema": parameters }),
    }
}

fn openai_round(round: &ToolRound, is_gemini: bool) -> impl Iterator<Item = Value> {
    let call = |ToolResult { call, .. }: &ToolResult| {
        let function = json!({ "name": name(call), "arguments": arguments(call).to_string() });
        let mut call = json!({ "id": call.id, "type": "function", "function": function });
        if is_gemini {
            call["extra_content"] = json!({ "google": { "thought_signature": UNSIGNED } });
        }
        call
    };
    let calls: Value = round.results.iter().map(call).collect();
    let results = round.results.iter();
    let results = results.map(|it| json!({ "role": "tool", "tool_call_id": it.call.id, "content": text(it) }));
    [json!({ "role": "assistant", "content": said(round), "tool_calls": calls })].into_iter().chain(results)
}

fn anthropic_round(round: &ToolRound) -> [Value; 2] {
    let mut calls: Vec<_> = said(round).map(|text| json!({ "type": "text", "text": text })).into_iter().collect();
    let mut results = Vec::new();
    for result @ ToolResult { call, is_error, .. } in &round.results {
        // The id may be another provider's, if this model is a fallback.
        let (id, content) = (plain(&call.id), text(result));
        calls.push(json!({ "type": "tool_use", "id": id, "name": name(call), "input": arguments(call) }));
        results.push(json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error }));
    }
    [json!({ "role": "assistant", "content": calls }), json!({ "role": "user", "content": results })]
}

fn said(round: &ToolRound) -> Option<&str> {
    Some(round.said.as_str()).filter(|text| !text.trim().is_empty())
}

/// Blank content is an error to some servers.
fn text(result: &ToolResult) -> &str {
    if result.text.as_str().trim().is_empty() { "(nothing)" } else { result.text.as_str() }
}

/// Servers refuse a request in which these are no object. The call's result says what was wrong with them.
fn arguments(call: &ToolCall) -> Value {
    Value::Object(serde_json::from_str(&call.arguments).unwrap_or_default())
}

/// They also refuse a name that no tool could have.
fn name(call: &ToolCall) -> String {
    let name: String = plain(&call.name).chars().take(LONGEST_NAME).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

fn plain(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
