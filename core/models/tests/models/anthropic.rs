//! The `anthropic` provider against a mock server on loopback.

use std::sync::Arc;

use axum::http::StatusCode;
use greenroom_domain::{
    Secret,
    ports::{
        ChatModel,
        ModelError::{self, Broken, ContextOverflow, Refused, Unavailable},
    },
    spec::{ModelSettings, Provider},
};
use serde_json::{Value, json};

use crate::{
    ask,
    mock::{KEY, check_kind, serve, with_image},
    open, request,
};

const HELLO: &str = concat!(
    "event: message_start\n",
    "data: {\"type\":\"message_start\",\"message\":{\"usage\":{\"input_tokens\":3,\"cache_read_input_tokens\":4}}}\n\n",
    "event: content_block_delta\n",
    "data: {\"type\":\"content_block_delta\",\"delta\":{\"type\":\"text_delta\",\"text\":\"Hello\"}}\n\n",
);
pub const STOP: &str = concat!(
    "event: message_delta\n",
    "data: {\"type\":\"message_delta\",\"delta\":{\"stop_reason\":\"end_turn\"},\"usage\":{\"output_tokens\":2}}\n\n",
    "event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n",
);

pub async fn model_at(url: &str) -> Arc<dyn ChatModel> {
    open(Provider::Anthropic { url: url.into(), model: "opal".into(), key: Some(Secret::new(KEY)) }).await
}

async fn error_for(status: u16, body: String) -> ModelError {
    let (url, _) = serve((StatusCode::from_u16(status).unwrap(), body)).await;
    ask(&*model_at(&url).await, request("hi")).await.error.unwrap()
}

fn error(error_type: &str, message: &str) -> Value {
    json!({ "type": "error", "error": { "type": error_type, "message": message } })
}

/// An error means the same under its own status as inside a stream.
async fn check(status: u16, error: Value, kind: fn(String) -> ModelError, part: &str) {
    check_kind(&error_for(status, error.to_string()).await, kind, part);
    check_kind(&error_for(200, format!("event: error\ndata: {error}\n\n")).await, kind, part);
}

#[tokio::test]
async fn a_plain_request_holds_only_what_is_needed() {
    let (url, mut seen) = serve([HELLO, STOP].concat()).await;
    let reply = ask(&*model_at(&url).await, request("hi")).await;
    assert_eq!((reply.pieces, reply.usage, reply.error), (vec!["Hello".to_owned()], Some((7, 2)), None));
    let (uri, headers, body) = seen.recv().await.unwrap();
    assert_eq!((uri.path(), headers.get("authorization")), ("/v1/messages", None));
    assert_eq!([&headers["x-api-key"], &headers["anthropic-version"]], [KEY, "2023-06-01"]);
    let expected = json!({
        "model": "opal", "stream": true, "max_tokens": 1024, "system": "You are Ada.",
        "messages": [{ "role": "user", "content": "hi" }],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn only_settings_that_the_api_has_are_sent_and_extra_has_the_last_word() {
    let (url, mut seen) = serve(STOP).await;
    let mut request = request("hi");
    request.system.clear();
    request.settings = ModelSettings {
        temperature: Some(0.5),
        top_p: Some(0.9),
        top_k: Some(20),
        frequency_penalty: Some(0.1),
        presence_penalty: Some(0.2),
        seed: Some(7),
        stop: vec!["\nBram:".into()],
        extra: serde_json::from_value(json!({ "thinking": { "type": "adaptive" }, "top_p": null })).unwrap(),
        ..ModelSettings::default()
    };
    let model = model_at(&url).await;
    ask(&*model, request.clone()).await;
    let expected = json!({
        "model": "opal", "stream": true, "max_tokens": 1024, "temperature": 0.5, "top_k": 20,
        "stop_sequences": ["\nBram:"], "thinking": { "type": "adaptive" },
        "messages": [{ "role": "user", "content": "hi" }],
    });
    assert_eq!(seen.recv().await.unwrap().2, expected);

    request.settings.extra.insert("system".into(), json!("Be Bram."));
    check_kind(&ask(&*model, request).await.error.unwrap(), Refused, "remove `system` from `extra`");
}

#[tokio::test]
async fn images_go_with_the_last_message_and_blank_text_is_left_out() {
    let image = json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "+/8=" } });
    for (text, content) in [("look", json!([image, { "type": "text", "text": "look" }])), (" ", json!([image]))] {
        let (url, mut seen) = serve(STOP).await;
        ask(&*model_at(&url).await, with_image(text)).await;
        let messages = &seen.recv().await.unwrap().2["messages"];
        assert_eq!([&messages[0]["content"], &messages[2]["content"]], [&json!("hi"), &content]);
    }
}

#[tokio::test]
async fn each_type_of_error_has_its_kind_and_its_remedy() {
    let invalid = |message| error("invalid_request_error", message);
    check(529, error("overloaded_error", "Overloaded"), Unavailable, "it is overloaded").await;
    check(500, error("api_error", "Oops"), Unavailable, "Oops").await;
    check(504, error("timeout_error", "Too slow"), Unavailable, "Too slow").await;
    check(429, error("rate_limit_error", "Slow down"), Unavailable, "`concurrency`").await;
    check(401, error("authentication_error", KEY), Refused, "rejects the key").await;
    check(402, error("billing_error", "Unpaid"), Refused, "add credit").await;
    check(403, error("permission_error", KEY), Refused, "may use this `model`").await;
    check(404, error("not_found_error", "model: opal"), Refused, "no model `opal`").await;
    check(400, invalid("Your credit balance is too low"), Refused, "add credit").await;
    check(400, invalid("temperature: range: 0..1"), Refused, "the sampling settings").await;
    check(400, invalid("prompt is too long: 9 tokens > 8 maximum"), ContextOverflow, "`context_tokens`").await;
    check(400, invalid("input length and `max_tokens` exceed context limit"), ContextOverflow, "lower").await;
    check(413, error("request_too_large", "Too large"), ContextOverflow, "`context_tokens`").await;
}

#[tokio::test]
async fn an_error_after_text_breaks_the_reply() {
    let body = format!("{HELLO}event: error\ndata: {}\n\n", error("overloaded_error", "Overloaded"));
    check_kind(&error_for(200, body).await, Broken, "Overloaded");
}

#[tokio::test]
async fn a_url_that_ends_in_v1_is_pointed_out() {
    let (url, _) = serve(StatusCode::NOT_FOUND).await;
    let reply = ask(&*model_at(&format!("{url}/v1")).await, request("hi")).await;
    check_kind(&reply.error.unwrap(), Refused, "remove /v1");
}
