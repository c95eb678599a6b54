//! Holds what happened against what was expected.

use std::collections::BTreeSet;

use greenroom_config::plugin_file::{Expect, Spaces};
use greenroom_domain::{BotKey, Decision, Verdict, ports::PluginLoadError};
use serde::Serialize;

use crate::chain::Outcome;

/// Longer text is shown in part.
const SHOWN_CHARS: usize = 2000;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Mismatch {
    /// Such as `answer` or `state.ada`.
    pub what: String,
    pub expected: String,
    pub got: String,
}

pub(super) fn step(expect: &Expect, outcome: &Result<Outcome, String>, kept: &Spaces) -> Vec<Mismatch> {
    let failure_with = |words| format!("a failure with {}", shown(words));
    let mut found = match (outcome, &expect.error) {
        (Err(failure), Some(words)) if failure.contains(words) => Vec::new(),
        (Err(failure), Some(words)) => vec![mismatch("error", failure_with(words), failure)],
        (Err(failure), None) => return vec![mismatch("call", "no failure", failure)],
        (Ok(_), Some(words)) => vec![mismatch("error", failure_with(words), "no failure")],
        (Ok(Outcome::Decisions(decisions)), None) => routing(expect, decisions),
        (Ok(Outcome::Text(text)), None) => shaping(expect, text),
    };
    for (bot, expected) in &expect.state {
        let space = kept.get(bot).cloned().unwrap_or_default();
        if space != *expected {
            found.push(mismatch(format!("state.{bot}"), format!("{expected:?}"), format!("{space:?}")));
        }
    }
    found
}

pub(super) fn refusal(words: &str, error: Option<&PluginLoadError>) -> Vec<Mismatch> {
    let got = match error {
        Some(error) if error.cause.contains(words) => return Vec::new(),
        Some(error) => &error.cause,
        None => "the settings were accepted",
    };
    vec![mismatch("refused", format!("a refusal with {}", shown(words)), got)]
}

pub(super) fn unloaded(error: &PluginLoadError) -> Mismatch {
    mismatch("load", "no refusal", format!("{}; {}", error.cause, error.remedy))
}

fn routing(expect: &Expect, decisions: &[Decision]) -> Vec<Mismatch> {
    let mut found = Vec::new();
    let answering: BTreeSet<_> = decisions.iter().filter(|it| it.verdict.answer).map(|it| it.bot.clone()).collect();
    if let Some(expected) = expect.answer.as_ref().filter(|expected| **expected != answering) {
        let reasons: Vec<_> = decisions.iter().map(|it| format!("{}: {}", it.bot, grounds(&it.verdict))).collect();
        found.push(mismatch("answer", listed(expected), format!("{} ({})", listed(&answering), reasons.join("; "))));
    }
    let mut check = |what: &str, bot: &BotKey, expected: String, holds: &dyn Fn(&Verdict) -> bool| {
        let got = match decisions.iter().find(|it| it.bot == *bot) {
            Some(decision) if holds(&decision.verdict) => return,
            Some(decision) => grounds(&decision.verdict),
            None => "no verdict: the message is its own, or a direct one to another bot".into(),
        };
        found.push(mismatch(format!("{what}.{bot}"), expected, got));
    };
    for (bot, reason) in &expect.reason {
        check("reason", bot, reason.label().into(), &|verdict| verdict.reason == *reason);
    }
    for (bot, words) in &expect.detail {
        check("detail", bot, format!("a detail with {}", shown(words)), &|verdict| verdict.detail.contains(words));
    }
    found
}

fn shaping(expect: &Expect, text: &str) -> Vec<Mismatch> {
    let unequal = expect.text.iter().filter(|whole| *whole != text).map(|whole| ("text", shown(whole)));
    let missing = expect.contains.iter().filter(|words| !text.contains(*words));
    let present = expect.lacks.iter().filter(|words| text.contains(*words));
    let faults = unequal
        .chain(missing.map(|words| ("contains", format!("text with {}", shown(words)))))
        .chain(present.map(|words| ("lacks", format!("text without {}", shown(words)))));
    faults.map(|(what, expected)| mismatch(what, expected, shown(text))).collect()
}

fn mismatch(what: impl Into<String>, expected: impl Into<String>, got: impl Into<String>) -> Mismatch {
    Mismatch { what: what.into(), expected: expected.into(), got: got.into() }
}

fn grounds(verdict: &Verdict) -> String {
    let reason = verdict.reason.label();
    if verdict.detail.is_empty() { reason.into() } else { format!("{reason}, {}", shown(&verdict.detail)) }
}

fn listed(bots: &BTreeSet<BotKey>) -> String {
    format!("[{}]", bots.iter().map(BotKey::as_str).collect::<Vec<_>>().join(", "))
}

/// In quotes, so that spaces and line breaks can be seen.
fn shown(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((cut, _)) => format!("{:?} and {} more bytes", &text[..cut], text.len() - cut),
        None => format!("{text:?}"),
    }
}
