//! What a client may send on a voice socket, and what each command gets.

use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Message;

use super::frame::{Dialect, Frame, close, id, number, op};
use super::rtp::{AES_GCM, Transport, XCHACHA};
use super::{Deafness, Link, SocketId};
use crate::Activity;
use crate::state::State;

/// The error is the code with which to close.
type Outcome<T = ()> = Result<T, u16>;

impl State {
    pub(super) fn receive_voice(&mut self, socket: SocketId, message: &Message) {
        if let Err(code) = self.obey_voice(socket, message) {
            self.hang_up_voice(socket, Some(code));
        }
    }

    fn obey_voice(&mut self, socket: SocketId, message: &Message) -> Outcome {
        let Some(dialect) = self.voice.sockets.get(&socket).map(|socket| socket.dialect) else { return Ok(()) };
        let (frame, _) = Frame::decode(message, false).ok_or(close::DECODE_ERROR)?;
        match (frame, self.voice.ssrc_on(socket)) {
            (Frame::Json(op::HEARTBEAT, data), _) => {
                let echo = match dialect {
                    Dialect::V4 => data.is_number().then_some(data),
                    Dialect::V8 => data.get("t").map(|nonce| json!({ "t": nonce })),
                };
                self.write_voice(socket, &Frame::Json(op::HEARTBEAT_ACK, echo.ok_or(close::BAD_REQUEST)?), None);
                Ok(())
            }
            (Frame::Json(op::IDENTIFY | op::RESUME, _), Some(_)) => Err(close::ALREADY_AUTHENTICATED),
            (Frame::Json(op::IDENTIFY, data), None) => self.identify_voice(socket, &data),
            (Frame::Json(op::RESUME, data), None) => self.resume_voice(socket, &data),
            (_, None) => Err(close::NOT_AUTHENTICATED),
            (frame, Some(ssrc)) => self.obey_link(ssrc, frame),
        }
    }

    fn obey_link(&mut self, ssrc: u32, frame: Frame) -> Outcome {
        let link = self.voice.links.get_mut(&ssrc).ok_or(close::SESSION_INVALID)?;
        let (account, channel) = (link.account, link.channel);
        match frame {
            Frame::Json(op::SELECT_PROTOCOL, data) if link.transport.is_none() => self.select_protocol(ssrc, &data)?,
            Frame::Json(op::SELECT_PROTOCOL, _) => return Err(close::BAD_REQUEST),
            _ if link.transport.is_none() => return Err(close::BAD_REQUEST),
            Frame::Json(op::SPEAKING, data) => {
                link.speaking = Some(number(&data["speaking"]).ok_or(close::DECODE_ERROR)?);
                if let Some(frame) = self.mapping_of(ssrc) {
                    self.tell_peers(channel, ssrc, &frame);
                }
            }
            Frame::Json(op::VIDEO, _) => {}
            Frame::Json(op::TRANSITION_READY, data) => {
                let transition = number(&data["transition_id"]).ok_or(close::DECODE_ERROR)?;
                self.with_group(channel, |group| group.ready(ssrc, transition));
            }
            Frame::Json(op::INVALID_COMMIT_WELCOME, _) => {
                self.log.record(Activity::KeysRefused { channel, account });
                self.with_group(channel, |group| group.remove(ssrc));
            }
            Frame::Binary(op::KEY_PACKAGE, package) => {
                self.with_group(channel, |group| group.offer(ssrc, &package, account))
                    .flatten()
                    .ok_or(close::BAD_REQUEST)?;
            }
            Frame::Binary(op::COMMIT_WELCOME, payload) => {
                self.with_group(channel, |group| group.commit(ssrc, &payload, Instant::now()));
            }
            Frame::Json(..) | Frame::Binary(..) => return Err(close::UNKNOWN_OPCODE),
        }
        Ok(())
    }

    /// The server, account and channel that a session id and its token stand for.
    fn authenticate_voice(&mut self, socket: SocketId, data: &Value) -> Outcome<(u64, u64, u64)> {
        let server = id(&data["server_id"]).ok_or(close::DECODE_ERROR)?;
        let mut states = self.world.voice_states_in(server);
        let (account, state) = states.find(|(_, it)| data["session_id"] == it.session).ok_or(close::SESSION_INVALID)?;
        if data["token"] != *state.token.as_ref().ok_or(close::SESSION_INVALID)? {
            return Err(close::AUTHENTICATION_FAILED);
        }
        self.voice.sockets.entry(socket).and_modify(|socket| socket.account = Some(account));
        Ok((server, account, state.channel))
    }

