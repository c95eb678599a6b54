//! Reads the chunks of a chat completion.

use serde_json::Value;

use super::{Failure, Reply, Stop, is_filled};

/// Fields of a delta that show work without being the reply.
const WORK_FIELDS: [&str; 5] = ["reasoning", "reasoning_content", "reasoning_details", "thinking", "tool_calls"];

pub(super) fn read_event(reply: &mut Reply, data: &str) -> Result<(), Failure> {
    if data.trim() == "[DONE]" {
        reply.end(None);
        return Ok(());
    }
    let chunk = reply.parse(data)?;
    read_chunk(reply, &chunk)
}

pub(super) fn read_document(reply: &mut Reply, body: &str) -> Result<(), Failure> {
    let document = reply.parse(body)?;
    read_chunk(reply, &document)?;
    if !document["choices"][0]["message"].is_object() {
        return Err(Failure::NotChat);
    }
    reply.end(None);
    Ok(())
}

fn read_chunk(reply: &mut Reply, chunk: &Value) -> Result<(), Failure> {
    let usage = &chunk["usage"];
    if let (Some(prompt), Some(completion)) = (usage["prompt_tokens"].as_u64(), usage["completion_tokens"].as_u64()) {
        // This count already includes cached tokens.
        reply.prompt_tokens = [Some(prompt), None, None];
        reply.reply_tokens = Some(completion);
    }
    if is_filled(&chunk["prompt_progress"]) {
        reply.working();
    }
    let mut choices = chunk["choices"].as_array().into_iter().flatten();
    choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0).map_or(Ok(()), |it| read_choice(reply, it))
}

fn read_choice(reply: &mut Reply, choice: &Value) -> Result<(), Failure> {
    let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
    if WORK_FIELDS.iter().any(|field| is_filled(&delta[field])) {
        reply.working();
    }
    for (position, call) in delta["tool_calls"].as_array().into_iter().flatten().enumerate() {
        // In a whole message, each entry is a call of its own.
        let index = if choice["delta"].is_object() { &call["index"] } else { &Value::from(position) };
        reply.calls.add(index, &call["id"], &call["function"]["name"], &call["function"]["arguments"])?;
    }
    match &delta["content"] {
        Value::Array(parts) => parts.iter().for_each(|part| match part["type"].as_str() {
            Some("text") => reply.text(&part["text"]),
            _ => reply.working(),
        }),
        content => reply.text(content),
    }
    if is_filled(&choice["error"]) {
        return Err(reply.reported(choice.to_string()));
    }
    match choice["finish_reason"].as_str().unwrap_or_default() {
        _ if is_filled(&delta["refusal"]) => return Err(Failure::Filtered),
        "content_filter" => return Err(Failure::Filtered),
        "error" | "abort" => return Err(reply.cut_off()),
        "" => {}
        "length" => reply.stop = Some(Stop::MaxTokens),
        _ => reply.stop = Some(Stop::Finished),
    }
    Ok(())
}
