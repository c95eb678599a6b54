//! What a bot did in its last turns in one channel, so that it may answer "did you restart it?".

use greenroom_domain::{BotKey, Deed, Turn, UnixMs, UserId};
use serde::{Deserialize, Serialize};

use crate::shelf::Expiring;

pub const PREFIX: &str = "honesty/";
pub const MOST_CONVERSATIONS: usize = 500;
const MOST_DEEDS: usize = 32;
const KEPT_FOR_MS: UnixMs = 24 * 60 * 60 * 1000;

/// Oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recent(pub Vec<Done>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Done {
    pub deed: Deed,
    pub at: UnixMs,
    /// For whom it was done.
    pub person: UserId,
}

pub fn key(bot: &BotKey, turn: &Turn) -> String {
    format!("{PREFIX}{bot}/{}", turn.setting().channel)
}

impl Recent {
    pub fn standing(&self, now: UnixMs) -> impl Iterator<Item = &Done> {
        self.0.iter().filter(move |done| now - done.at < KEPT_FOR_MS)
    }

    /// Where there are too many, what only read goes first.
    pub fn with(&self, deeds: &[Deed], person: UserId, at: UnixMs) -> Self {
        let new = deeds.iter().map(|deed| Done { deed: deed.clone(), at, person });
        let mut all: Vec<Done> = self.standing(at).cloned().chain(new).collect();
        while all.len() > MOST_DEEDS {
            all.remove(all[..all.len() - MOST_DEEDS / 4].iter().position(|done| done.deed.is_read_only).unwrap_or(0));
        }
        Self(all)
    }
}

impl Expiring for Recent {
    fn expires_at(&self) -> UnixMs {
        self.0.last().map_or(0, |done| done.at + KEPT_FOR_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deed_outlasts_many_reads_but_not_a_day() {
        let deed = |name: &str, is_read_only| Deed { name: name.into(), detail: Default::default(), is_read_only };
        let restarted = Recent::default().with(&[deed("restart", false)], UserId(1), 0);
        let read = restarted.with(&vec![deed("read", true); 100], UserId(1), 1);
        assert_eq!((read.0.len(), read.0[0].deed.name.as_str()), (MOST_DEEDS, "restart"));
        assert!(read.standing(KEPT_FOR_MS).all(|done| done.deed.is_read_only));
    }
}
