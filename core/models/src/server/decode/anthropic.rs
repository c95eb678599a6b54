//! Reads the events of Anthropic's Messages API. Pings and unknown events mean nothing.

use serde_json::Value;

use super::{Failure, Reply, Stop, is_filled};

/// The prompt is their sum.
const PROMPT_FIELDS: [&str; 3] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
/// Fields of a delta that show work without being the reply.
const WORK_FIELDS: [&str; 3] = ["thinking", "signature", "partial_json"];

pub(super) fn read_event(reply: &mut Reply, data: &str) -> Result<(), Failure> {
    // Some gateways end this stream as they end a chat completion. It proves nothing about the reply.
    if data.trim() == "[DONE]" {
        return Ok(());
    }
    let event = reply.parse(data)?;
    let delta = &event["delta"];
    match event["type"].as_str() {
        // Its count of the reply is a placeholder, which would understate a reply that breaks off.
        Some("message_start") => count_prompt(reply, &event["message"]["usage"]),
        Some("content_block_start") => read_block(reply, &event["index"], &event["content_block"])?,
        Some("content_block_delta") if delta["type"] == "text_delta" => reply.text(&delta["text"]),
        // The provider's own tools stream their input in the same way, and are not ours to call.
        Some("content_block_delta") if is_filled(&delta["partial_json"]) && reply.calls.has(&event["index"]) => {
            reply.working();
            reply.calls.add(&event["index"], &Value::Null, &Value::Null, &delta["partial_json"])?;
        }
        Some("content_block_delta") if WORK_FIELDS.iter().any(|field| is_filled(&delta[field])) => reply.working(),
        Some("message_delta") => read_outcome(reply, &delta["stop_reason"], &event["usage"])?,
        Some("message_stop") => reply.end(None),
        None if event["choices"].is_array() => return Err(Failure::NotChat),
        _ => {}
    }
    Ok(())
}

pub(super) fn read_document(reply: &mut Reply, body: &str) -> Result<(), Failure> {
    let message = reply.parse(body)?;
    for (index, block) in message["content"].as_array().ok_or(Failure::NotChat)?.iter().enumerate() {
        read_block(reply, &index.into(), block)?;
    }
    read_outcome(reply, &message["stop_reason"], &message["usage"])?;
    reply.end(None);
    Ok(())
}

fn read_block(reply: &mut Reply, index: &Value, block: &Value) -> Result<(), Failure> {
    match block["type"].as_str() {
        Some("text") => reply.text(&block["text"]),
        Some("tool_use") => {
            reply.working();
            // In a stream, the input here is an empty placeholder.
            let input = if is_filled(&block["input"]) { &block["input"] } else { &Value::Null };
            reply.calls.add(index, &block["id"], &block["name"], input)?;
        }
        Some(_) => reply.working(),
        None => {}
    }
    Ok(())
}

fn read_outcome(reply: &mut Reply, stop_reason: &Value, usage: &Value) -> Result<(), Failure> {
    count_prompt(reply, usage);
    reply.reply_tokens = usage["output_tokens"].as_u64().or(reply.reply_tokens);
    match stop_reason.as_str().unwrap_or_default() {
        "" => {}
        "refusal" => return Err(Failure::Filtered),
        "max_tokens" => reply.stop = Some(Stop::MaxTokens),
        "model_context_window_exceeded" => reply.stop = Some(Stop::WindowFull),
        _ => reply.stop = Some(Stop::Finished),
    }
    Ok(())
}

fn count_prompt(reply: &mut Reply, usage: &Value) {
    for (count, field) in reply.prompt_tokens.iter_mut().zip(PROMPT_FIELDS) {
        *count = usage[field].as_u64().or(*count);
    }
}
