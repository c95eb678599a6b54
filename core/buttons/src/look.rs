//! A card as a message. The limits here add up to less than one.

use greenroom_domain::{
    FROM_ELSEWHERE, UserId,
    ports::{Button, ButtonStyle},
};
use greenroom_output::{Redactor, cut};
use greenroom_turn::Notice;

use crate::{
    card::{Body, Card, Ending, Item},
    text::{plain, unfenced},
};

pub const TITLE: usize = 200;
pub const DETAIL: usize = 1200;
pub const LABEL: usize = 80;
pub const QUESTION: usize = 1000;
pub const ITEMS: usize = 20;
/// Besides the requester.
pub const PINGS: usize = 8;
pub const ATTACHMENT: &str = "arguments.txt";
const ANSWER: usize = 500;
/// For all of a list's items. Their buttons show them too.
const LIST: usize = 1500;

/// What a button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Pick(usize),
    /// Opens the form, and is the form's own action too.
    Type,
    BackOut,
    /// It names the state, and does not toggle, so that two people who tap at once agree.
    Tick(u32, bool),
    Undo,
}

impl Action {
    pub fn id(self, card: &str) -> String {
        match self {
            Self::Pick(option) => format!("cards:{card}:pick:{option}"),
            Self::Type => format!("cards:{card}:type"),
            Self::BackOut => format!("cards:{card}:back"),
            Self::Tick(item, is_done) => format!("cards:{card}:tick:{item}:{is_done}"),
            Self::Undo => format!("cards:{card}:undo"),
        }
    }

    pub fn read(id: &str) -> Option<(&str, Self)> {
        Some(match id.split(':').collect::<Vec<_>>()[..] {
            [_, card, "pick", option] => (card, Self::Pick(option.parse().ok()?)),
            [_, card, "type"] => (card, Self::Type),
            [_, card, "back"] => (card, Self::BackOut),
            [_, card, "tick", item, is_done] => (card, Self::Tick(item.parse().ok()?, is_done.parse().ok()?)),
            [_, card, "undo"] => (card, Self::Undo),
            _ => return None,
        })
    }
}

impl Card {
    pub fn notice(&self, redactor: &Redactor) -> Notice {
        let button = |(action, label, style): (Action, String, _)| Button {
            id: action.id(&self.id),
            label: redactor.reply(&label),
            style,
        };
        let pings = if self.is_open() { self.pings.clone() } else { Vec::new() };
        let buttons = self.actions().into_iter().map(button).collect();
        Notice { buttons, pings, ..Notice::new(self.channel, format!("{}\n{}", self.heading(), self.status())) }
    }

    pub fn actions(&self) -> Vec<(Action, String, ButtonStyle)> {
        use ButtonStyle::{Danger, Primary, Secondary, Success};
        match &self.body {
            _ if !self.is_open() => Vec::new(),
            Body::Approval { options, .. } => (options.iter().enumerate())
                .map(|(n, (label, allows))| (Action::Pick(n), label.clone(), if *allows { Success } else { Danger }))
                .collect(),
            Body::Choice { options, .. } => (options.iter().enumerate())
                .map(|(n, label)| (Action::Pick(n), label.clone(), Primary))
                .chain([(Action::Type, "Other…".into(), Secondary), (Action::BackOut, "Back out".into(), Secondary)])
                .collect(),
            Body::Todo { items, .. } => (items.iter())
                .map(|Item { number, text, is_done }| {
                    let style = if *is_done { Success } else { Secondary };
                    (Action::Tick(*number, !is_done), format!("{number}. {text}"), style)
                })
                .collect(),
            Body::Veto { .. } => vec![(Action::Undo, "Undo".into(), Secondary)],
        }
    }

    fn heading(&self) -> String {
        match &self.body {
            Body::Approval { title, detail, is_attached, .. } => {
                let more = is_attached.then(|| format!("\nThis is only the start. Read all of it in {ATTACHMENT}."));
                format!("🔐 {}{}{}", plain(title, TITLE), code(detail), more.unwrap_or_default())
            }
            Body::Choice { question, .. } => format!("❓ {}", plain(question, QUESTION)),
            Body::Todo { title, items, .. } => {
                let room = LIST / items.len().max(1);
                let line = |Item { number, text, is_done }: &Item| {
                    cut(&format!("\n{} {number}. {}", if *is_done { "✅" } else { "⬜" }, plain(text, room)), room)
                };
                format!("📋 {}{}", plain(title, TITLE), items.iter().map(line).collect::<String>())
            }
            Body::Veto { title, detail } => format!("📝 {}{}", plain(title, TITLE), code(detail)),
        }
    }

    pub fn status(&self) -> String {
        match (&self.ending, &self.body) {
            (None, Body::Todo { items, .. }) => {
                format!("-# {} of {} done", items.iter().filter(|item| item.is_done).count(), items.len())
            }
            (None, Body::Veto { .. }) => format!("-# Can be undone until <t:{}:f>", self.until / 1000),
            (None, _) => {
                let pings: String = self.pings.iter().map(|person| format!("<@{person}> ")).collect();
                format!("{pings}Expires <t:{}:R>.", self.until / 1000)
            }
            (Some(Ending::Picked { option, by }), Body::Approval { options, .. }) => match options.get(*option) {
                Some((label, true)) => format!("✅ {} chose: {}", who(*by), plain(label, LABEL)),
                other => format!("🚫 {} chose: {}", who(*by), plain(other.map_or("", |(label, _)| label), LABEL)),
            },
            (Some(Ending::Picked { option, by }), _) => {
                format!("✅ {} chose: {}", who(*by), plain(self.option(*option), ANSWER))
            }
            (Some(Ending::Typed { text, by }), _) => format!("✅ <@{by}> answered: {}", plain(text, ANSWER)),
            (Some(Ending::BackedOut { by }), _) => format!("↩️ <@{by}> backed out."),
            (Some(Ending::Undone { by }), _) => format!("↩️ Undone by <@{by}>."),
            (Some(Ending::Expired), Body::Todo { .. }) => "⌛ This list has expired.".into(),
            (Some(Ending::Expired), Body::Veto { .. }) => "⌛ The time to undo this has expired.".into(),
            (Some(Ending::Expired), _) => "⌛ This expired with no answer.".into(),
            (Some(Ending::Withdrawn), _) => "➖ Withdrawn: nothing waits for this any more.".into(),
        }
    }

    /// Of a choice.
    pub fn option(&self, option: usize) -> &str {
        match &self.body {
            Body::Choice { options, .. } => options.get(option).map_or("", String::as_str),
            _ => "",
        }
    }
}

fn who(person: UserId) -> String {
    if person == FROM_ELSEWHERE { "An operator at the dashboard".into() } else { format!("<@{person}>") }
}

fn code(detail: &str) -> String {
    if detail.trim().is_empty() { String::new() } else { format!("\n```\n{}\n```", cut(&unfenced(detail), DETAIL)) }
}
