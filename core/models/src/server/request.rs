//! The body of a request in each dialect, and a guess at its size in tokens.

use base64::{Engine, prelude::BASE64_STANDARD};
use greenroom_domain::ports::{ChatRequest, Image, Role};
use serde_json::{Map, Value, json};

use super::{Dialect, Server, decode::Failure, tools};

pub(super) fn body(server: &Server, request: &ChatRequest) -> Result<Map<String, Value>, Failure> {
    let settings = &request.settings;
    let mut reserved = ["model", "messages", "stream"].into_iter().chain(match server.dialect {
        Dialect::OpenAi => None,
        Dialect::Anthropic => Some("system"),
    });
    if let Some(field) = reserved.find(|field| settings.extra.contains_key(*field)) {
        return Err(Failure::ReservedField(field));
    }
    let system = Some(&request.system).filter(|text| !text.is_empty());
    let stop = json!(Some(&settings.stop).filter(|stop| !stop.is_empty()));
    let turns = turns(server.dialect, request);
    let mut fields = vec![
        ("model", json!(server.model)),
        ("stream", json!(true)),
        (&server.max_tokens_field, json!(settings.max_tokens)),
        ("temperature", json!(settings.temperature)),
        ("top_p", json!(settings.top_p)),
        ("top_k", json!(settings.top_k)),
    ];
    match server.dialect {
        Dialect::OpenAi => fields.extend([
            ("messages", system.map(|text| message("system", json!(text))).into_iter().chain(turns).collect()),
            ("stream_options", json!({ "include_usage": true })),
            ("frequency_penalty", json!(settings.frequency_penalty)),
            ("presence_penalty", json!(settings.presence_penalty)),
            ("seed", json!(settings.seed)),
            ("stop", stop),
        ]),
        Dialect::Anthropic => {
            fields.extend([("system", json!(system)), ("messages", turns.collect()), ("stop_sequences", stop)]);
        }
    }
    let mut body: Map<_, _> = fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    body.extend(settings.extra.clone());
    tools::add(server, request, &mut body);
    // This leaves out unset settings, and lets a null in `extra` remove a field that a server rejects.
    body.retain(|_, value| !value.is_null());
    Ok(body)
}

fn turns(dialect: Dialect, request: &ChatRequest) -> impl Iterator<Item = Value> {
    request.messages.iter().enumerate().map(move |(index, turn)| {
        let content = if index + 1 == request.messages.len() && !request.images.is_empty() {
            // A blank text part is an error to some servers.
            let text = (!turn.text.trim().is_empty()).then(|| json!({ "type": "text", "text": turn.text }));
            request.images.iter().map(|image| image_part(dialect, image)).chain(text).collect()
        } else {
            json!(turn.text)
        };
        match turn.role {
            Role::User => message("user", content),
            Role::Assistant => message("assistant", content),
        }
    })
}

/// Moves `content` in, where `json!` would copy it.
fn message(role: &str, content: Value) -> Value {
    [("role", json!(role)), ("content", content)].into_iter().collect()
}

fn image_part(dialect: Dialect, image: &Image) -> Value {
    let (media_type, data) = (image.media_type, BASE64_STANDARD.encode(&image.bytes));
    match dialect {
        Dialect::OpenAi => {
            json!({ "type": "image_url", "image_url": { "url": format!("data:{media_type};base64,{data}") } })
        }
        Dialect::Anthropic => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": data } })
        }
    }
}

/// Errs high for prose in any script, numbers and code. Small vocabularies spend nearly a token on each byte of a
/// script that they do not know.
pub(crate) fn estimate_tokens(text: &str) -> usize {
    let thirds_of_a_token = |character: char| match character.len_utf8() {
        1 if character.is_ascii_lowercase() || character == ' ' => 1,
        1 => 3,
        2 => 4,
        bytes => bytes * 3,
    };
    text.chars().map(thirds_of_a_token).sum::<usize>().div_ceil(3)
}

#[cfg(test)]
mod tests {
    use super::estimate_tokens;

    #[test]
    fn the_estimate_charges_more_for_digits_and_other_scripts() {
        assert_eq!(["", "the cat sat", "1234567", "привет", "世界", "🎭"].map(estimate_tokens), [0, 4, 7, 8, 6, 4]);
    }
}