    fn identify_voice(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let (server, account, channel) = self.authenticate_voice(socket, data)?;
        if id(&data["user_id"]) != Some(account) {
            return Err(close::AUTHENTICATION_FAILED);
        }
        if data["max_dave_protocol_version"].as_u64().unwrap_or(0) == 0 {
            return Err(close::DAVE_REQUIRED);
        }
        let media = self.voice.server.as_ref().ok_or(close::SERVER_CRASHED)?.media_address;
        self.end_links(server, account, close::SESSION_INVALID);
        self.voice.last_ssrc = self.voice.last_ssrc.wrapping_add(1);
        let ssrc = self.voice.last_ssrc;
        self.voice.links.insert(ssrc, Link::new(ssrc, account, server, channel, socket));
        let traffic = self.voice.traffic.entry(account).or_default();
        traffic.stats.connections += 1;
        if traffic.deafness == Deafness::UntilRejoin {
            traffic.deafness = Deafness::Cured;
        }
        self.log.record(Activity::VoiceConnected { account, resumed: false });
        let (ip, port) = (media.ip().to_string(), media.port());
        let ready = json!({ "ssrc": ssrc, "ip": ip, "port": port, "modes": [AES_GCM, XCHACHA] });
        self.tell(ssrc, &Frame::Json(op::READY, ready));
        Ok(())
    }

    /// Clients drop what comes before the session's description, and refuse to add someone they have not been told of.
    fn select_protocol(&mut self, ssrc: u32, data: &Value) -> Outcome {
        if data["protocol"] != "udp" {
            return Err(close::UNKNOWN_PROTOCOL);
        }
        let (mode, key) = (data["data"]["mode"].as_str().unwrap_or_default(), rand::random::<[u8; 32]>());
        let credential = self.voice.server.as_ref().ok_or(close::SERVER_CRASHED)?.proposer.credential.clone();
        let link = self.voice.links.get_mut(&ssrc).ok_or(close::SESSION_INVALID)?;
        link.transport = Some(Transport::new(mode, &key).ok_or(close::UNKNOWN_MODE)?);
        let (account, channel) = (link.account, link.channel);
        let description = json!({ "mode": mode, "secret_key": key, "audio_codec": "opus", "dave_protocol_version": 1 });
        self.tell(ssrc, &Frame::Json(op::SESSION_DESCRIPTION, description));
        self.tell(ssrc, &Frame::Binary(op::EXTERNAL_SENDER, credential.into()));

        let connected = |ids: &[u64]| Frame::Json(op::CLIENTS_CONNECT, json!({ "user_ids": crate::wire::ids(ids) }));
        let peers = self.voice.peers(channel, ssrc);
        let accounts: Vec<_> = peers.iter().filter_map(|peer| Some(self.voice.links.get(peer)?.account)).collect();
        if !peers.is_empty() {
            self.tell(ssrc, &connected(&accounts));
            self.tell_peers(channel, ssrc, &connected(&[account]));
        }
        for frame in Vec::from_iter(peers.into_iter().filter_map(|peer| self.mapping_of(peer))) {
            self.tell(ssrc, &frame);
        }
        Ok(())
    }

    fn resume_voice(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let (server, account, _) = self.authenticate_voice(socket, data)?;
        let link = self.voice.links.values_mut().find(|link| (link.server, link.account) == (server, account));
        let link = link.ok_or(close::SESSION_INVALID)?;
        let missed = link.missed(number(&data["seq_ack"])).ok_or(close::SESSION_INVALID)?;
        link.expires = None;
        if let Some(old) = link.socket.replace(socket) {
            self.hang_up_voice(old, None);
        }
        self.voice.traffic.entry(account).or_default().stats.resumes += 1;
        self.log.record(Activity::VoiceConnected { account, resumed: true });
        // Before the replay, or songbird would answer that on its dead socket.
        self.write_voice(socket, &Frame::Json(op::RESUMED, Value::Null), None);
        missed.into_iter().for_each(|(sequence, frame)| self.write_voice(socket, &frame, Some(sequence)));
        Ok(())
    }
}
