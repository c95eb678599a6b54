//! Frames and answers that the stage, which keeps to the protocol, does not send.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Body,
    extract::{WebSocketUpgrade, ws},
    http::{HeaderMap, StatusCode},
    response::Redirect,
    routing::{any, get},
};
use futures::stream;
use greenroom_discord::Discord;
use greenroom_domain::ports::*;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{harness::*, logs};

async fn link_to(routes: Router) -> Arc<dyn DiscordLink> {
    Discord::new().unwrap().link(login(serve(routes).await, ADA))
}

async fn serve(routes: Router) -> String {
    logs::capture();
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let gateway = Json(json!({ "url": format!("ws://{address}") }));
    let routes = routes.route("/api/v10/gateway/bot", get(async move || gateway));
    tokio::spawn(axum::serve(socket, routes).into_future());
    format!("http://{address}")
}

/// Sends `frames` after READY, on every connection.
async fn listen_to(frames: Vec<ws::Message>) -> Listener {
    let hello = json!({ "op": 10, "d": { "heartbeat_interval": 600_000 } }).to_string().into();
    let ready = dispatch(1, "READY", json!({ "user": { "id": "4" }, "session_id": "s", "guilds": [] }));
    let talk = async move |mut socket: ws::WebSocket| {
        for frame in [hello, ready].into_iter().chain(frames) {
            let _ = socket.send(frame).await;
        }
        while let Some(Ok(_)) = socket.recv().await {}
    };
    let upgrade = async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(talk);
    Listener::start(link_to(Router::new().route("/", any(upgrade))).await)
}

fn dispatch(sequence: u64, name: &str, data: Value) -> ws::Message {
    json!({ "op": 0, "s": sequence, "t": name, "d": data }).to_string().into()
}

#[tokio::test]
async fn what_does_not_parse_is_logged_and_skipped() {
    let message = json!({ "id": "9", "channel_id": "2", "author": { "id": "3" }, "content": "still here" });
    let mut ada = listen_to(vec![
        "not json".into(),
        vec![0xff, 0x00].into(),
        ws::Message::Ping("ping".into()),
        r#"{"op": 99}"#.into(),
        dispatch(2, "MESSAGE_CREATE", json!({ "id": "8" })),
        dispatch(3, "SOMETHING_NEW", json!(1)),
        dispatch(4, "MESSAGE_CREATE", message),
    ])
    .await;
    assert_eq!(ada.message().await.text, "still here");
    let lines = logs::lines_with("could not be parsed");
    assert!(lines.len() == 3 && lines.iter().all(|line| line.contains("WARN")), "{lines:#?}");
}

#[tokio::test]
async fn an_oversized_frame_is_refused_by_name() {
    let _ada = listen_to(vec![vec![b' '; (16 << 20) + 1].into()]).await;
    soon(async {
        while logs::lines_with("over the limit of 16 MiB").is_empty() {
            tokio::task::yield_now().await;
        }
    })
    .await;
}

#[tokio::test]
async fn an_odd_answer_is_a_clear_error_without_the_token() {
    let echo = async |headers: HeaderMap| {
        let said = format!("bad header {}", headers["authorization"].to_str().unwrap());
        (StatusCode::BAD_REQUEST, Json(json!({ "code": 1, "message": said })))
    };
    let routes = Router::new()
        .route("/api/v10/channels/1/messages", any(echo))
        .route("/api/v10/channels/2/messages", any(async || "x".repeat(2 << 20)))
        .route("/api/v10/channels/3/messages", any(async || "<html>"))
        .route("/api/v10/channels/4/messages", any(async || Redirect::temporary("/api/v10/channels/1/messages")));
    let link = link_to(routes).await;
    let expected =
        ["bad header Bot [secret]", "limit of 1 MiB", "could not be parsed", "HTTP 307", "check discord.api_url"];
    for (channel, words) in (1..).zip(expected) {
        let why = link.post(post(channel, "hi")).await.unwrap_err().to_string();
        assert!(why.contains(words) && !why.contains(TOKEN), "{why}");
    }
}

#[tokio::test]
async fn a_download_carries_no_token_follows_no_redirect_and_no_body_is_endless() {
    let endless = async || Body::from_stream(stream::repeat(Ok::<_, String>(vec![b' '; 1 << 16])));
    let promised =
        async || ([("content-length", "9999999")], Body::from_stream(stream::pending::<Result<String, String>>()));
    let routes = Router::new()
        .route("/token", get(async |headers: HeaderMap| headers.contains_key("authorization").to_string()))
        .route("/moved", get(async || Redirect::temporary("/token")))
        .route("/promised", get(promised))
        .route("/endless", get(endless))
        .route("/api/v10/guilds/{*any}", get(endless));
    let origin = serve(routes).await;
    let link = Discord::new().unwrap().link(login(origin.clone(), ADA));
    assert_eq!(link.download(&format!("{origin}/token"), 100).await.unwrap(), b"false");
    for (path, words) in [("moved", "HTTP 307"), ("promised", "limit of 100 bytes"), ("endless", "limit of 100 bytes")]
    {
        let why = link.download(&format!("{origin}/{path}"), 100).await.unwrap_err().to_string();
        assert!(why.contains(words), "{why}");
    }
    let why = link.channels_of(greenroom_domain::ServerId(SERVER)).await.unwrap_err().to_string();
    assert!(why.contains("limit of 16 MiB"), "{why}");
}
