//! The kinds of record: how an export names each and spells its keys, and what each must hold.
//!
//! A kind that is not listed is exported under its letter, takes any JSON, and lives as long as decisions do.

use greenroom_conversation::{Exchange, StopMarks};
use greenroom_domain::{ports::*, *};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::de::DeserializeOwned;

use crate::{
    keys::{self, Key},
    records::{Intent, MessageRecord},
};

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// The letter with which its keys begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(u8);

const FLEET: Kind = Kind(b'!');
pub const SPENDING: Kind = Kind(b'b');
pub const TRAFFIC: Kind = Kind(b'c');
pub const EXCHANGE: Kind = Kind(b'e');
pub const NEWS: Kind = Kind(b'f');
pub const HISTORY: Kind = Kind(b'h');
pub const INBOX: Kind = Kind(b'i');
pub const SHELF: Kind = Kind(b'k');
pub const LAST_ANSWER: Kind = Kind(b'l');
pub const MESSAGE: Kind = Kind(b'm');
pub const INTENT: Kind = Kind(b'n');
pub const ROSTER: Kind = Kind(b'o');
pub const PLUGIN_STATE: Kind = Kind(b'p');
pub const RATE: Kind = Kind(b'r');
pub const STOP: Kind = Kind(b's');
pub const TURN: Kind = Kind(b't');
pub const EXCHANGE_INDEX: Kind = Kind(b'x');
pub const MEMO: Kind = Kind(b'z');

struct Shape {
    kind: Kind,
    name: &'static str,
    /// How many ids follow the letter. The rest of the key is text.
    ids: usize,
    check: fn(&str) -> serde_json::Result<()>,
}

const SHAPES: &[Shape] = &[
    shape::<serde_json::Value>(FLEET, "fleet", 0),
    shape::<u64>(SPENDING, "spending", 0),
    shape::<Traffic>(TRAFFIC, "traffic", 2),
    shape::<Exchange>(EXCHANGE, "exchange", 1),
    shape::<HistoryNews>(NEWS, "history_news", 2),
    shape::<HistoryRow>(HISTORY, "history", 3),
    shape::<Inbound>(INBOX, "inbox", 2),
    shape::<serde_json::Value>(SHELF, "shelf", 0),
    shape::<LastAnswer>(LAST_ANSWER, "last_answer", 2),
    shape::<MessageRecord>(MESSAGE, "message", 1),
    shape::<Intent>(INTENT, "send_intent", 0),
    shape::<Roster>(ROSTER, "roster", 1),
    shape::<(SpaceKey, Space)>(PLUGIN_STATE, "plugin_state", 0),
    shape::<Vec<UnixMs>>(RATE, "rate_limit", 1),
    shape::<StopMarks>(STOP, "stop", 2),
    shape::<Turn>(TURN, "turn", 2),
    shape::<MessageId>(EXCHANGE_INDEX, "channel_exchange", 2),
    shape::<String>(MEMO, "memo", 0),
];

const fn shape<T: DeserializeOwned>(kind: Kind, name: &'static str, ids: usize) -> Shape {
    Shape { kind, name, ids, check: decodes::<T> }
}

impl Kind {
    pub fn of(key: &[u8]) -> Self {
        Self(key.first().copied().unwrap_or_default())
    }

    pub fn named(name: &str) -> Option<Self> {
        match name.as_bytes() {
            [letter] if letter.is_ascii_graphic() => Some(Self(*letter)),
            _ => SHAPES.iter().find(|shape| shape.name == name).map(|shape| shape.kind),
        }
    }

    fn shape(self) -> Option<&'static Shape> {
        SHAPES.iter().find(|shape| shape.kind == self)
    }

    pub fn ids(self) -> usize {
        self.shape().map_or(0, |shape| shape.ids)
    }

    fn has_text(self) -> bool {
        self.ids() == 0 || matches!(self, RATE | TURN)
    }

    pub fn name(self) -> String {
        self.shape().map_or_else(|| char::from(self.0).into(), |shape| shape.name.into())
    }

    /// The prefix of its keys.
    pub fn all<T>(self) -> Key<T> {
        Key::raw(vec![self.0])
    }

    /// The ids in decimal and then any text, with `/` between them.
    pub fn spell(self, key: &[u8]) -> String {
        let rest = key.get(1..).unwrap_or_default();
        let (ids, text) = rest.split_at((self.ids() * 8).min(rest.len()));
        let ids = ids.as_chunks().0.iter().map(|id| u64::from_be_bytes(*id).to_string());
        let text = (!text.is_empty()).then(|| percent_encode(text, ESCAPED).to_string());
        ids.chain(text).collect::<Vec<_>>().join("/")
    }

    pub fn parse(self, spelt: &str) -> Option<Vec<u8>> {
        let (mut key, mut parts) = (vec![self.0], spelt.splitn(self.ids() + 1, '/'));
        for _ in 0..self.ids() {
            key.extend(parts.next()?.parse::<u64>().ok()?.to_be_bytes());
        }
        let text = parts.next().unwrap_or_default();
        key.extend(percent_decode_str(text));
        (text.is_empty() || self.has_text()).then_some(key)
    }

    /// Whether the store could use this record.
    pub fn check(self, key: &[u8], json: &str) -> serde_json::Result<()> {
        // Open work is removed under the key that its value gives, so under any other it would never end.
        let own_key = match self {
            _ if key == keys::holds().bytes() => return decodes::<Holds>(json),
            _ if key == keys::horizon().bytes() => return decodes::<MessageId>(json),
            TURN => keys::turn(&serde_json::from_str::<Turn>(json)?.key).into_bytes(),
            INBOX => {
                let Inbound { message, .. } = serde_json::from_str(json)?;
                keys::inbound(message.place.channel, message.id).into_bytes()
            }
            _ => return self.shape().map_or(Ok(()), |shape| (shape.check)(json)),
        };
        if own_key == key { Ok(()) } else { Err(serde::de::Error::custom("it belongs under another key")) }
    }
}

/// Whether a record describes one copy of the store, and so stays out of exports.
pub fn is_local(key: &[u8]) -> bool {
    [keys::format().bytes(), keys::epoch().bytes(), keys::sweep().bytes(), keys::follows_history().bytes()]
        .contains(&key)
}

fn decodes<T: DeserializeOwned>(json: &str) -> serde_json::Result<()> {
    serde_json::from_str::<T>(json).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_reads_back_from_its_spelling() {
        for kind in (b'!'..=b'~').map(Kind) {
            for text in [&b""[..], b"ada", b"/a/%41 \"\n", "é".as_bytes(), &[0, 255, 128]] {
                let text = if kind.has_text() { text } else { b"" };
                let key = [&[kind.0][..], &[0xfe; 24][..kind.ids() * 8], text].concat();
                assert_eq!(Kind::named(&kind.name()).unwrap().parse(&kind.spell(&key)), Some(key));
            }
        }
    }
}
