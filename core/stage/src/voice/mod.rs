//! The voice server's sockets, sessions and groups. It forwards DAVE frames that it cannot read, as Discord's does.

mod commands;
pub mod frame;
mod group;
mod link;
mod mls;
mod presence;
mod relay;
pub mod rtp;
mod server;
pub mod tls;

use std::collections::BTreeMap;
use std::time::Duration;

use frame::{Dialect, Frame, close, op};
pub use group::Group;
pub use link::Link;
pub use relay::{Deafness, Impairment, Traffic, VoiceStats};
use serde_json::json;
pub use server::Server;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use crate::Activity;
use crate::state::State;

pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(13_750);
const RESUME_WINDOW: Duration = Duration::from_secs(30);
/// Room for a whole replay. A client that falls further behind loses its socket.
const QUEUE_LIMIT: usize = 2 * link::REPLAY_LIMIT;

pub type SocketId = u64;

#[derive(Default)]
pub struct Voice {
    /// Started with the first voice channel.
    pub server: Option<Server>,
    /// By SSRC.
    pub links: BTreeMap<u32, Link>,
    /// By channel.
    pub groups: BTreeMap<u64, Group>,
    /// By account.
    pub traffic: BTreeMap<u64, Traffic>,
    /// Whether anyone has been told of an unencrypted frame.
    pub unencrypted_reported: bool,
    sockets: BTreeMap<SocketId, Socket>,
    last_socket: SocketId,
    last_ssrc: u32,
}

struct Socket {
    /// Dropping it ends the connection, once what is queued has been written.
    queue: mpsc::Sender<Message>,
    dialect: Dialect,
    /// Whose token it presented.
    account: Option<u64>,
}

impl Voice {
    pub fn ssrcs(&self, chosen: impl Fn(&Link) -> bool) -> Vec<u32> {
        self.links.values().filter(|link| chosen(link)).map(|link| link.ssrc).collect()
    }

    /// By account. Empty while the keys are changing.
    pub fn group(&self, channel: u64) -> Vec<u64> {
        let members = self.groups.get(&channel).map(Group::settled_members).unwrap_or_default();
        let mut accounts: Vec<_> = members.iter().filter_map(|ssrc| Some(self.links.get(ssrc)?.account)).collect();
        accounts.sort_unstable();
        accounts
    }

    pub fn unencrypted_frames(&self) -> BTreeMap<u64, u64> {
        let counts = self.traffic.iter().map(|(account, traffic)| (*account, traffic.unencrypted));
        counts.filter(|(_, frames)| *frames > 0).collect()
    }

    fn ssrc_on(&self, socket: SocketId) -> Option<u32> {
        self.ssrcs(|link| link.socket == Some(socket)).pop()
    }

    /// The others who are part of a channel's call.
    fn peers(&self, channel: u64, ssrc: u32) -> Vec<u32> {
        self.ssrcs(|link| link.channel == channel && link.ssrc != ssrc && link.transport.is_some())
    }
}

impl State {
    fn accept_voice_socket(&mut self, dialect: Option<Dialect>) -> (SocketId, mpsc::Receiver<Message>) {
        let (queue, outgoing) = mpsc::channel(QUEUE_LIMIT);
        self.voice.last_socket += 1;
        let id = self.voice.last_socket;
        self.voice.sockets.insert(id, Socket { queue, dialect: dialect.unwrap_or(Dialect::V4), account: None });
        match dialect {
            Some(dialect) => {
                let hello = json!({ "v": dialect as u8, "heartbeat_interval": HEARTBEAT_INTERVAL.as_secs_f64() * 1e3 });
                self.write_voice(id, &Frame::Json(op::HELLO, hello), None);
            }
            None => self.hang_up_voice(id, Some(close::BAD_REQUEST)),
        }
        (id, outgoing)
    }

    fn write_voice(&mut self, id: SocketId, frame: &Frame, sequence: Option<u16>) {
        let Some(socket) = self.voice.sockets.get(&id) else { return };
        if socket.queue.try_send(frame.encode(sequence.filter(|_| socket.dialect == Dialect::V8))).is_err() {
            self.hang_up_voice(id, None);
        }
    }

    /// Sends a frame that a resume replays.
    fn tell(&mut self, ssrc: u32, frame: &Frame) {
        let Some(link) = self.voice.links.get_mut(&ssrc) else { return };
        let sequence = link.number(frame);
        if let Some(socket) = link.socket {
            self.write_voice(socket, frame, Some(sequence));
        }
    }

    fn tell_peers(&mut self, channel: u64, ssrc: u32, frame: &Frame) {
        self.voice.peers(channel, ssrc).into_iter().for_each(|peer| self.tell(peer, frame));
    }

    /// Ends a connection. Its session can be resumed if there is no close code, or that of a crash.
    pub fn hang_up_voice(&mut self, id: SocketId, code: Option<u16>) {
        let Some(socket) = self.voice.sockets.remove(&id) else { return };
        if let Some(code) = code {
            // With the queue full, the socket is dropped all the same.
            let _ = socket.queue.try_send(Message::Close(Some(CloseFrame { code: code.into(), reason: "".into() })));
        }
        self.log.record(Activity::VoiceDisconnected { account: socket.account, code });
        let Some(link) = self.voice.links.values_mut().find(|link| link.socket == Some(id)) else { return };
        (link.socket, link.expires) = (None, Some(Instant::now() + RESUME_WINDOW));
        let ssrc = link.ssrc;
        if let Some(code) = code.filter(|code| *code != close::SERVER_CRASHED) {
            self.end_link(ssrc, code);
        }
    }

    fn end_link(&mut self, ssrc: u32, code: u16) {
        let Some(link) = self.voice.links.remove(&ssrc) else { return };
        if let Some(socket) = link.socket {
            self.hang_up_voice(socket, Some(code));
        }
        if link.transport.is_some() {
            let gone = Frame::Json(op::CLIENT_DISCONNECT, json!({ "user_id": link.account.to_string() }));
            self.tell_peers(link.channel, ssrc, &gone);
            self.with_group(link.channel, |group| group.remove(ssrc));
        }
    }

    fn end_links(&mut self, server: u64, account: u64, code: u16) {
        let links = self.voice.ssrcs(|link| (link.server, link.account) == (server, account));
        links.into_iter().for_each(|ssrc| self.end_link(ssrc, code));
    }

    /// Changes a channel's group, lets it take its next step, and sends what it has to say.
    pub fn with_group<T>(&mut self, channel: u64, change: impl FnOnce(&mut Group) -> T) -> Option<T> {
        let group = self.voice.groups.get_mut(&channel)?;
        let before = group.epoch;
        let result = change(group);
        group.advance(Instant::now());
        if group.epoch != before {
            self.log.record(Activity::Rekeyed { channel, epoch: group.epoch });
        }
        for (ssrc, frame) in std::mem::take(&mut group.outbox) {
            self.tell(ssrc, &frame);
        }
        Some(result)
    }

    fn enforce_voice_deadlines(&mut self) {
        let now = Instant::now();
        for ssrc in self.voice.ssrcs(|link| link.expires.is_some_and(|expires| expires <= now)) {
            self.end_link(ssrc, close::SESSION_TIMED_OUT);
        }
        for channel in Vec::from_iter(self.voice.groups.keys().copied()) {
            self.with_group(channel, |_| ());
        }
    }
}
