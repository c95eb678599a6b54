//! One terminal session: which of its reports begin and end a run, and which cards it still waits for.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::BotKey;
use greenroom_turn::{StepState, Subagent};

use crate::{
    crew::Crew,
    floor::{Floor, Run},
    show::{Footprint, Show},
    sight::{Call, Sight},
};

/// Of each list that a session keeps.
const MOST: usize = 64;
/// A hook that waits for a card reports more often than this. One that does not has been killed.
pub const CARD_LAPSES_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Session {
    pub heard_at: Duration,
    /// The keys of cards that nobody waits for any more.
    pub spent_cards: Vec<String>,
    run: Option<Run>,
    told: VecDeque<String>,
    open: VecDeque<Call>,
    /// Of subagents that have been asked for and have yet to start.
    tasks: VecDeque<String>,
    crew: Crew,
    cards: Vec<Waiting>,
}

struct Waiting {
    key: String,
    call: Option<String>,
    heard_at: Duration,
}

impl Session {
    /// Does nothing during a run.
    pub fn begin(&mut self, run: Run, bot: &BotKey, floor: &mut Floor, now: Duration) {
        if self.run.is_none() {
            floor.open(&run, Show::new(Footprint::new(bot.clone(), run.channels[1], None), run.board(now), None));
            self.run = Some(run);
        }
    }

    pub fn end(&mut self, floor: &mut Floor, now: Duration) {
        self.run.take().into_iter().for_each(|run| floor.end(&run, now));
        (self.open, self.tasks, self.crew) = Default::default();
        self.drop_cards(|_| true);
    }

    pub fn has_subagents(&self) -> bool {
        self.crew.running() > 0
    }

    /// Whether this is the first report of that prose.
    pub fn is_news(&mut self, id: &str) -> bool {
        let is_news = !self.told.iter().any(|told| told == id);
        if is_news {
            push(&mut self.told, id.into());
        }
        is_news
    }

    pub fn show(&self, sight: Sight, floor: &mut Floor, now: Duration) {
        if let Some(run) = &self.run {
            floor.see(run, sight, now);
        }
    }

    pub fn call(&mut self, call: Call, task: Option<String>, floor: &mut Floor, now: Duration) {
        self.open.retain(|open| open.id != call.id);
        if call.is_open() {
            push(&mut self.open, call.clone());
            task.into_iter().for_each(|task| push(&mut self.tasks, task));
        } else {
            self.tasks.retain(|waiting| Some(waiting) != task.as_ref());
            // It was decided at the terminal.
            self.drop_cards(|card| card.call.as_ref() == Some(&call.id));
        }
        self.show(Sight::Call(call), floor, now);
    }

    /// What is empty in `news` stays as it was, and so does the state unless it `is_stated`.
    pub fn subagent(&mut self, news: Subagent, is_stated: bool, floor: &mut Floor, now: Duration) {
        let known = self.crew.get(&news.id).cloned();
        let known = known.unwrap_or_else(|| Subagent {
            task: news.task.is_empty().then(|| self.tasks.pop_front()).flatten().unwrap_or_default(),
            ..Subagent::default()
        });
        let or_known = |new: String, known| if new.is_empty() { known } else { new };
        let subagent = Subagent {
            id: news.id,
            name: or_known(news.name, known.name),
            task: or_known(news.task, known.task),
            state: if is_stated { news.state } else { known.state },
            tokens: news.tokens.max(known.tokens),
        };
        self.crew.see(subagent.clone(), now);
        self.show(Sight::Subagent(subagent), floor, now);
    }

    /// A prompt does not say which call it is for, so that is found by its title. False if there is no room for `card`.
    pub fn ask(&mut self, title: &str, card: Option<&str>, floor: &mut Floor, now: Duration) -> bool {
        if let Some(waiting) = self.cards.iter_mut().find(|waiting| Some(waiting.key.as_str()) == card) {
            waiting.heard_at = now;
            return true;
        }
        let call = self.open.iter().find(|call| call.title == title && call.state == StepState::Running);
        let call = call.map(|call| call.id.clone());
        self.restate(call.as_deref(), StepState::AwaitingApproval, floor, now);
        let has_room = self.cards.len() < MOST;
        self.cards.extend(card.filter(|_| has_room).map(|key| Waiting { key: key.into(), call, heard_at: now }));
        has_room
    }

    /// With no decision, the terminal goes on asking.
    pub fn decide(&mut self, card: &str, allows: Option<bool>, floor: &mut Floor, now: Duration) {
        let call = self.cards.iter().find(|waiting| waiting.key == card).and_then(|waiting| waiting.call.clone());
        self.drop_cards(|waiting| waiting.key == card);
        if let Some(allows) = allows {
            self.restate(call.as_deref(), if allows { StepState::Running } else { StepState::Blocked }, floor, now);
        }
    }

    pub fn waits_for(&self, card: &str) -> bool {
        self.cards.iter().any(|waiting| waiting.key == card)
    }

    pub fn lapse(&mut self, now: Duration) {
        self.drop_cards(|card| now >= card.heard_at + CARD_LAPSES_AFTER);
    }

    fn restate(&mut self, id: Option<&str>, state: StepState, floor: &mut Floor, now: Duration) {
        if let Some(call) = self.open.iter_mut().find(|call| Some(call.id.as_str()) == id) {
            call.state = state;
            let call = call.clone();
            self.show(Sight::Call(call), floor, now);
        }
    }

    fn drop_cards(&mut self, is_spent: impl Fn(&Waiting) -> bool) {
        self.spent_cards.extend(self.cards.extract_if(.., |card| is_spent(card)).map(|card| card.key));
    }
}

fn push<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() >= MOST {
        list.pop_front();
    }
    list.push_back(item);
}
