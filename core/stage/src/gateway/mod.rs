//! The gateway's sockets and sessions. A session outlives its socket, which is what makes a resume possible.

mod close;
mod commands;
mod events;
mod presence;
mod session;
mod socket;
mod zlib;

use std::collections::BTreeMap;
use std::time::Duration;

pub use close::{AUTHENTICATION_FAILED, DISALLOWED_INTENTS, SESSION_TIMED_OUT};
pub use events::Topic;
pub use presence::Presence;
use serde_json::{Value, json};
use session::{Dispatch, Session};
pub use socket::upgrade;
use tokio::sync::mpsc;

use crate::Activity;
use crate::rest::Window;
use crate::state::State;

const SOCKET_LIMIT: usize = 4096;
/// Room for a whole replay. A client that falls further behind loses its socket.
const QUEUE_LIMIT: usize = session::REPLAY_LIMIT + 1024;

pub mod op {
    pub const DISPATCH: u64 = 0;
    pub const HEARTBEAT: u64 = 1;
    pub const IDENTIFY: u64 = 2;
    pub const PRESENCE_UPDATE: u64 = 3;
    pub const VOICE_STATE_UPDATE: u64 = 4;
    pub const RESUME: u64 = 6;
    pub const RECONNECT: u64 = 7;
    pub const REQUEST_MEMBERS: u64 = 8;
    pub const INVALID_SESSION: u64 = 9;
    pub const HELLO: u64 = 10;
    pub const HEARTBEAT_ACK: u64 = 11;
}

pub type SocketId = u64;

pub struct Gateway {
    pub url: String,
    pub heartbeat_interval: Duration,
    pub sockets: BTreeMap<SocketId, Socket>,
    /// Oldest first.
    pub sessions: Vec<Session>,
    next_socket: SocketId,
}

pub struct Socket {
    /// Dropping it ends the connection, once what is queued has been written.
    queue: mpsc::Sender<Outgoing>,
    /// Whose token it last presented.
    bot: Option<u64>,
    commands: Window,
    pub acknowledges: bool,
}

enum Outgoing {
    Text(String),
    Dispatch(Dispatch),
    Close(u16),
}

impl Gateway {
    pub fn new(url: String) -> Self {
        let heartbeat_interval = Duration::from_millis(41_250);
        Self { url, heartbeat_interval, sockets: BTreeMap::new(), sessions: Vec::new(), next_socket: 0 }
    }

    /// Those with a live session.
    pub fn sockets_of(&self, bot: u64) -> Vec<SocketId> {
        self.sessions.iter().filter(|session| session.bot == bot).filter_map(|session| session.socket).collect()
    }

    fn session_on(&self, socket: SocketId) -> Option<usize> {
        self.sessions.iter().position(|session| session.socket == Some(socket))
    }
}

impl State {
    fn accept_socket(&mut self) -> Option<(SocketId, mpsc::Receiver<Outgoing>)> {
        if self.gateway.sockets.len() >= SOCKET_LIMIT {
            return None;
        }
        let (queue, outgoing) = mpsc::channel(QUEUE_LIMIT);
        self.gateway.next_socket += 1;
        let id = self.gateway.next_socket;
        self.gateway.sockets.insert(id, Socket { queue, bot: None, commands: Window::default(), acknowledges: true });
        let interval = u64::try_from(self.gateway.heartbeat_interval.as_millis()).unwrap_or(u64::MAX);
        self.send_op(id, op::HELLO, json!({ "heartbeat_interval": interval }));
        Some((id, outgoing))
    }

    pub fn send_op(&mut self, socket: SocketId, op: u64, data: Value) {
        self.send(socket, Outgoing::Text(json!({ "t": null, "s": null, "op": op, "d": data }).to_string()));
    }

    fn send(&mut self, id: SocketId, frame: Outgoing) {
        if self.gateway.sockets.get(&id).is_some_and(|it| it.queue.try_send(frame).is_err()) {
            self.hang_up(id, None);
        }
    }

    /// Ends a connection from this side: with a close frame, or without a word.
    pub fn hang_up(&mut self, id: SocketId, code: Option<u16>) {
        let Some(socket) = self.gateway.sockets.remove(&id) else { return };
        if let Some(code) = code {
            // With the queue full, the socket is dropped all the same.
            let _ = socket.queue.try_send(Outgoing::Close(code));
            if self.gateway.session_on(id).is_none() {
                self.log.record(Activity::Rejected { bot: socket.bot, code });
            }
        }
        self.detach(id, code, code.is_some_and(close::ends_session));
    }

    fn client_left(&mut self, id: SocketId, code: Option<u16>) {
        self.gateway.sockets.remove(&id);
        self.detach(id, code, code.is_some_and(close::is_goodbye));
    }

    /// Parts a socket from its session, if it has one.
    pub fn detach(&mut self, socket: SocketId, code: Option<u16>, end_session: bool) {
        self.gateway.sessions.retain_mut(|session| {
            if session.socket != Some(socket) {
                return true;
            }
            session.socket = None;
            self.log.record(Activity::Disconnected { bot: session.bot, code });
            !end_session
        });
        if end_session {
            self.end_orphaned_voice_states();
        }
    }

    /// Closes the bot's sockets, and leaves it nothing to resume.
    pub fn end_sessions(&mut self, bot: u64, code: u16) {
        for socket in self.gateway.sockets_of(bot) {
            self.hang_up(socket, Some(code));
        }
        self.gateway.sessions.retain(|session| session.bot != bot);
        self.end_orphaned_voice_states();
    }
}
