//! Mock servers on loopback, and what the tests of both server providers check alike.

use std::{mem::discriminant, net::SocketAddr, sync::Arc};

use axum::{
    Json, Router,
    http::{HeaderMap, Uri},
    response::IntoResponse,
};
use greenroom_domain::ports::{ChatMessage, ChatRequest, Image, ModelError, Role};
use serde_json::Value;
use tokio::{net::TcpListener, sync::mpsc};

use crate::request;

pub const KEY: &str = "sk-canary-0123456789";

type Seen = mpsc::Receiver<(Uri, HeaderMap, Value)>;

pub async fn listen(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future());
    url
}

/// Answers one request with `response`. Gives its address, and what it was asked.
pub async fn serve(response: impl IntoResponse) -> (String, Seen) {
    let response = Arc::new(parking_lot::Mutex::new(Some(response.into_response())));
    let (record, seen) = mpsc::channel(4);
    let answer = move |uri, headers, Json(body)| async move {
        let _ = record.try_send((uri, headers, body));
        response.lock().take().unwrap()
    };
    (listen(Router::new().fallback(answer)).await, seen)
}

#[track_caller]
pub fn check_kind(error: &ModelError, kind: fn(String) -> ModelError, part: &str) {
    assert_eq!(discriminant(error), discriminant(&kind(String::new())), "{error:?}");
    let message = error.to_string();
    assert!(message.contains(part) && !message.contains("canary") && message.len() < 600, "{message}");
}

/// Three messages, the last with `text` and a PNG whose base64 is `+/8=`.
pub fn with_image(text: &str) -> ChatRequest {
    let mut request = request("hi");
    let turns = [(Role::Assistant, "yes?"), (Role::User, text)];
    request.messages.extend(turns.map(|(role, text)| ChatMessage { role, text: text.into() }));
    request.images = vec![Image { media_type: "image/png", bytes: [0xfb, 0xff].into() }];
    request
}
