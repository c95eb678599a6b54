//! What the dashboard remembers of the fleet's activity, in memory and bounded. It holds ids and numbers and no
//! message text, and reads the store only when someone looks.

use std::collections::{HashMap, VecDeque};

use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{Activity, BotKey, MessageId, UnixMs};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use crate::{
    now,
    series::{Series, Tally},
};

const NEWS_KEPT: usize = 512;
const RELOADS_KEPT: usize = 50;
const CHANGES_KEPT: usize = 100;

pub struct Chronicle {
    /// It also tells one run of the process from the next.
    pub started: UnixMs,
    pages: Mutex<Pages>,
}

#[derive(Default)]
pub struct Pages {
    /// Counts the decisions and the ends of turns.
    pub serial: u64,
    /// The messages that the latest of those were about, oldest first.
    news: VecDeque<MessageId>,
    /// Counts the times that a person was forgotten. An open page then drops what it has read.
    pub erasures: u64,
    pub series: Series,
    pub by_bot: HashMap<BotKey, Tally>,
    /// Oldest first.
    pub reloads: VecDeque<Reload>,
}

#[derive(Clone, Default, Serialize)]
pub struct Reload {
    at: UnixMs,
    /// Absent if it was rejected.
    generation: Option<u64>,
    changes: Vec<String>,
    more_changes: usize,
    rejected: Option<String>,
}

impl Chronicle {
    pub fn new(started: UnixMs) -> Self {
        let reloads = [Reload { at: started, generation: Some(1), ..Reload::default() }].into();
        Self { started, pages: Mutex::new(Pages { reloads, ..Pages::default() }) }
    }

    pub async fn follow(&self, mut activity: BoxStream<'static, Activity>) {
        while let Some(activity) = activity.next().await {
            self.pages().record(activity, now());
        }
    }

    pub fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock()
    }
}

impl Pages {
    fn record(&mut self, activity: Activity, at: UnixMs) {
        match activity {
            Activity::Decided { message, .. } => self.note(message),
            Activity::TurnEnded { turn, outcome, stats } => {
                self.note(turn.cause);
                self.series.add(at, &outcome, &stats);
                self.by_bot.entry(turn.bot).or_default().add(&outcome, &stats);
            }
            Activity::Reloaded { generation, mut changes, .. } => {
                let more_changes = changes.len().saturating_sub(CHANGES_KEPT);
                changes.truncate(CHANGES_KEPT);
                let reload = Reload { at, generation: Some(generation), changes, more_changes, rejected: None };
                push(&mut self.reloads, reload, RELOADS_KEPT);
            }
            Activity::ReloadRejected { why } => {
                push(&mut self.reloads, Reload { at, rejected: Some(why), ..Reload::default() }, RELOADS_KEPT);
            }
            Activity::Spoken { .. } => {}
        }
    }

    fn note(&mut self, message: MessageId) {
        self.serial += 1;
        push(&mut self.news, message, NEWS_KEPT);
    }

    /// The messages of which there has been news since `serial`, perhaps several times each.
    pub fn news_since(&self, serial: u64) -> Vec<MessageId> {
        let count = usize::try_from(self.serial.saturating_sub(serial)).unwrap_or(usize::MAX);
        self.news.iter().rev().take(count).copied().collect()
    }
}

fn push<T>(kept: &mut VecDeque<T>, item: T, most: usize) {
    if kept.len() == most {
        kept.pop_front();
    }
    kept.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_what_is_new_to_it_as_far_as_that_is_kept() {
        let mut pages = Pages::default();
        (1..=1000).for_each(|id| pages.record(Activity::Decided { message: MessageId(id), decisions: vec![] }, 0));
        assert_eq!(pages.news_since(998), [MessageId(1000), MessageId(999)]);
        assert_eq!([0, 1000, 5000].map(|serial| pages.news_since(serial).len()), [NEWS_KEPT, 0, 0]);
    }
}
