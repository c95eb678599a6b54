//! Whether a channel has room for one more of a bot's turns.

use std::collections::HashMap;

use greenroom_domain::{BotKey, Turn};

use crate::{generation::Bot, shared::Shared};

const MOST_TURNS: usize = 256;

#[derive(Default)]
pub struct Backlog {
    /// The turns that run in this process.
    pub here: usize,
    /// Each bot that runs elsewhere or nowhere has room of its own, so that one which waits for its node crowds out no
    /// other. Their ends are not heard of, so this may count too many.
    away: HashMap<BotKey, usize>,
}

impl Backlog {
    pub fn has_room(&self, shared: &Shared, bot: &Bot) -> bool {
        let waiting = if shared.runs(bot) { self.here } else { self.away.get(bot.key()).copied().unwrap_or(0) };
        waiting < MOST_TURNS
    }

    pub fn send_away(&mut self, turn: &Turn) {
        *self.away.entry(turn.key.bot.clone()).or_default() += 1;
    }

    pub fn bots_away(&self) -> Vec<BotKey> {
        self.away.keys().cloned().collect()
    }

    pub fn is_in_doubt(&self) -> bool {
        self.away.values().any(|waiting| *waiting >= MOST_TURNS)
    }

    pub fn recount(&mut self, away: &[Turn]) {
        self.away.clear();
        away.iter().for_each(|turn| self.send_away(turn));
    }
}
