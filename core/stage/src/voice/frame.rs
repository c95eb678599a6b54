//! What travels on a voice WebSocket: opcodes, close codes, and the framing of both dialects.

use axum::body::Bytes;
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message;

pub mod op {
    pub const IDENTIFY: u8 = 0;
    pub const SELECT_PROTOCOL: u8 = 1;
    pub const READY: u8 = 2;
    pub const HEARTBEAT: u8 = 3;
    pub const SESSION_DESCRIPTION: u8 = 4;
    pub const SPEAKING: u8 = 5;
    pub const HEARTBEAT_ACK: u8 = 6;
    pub const RESUME: u8 = 7;
    pub const HELLO: u8 = 8;
    pub const RESUMED: u8 = 9;
    pub const CLIENTS_CONNECT: u8 = 11;
    pub const VIDEO: u8 = 12;
    pub const CLIENT_DISCONNECT: u8 = 13;
    pub const PREPARE_TRANSITION: u8 = 21;
    pub const EXECUTE_TRANSITION: u8 = 22;
    pub const TRANSITION_READY: u8 = 23;
    pub const PREPARE_EPOCH: u8 = 24;
    pub const EXTERNAL_SENDER: u8 = 25;
    pub const KEY_PACKAGE: u8 = 26;
    pub const PROPOSALS: u8 = 27;
    pub const COMMIT_WELCOME: u8 = 28;
    pub const ANNOUNCE_COMMIT: u8 = 29;
    pub const WELCOME: u8 = 30;
    pub const INVALID_COMMIT_WELCOME: u8 = 31;
}

pub mod close {
    pub const UNKNOWN_OPCODE: u16 = 4001;
    pub const DECODE_ERROR: u16 = 4002;
    pub const NOT_AUTHENTICATED: u16 = 4003;
    pub const AUTHENTICATION_FAILED: u16 = 4004;
    pub const ALREADY_AUTHENTICATED: u16 = 4005;
    pub const SESSION_INVALID: u16 = 4006;
    pub const SESSION_TIMED_OUT: u16 = 4009;
    pub const UNKNOWN_PROTOCOL: u16 = 4012;
    pub const DISCONNECTED: u16 = 4014;
    pub const SERVER_CRASHED: u16 = 4015;
    pub const UNKNOWN_MODE: u16 = 4016;
    pub const DAVE_REQUIRED: u16 = 4017;
    pub const BAD_REQUEST: u16 = 4020;
}

/// Version 8 numbers what the server sends, so that a resume can say what it missed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    V4 = 4,
    V8 = 8,
}

impl Dialect {
    pub fn from_query(query: &str) -> Option<Self> {
        query.split('&').find_map(|pair| match pair {
            "v=4" => Some(Self::V4),
            "v=8" => Some(Self::V8),
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum Frame {
    Json(u8, Value),
    Binary(u8, Bytes),
}

impl Frame {
    pub fn encode(&self, sequence: Option<u16>) -> Message {
        match (self, sequence) {
            (Self::Json(op, data), None) => Message::text(format!(r#"{{"op":{op},"d":{data}}}"#)),
            (Self::Json(op, data), Some(seq)) => Message::text(format!(r#"{{"op":{op},"d":{data},"seq":{seq}}}"#)),
            (Self::Binary(op, data), None) => Message::binary([&[*op][..], data].concat()),
            (Self::Binary(op, data), Some(seq)) => Message::binary([&seq.to_be_bytes()[..], &[*op], data].concat()),
        }
    }

    /// With its sequence number. Only a `numbered` binary frame has one.
    pub fn decode(message: &Message, numbered: bool) -> Option<(Self, Option<u16>)> {
        match message {
            Message::Text(text) => {
                let payload: Value = serde_json::from_str(text).ok()?;
                Some((Self::Json(number(&payload["op"])?, payload["d"].clone()), number(&payload["seq"])))
            }
            Message::Binary(bytes) if numbered => {
                let [high, low, op] = *bytes.first_chunk()?;
                Some((Self::Binary(op, bytes.slice(3..)), Some(u16::from_be_bytes([high, low]))))
            }
            Message::Binary(bytes) => Some((Self::Binary(*bytes.first()?, bytes.slice(1..)), None)),
            _ => None,
        }
    }
}

pub fn number<T: TryFrom<u64>>(value: &Value) -> Option<T> {
    value.as_u64()?.try_into().ok()
}

/// Clients write an id as a string or as a number.
pub fn id(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
