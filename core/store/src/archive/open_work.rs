//! The records that open turns and inbox entries rest on, which pruning leaves alone.

use std::collections::BTreeSet;

use greenroom_domain::{MessageId, Nonce, UnixMs, ports::*};

use super::kinds::{EXCHANGE, EXCHANGE_INDEX, Kind, MESSAGE};
use crate::{
    keys::{self, Key},
    txn::Txn,
};

#[derive(Default)]
pub struct OpenWork {
    /// Of messages and of exchanges.
    ids: BTreeSet<MessageId>,
    intents: BTreeSet<Vec<u8>>,
}

impl OpenWork {
    pub fn read(txn: &Txn) -> StoreResult<Self> {
        let mut work = Self::default();
        for entry in txn.scan(&keys::turns()) {
            let turn = entry?.value()?;
            let sent = turn.sent.iter().map(|chunk| chunk.id);
            work.ids.extend(sent.chain(turn.trigger.parts).chain([turn.key.cause, turn.exchange]));
            let nonces = (0..=turn.sent.len()).map(|chunk| Nonce::for_chunk(&turn.key, chunk));
            work.intents.extend(nonces.map(|nonce| keys::send_intent(nonce.as_str()).into_bytes()));
        }
        for entry in txn.scan(&keys::inboxes()) {
            let Inbound { message, handoff, .. } = entry?.value()?;
            work.ids.insert(message.id);
            work.ids
                .extend(handoff.into_iter().flat_map(|handoff| handoff.parts.into_iter().chain([handoff.exchange])));
        }
        Ok(work)
    }

    pub fn needs<T>(&self, key: &Key<T>) -> bool {
        match Kind::of(key.bytes()) {
            MESSAGE | EXCHANGE | EXCHANGE_INDEX => self.ids.contains(&MessageId(key.last_id())),
            _ => self.intents.contains(key.bytes()),
        }
    }

    pub fn oldest(&self) -> Option<UnixMs> {
        self.ids.first().map(|id| id.created_at())
    }
}
