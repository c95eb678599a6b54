//! What a client may send on the gateway, and what each command gets.

use std::time::Duration;

use serde_json::{Value, json};

use super::events::intent;
use super::session::{Event, Session};
use super::{Outgoing, SocketId, close, op};
use crate::state::State;
use crate::wire::{View, application_flags};
use crate::{Activity, Presence, RateLimit};

const PAYLOAD_LIMIT: usize = 4096;
const COMMAND_LIMIT: RateLimit = RateLimit { requests: 120, per: Duration::from_secs(60) };
/// How many sessions without a socket a bot may leave behind.
const IDLE_SESSION_LIMIT: usize = 4;

/// The error is the code with which to close.
type Outcome<T = ()> = Result<T, u16>;

impl State {
    pub(super) fn receive(&mut self, socket: SocketId, payload: &[u8]) {
        if let Err(code) = self.obey(socket, payload) {
            self.hang_up(socket, Some(code));
        }
    }

    fn obey(&mut self, id: SocketId, payload: &[u8]) -> Outcome {
        let Some(socket) = self.gateway.sockets.get_mut(&id) else { return Ok(()) };
        if self.rate_limit.is_some() && !socket.commands.take(COMMAND_LIMIT).admitted {
            return Err(close::RATE_LIMITED);
        }
        if payload.len() > PAYLOAD_LIMIT {
            return Err(close::DECODE_ERROR);
        }
        let command: Value = serde_json::from_slice(payload).map_err(|_| close::DECODE_ERROR)?;
        let authenticated = self.gateway.session_on(id).is_some();
        match command["op"].as_u64().ok_or(close::DECODE_ERROR)? {
            op::HEARTBEAT => self.heartbeat(id),
            op::IDENTIFY | op::RESUME if authenticated => return Err(close::ALREADY_AUTHENTICATED),
            op::IDENTIFY => self.identify(id, &command["d"])?,
            op::RESUME => self.resume(id, &command["d"])?,
            op::VOICE_STATE_UPDATE if authenticated => self.update_voice_state(id, &command["d"])?,
            op::PRESENCE_UPDATE if authenticated => self.update_presence(id, &command["d"])?,
            op::REQUEST_MEMBERS if authenticated => {}
            op::PRESENCE_UPDATE | op::VOICE_STATE_UPDATE | op::REQUEST_MEMBERS => return Err(close::NOT_AUTHENTICATED),
            _ => return Err(close::UNKNOWN_OPCODE),
        }
        Ok(())
    }

    fn heartbeat(&mut self, id: SocketId) {
        let Some(socket) = self.gateway.sockets.get(&id) else { return };
        if let Some(bot) = socket.bot.and_then(|bot| self.bots.get_mut(&bot)) {
            bot.stats.heartbeats += 1;
        }
        if socket.acknowledges {
            self.send_op(id, op::HEARTBEAT_ACK, Value::Null);
        }
    }

    fn update_presence(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let bot = self.gateway.sockets.get(&socket).and_then(|socket| self.bots.get_mut(&socket.bot?));
        bot.ok_or(close::NOT_AUTHENTICATED)?.presence = Presence::read(data).ok_or(close::DECODE_ERROR)?;
        Ok(())
    }

    fn update_voice_state(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let session = self.gateway.sessions.iter().find(|session| session.socket == Some(socket));
        let session = session.ok_or(close::NOT_AUTHENTICATED)?;
        self.request_voice_state(session.bot, session.id.clone(), data).ok_or(close::DECODE_ERROR)
    }

    fn authenticate(&mut self, socket: SocketId, data: &Value) -> Outcome<u64> {
        let token = data["token"].as_str().ok_or(close::AUTHENTICATION_FAILED)?;
        let token = token.strip_prefix("Bot ").unwrap_or(token);
        let (bot, _) = self.bot_with_token(token).ok_or(close::AUTHENTICATION_FAILED)?;
        self.gateway.sockets.entry(socket).and_modify(|socket| socket.bot = Some(bot));
        Ok(bot)
    }

