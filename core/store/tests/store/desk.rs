//! Plays the engine's part against a real store.

use std::sync::Arc;

use greenroom_domain::{ports::*, *};
use greenroom_output::Redactor;

pub use crate::site::{Backend, Site};

pub const LOBBY: Place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };
pub const BOTS: [&str; 3] = ["ada", "bram", "cleo"];
pub const HUMAN: u64 = 2;
pub const BOT: u64 = 3;
pub const NOW: UnixMs = 1_800_000_000_000;
const KEEP: Keep = Keep { channel: 4, per_user: 2 };

pub fn id(n: u64) -> MessageId {
    MessageId::first_at(NOW + n as i64)
}

fn author(id: u64, kind: AccountKind) -> Author {
    Author { person: Person { id: UserId(id), name: "someone".into(), kind }, roles: vec![] }
}

pub fn human(n: u64, text: &str) -> Message {
    Message::plain(id(n), LOBBY, author(HUMAN, AccountKind::Human), text)
}

pub fn from_bot(n: u64, text: &str) -> Message {
    Message::plain(id(n), LOBBY, author(BOT, AccountKind::Bot), text)
}

pub struct Desk {
    pub store: Arc<dyn Storage>,
    pub epoch: Epoch,
    pub caps: Caps,
    pub allowances: Vec<Allowance>,
    pub site: Site,
    replies: std::cell::Cell<u64>,
}

impl Desk {
    pub async fn on(backend: Backend) -> Self {
        Self::at(Site::new(backend).await).await
    }

    pub async fn at(site: Site) -> Self {
        let store = site.open().await;
        Self::of(site, store.clone(), store.take_ownership().await.unwrap())
    }

    pub fn of(site: Site, store: Arc<dyn Storage>, epoch: Epoch) -> Self {
        let caps = Caps { max_bot_turns: 8, replies_per_bot: 1 };
        Self { store, epoch, caps, allowances: vec![], site, replies: 10_000.into() }
    }

    pub async fn admit(&self, message: &Message, via: &str) -> Admission {
        let row = Redactor::default().history_row(message);
        let copy = MessageCopy {
            seen_by: vec![via.into()],
            message: message.clone(),
            row,
            keep: KEEP,
            answerable_from: MessageId(0),
        };
        self.store.admit(self.epoch, copy).await.unwrap()
    }

    /// Proposes a verdict for every bot, even those decided already, as a racing channel might.
    pub async fn decide(&self, inbound: &Inbound, answering: &[&str]) -> Reserved {
        let origin = match inbound.handoff.clone() {
            Some(Handoff { exchange, on_behalf_of, .. }) => Origin::Handoff { exchange, on_behalf_of },
            None if inbound.message.author.is_human() => Origin::AllowedHuman { calls_a_bot: false },
            None => Origin::OutsideBot { reopen_after_ms: None },
        };
        let proposal = |bot: &str| {
            let verdict = match answering.contains(&bot) {
                true => Verdict::answer(Reason::Name),
                false => Verdict::silent(Reason::NotAddressed),
            };
            Proposal {
                decision: Decision { bot: bot.into(), verdict },
                allowances: self.allowances.clone(),
                rate_limit: None,
            }
        };
        let request = Reservation {
            spaces: Vec::new(),
            traffic: None,
            trigger: Trigger {
                occasion: None,
                place: LOBBY,
                row: inbound.row.clone(),
                parts: vec![inbound.message.id],
                quoted: None,
                attachments: vec![],
                aloud: false,
                errand: None,
            },
            is_transcript: false,
            receipts: vec![inbound.receipt],
            origin,
            proposals: BOTS.map(proposal).into(),
            caps: self.caps,
            reply_place: LOBBY,
            keep: KEEP,
            now: NOW,
        };
        self.store.reserve(self.epoch, request).await.unwrap()
    }

    pub async fn hear(&self, message: &Message, via: &str, answering: &[&str]) -> Vec<Turn> {
        match self.admit(message, via).await {
            Admission::Undecided(inbound) => self.decide(&inbound, answering).await.turns,
            _ => Vec::new(),
        }
    }

    /// Posts and settles. Returns the completion record, which is absent if the send was refused.
    pub async fn answer(&self, turn: &Turn, reply_tokens: u64) -> Option<Inbound> {
        let (key, whole) = (turn.key.clone(), Redactor::default().reply("answer"));
        let intent = SendIntent {
            nonce: Nonce::for_chunk(&key, 0),
            author: UserId(BOT),
            turn: Some((key.clone(), 0)),
            now: NOW,
        };
        let outcome =
            self.store.begin_send(self.epoch, intent).await.unwrap().map_or(Outcome::Answered, Outcome::Silent);
        if outcome == Outcome::Answered {
            let sent =
                vec![SentChunk { id: id(self.replies.replace(self.replies.get() + 1)), text: whole.clone().into() }];
            self.store.record_sent(self.epoch, key.clone(), LOBBY, sent).await.unwrap();
        }
        let author = Some(author(BOT, AccountKind::Bot));
        let settlement = Settlement {
            trail: Vec::new(),
            turn: key,
            outcome,
            author,
            whole,
            asks_question: false,
            said: None,
            shelved: Vec::new(),
            usage: Usage { reply_tokens, ..Usage::default() },
            now: NOW,
        };
        self.store.settle(self.epoch, settlement).await.unwrap()
    }

    pub async fn history(&self, lane: Lane) -> Vec<String> {
        self.store.history(LOBBY, lane, 99).await.unwrap().iter().map(|row| row.text.as_str().into()).collect()
    }
}
