//! The `openai` provider against a mock server on loopback.

use std::{collections::HashSet, io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{Router, body::Body, extract::ConnectInfo, http::StatusCode, response::Redirect};
use futures::{StreamExt, stream};
use greenroom_domain::{
    Secret,
    ports::{
        ChatMessage, ChatModel,
        ModelError::{self, Broken, Busy, ContextOverflow, Refused, Unavailable},
        ModelProviders, Role,
    },
    spec::{ModelSettings, Provider},
};
use greenroom_models::Providers;
use serde_json::{Value, json};
use tokio::{net::TcpSocket, sync::mpsc, time::timeout};

use crate::{
    DEADLINE, ask,
    mock::{KEY, check_kind, listen, serve, with_image},
    open, request,
};

pub const HELLO: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n";
pub const STOP: &str = "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\n";

fn provider(url: &str, key: Option<&str>, field: &str) -> Provider {
    Provider::OpenAi {
        url: url.into(),
        model: "qwen".into(),
        key: key.map(Secret::new),
        max_tokens_field: field.into(),
    }
}

pub async fn model_at(url: &str) -> Arc<dyn ChatModel> {
    open(provider(url, Some(KEY), "max_tokens")).await
}

/// A model whose server sends `start`, then whatever the test sends it.
async fn live_model(start: &str) -> (Arc<dyn ChatModel>, mpsc::Sender<io::Result<String>>) {
    let (sender, mut receiver) = mpsc::channel(4);
    sender.send(Ok(start.to_owned())).await.unwrap();
    let (url, _) = serve(Body::from_stream(stream::poll_fn(move |context| receiver.poll_recv(context)))).await;
    (model_at(&url).await, sender)
}

async fn check_error(url: &str, kind: fn(String) -> ModelError, part: &str) {
    check_kind(&ask(&*model_at(url).await, request("hi")).await.error.unwrap(), kind, part);
}

async fn check(status: u16, body: impl ToString, kind: fn(String) -> ModelError, part: &str) {
    check_error(&serve((StatusCode::from_u16(status).unwrap(), body.to_string())).await.0, kind, part).await;
}

fn error(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

#[tokio::test]
async fn a_plain_request_holds_only_what_is_needed() {
    let (url, mut seen) = serve([HELLO, STOP].concat()).await;
    let reply = ask(&*open(provider(&format!("{url}/v1"), None, "max_tokens")).await, request("hi")).await;
    assert_eq!((reply.pieces, reply.error), (vec!["Hello".to_owned()], None));
    let (uri, headers, body) = seen.recv().await.unwrap();
    assert_eq!((uri.path(), headers.get("authorization")), ("/v1/chat/completions", None));
    let expected = json!({
        "model": "qwen", "stream": true, "stream_options": { "include_usage": true }, "max_tokens": 1024,
        "messages": [{ "role": "system", "content": "You are Ada." }, { "role": "user", "content": "hi" }],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn every_setting_is_sent_and_extra_has_the_last_word() {
    let (url, mut seen) = serve(STOP).await;
    let mut request = request("hi");
    request.system.clear();
    request.messages.extend([Role::Assistant, Role::User].map(|role| ChatMessage { role, text: "\"".into() }));
    request.settings = ModelSettings {
        max_tokens: 9,
        temperature: Some(0.5),
        top_p: Some(0.9),
        top_k: Some(20),
        frequency_penalty: Some(0.1),
        presence_penalty: Some(0.2),
        seed: Some(7),
        stop: vec!["\nBram:".into()],
        extra: serde_json::from_value(json!({ "min_p": 0.05, "top_k": 5, "stream_options": null })).unwrap(),
        ..ModelSettings::default()
    };
    ask(&*open(provider(&format!("{url}/v1?version=2"), Some(KEY), "max_completion_tokens")).await, request).await;
    let (uri, headers, body) = seen.recv().await.unwrap();
    assert_eq!(uri, "/v1/chat/completions?version=2");
    assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
    let expected = json!({
        "model": "qwen", "stream": true, "max_completion_tokens": 9, "temperature": 0.5, "top_p": 0.9, "top_k": 5,
        "frequency_penalty": 0.1, "presence_penalty": 0.2, "seed": 7, "stop": ["\nBram:"], "min_p": 0.05,
        "messages": [
            { "role": "user", "content": "hi" },
            { "role": "assistant", "content": "\"" },
            { "role": "user", "content": "\"" },
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn bad_settings_are_refused_without_a_request() {
    let (url, seen) = serve(STOP).await;
    for (provider, part) in
        [(provider("localhost:1/v1", None, "n"), "`url`"), (provider(&url, Some("a\nb"), "n"), "`key_env`")]
    {
        let error = Providers::new().unwrap().open(&provider).await.err().unwrap();
        assert!(error.to_string().contains(part), "{error}");
    }
    let mut request = request("hi");
    request.settings.extra.insert("model".into(), json!("other"));
    let error = ask(&*model_at(&url).await, request).await.error.unwrap();
    assert!(error.to_string().contains("remove `model` from `extra`") && seen.is_empty());
}

#[tokio::test]
async fn text_arrives_as_it_is_sent_and_dropping_the_reply_hangs_up() {
    let (model, server) = live_model(HELLO).await;
    let mut reply = model.reply(request("hi"));
    timeout(DEADLINE, reply.next()).await.unwrap().unwrap().unwrap();
    drop(reply);
    timeout(DEADLINE, server.closed()).await.unwrap();
}

#[tokio::test]
async fn a_lost_connection_breaks_the_reply() {
    let (model, server) = live_model(HELLO).await;
    let mut reply = model.reply(request("hi"));
    reply.next().await.unwrap().unwrap();
    server.send(Err(io::Error::other("crash"))).await.unwrap();
    assert!(matches!(reply.collect::<Vec<_>>().await[..], [Err(Broken(_))]));
}

#[tokio::test]
async fn a_whole_reply_ends_even_if_the_server_stays_on_the_line() {
    let (model, _server) = live_model(&[HELLO, STOP].concat()).await;
    assert_eq!(ask(&*model, request("hi")).await.error, None);
}

#[tokio::test]
async fn refusals_name_the_key_to_change() {
    check(401, error("Incorrect key: sk-canary***"), Refused, "rejects the key; check the variable that `key_env`")
        .await;
    check(402, error("Insufficient credits"), Refused, "add credit").await;
    check(403, error("no access"), Refused, "may use this `model`").await;
    check(404, error("model \"qwen\" not found, try pulling it"), Refused, "no model `qwen`").await;
    check(404, "404 page not found", Refused, "ends in /v1").await;
    check(404, json!({ "detail": "Not Found" }), Refused, "\"Not Found\"; check `url`").await;
    check(200, json!({ "error": "Unexpected endpoint or method." }), Refused, "ends in /v1").await;
    check(400, error("Use 'max_completion_tokens' instead."), Refused, "`max_tokens_field`").await;
    check(400, json!([error("Unknown name \"top_k\"")]), Refused, "top_k\"\"; check `model`, the sampling").await;
    check(200, error("Loading"), Unavailable, "reported an error: \"Loading\"").await;
    check(503, error("Loading model"), Unavailable, "Loading model").await;
    check(200, format!("data: {}\n\n", json!({ "error": { "code": 429 } })), Unavailable, "`concurrency`").await;
    check(200, format!("{HELLO}data: {}\n\n", error("out of memory")), Broken, "out of memory").await;
    check(200, HELLO, Broken, "before the reply was complete").await;
    check(400, error("This model does not support images"), Refused, "`vision`").await;
}

#[tokio::test]
async fn only_what_may_pass_is_worth_trying_again() {
    for status in [408, 429, 500, 502, 503, 504, 529] {
        check(status, error("model backend not found"), Unavailable, &status.to_string()).await;
    }
    check(200, ": ping\n\n", Unavailable, "before the reply began").await;
    check(429, error("You exceeded your quota for this minute"), Unavailable, "rate limit").await;
    check(429, json!({ "error": { "code": "insufficient_quota" } }), Refused, "add credit").await;
}

#[tokio::test]
async fn a_server_that_names_a_wait_is_busy_unless_it_refuses() {
    let answer = async |status, body: &'static str| {
        let (url, _) = serve((StatusCode::from_u16(status).unwrap(), [("retry-after", "7")], body)).await;
        ask(&*model_at(&url).await, request("hi")).await.error.unwrap()
    };
    for status in [429, 503] {
        let Busy { cause, retry_after } = answer(status, "slow down").await else { panic!("{status} is not busy") };
        assert_eq!(retry_after, Duration::from_secs(7));
        assert!(cause.ends_with("(Retry-After: 7s)"), "{cause}");
    }
    check_kind(&answer(429, "insufficient_quota").await, Refused, "add credit");
    check_kind(&answer(403, "no").await, Refused, "403");
}

#[tokio::test]
async fn images_go_with_the_last_message_as_data_urls() {
    let (url, mut seen) = serve(STOP).await;
    ask(&*model_at(&url).await, with_image("look")).await;
    let messages = &seen.recv().await.unwrap().2["messages"];
    let image = json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,+/8=" } });
    assert_eq!(messages[1]["content"], "hi");
    assert_eq!(messages[3]["content"], json!([image, { "type": "text", "text": "look" }]));
}

#[tokio::test]
async fn a_connection_serves_again_though_its_body_ends_after_the_reply_is_dropped() {
    let (record, mut requests) = mpsc::channel(1);
    let answer = move |ConnectInfo(peer): ConnectInfo<SocketAddr>, _request: String| async move {
        let (open_body, mut body) = mpsc::channel::<io::Result<String>>(1);
        open_body.send(Ok([HELLO, STOP, "data: [DONE]\n\n"].concat())).await.unwrap();
        record.send((peer, open_body)).await.unwrap();
        Body::from_stream(stream::poll_fn(move |context| body.poll_recv(context)))
    };
    let model = model_at(&listen(Router::new().fallback(answer)).await).await;
    let mut connections = HashSet::new();
    for _ in 0..20 {
        assert_eq!(ask(&*model, request("hi")).await.error, None);
        let (peer, open_body) = requests.recv().await.unwrap();
        // Lets a client that hangs up do so before the body ends.
        for _ in 0..20 {
            tokio::task::yield_now().await;
        }
        drop(open_body);
        connections.insert(peer);
    }
    // A request may start before the last one's connection is free.
    assert!(connections.len() <= 10, "{} connections", connections.len());
}

#[tokio::test]
async fn each_server_s_overflow_is_recognized() {
    let llama = json!({ "error": { "type": "exceed_context_size_error", "n_ctx": 4096 } });
    let vllm = json!({ "object": "error", "message": "This model's maximum context length is 4096 tokens." });
    for (status, body) in [
        (400, llama.to_string()),
        (500, llama.to_string()),
        (200, format!("error: {llama}\n\n")),
        (400, vllm.to_string()),
        (200, format!("data: {vllm}\n\n")),
        (400, json!({ "error": "the model is loaded with context length of only 4096" }).to_string()),
        (413, "<html>Too large</html>".into()),
    ] {
        check(status, body, ContextOverflow, "`context_tokens`").await;
    }
}

#[tokio::test]
async fn a_proxy_s_page_is_named_but_not_quoted() {
    check(502, "<html>canary</html>", Unavailable, "502 with a web page; check that the server behind").await;
    check(403, "<html>canary</html>", Refused, "403 with a web page; check `url`").await;
    check(200, "<!DOCTYPE html>canary", Unavailable, "a web page").await;
}

#[tokio::test]
async fn no_error_holds_the_key() {
    check(400, error(&format!("bad header: Bearer {KEY}")), Refused, "Bearer [secret]").await;
    check(400, error(&format!("{}{KEY}{}", "x".repeat(288), "y".repeat(99_000))), Refused, "xxx").await;
    check(400, error(&format!("{}{KEY}", "x".repeat(288))), Refused, "x[secret]").await;
    check(200, format!("{HELLO}error: {KEY}\n\n"), Broken, "[secret]").await;
    let (url, _) = serve(StatusCode::NOT_FOUND).await;
    check_error(&(url.replace("//", "//ada:canary@") + "/v1?key=canary"), Refused, "/v1/chat/completions").await;
}

#[tokio::test]
async fn a_redirect_is_reported_and_not_followed() {
    let (elsewhere, seen) = serve(STOP).await;
    let (url, _) = serve(Redirect::temporary(&format!("{elsewhere}/v2?key={KEY}"))).await;
    check_error(&url, Refused, &format!("redirects to {elsewhere}/v2;")).await;
    assert!(seen.is_empty());
}

#[tokio::test]
async fn a_server_that_is_down_is_unavailable() {
    // Bound but not listening, so no other program can have the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    check_error(&url, Unavailable, "; start the server, or correct `url`").await;
}
