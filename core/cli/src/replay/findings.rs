//! What a replay found, as text and as JSON.

use std::{collections::BTreeMap, fmt::Write, time::Duration};

use greenroom_domain::{BotKey, Message, UnixMs, Verdict, ports::PluginFailure, spec::Fleet};
use greenroom_replay::{DecisionChange, Recording, ReplyChange};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::terminal::counted;

const MOST_LISTED: usize = 50;
const LONGEST_EXCERPT: usize = 160;

pub struct Findings<'a> {
    fleet: &'a Fleet,
    recording: &'a Recording,
    all: bool,
    as_json: bool,
    /// Like `replies`, how many were compared.
    pub decisions: usize,
    pub replies: usize,
    reasons_changed: usize,
    bots: BTreeMap<BotKey, Tally>,
    /// Only the form that was asked for is filled.
    listed_as_text: Vec<String>,
    listed_as_json: Vec<Value>,
}

#[derive(Default, Serialize)]
struct Tally {
    more_answers: usize,
    fewer_answers: usize,
    replies_changed: usize,
}

impl<'a> Findings<'a> {
    pub fn new(fleet: &'a Fleet, recording: &'a Recording, all: bool, as_json: bool) -> Self {
        let (decisions, replies, reasons_changed, bots, listed_as_text, listed_as_json) = Default::default();
        Self {
            fleet,
            recording,
            all,
            as_json,
            decisions,
            replies,
            reasons_changed,
            bots,
            listed_as_text,
            listed_as_json,
        }
    }

    pub fn decision(&mut self, change: DecisionChange) {
        let DecisionChange { message, bot, was, would_be } = &change;
        if change.is_reversal() {
            let tally = self.bots.entry(bot.clone()).or_default();
            let now_answers = would_be.as_ref().is_some_and(|verdict| verdict.answer);
            *if now_answers { &mut tally.more_answers } else { &mut tally.fewer_answers } += 1;
        } else {
            self.reasons_changed += 1;
        }
        if change.is_reversal() || self.all {
            self.list(message, bot, [was, would_be].map(|verdict| (json!(verdict), in_words(verdict.as_ref()))));
        }
    }

    pub fn reply(&mut self, ReplyChange { message, bot, was, would_be }: ReplyChange) {
        self.bots.entry(bot.clone()).or_default().replies_changed += 1;
        let both = |reply: Result<String, PluginFailure>| match reply {
            Ok(text) => (json!({ "text": text }), format!("{text:?}")),
            Err(failure) => (json!({ "failure": failure.to_string() }), format!("nothing: {failure}")),
        };
        self.list(&message, &bot, [was, would_be].map(both));
    }

    pub fn json(&self, took: Duration) -> Value {
        json!({
            "messages": self.recording.traffic().len(),
            "decisions": self.decisions,
            "replies": self.replies,
            "changed": self.changed(),
            "reasons_changed": self.reasons_changed,
            "bots": self.bots,
            "changes": self.listed_as_json,
            "seconds": took.as_secs_f64(),
        })
    }

    pub fn text(&self) -> String {
        let mut traffic = self.recording.traffic();
        let (count, Some(first)) = (traffic.len(), traffic.next()) else {
            return "No traffic has been recorded. `retention.traffic` says for how long it is kept.".into();
        };
        let mut out = self.listed_as_text.concat();
        if !self.all && self.changed() > MOST_LISTED {
            let _ = writeln!(out, "… and {} more, which `--all` lists.\n", self.changed() - MOST_LISTED);
        }
        let (from, to) = (self.time(first.at), self.time(traffic.next_back().unwrap_or(first).at));
        let _ = writeln!(out, "Replayed {}, from {from} to {to}.", counted(count, "message"));
        let shaped: usize = self.bots.values().map(|tally| tally.replies_changed).sum();
        let _ = writeln!(out, "{} of {} would change.", self.changed() - shaped, counted(self.decisions, "decision"));
        if self.replies > 0 {
            let _ = writeln!(out, "{shaped} of {} would change.", counted(self.replies, "reply text"));
        }
        for (bot, Tally { more_answers, fewer_answers, replies_changed }) in &self.bots {
            let parts =
                [(more_answers, "new answer"), (fewer_answers, "lost answer"), (replies_changed, "changed text")];
            let parts: Vec<_> =
                parts.iter().filter(|(count, _)| **count > 0).map(|(count, what)| counted(**count, what)).collect();
            let _ = writeln!(out, "  {bot}: {}", parts.join(", "));
        }
        if self.reasons_changed > 0 {
            let _ = writeln!(out, "{} would stand, for another reason.", counted(self.reasons_changed, "decision"));
        }
        for bot in self.fleet.bots.iter().filter(|bot| self.recording.is_new(&bot.key)) {
            let _ = writeln!(
                out,
                "{} is new: it was taken to see each of its channels, and nobody could mention it.",
                bot.key
            );
        }
        out
    }

    fn changed(&self) -> usize {
        self.bots.values().map(|tally| tally.more_answers + tally.fewer_answers + tally.replies_changed).sum()
    }

    fn list(&mut self, message: &Message, bot: &BotKey, [was, would_be]: [(Value, String); 2]) {
        let Message { id, place, author, text, .. } = message;
        if self.as_json {
            self.listed_as_json.push(json!({
                "message": id, "channel": place.channel, "author": author.id(), "text": text,
                "bot": bot, "was": was.0, "would_be": would_be.0,
            }));
        } else if self.all || self.listed_as_text.len() < MOST_LISTED {
            let channel = match self.fleet.channel_at(place) {
                Some(declared) => format!("#{}", declared.name),
                None if place.is_dm() => "a DM".into(),
                None => format!("channel {}", place.channel),
            };
            let (time, name, text) = (self.time(id.created_at()), &author.person.name, excerpt(text));
            let (was, would_be) = (was.1, would_be.1);
            self.listed_as_text.push(format!(
                "{time}, {channel}, message {id}\n  {name}: {text}\n  {bot}\n    was       {was}\n    would be  {would_be}\n\n"
            ));
        }
    }

    fn time(&self, at: UnixMs) -> String {
        let time = Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(self.fleet.timezone.clone());
        time.strftime("%Y-%m-%d %H:%M").to_string()
    }
}

fn in_words(verdict: Option<&Verdict>) -> String {
    let Some(verdict) = verdict else { return "not in the fleet".into() };
    let by = verdict.plugin.as_ref().map(|plugin| format!(" [{plugin}]")).unwrap_or_default();
    format!("{}: {}{by}", verdict.label(), verdict.explanation())
}

fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
