//! Applies a report to its session and to the floor.

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::BotKey;
use greenroom_output::{Redactor, split};
use greenroom_turn::{Notice, Step, Subagent};

use super::{
    Event, Report, ToolUse,
    session::{CARD_LAPSES_AFTER, Session},
};
use crate::{
    floor::{Floor, Run},
    sight::{Call, Sight, tidied},
    text::{line, masked},
};

pub const MOST_SESSIONS: usize = 32;
pub const SESSION_LAPSES_AFTER: Duration = Duration::from_secs(30 * 60);
const LONGEST_ID: usize = 128;
const MOST_PROSE: usize = 32;
const MOST_FINAL_MESSAGES: usize = 3;

#[derive(Default)]
pub struct Sessions {
    pub open: BTreeMap<String, Session>,
    /// The keys of cards to withdraw.
    pub spent_cards: Vec<String>,
    /// The keys of cards that came with a bot from another node, and when. Their hooks may yet report here.
    pub adopted_cards: BTreeMap<String, (BotKey, Duration)>,
}

/// A report that is masked and cut, which is too slow to do under a lock.
pub struct Digest {
    pub session: String,
    pub card: Option<String>,
    /// The run that it begins, if it does.
    run: Run,
    bot: BotKey,
    effect: Effect,
    prose: Vec<(String, Option<Sight>)>,
    subagent: Option<(Subagent, bool)>,
    notes: Vec<String>,
}

/// What a report does to its session's run.
enum Effect {
    Nothing,
    Begin,
    Call(Call, Option<String>),
    Ask(String),
    End { unless_delegating: bool },
    Close,
}

impl Digest {
    pub fn of(report: &Report, run: Run, redactor: &Redactor) -> Self {
        let (name, settings) = (&run.name, run.settings);
        let session = format!("{}/{}/{}", report.bot, run.channels[1], id(&report.session));
        let call = |tool: &ToolUse| {
            Call::of(&ToolUse { id: id(&tool.id), ..tool.clone() }.into_step(), settings.tools, redactor)
        };
        let (mut card, mut notes) = (None, Vec::new());
        let effect = match &report.event {
            Event::Opened | Event::Progress | Event::Compacting(_) => Effect::Nothing,
            Event::Prompted(_) => Effect::Begin,
            Event::Tool(tool) => Effect::Call(call(tool), tool.delegates.then(|| line(&tool.subject, 44, redactor))),
            Event::Asking { tool, card: wanted } => {
                card = wanted.as_ref().map(|card| format!("terminal/{}", id(&card.id)));
                Effect::Ask(call(tool).title)
            }
            Event::Notified { text, is_idle } => {
                notes.push(format!("🔔 **{name}**\n> {}", line(text, 500, redactor)));
                if *is_idle { Effect::End { unless_delegating: true } } else { Effect::Nothing }
            }
            Event::Stopped { message, has_subagents } => {
                notes = final_messages(name, message, redactor);
                Effect::End { unless_delegating: *has_subagents }
            }
            Event::Failed(why) => {
                notes.push(format!("⚠️ **{name}** failed\n> {}", line(why, 500, redactor)));
                Effect::End { unless_delegating: false }
            }
            Event::Interrupted => Effect::End { unless_delegating: false },
            Event::Closed => Effect::Close,
        };
        let latest = &report.prose[report.prose.len().saturating_sub(MOST_PROSE)..];
        let prose =
            latest.iter().map(|it| (id(&it.id), Sight::of(&Step::Narration(it.text.clone()), settings, redactor)));
        let subagent = report.subagent.clone().map(|news| {
            let (id, state) = (id(&news.id), news.state.unwrap_or_default().into());
            let subagent = Subagent { id, name: news.name, task: news.task, state, tokens: news.tokens };
            (tidied(&subagent, redactor), news.state.is_some())
        });
        Self { session, card, bot: report.bot.as_str().into(), effect, prose: prose.collect(), subagent, notes, run }
    }
}

