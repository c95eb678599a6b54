//! One WebSocket: it carries frames between the client and the state, and decides nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::zlib::ZlibStream;
use super::{Outgoing, SocketId, close};
use crate::state::Shared;

/// Above the payload limit, so that an oversized payload still gets its close code.
const FRAME_LIMIT: usize = 64 * 1024;
const WRITE_DEADLINE: Duration = Duration::from_secs(30);
const CLOSE_DEADLINE: Duration = Duration::from_secs(5);
/// On top of two heartbeat intervals, so that a short interval on a busy machine ends no session.
const SILENCE_GRACE: Duration = Duration::from_secs(30);

pub async fn upgrade(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let is = |key: &str, value: &str| query.get(key).is_some_and(|given| given == value);
    if query.contains_key("encoding") && !is("encoding", "json") {
        return (StatusCode::BAD_REQUEST, "the stage speaks only encoding=json").into_response();
    }
    let (known_version, zlib) = (is("v", "10"), is("compress", "zlib-stream").then(ZlibStream::default));
    upgrade.max_message_size(FRAME_LIMIT).max_frame_size(FRAME_LIMIT).on_upgrade(move |socket| async move {
        let Some((id, outgoing)) = shared.change(|state| state.accept_socket()) else { return };
        if !known_version {
            shared.change(|state| state.hang_up(id, Some(close::INVALID_VERSION)));
        }
        let mut connection = Connection { socket, zlib };
        shared.shutdown.run_until_cancelled(connection.carry(&shared, id, outgoing)).await;
        shared.change(|state| state.client_left(id, None));
    })
}

struct Connection {
    socket: WebSocket,
    zlib: Option<ZlibStream>,
}

impl Connection {
    async fn carry(&mut self, shared: &Shared, id: SocketId, mut outgoing: mpsc::Receiver<Outgoing>) {
        let patience = shared.state.lock().gateway.heartbeat_interval.saturating_mul(2).saturating_add(SILENCE_GRACE);
        let mut silence = Box::pin(sleep(patience));
        loop {
            tokio::select! {
                next = outgoing.recv() => match next {
                    Some(Outgoing::Text(text)) => if !self.write(text).await { return },
                    Some(Outgoing::Close(code)) => {
                        let frame = CloseFrame { code, reason: close::reason(code).into() };
                        return self.finish(Some(frame)).await;
                    }
                    None => return,
                },
                incoming = self.socket.recv() => match incoming {
                    Some(Ok(Message::Close(frame))) => {
                        shared.change(|state| state.client_left(id, frame.map(|frame| frame.code)));
                        return self.finish(None).await;
                    }
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                    Some(Ok(payload)) => {
                        silence.set(sleep(patience));
                        shared.change(|state| state.receive(id, &payload.into_data()));
                    }
                    Some(Err(_)) | None => return,
                },
                () = &mut silence => {
                    silence.set(sleep(patience));
                    shared.change(|state| state.hang_up(id, Some(close::SESSION_TIMED_OUT)));
                }
            }
        }
    }

    async fn write(&mut self, text: String) -> bool {
        let frame = match &mut self.zlib {
            Some(zlib) => Message::binary(zlib.frame(text.as_bytes())),
            None => Message::text(text),
        };
        matches!(timeout(WRITE_DEADLINE, self.socket.send(frame)).await, Ok(Ok(())))
    }

    /// Reads to the end, since dropping a socket with unread bytes resets it and can lose the close frame.
    async fn finish(&mut self, farewell: Option<CloseFrame>) {
        let handshake = async {
            if farewell.is_none() || self.socket.send(Message::Close(farewell)).await.is_ok() {
                while let Some(Ok(_)) = self.socket.recv().await {}
            }
        };
        let _ = timeout(CLOSE_DEADLINE, handshake).await;
    }
}
