//! A running turn's state, as the outbox, the line and the metrics follow it.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use greenroom_domain::{BotKey, TextReply};
use greenroom_turn::{Stage, TurnObserver};
use tokio::sync::watch;

use super::line::Ticket;
use crate::outbox::{Draft, Phase};

pub struct Progress {
    pub bot: BotKey,
    pub ticket: Ticket,
    pub draft: watch::Sender<Draft>,
    pub phase: watch::Sender<Phase>,
    pub tokens: AtomicU64,
}

impl TurnObserver for Progress {
    fn drafted(&self, text: &TextReply) {
        self.draft.send_modify(|draft| draft.text = text.clone());
        if !text.as_str().is_empty() {
            self.phase.send_if_modified(|phase| std::mem::replace(phase, Phase::Showing) != Phase::Showing);
        }
    }

    fn stalled(&self) {
        self.ticket.give_way();
    }

    fn spent(&self, tokens: u64) {
        self.tokens.store(tokens, Ordering::Relaxed);
    }

    fn timed(&self, stage: Stage, took: Duration) {
        metrics::histogram!("greenroom_turn_stage_seconds", "bot" => self.bot.to_string(), "stage" => stage.label())
            .record(took);
    }
}