    fn identify(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let id = self.authenticate(socket, data)?;
        let bot = self.bot(id).map_err(|_| close::AUTHENTICATION_FAILED)?;
        bot.stats.identifies += 1;
        let Some(starts_left) = bot.session_starts().remaining.checked_sub(1) else {
            bot.token = None;
            self.end_sessions(id, close::AUTHENTICATION_FAILED);
            return Err(close::AUTHENTICATION_FAILED);
        };
        bot.session_starts.remaining = starts_left;
        bot.presence = Presence::read(&data["presence"]).unwrap_or_default();
        let granted = bot.message_content;
        let intents = check_identify(data, granted)?;

        self.forget_idle_sessions(id);
        let session = Session::new(id, intents, socket);
        let view = View { world: &self.world, bot: id, reads_content: granted };
        let servers = || self.world.servers.values().filter(|server| server.members.contains_key(&id));
        let mut ready = json!({
            "v": 10, "user": view.current_user(), "session_id": session.id, "resume_gateway_url": self.gateway.url,
            "guilds": Value::from_iter(servers().map(|it| json!({ "id": it.id.to_string(), "unavailable": true }))),
            "application": { "id": id.to_string(), "flags": application_flags(granted) }, "private_channels": [],
        });
        if !data["shard"].is_null() {
            ready["shard"] = data["shard"].clone();
        }
        let mut events = vec![Event::new("READY", &ready)];
        if intents & intent::GUILDS != 0 {
            events.extend(servers().map(|server| Event::new("GUILD_CREATE", &view.server(server))));
        }
        let index = self.gateway.sessions.len();
        self.gateway.sessions.push(session);
        self.record_connection(id, false);
        events.into_iter().for_each(|event| self.dispatch(index, event));
        Ok(())
    }

    fn record_connection(&mut self, bot: u64, resumed: bool) {
        let overlaps = self.gateway.sockets_of(bot).len() > 1;
        self.bots.entry(bot).and_modify(|bot| bot.stats.overlaps += u32::from(overlaps));
        self.log.record(Activity::Connected { bot, resumed });
    }

    fn forget_idle_sessions(&mut self, bot: u64) {
        let idle = |session: &Session| session.bot == bot && session.socket.is_none();
        let sessions = &mut self.gateway.sessions;
        let excess = sessions.iter().filter(|session| idle(session)).count().saturating_sub(IDLE_SESSION_LIMIT);
        sessions.extract_if(.., |session| idle(session)).take(excess).for_each(drop);
        self.end_orphaned_voice_states();
    }

    fn resume(&mut self, socket: SocketId, data: &Value) -> Outcome {
        let bot = self.authenticate(socket, data)?;
        self.bots.entry(bot).and_modify(|bot| bot.stats.resumes += 1);
        let sequence = data["seq"].as_u64().ok_or(close::INVALID_SEQUENCE)?;
        let mut sessions = self.gateway.sessions.iter_mut().enumerate();
        let found = sessions.find(|(_, session)| session.bot == bot && data["session_id"] == session.id);
        let Some((missed, index, session)) =
            found.and_then(|(index, it)| Some((it.frames_after(sequence)?, index, it)))
        else {
            self.send_op(socket, op::INVALID_SESSION, false.into());
            return Ok(());
        };
        if sequence > session.sequence {
            return Err(close::INVALID_SEQUENCE);
        }
        if let Some(old) = session.socket.replace(socket) {
            self.log.record(Activity::Disconnected { bot, code: None });
            self.hang_up(old, None);
            self.bots.entry(bot).and_modify(|bot| bot.stats.takeovers += 1);
        }
        self.record_connection(bot, true);
        missed.into_iter().for_each(|frame| self.send(socket, Outgoing::Dispatch(frame)));
        self.dispatch(index, Event::new("RESUMED", &json!({})));
        Ok(())
    }
}

/// Returns the intents. Of the privileged ones, only Message Content can be granted.
fn check_identify(data: &Value, message_content: bool) -> Outcome<u64> {
    if !data["properties"].is_object() {
        return Err(close::DECODE_ERROR);
    }
    if !data["shard"].is_null() && data["shard"] != json!([0, 1]) {
        return Err(close::INVALID_SHARD);
    }
    let intents = data["intents"].as_u64().filter(|bits| bits & !intent::ALL == 0).ok_or(close::INVALID_INTENTS)?;
    let withheld = intent::MEMBERS | intent::PRESENCES | if message_content { 0 } else { intent::MESSAGE_CONTENT };
    if intents & withheld == 0 { Ok(intents) } else { Err(close::DISALLOWED_INTENTS) }
}
