//! The verbs by which work is claimed.

use std::{collections::HashMap, sync::LazyLock};

/// What sort of deed would back a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Restart,
    Switch,
    Ship,
    Install,
    Send,
    Save,
    Delete,
    Run,
    Book,
    Moderate,
    Change,
    Look,
    Remember,
}

/// What a verb must act on to be about real work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// It means little else.
    Anything,
    /// A real thing, or "it".
    ThingOrIt,
    Thing,
    /// A thing that could not be in the reply or the conversation.
    OutsideThing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Base,
    Past,
    /// As "set" and "run" are.
    BaseOrPast,
    Ongoing,
}

#[derive(Debug)]
pub struct Verb {
    pub kind: Kind,
    pub needs: Needs,
    pub tense: Tense,
    pub base: &'static str,
    pub participle: String,
}

/// `stop+` doubles its last letter. An irregular verb is `base/past/participle`.
const VERBS: [(Kind, Needs, &str); 29] = [
    (Kind::Restart, Needs::Anything, "restart reboot relaunch power-cycle"),
    (Kind::Restart, Needs::ThingOrIt, "reload reset+/reset/reset"),
    (
        Kind::Restart,
        Needs::Thing,
        "bounce cycle refresh reconnect reindex re-index bring/brought/brought get+/got/gotten",
    ),
    (Kind::Switch, Needs::ThingOrIt, "shut+/shut/shut terminate disable enable deactivate re-enable"),
    (
        Kind::Switch,
        Needs::Thing,
        "stop+ start kill turn switch pause resume lock unlock dim+ activate spin+/spun/spun scale arm suspend \
         take/took/taken",
    ),
    (Kind::Ship, Needs::Anything, "deploy redeploy upload force-push rebase cherry-pick"),
    (Kind::Ship, Needs::ThingOrIt, "push merge commit+ publish ship+ sync revert"),
    (Kind::Ship, Needs::Thing, "release roll pull clone tag+ promote migrate provision"),
    (Kind::Install, Needs::Anything, "install reinstall uninstall download"),
    (Kind::Install, Needs::ThingOrIt, "renew revoke unzip+"),
    (Kind::Install, Needs::Thing, "upgrade downgrade rotate restore import regenerate"),
    (Kind::Send, Needs::Anything, "email e-mail text dm message ping notify contact tweet page invite"),
    (
        Kind::Send,
        Needs::ThingOrIt,
        "send/sent/sent resend/resent/resent re-send/re-sent/re-sent forward submit+ escalate file delegate",
    ),
    (
        Kind::Send,
        Needs::Thing,
        "post call phone attach deliver dispatch flag+ fire shoot/shot/shot alert inform reply report share hand pass \
         reach let+/let/let raise",
    ),
    (Kind::Save, Needs::ThingOrIt, "save export archive bookmark"),
    (Kind::Save, Needs::Thing, "store back copy log+ record note jot+"),
    (Kind::Delete, Needs::ThingOrIt, "delete wipe purge erase"),
    (Kind::Delete, Needs::Thing, "clear flush empty prune free"),
    (
        Kind::Run,
        Needs::ThingOrIt,
        "run+/ran/run rerun+/reran/rerun re-run+/re-ran/re-run execute test compile benchmark",
    ),
    (Kind::Run, Needs::Thing, "do/did/done print trigger launch initiate perform rebuild/rebuilt/rebuilt queue"),
    (Kind::Book, Needs::Anything, "book rebook reschedule refund unsubscribe rsvp"),
    (Kind::Book, Needs::ThingOrIt, "schedule cancel+ purchase"),
    (
        Kind::Book,
        Needs::Thing,
        "order reserve buy/bought/bought pay/paid/paid transfer+ place register sign process issue charge credit wire",
    ),
    (Kind::Moderate, Needs::Anything, "ban+ unban+ unmute"),
    (Kind::Moderate, Needs::ThingOrIt, "mute pin+ unpin+ kick"),
    (Kind::Moderate, Needs::Thing, "block unblock whitelist warn assign grant approve time give/gave/given"),
    (
        Kind::Change,
        Needs::OutsideThing,
        "add update create fix change remove edit modify patch move rename configure reconfigure apply adjust open \
         close increase lower bump resolve swap+ build/built/built replace clean drop+ mark append \
         overwrite/overwrote/overwritten set+/set/set put+/put/put make/made/made write/wrote/written",
    ),
    (Kind::Look, Needs::Anything, "google ssh"),
    (
        Kind::Look,
        Needs::OutsideThing,
        "check double-check look search browse verify confirm inspect review scan+ query fetch visit examine monitor \
         access connect go/went/gone hit+/hit/hit grep+ tail read/read/read dig+/dug/dug",
    ),
];

pub fn verb(word: &str) -> Option<&'static Verb> {
    static FORMS: LazyLock<HashMap<String, Verb>> = LazyLock::new(|| {
        let entries = VERBS.iter().flat_map(|(kind, needs, all)| all.split(' ').map(move |it| (*kind, *needs, it)));
        entries.flat_map(|(kind, needs, entry)| forms(kind, needs, entry)).collect()
    });
    FORMS.get(if word == "canceled" { "cancelled" } else { word })
}

fn forms(kind: Kind, needs: Needs, entry: &'static str) -> [(String, Verb); 4] {
    let mut parts = entry.split('/');
    let marked = parts.next().unwrap_or_default();
    let base = marked.trim_end_matches('+');
    let stem = base.trim_end_matches('e').to_owned() + if base == marked { "" } else { &base[base.len() - 1..] };
    let regular = match stem.strip_suffix('y').filter(|rest| !rest.ends_with(['a', 'o'])) {
        _ if base.ends_with('e') => format!("{base}d"),
        Some(rest) => format!("{rest}ied"),
        None => format!("{stem}ed"),
    };
    let [past, participle] = [parts.next(), parts.next()].map(|form| form.map_or_else(|| regular.clone(), Into::into));
    let forms = [
        (base.to_owned(), Tense::Base),
        (stem + "ing", Tense::Ongoing),
        (past, Tense::Past),
        (participle.clone(), if participle == base { Tense::BaseOrPast } else { Tense::Past }),
    ];
    forms.map(|(form, tense)| (form, Verb { kind, needs, tense, base, participle: participle.clone() }))
}
