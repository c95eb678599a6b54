//! What must come of a step. An expectation that could not fail is refused.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_domain::{BotKey, Reason};

use super::case::{Context, Spaces};
use crate::{PluginKind, read::Field, wording::suggest};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expect {
    /// Exactly these bots answer.
    pub answer: Option<BTreeSet<BotKey>>,
    pub reason: BTreeMap<BotKey, Reason>,
    /// Text that a bot's detail contains.
    pub detail: BTreeMap<BotKey, String>,
    /// The whole result.
    pub text: Option<String>,
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
    /// The call fails, with words that contain these.
    pub error: Option<String>,
    /// Exactly this, for the bots named.
    pub state: Spaces,
}

pub(super) fn read(field: &Field, context: &Context) -> Expect {
    let table = field.table();
    let mut expect = Expect::default();
    if matches!(context.kind, Some(PluginKind::Router) | None) {
        let bot = |item: &Field| context.bot(item.word()?, item, item.site());
        table.set_some("answer", &mut expect.answer, |field| Some(field.list(bot)));
        table.set("reason", &mut expect.reason, |field| Some(context.by_bot(field, reason)));
        table.set("detail", &mut expect.detail, |field| Some(context.by_bot(field, fragment)));
    }
    if context.kind != Some(PluginKind::Router) {
        table.set_some("text", &mut expect.text, |field| field.text().map(String::from));
        table.set_list("contains", &mut expect.contains, fragment);
        table.set_list("lacks", &mut expect.lacks, fragment);
    }
    if let Some(error) = table.get("error") {
        if expect != Expect::default() {
            error.complain("cannot go with a result, since a failed call has none", "keep only `state` beside it");
        }
        expect.error = fragment(error);
    }
    table.set("state", &mut expect.state, |field| Some(context.spaces(field)));
    if is_refusal(field) {
        let remedy = "give it a case of its own, with only `name`, `settings` and `expect`";
        table.get("refused").inspect(|it| it.complain("cannot be expected of a step", remedy));
    }
    let is_hollow = |value: &Field| value.is_null() || value.is_empty_map() || value.items().is_empty();
    if expect == Expect::default() && field.is_map() && field.named_entries().iter().all(|(_, it)| is_hollow(it)) {
        field.complain("expects nothing", format!("say what must come of the step, as in {}", example(context)));
    }
    expect
}

pub(super) fn example(context: &Context) -> &'static str {
    match context.kind {
        Some(PluginKind::Router) | None => "`expect: { answer: [ada] }`, or `[]` for silence",
        Some(PluginKind::Persona | PluginKind::Speech) => "`expect: { text: Hello. }`",
    }
}

pub(super) fn is_refusal(field: &Field) -> bool {
    field.is_map() && field.named_entries().iter().any(|(key, _)| *key == "refused")
}

pub(super) fn refusal(field: &Field) -> Option<String> {
    fragment(field.table().get_even_null("refused")?)
}

fn fragment(field: &Field) -> Option<String> {
    match field.text()? {
        "" => field.refuse("is empty, and every text contains that", "give a few of the words"),
        text => Some(text.into()),
    }
}

/// As the metrics spell it, or as `wit/` does.
fn reason(field: &Field) -> Option<Reason> {
    let written = field.word()?.replace('-', "_");
    // Those after `plugin` are the host's own.
    let of_routers = || Reason::ALL.iter().copied().take_while(|it| *it != Reason::Plugin).chain([Reason::Plugin]);
    of_routers().find(|reason| reason.label().eq_ignore_ascii_case(&written)).or_else(|| {
        let labels: Vec<_> = of_routers().map(Reason::label).collect();
        field.refuse("is not a reason that a router can give", suggest(&written, &labels))
    })
}
