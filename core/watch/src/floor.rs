//! Every run on show, and whose turn it is in each channel. All of a channel's runs share its pace.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use greenroom_domain::{BotKey, ChannelId, UserId, spec::WatchSettings};
use greenroom_turn::Notice;

use crate::{
    board::Board,
    roster::Roster,
    show::{Act, Footprint, Show},
    sight::Sight,
};

/// Discord allows about five edits in five seconds.
pub const PACE: Duration = Duration::from_millis(1200);
const MOST_SHOWS: usize = 512;
const MOST_NOTES: usize = 256;
const MOST_NOTES_IN_A_CHANNEL: usize = 16;

/// One attempt at a turn, or one prompt's work in a terminal.
#[derive(Clone)]
pub struct Run {
    pub key: String,
    pub name: String,
    /// Where it was asked for, and where it is shown.
    pub channels: [ChannelId; 2],
    pub asker: Option<UserId>,
    pub settings: WatchSettings,
}

#[derive(Default)]
pub struct Floor {
    pub shows: BTreeMap<String, Show>,
    pub roster: Roster,
    notes: VecDeque<Note>,
    paces: BTreeMap<ChannelId, Pace>,
}

/// A message that is posted once, and left.
pub struct Note {
    pub bot: BotKey,
    pub key: String,
    pub notice: Notice,
}

pub enum Job {
    Show(String, Act),
    Note(Note),
}

/// When each kind of request may next be made. Discord limits them apart.
#[derive(Default)]
struct Pace {
    post: Duration,
    edit: Duration,
    react: Duration,
}

impl Run {
    pub fn shows_anything(&self) -> bool {
        WatchSettings { retry: false, ..self.settings } != WatchSettings::default()
    }

    pub fn board(&self, now: Duration) -> Option<Board> {
        Some(Board::new(self.name.clone(), self.settings, now))
    }
}

impl Floor {
    pub fn open(&mut self, run: &Run, show: Show) {
        if run.shows_anything() && self.shows.len() < MOST_SHOWS {
            self.shows.entry(run.key.clone()).or_insert(show);
        }
    }

    pub fn see(&mut self, run: &Run, sight: Sight, now: Duration) {
        if let Sight::Subagent(subagent) = &sight {
            self.roster.see(run, subagent.clone(), now);
        }
        if let Some(board) = self.shows.get_mut(&run.key).and_then(|show| show.board.as_mut()) {
            board.see(sight, now);
        }
    }

    pub fn end(&mut self, run: &Run, now: Duration) {
        self.roster.end(run, now);
        self.shows.get_mut(&run.key).into_iter().for_each(|show| show.end(now));
    }

    /// Takes on what an earlier process left.
    pub fn inherit(&mut self, left: Vec<(String, Footprint)>) {
        for (key, footprint) in left {
            self.shows.entry(key).or_insert_with(|| Show::new(footprint, None, None));
        }
    }

    pub fn note(&mut self, bot: &BotKey, key: String, notice: Notice) {
        let here = self.notes.iter().filter(|note| note.notice.channel == notice.channel).count();
        if here < MOST_NOTES_IN_A_CHANNEL && self.notes.len() < MOST_NOTES {
            self.notes.push_back(Note { bot: bot.clone(), key, notice });
        }
    }

    pub fn channels(&self) -> BTreeSet<ChannelId> {
        let noted = self.notes.iter().map(|note| note.notice.channel);
        self.shows.values().map(|show| show.channel).chain(noted).collect()
    }

    /// The request to make now, for a channel that has none in flight.
    pub fn next(&mut self, channel: ChannelId, now: Duration) -> Option<Job> {
        self.paces.retain(|_, pace| pace.post.max(pace.edit).max(pace.react) + PACE > now);
        let pace = self.paces.entry(channel).or_default();
        let mut shows: Vec<_> = self.shows.iter_mut().filter(|(_, show)| show.channel == channel).collect();
        let may_stream = |show: &Show| show.turn.is_some() && show.board.as_ref().is_some_and(Board::is_thinking);
        // A reply's own edits come first.
        let gap = if shows.iter().any(|(_, show)| may_stream(show)) { 2 * PACE } else { PACE };
        shows.sort_by_key(|(_, show)| (show.board.is_some(), show.served_at));
        for (key, show) in shows {
            let is_live = show.board.is_some();
            let may_go = |act: &Act| match act {
                Act::Post(..) => pace.take_post(now),
                Act::Edit(..) => take(&mut pace.edit, gap, now),
                Act::React(_) => take(&mut pace.react, PACE, now),
                Act::Unreact(_) => !is_live || now >= pace.react,
                Act::Delete(..) | Act::Leave => true,
            };
            if let Some(act) = show.due(now).into_iter().find(may_go) {
                show.begin(&act, now);
                return Some(Job::Show(key.clone(), act));
            }
        }
        let first = self.notes.iter().position(|note| note.notice.channel == channel)?;
        pace.take_post(now).then(|| self.notes.remove(first))?.map(Job::Note)
    }
}

impl Pace {
    /// Two may go at once, so that narration and a trace can both be above a quick reply.
    fn take_post(&mut self, now: Duration) -> bool {
        let may_go = now >= self.post;
        if may_go {
            self.post = (self.post + PACE).max(now);
        }
        may_go
    }
}

fn take(next: &mut Duration, gap: Duration, now: Duration) -> bool {
    let may_go = now >= *next;
    if may_go {
        *next = now + gap;
    }
    may_go
}
