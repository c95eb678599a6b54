//! The health check of a server's model, and what it costs.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Body,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use futures::stream;
use greenroom_domain::ports::ModelError::{Refused, Unavailable};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, time};

use crate::{
    anthropic,
    mock::{check_kind, listen},
    openai::{HELLO, STOP, model_at},
};

type Answer = (u16, String);

struct Script {
    list: Answer,
    chat: Answer,
    chats: usize,
}

async fn start(list: Answer, chat: Answer) -> (String, Arc<Mutex<Script>>) {
    let script = Arc::new(Mutex::new(Script { list, chat, chats: 0 }));
    let respond = |(status, body): &Answer| (StatusCode::from_u16(*status).unwrap(), body.clone());
    let (for_list, for_chat) = (script.clone(), script.clone());
    let list = get(move |headers: HeaderMap| async move {
        assert!(headers.contains_key("authorization") || headers.contains_key("x-api-key"));
        respond(&for_list.lock().list)
    });
    let chat = post(move |Json(body): Json<Value>| async move {
        assert_eq!((&body["max_tokens"], body.get("stream_options")), (&json!(1), None));
        let mut script = for_chat.lock();
        script.chats += 1;
        respond(&script.chat)
    });
    let router = (Router::new().route("/models", list.clone()).route("/v1/models/opal", list))
        .route("/chat/completions", chat.clone())
        .route("/v1/messages", chat);
    (listen(router).await, script)
}

fn lists(names: &[&str]) -> Answer {
    (200, json!({ "data": names.iter().map(|name| json!({ "id": name })).collect::<Vec<_>>() }).to_string())
}

fn says(status: u16, body: &str) -> Answer {
    (status, body.into())
}

/// Probes the model `qwen` twice.
async fn check(list: Answer, chat: Answer, expected: Result<(), &str>, chats: usize) {
    let (url, script) = start(list, chat).await;
    let model = model_at(&url).await;
    for _ in 0..2 {
        match (model.probe().await, expected) {
            (Ok(()), Ok(())) => {}
            (Err(error), Err(part)) if error.to_string().contains(part) => {}
            (outcome, _) => panic!("{outcome:?} is not {expected:?}"),
        }
    }
    assert_eq!(script.lock().chats, chats);
}

#[tokio::test]
async fn a_listed_model_costs_nothing() {
    check(lists(&["other", "qwen"]), says(500, ""), Ok(()), 0).await;
    check(lists(&["qwen:latest"]), says(500, ""), Ok(()), 0).await;
}

#[tokio::test]
async fn a_server_that_is_up_without_the_model_fails() {
    for list in [lists(&["qwen:8b", "qwen2"]), lists(&[]), says(200, r#"{"data":null}"#), says(404, "")] {
        check(list, says(404, "model not found"), Err("no model `qwen`"), 2).await;
    }
    check(says(401, ""), says(401, ""), Err("rejects the key"), 2).await;
    check(says(503, "Loading model"), says(200, STOP), Err("Loading model"), 0).await;
}

#[tokio::test]
async fn a_server_that_answers_to_an_unlisted_name_is_paid_once() {
    for list in [lists(&["file.gguf"]), says(404, ""), says(403, ""), says(501, ""), says(200, "<html>")] {
        check(list, says(200, HELLO), Ok(()), 1).await;
    }
    check(lists(&[]), says(200, &STOP.replace("stop", "length")), Ok(()), 1).await;
}

#[tokio::test]
async fn that_trust_ends_after_an_hour_or_when_the_list_changes() {
    let (url, script) = start(lists(&["a", "b"]), says(200, STOP)).await;
    let model = model_at(&url).await;
    for (list, minutes, chats) in [(["a", "b"], 0, 1), (["b", "a"], 50, 1), (["a", "b"], 10, 2), (["a", "c"], 0, 3)] {
        script.lock().list = lists(&list);
        time::pause();
        time::advance(Duration::from_secs(minutes * 60)).await;
        time::resume();
        assert_eq!((model.probe().await, script.lock().chats), (Ok(()), chats));
    }
}

#[tokio::test]
async fn anthropic_is_asked_about_the_one_model() {
    let missing = says(404, r#"{"error":{"type":"not_found_error","message":"model: opal"}}"#);
    for (list, chat, is_well, chats) in [
        (says(200, r#"{"type":"model","id":"opal-20260101"}"#), says(500, ""), true, 0),
        (says(404, ""), says(200, anthropic::STOP), true, 1),
        (missing.clone(), missing, false, 1),
    ] {
        let (url, script) = start(list, chat).await;
        assert_eq!((anthropic::model_at(&url).await.probe().await.is_ok(), script.lock().chats), (is_well, chats));
    }
}

#[tokio::test]
async fn an_endless_list_counts_as_none() {
    let endless = async || Body::from_stream(stream::repeat_with(|| io::Result::Ok(" ".repeat(1 << 16))));
    let model = model_at(&listen(Router::new().route("/models", get(endless))).await).await;
    check_kind(&model.probe().await.unwrap_err(), Refused, "/chat/completions answered 404");
}

#[tokio::test]
async fn a_silent_server_fails_at_the_deadline() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model = model_at(&format!("http://{}", listener.local_addr().unwrap())).await;
    let probe = tokio::spawn(async move { model.probe().await });
    let (connection, _) = listener.accept().await.unwrap();
    connection.peek(&mut [0]).await.unwrap();
    time::pause();
    check_kind(&probe.await.unwrap().unwrap_err(), Unavailable, "within 30s");
}
