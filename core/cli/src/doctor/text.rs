//! A check-up as text. What needs doing comes last, where it stays on the screen.

use std::fmt::Write;

use console::style;
use greenroom_doctor::{Difference, Finding, Profile, Report, Verdict, some_of};

use crate::terminal::{counted, harmless};

/// Beyond this, what is well under one heading is only counted.
const MOST_SOUND_LINES: usize = 12;

pub fn render(report: &Report) -> String {
    let mut out = String::new();
    report.alike_bots().iter().for_each(|bots| settings(&mut out, bots));
    if report.bots.len() > 1 {
        differences(&mut out, &report.differences);
    }
    let findings = report.alike_findings();
    for alike in findings.chunk_by(|one, next| one[0].check == next[0].check) {
        section(&mut out, alike);
    }
    let _ = writeln!(out, "\n{} and {}", counted(report.failures, "failure"), counted(report.warnings, "warning"));
    out
}

fn settings(out: &mut String, bots: &[&Profile]) {
    let keys = bots.iter().map(|bot| &bot.bot);
    let _ = writeln!(out, "{}", style(format!("Settings of {}", some_of(keys))).bold());
    for Profile { bot, names, token_env, persona, .. } in bots {
        row(out, bot.as_str(), &format!("answers to {}; token in {token_env}; persona: {persona}", names.join(", ")));
    }
    bots.iter().take(1).flat_map(|bot| &bot.settings).for_each(|(key, value)| row(out, key, value));
    out.push('\n');
}

fn differences(out: &mut String, differences: &[Difference]) {
    let title = if differences.is_empty() { "All bots have the same capabilities" } else { "Where the bots differ" };
    let _ = writeln!(out, "{}", style(title).bold());
    for Difference { setting, values } in differences {
        for (position, holders) in values.iter().enumerate() {
            let label = if position == 0 { *setting } else { "" };
            row(out, label, &format!("{}: {}", some_of(&holders.bots), holders.value));
        }
    }
    out.push('\n');
}

/// Each of `groups` has at least one finding.
fn section(out: &mut String, groups: &[Vec<&Finding>]) {
    let _ = writeln!(out, "{}", style(groups[0][0].check.title()).bold());
    let (sound, unsound) = groups.split_at(groups.partition_point(|alike| alike[0].verdict == Verdict::Ok));
    let shown = if sound.len() > MOST_SOUND_LINES { unsound } else { groups };
    if shown.len() < groups.len() {
        let subjects = sound.iter().flatten().map(|finding| &finding.subject);
        let _ = writeln!(out, "  {} {}", mark(Verdict::Ok), one_line(&some_of(subjects)));
    }
    for alike in shown {
        let Finding { verdict, message, remedy, .. } = alike[0];
        let subjects = some_of(alike.iter().map(|finding| &finding.subject));
        let _ = writeln!(out, "  {} {}: {}", mark(*verdict), one_line(&subjects), one_line(message));
        if let Some(remedy) = remedy {
            let _ = writeln!(out, "          → {}", one_line(remedy));
        }
    }
}

fn mark(verdict: Verdict) -> impl std::fmt::Display {
    match verdict {
        Verdict::Ok => style("ok     ").green(),
        Verdict::Warning => style("warning").yellow(),
        Verdict::Failure => style("FAILED ").red().bold(),
    }
}

fn row(out: &mut String, label: &str, value: &str) {
    let _ = writeln!(out, "  {label:<16} {}", one_line(value));
}

/// A server's or a channel's name must not pass for a line of the report.
fn one_line(text: &str) -> String {
    harmless(&text.replace('\n', " "))
}
