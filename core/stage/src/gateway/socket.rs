//! One WebSocket: it carries frames between the client and the state, and decides nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::SinkExt;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::zlib::ZlibStream;
use super::{Outgoing, SocketId, close};
use crate::state::Shared;

/// Above the payload limit, so that an oversized payload still gets its close code.
const FRAME_LIMIT: usize = 64 * 1024;
/// The default, 128 KiB, is cleared before every read.
const READ_BUFFER: usize = 1024;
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
    let upgrade = upgrade.read_buffer_size(READ_BUFFER).write_buffer_size(FRAME_LIMIT);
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
                    Some(Outgoing::Text(text)) => if !self.write(text, true).await { return },
                    Some(Outgoing::Dispatch(event)) => if !self.write(event.frame(), outgoing.is_empty()).await { return },
                    Some(Outgoing::Close(code)) => {
                        let frame = CloseFrame { code, reason: close::reason(code).into() };
                        return self.finish(Some(frame)).await;
                    }
                    None => return drop(timeout(CLOSE_DEADLINE, self.socket.flush()).await),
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

    /// Frames that queue up share one write, which the last of them flushes.
    async fn write(&mut self, text: String, flush: bool) -> bool {
        let frame = match &mut self.zlib {
            Some(zlib) => Message::binary(zlib.frame(text.as_bytes())),
            None => Message::text(text),
        };
        let written = async { if flush { self.socket.send(frame).await } else { self.socket.feed(frame).await } };
        matches!(timeout(WRITE_DEADLINE, written).await, Ok(Ok(())))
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
