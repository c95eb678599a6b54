//! The body of a chat-completions request, and a guess at its size in tokens.

use greenroom_domain::ports::{ChatRequest, Role};
use serde_json::{Map, Value, json};

use super::failure::{Failure, Server};

pub(super) fn body(server: &Server, request: &ChatRequest) -> Result<Map<String, Value>, Failure> {
    let settings = &request.settings;
    if let Some(field) = ["model", "messages", "stream"].into_iter().find(|field| settings.extra.contains_key(*field)) {
        return Err(Failure::ReservedField(field));
    }
    let fields = [
        ("model", json!(server.model)),
        ("messages", messages(request)),
        ("stream", json!(true)),
        ("stream_options", json!({ "include_usage": true })),
        (&server.max_tokens_field, json!(settings.max_tokens)),
        ("temperature", json!(settings.temperature)),
        ("top_p", json!(settings.top_p)),
        ("top_k", json!(settings.top_k)),
        ("frequency_penalty", json!(settings.frequency_penalty)),
        ("presence_penalty", json!(settings.presence_penalty)),
        ("seed", json!(settings.seed)),
        ("stop", json!(Some(&settings.stop).filter(|stop| !stop.is_empty()))),
    ];
    let mut body: Map<_, _> = fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    body.extend(settings.extra.clone());
    // This leaves out unset settings, and lets a null in `extra` remove a field that a server rejects.
    body.retain(|_, value| !value.is_null());
    Ok(body)
}

fn messages(request: &ChatRequest) -> Value {
    let system = Some(("system", &request.system)).filter(|(_, text)| !text.is_empty());
    let turns = request.messages.iter().map(|message| match message.role {
        Role::User => ("user", &message.text),
        Role::Assistant => ("assistant", &message.text),
    });
    system.into_iter().chain(turns).map(|(role, text)| json!({ "role": role, "content": text })).collect()
}

/// Errs high for prose in any script, numbers and code. Small vocabularies spend nearly a token on each byte of a
/// script that they do not know.
pub(super) fn estimate_tokens(text: &str) -> usize {
    let thirds_of_a_token = |character: char| match character.len_utf8() {
        1 if character.is_ascii_lowercase() || character == ' ' => 1,
        1 => 3,
        2 => 4,
        bytes => bytes * 3,
    };
    text.chars().map(thirds_of_a_token).sum::<usize>().div_ceil(3)
}
