//! The gateway's frames, in and out.

use std::{sync::Arc, time::Duration};

use greenroom_domain::{ChannelId, Secret, ServerId, spec::Presence};
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use serenity::{constants::Opcode, model::gateway::GatewayIntents};

use crate::wire::Event;

#[derive(Debug)]
pub enum Frame {
    Hello { interval: Duration },
    HeartbeatAck,
    HeartbeatRequest,
    Reconnect,
    InvalidSession { resumable: bool },
    Dispatch { sequence: Option<u64>, event: Arc<Event>, bytes: usize },
}

#[derive(Deserialize)]
struct Envelope<'a> {
    op: Opcode,
    #[serde(borrow)]
    d: Option<&'a RawValue>,
    s: Option<u64>,
    t: Option<String>,
}

#[derive(Deserialize)]
struct Hello {
    heartbeat_interval: f64,
}

impl Frame {
    /// Gives nothing for a frame that is unreadable or of no use.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        Self::parse(bytes).unwrap_or_else(|error| {
            tracing::warn!(%error, "a gateway frame could not be parsed and was skipped");
            None
        })
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Option<Self>> {
        let Envelope { op, d, s, t } = serde_json::from_slice(bytes)?;
        let data = d.map_or("null", RawValue::get);
        Ok(Some(match op {
            Opcode::Hello => {
                let Hello { heartbeat_interval } = serde_json::from_str(data)?;
                Self::Hello { interval: Duration::from_millis(heartbeat_interval as u64) }
            }
            Opcode::HeartbeatAck => Self::HeartbeatAck,
            Opcode::Heartbeat => Self::HeartbeatRequest,
            Opcode::Reconnect => Self::Reconnect,
            Opcode::InvalidSession => Self::InvalidSession { resumable: data == "true" },
            Opcode::Dispatch => {
                let name = t.unwrap_or_default();
                let event = Event::parse_shared(&name, data).unwrap_or_else(|error| {
                    tracing::warn!(event = name, %error, "a gateway event could not be parsed and was skipped");
                    Arc::new(Event::Other)
                });
                Self::Dispatch { sequence: s, event, bytes: bytes.len() }
            }
            _ => return Ok(None),
        }))
    }
}

/// It holds no token, so that it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Heartbeat {
        sequence: Option<u64>,
    },
    Identify,
    Resume {
        session: String,
        sequence: u64,
    },
    /// With no channel, it leaves voice in that server.
    Seat {
        server: ServerId,
        channel: Option<ChannelId>,
    },
    Presence(Presence),
}

impl Command {
    pub fn encode(&self, token: &Secret, message_content: bool) -> String {
        let (op, data) = match self {
            Self::Heartbeat { sequence } => (Opcode::Heartbeat, json!(sequence)),
            Self::Identify => {
                let mut intents = GatewayIntents::GUILDS
                    | GatewayIntents::GUILD_MESSAGES
                    | GatewayIntents::DIRECT_MESSAGES
                    | GatewayIntents::GUILD_VOICE_STATES;
                intents.set(GatewayIntents::MESSAGE_CONTENT, message_content);
                let properties = json!({ "os": std::env::consts::OS, "browser": "greenroom", "device": "greenroom" });
                (
                    Opcode::Identify,
                    json!({ "token": token.expose(), "intents": intents.bits(), "properties": properties }),
                )
            }
            Self::Resume { session, sequence } => {
                (Opcode::Resume, json!({ "token": token.expose(), "session_id": session, "seq": sequence }))
            }
            Self::Presence(presence) => (Opcode::PresenceUpdate, super::presence::encode(presence)),
            Self::Seat { server, channel } => (
                Opcode::VoiceStateUpdate,
                json!({ "guild_id": server, "channel_id": channel, "self_mute": false, "self_deaf": false }),
            ),
        };
        json!({ "op": op, "d": data }).to_string()
    }
}
