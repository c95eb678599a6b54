//! One step of a case: what the plugin is given, by whom, where and when.

use greenroom_domain::{Cue, Medium};
use jiff::{
    ZonedDateTime,
    civil::{self, Date, DateTime, Time},
    tz::TimeZone,
};

use super::{
    case::Context,
    expect::{self, Expect},
    line_of,
};
use crate::{
    PluginKind,
    read::{Field, Table},
    wording::{either, quoted},
};

const MONDAY: Date = civil::date(2026, 1, 5);
const SOMEONE: &str = "sam";
const INPUTS: [&str; 3] = ["message", "prompt", "reply"];

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub line: usize,
    pub input: Input,
    /// A person's name or id, or one of the case's bots.
    pub from: String,
    pub operator: bool,
    pub medium: Medium,
    /// A name or an id. Absent in a direct message.
    pub channel: Option<String>,
    pub now: ZonedDateTime,
    pub seed: u64,
    pub expect: Expect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Message(String),
    Prompt {
        system: String,
        lines: Vec<Said>,
    },
    /// In segments. Never empty.
    Reply(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    pub from: String,
    pub text: String,
}

impl Step {
    /// A step with every optional key absent, that expects nothing.
    pub fn plain(input: Input) -> Self {
        Self {
            line: 1,
            input,
            from: SOMEONE.into(),
            operator: false,
            medium: Medium::Typed,
            channel: Some("lobby".into()),
            now: Clock::new(TimeZone::UTC).now,
            seed: 0,
            expect: Expect::default(),
        }
    }
}

/// Stands still from step to step, until one has `at`.
pub(super) struct Clock {
    now: ZonedDateTime,
}

impl Clock {
    pub fn new(zone: TimeZone) -> Self {
        Self { now: MONDAY.at(12, 0, 0, 0).to_zoned_datetime(zone).unwrap_or_default() }
    }

    fn read(&self, field: &Field) -> Option<ZonedDateTime> {
        let text = field.word()?;
        let time = ["%H:%M", "%H:%M:%S"].into_iter().find_map(|form| Time::strptime(form, text).ok());
        let full = || ["%F %H:%M", "%F %H:%M:%S"].into_iter().find_map(|form| DateTime::strptime(form, text).ok());
        let civil = time.map(|time| MONDAY.to_datetime(time)).or_else(full);
        civil.and_then(|civil| civil.to_zoned_datetime(self.now.time_zone().clone()).ok()).or_else(|| {
            field.refuse("must be a time", r#"write one such as `"23:30"`, `"23:30:15"` or `"2026-01-10 23:30"`"#)
        })
    }
}

pub(super) fn has_input(table: &Table) -> bool {
    INPUTS.into_iter().any(|key| table.get(key).is_some())
}

/// `table` holds the keys of `owner`, which is a step or a case with one step.
pub(super) fn read(owner: &Field, table: &Table, context: &Context, clock: &mut Clock) -> Option<Step> {
    let mut step = Step::plain(Input::Message(String::new()));
    table.set("from", &mut step.from, |field| field.word().map(String::from));
    table.set("operator", &mut step.operator, Field::flag);
    table.set("channel", &mut step.channel, |field| field.word().map(|it| (!field.is_word("dm")).then(|| it.into())));
    table.set("seed", &mut step.seed, |field| field.whole(0..=u64::MAX));
    if matches!(context.kind, Some(PluginKind::Router) | None) {
        table.set("medium", &mut step.medium, medium);
    }
    if let Some(now) = table.read("at", |field| clock.read(field)) {
        clock.now = now;
    }
    let input = input(owner, table, context.kind);
    if context.kind == Some(PluginKind::Router) && context.bots.iter().all(|bot| bot.as_str() == step.from) {
        owner.complain("is from the only bot, so none is left to answer", "add another to `bots`");
    }
    let expect = table.require("expect", &format!("say what must come of it, as in {}", expect::example(context)));
    let expect = expect.map(|field| expect::read(field, context));
    Some(Step { line: line_of(owner), input: input?, now: clock.now.clone(), expect: expect?, ..step })
}

fn input(owner: &Field, table: &Table, kind: Option<PluginKind>) -> Option<Input> {
    let suitable: &[&'static str] = match kind {
        Some(PluginKind::Router) => &["message"],
        Some(PluginKind::Persona) => &["prompt", "reply"],
        Some(PluginKind::Speech) => &["reply"],
        None => &INPUTS,
    };
    let given: Vec<_> = INPUTS.into_iter().filter_map(|key| Some((key, table.get(key)?))).collect();
    match given[..] {
        [] if suitable.iter().any(|key| table.accounts_for(key)) => None,
        [] => owner.refuse("gives the plugin nothing", format!("add {}", either(suitable))),
        [(key, field)] if !suitable.contains(&key) => {
            field.refuse("is not for this kind of plugin", format!("use {}", either(suitable)))
        }
        [("message", field)] => field.text().map(|text| Input::Message(text.into())),
        [("prompt", field)] => Some(prompt(field)),
        [(_, field)] if field.items().is_empty() => field.refuse("is empty", "give a text, or a list of segments"),
        [(_, field)] => Some(Input::Reply(field.list(|segment| segment.text().map(String::from)))),
        [(one, _), (other, _), ..] => {
            owner.refuse(format!("has both {} and {}", quoted(one), quoted(other)), "make them two entries of `steps`")
        }
    }
}

fn medium(field: &Field) -> Option<Medium> {
    let media: [(_, fn() -> Medium); 3] =
        [("typed", || Medium::Typed), ("recorded", || Medium::Recorded), ("aloud", || Medium::Aloud(Cue::default()))];
    field.choice(&media).map(|make| make())
}

fn prompt(field: &Field) -> Input {
    let table = field.table();
    let system = table.read("system", Field::text).unwrap_or_default().into();
    Input::Prompt { system, lines: table.get("lines").map(|lines| lines.list(said)).unwrap_or_default() }
}

fn said(field: &Field) -> Option<Said> {
    let table = field.table();
    let from = table.read("from", Field::word).unwrap_or(SOMEONE).into();
    Some(Said { from, text: table.require("text", "add what was said, as in `text: hello`")?.text()?.into() })
}