impl Sessions {
    /// False if there is no room for the report's card.
    pub fn apply(&mut self, digest: Digest, floor: &mut Floor, now: Duration) -> bool {
        let Digest { session: key, card, run, bot, effect, prose, subagent, notes } = digest;
        if self.open.len() >= MOST_SESSIONS && !self.open.contains_key(&key) {
            let quietest = self.open.iter().min_by_key(|(_, session)| session.heard_at).map(|(key, _)| key.clone());
            quietest.into_iter().for_each(|key| self.close(&key, floor, now));
        }
        if let Some(card) = &card {
            self.adopted_cards.remove(card);
        }
        for (n, text) in notes.into_iter().enumerate() {
            floor.note(&bot, format!("{}/{n}", run.key), Notice::new(run.channels[1], text));
        }
        let session = self.open.entry(key.clone()).or_default();
        session.heard_at = now;
        // What the transcript holds at a prompt is from before it.
        let mut prose: Vec<_> = prose.into_iter().filter(|(id, _)| session.is_news(id)).collect();
        match effect {
            Effect::Begin => {
                prose.clear();
                if !session.has_subagents() {
                    session.end(floor, now);
                }
                session.begin(run, &bot, floor, now);
            }
            // The fleet may have started since the prompt. A subagent begins no run, since nothing would end it.
            Effect::Call(..) | Effect::Ask(_) if subagent.is_none() => session.begin(run, &bot, floor, now),
            _ => {}
        }
        prose.into_iter().filter_map(|(_, sight)| sight).for_each(|sight| session.show(sight, floor, now));
        subagent.into_iter().for_each(|(news, is_stated)| session.subagent(news, is_stated, floor, now));
        match effect {
            Effect::Nothing | Effect::Begin => {}
            Effect::Call(call, task) => session.call(call, task, floor, now),
            Effect::Ask(title) => return session.ask(&title, card.as_deref(), floor, now),
            Effect::End { unless_delegating: true } if session.has_subagents() => {}
            Effect::End { .. } => session.end(floor, now),
            Effect::Close => self.close(&key, floor, now),
        }
        true
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.adopted_cards.is_empty()
    }

    /// Closes the sessions that have gone quiet, and gives the cards to withdraw.
    pub fn sweep(&mut self, floor: &mut Floor, now: Duration) -> Vec<String> {
        let mut quiet = Vec::new();
        for (key, session) in &mut self.open {
            session.lapse(now);
            self.spent_cards.append(&mut session.spent_cards);
            quiet.extend((now >= session.heard_at + SESSION_LAPSES_AFTER).then(|| key.clone()));
        }
        quiet.iter().for_each(|key| self.close(key, floor, now));
        let lapsed = self.adopted_cards.extract_if(.., |_, (_, since)| now >= *since + CARD_LAPSES_AFTER);
        self.spent_cards.extend(lapsed.map(|(key, _)| key));
        std::mem::take(&mut self.spent_cards)
    }

    /// Drops the sessions of bots that have moved, and leaves the cards that they wait for to the next node.
    pub fn let_go(&mut self, is_here: impl Fn(&BotKey) -> bool, floor: &mut Floor, now: Duration) {
        let has_moved = |key: &String, _: &mut Session| key.split_once('/').is_some_and(|it| !is_here(&it.0.into()));
        for (_, mut session) in self.open.extract_if(.., has_moved) {
            self.spent_cards.append(&mut session.spent_cards);
            session.end(floor, now);
        }
        self.adopted_cards.retain(|_, (bot, _)| is_here(bot));
    }

    fn close(&mut self, key: &str, floor: &mut Floor, now: Duration) {
        if let Some(mut session) = self.open.remove(key) {
            session.end(floor, now);
            self.spent_cards.append(&mut session.spent_cards);
        }
    }
}

fn id(given: &str) -> String {
    given.chars().filter(|c| !c.is_control()).take(LONGEST_ID).collect()
}

fn final_messages(name: &str, message: &str, redactor: &Redactor) -> Vec<String> {
    if message.trim().is_empty() {
        return Vec::new();
    }
    let parts = split(&redactor.reply(&format!("🖥️ **{name}**\n{}", masked(message, redactor))));
    let shown = parts.iter().take(MOST_FINAL_MESSAGES).map(|part| part.text.as_str().into());
    shown.chain((parts.len() > MOST_FINAL_MESSAGES).then(|| "… The rest is in the terminal.".into())).collect()
}
