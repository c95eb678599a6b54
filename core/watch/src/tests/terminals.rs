//! Sessions: where their runs begin and end, and their limits.

use super::*;
use crate::terminal::{
    Card, Event, Prose, Report, State, SubagentNews, ToolUse,
    mirror::{Digest, MOST_SESSIONS, SESSION_LAPSES_AFTER, Sessions},
};

#[derive(Default)]
struct Terminal {
    channel: Channel,
    sessions: Sessions,
    reports: usize,
}

impl Terminal {
    fn report(&mut self, event: Event, change: impl FnOnce(&mut Report)) -> String {
        let (session, title, prose, subagent) = Default::default();
        let mut report = Report { bot: "ada".into(), channel: "1".into(), session, title, event, prose, subagent };
        change(&mut report);
        self.reports += 1;
        let digest = Digest::of(&report, run(&self.reports.to_string(), ALL), &redactor());
        assert!(self.sessions.apply(digest, &mut self.channel.floor, self.channel.now));
        self.channel.pass(4000).join("\n")
    }

    fn tell(&mut self, event: Event) -> String {
        self.report(event, |_| {})
    }

    fn sweep(&mut self, after: Duration) -> Vec<String> {
        self.channel.now += after;
        self.sessions.sweep(&mut self.channel.floor, self.channel.now)
    }
}

fn bash(state: State) -> ToolUse {
    ToolUse { id: "1".into(), name: "Bash".into(), subject: "ls".into(), state, ..ToolUse::default() }
}

fn asking(id: &str) -> Event {
    Event::Asking { tool: bash(State::Running), card: Some(Card { id: id.into(), detail: String::new() }) }
}

fn stopped(message: &str, has_subagents: bool) -> Event {
    Event::Stopped { message: message.into(), has_subagents }
}

#[test]
fn prose_is_shown_once_and_none_from_before_the_prompt() {
    let mut terminal = Terminal::default();
    let prose = |texts: &[&str]| texts.iter().map(|&text| Prose { id: text.into(), text: text.into() }).collect();
    terminal.report(Event::Prompted(String::new()), |it| it.prose = prose(&["old"]));
    terminal.report(Event::Progress, |it| it.prose = prose(&["old", "one"]));
    let shown = terminal.report(stopped("Done.", false), |it| it.prose = prose(&["old", "one", "two"]));
    assert_eq!(shown, "💭 **Ada**\n> one\n> two\n🖥️ **Ada**\nDone.");
}

#[test]
fn a_run_lasts_while_its_subagents_do() {
    let mut terminal = Terminal::default();
    let news = |state, tokens| Some(SubagentNews { id: "a".into(), state, tokens, ..SubagentNews::default() });
    terminal.tell(Event::Tool(ToolUse { delegates: true, ..bash(State::Running) }));
    terminal.report(Event::Progress, |it| it.subagent = news(Some(State::Running), 0));
    assert!(terminal.tell(stopped("", true)).contains("▸ ls · "));
    terminal.report(Event::Progress, |it| it.subagent = news(Some(State::Done), 7));
    terminal.report(Event::Progress, |it| it.subagent = news(None, 0));
    let shown = terminal.tell(stopped("", false));
    assert!(shown.contains("✓ ls · 8s · 7 tokens") && !shown.contains('⏳'), "{shown}");
}

#[test]
fn a_card_is_withdrawn_when_the_terminal_has_decided_or_the_hook_has_gone() {
    let mut terminal = Terminal::default();
    terminal.tell(Event::Tool(bash(State::Running)));
    assert!(terminal.tell(asking("a")).contains("? Bash ls (awaits approval)"));
    for _ in 0..5 {
        terminal.tell(asking("a"));
        assert_eq!(terminal.sweep(Duration::from_secs(10)), NOTHING);
    }
    terminal.tell(Event::Tool(bash(State::Done)));
    assert_eq!(terminal.sweep(Duration::ZERO), ["terminal/a"]);
    terminal.tell(asking("b"));
    assert_eq!(terminal.sweep(Duration::from_secs(30)), ["terminal/b"]);
}

#[test]
fn sessions_are_bounded_and_a_quiet_one_stops_showing_work() {
    let mut terminal = Terminal::default();
    for n in 0..MOST_SESSIONS + 3 {
        terminal.report(Event::Prompted(String::new()), |it| it.session = n.to_string());
    }
    assert_eq!((terminal.sessions.open.len(), terminal.channel.messages.len()), (MOST_SESSIONS, MOST_SESSIONS));
    terminal.sweep(SESSION_LAPSES_AFTER);
    assert_eq!(terminal.channel.pass(1000), NOTHING);
    assert!(terminal.sessions.open.is_empty());
}

#[test]
fn a_long_final_message_is_cut() {
    let mut terminal = Terminal::default();
    let shown = terminal.tell(stopped(&"A line.\n".repeat(50_000), false));
    assert!(terminal.channel.messages.len() == 4 && shown.ends_with("The rest is in the terminal."));
}
