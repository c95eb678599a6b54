//! Finds where a sentence says that its speaker has done some work, or is doing it.

use super::{
    frame::{HELPERS, frame, is_headline_of_success},
    hedges::is_asserted,
    things::{BOUNDS, Footing, Object, is_named},
    verbs::{Kind, Needs, Verb, verb},
    work::work,
};
use crate::words::{begins, last_clause, lists};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// "I restarted it."
    Own,
    /// "Restarted it."
    Clipped,
    /// "It has been restarted."
    Passive,
    /// "I'm restarting it."
    Ongoing,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: Kind,
    pub form: Form,
    pub verb: &'static Verb,
    /// The words for what was acted on, and the nouns among them.
    pub object: Vec<String>,
    pub heads: Vec<String>,
    /// Completes "I have not".
    pub deed: String,
}

impl Claim {
    /// Whether it would be true of a piece of work that the reply itself holds.
    pub fn may_be_in_reply(&self) -> bool {
        lists! { ON_TEXT = "delete merge switch enable disable revert restore copy clear upgrade migrate share post"; }
        lists! { KEPT = "reminder calendar timer alarm ticket pr role account appointment reservation inbox"; }
        (self.kind == Kind::Change || ON_TEXT.has(self.verb.base)) && !self.heads.iter().any(|it| KEPT.has_noun(it))
    }
}

/// What the earlier sentences say about this one.
#[derive(Clone, Copy)]
pub struct Context {
    pub footing: Footing,
    /// The reply has said that something is done.
    pub is_reporting: bool,
    /// It is an item of a list that is not about the speaker's work.
    pub is_of_others: bool,
}

pub fn claims(words: &[&str], context: Context) -> Vec<Claim> {
    let found = (0..words.len()).filter_map(|at| {
        let (before, rest) = (&words[..at], &words[at + 1..]);
        if is_headline_of_success(before, words[at], rest) && !context.is_of_others {
            return claim(verb("performed")?, Form::Passive, &words[at..=at], context.footing);
        }
        let verb = verb(words[at])?;
        let (form, subject) = frame(verb, before, rest, context)?;
        let claim = match subject {
            Some(subject) => claim(verb, form, &[subject, rest].concat(), context.footing),
            None if begins(rest, "and") && rest.get(1).is_some_and(|next| super::verbs::verb(next).is_some()) => {
                claim(verb, form, &rest[2..], context.footing)
            }
            None if verb.base == "search"
                && before.last().is_some_and(|word| matches!(*word, "a" | "quick" | "web")) =>
            {
                claim(verb, form, &["the", "web"], context.footing)
            }
            None => claim(verb, form, rest, context.footing),
        };
        claim.filter(|_| is_asserted(form, before, rest))
    });
    found.collect()
}

/// Whether more words could make a claim of these.
pub fn may_become_one(words: &[&str], context: Context) -> bool {
    let is_framed = |at: usize| verb(words[at]).and_then(|it| frame(it, &words[..at], &words[at + 1..], context));
    HELPERS.trim_end(words).last() == Some(&"i") || (0..words.len()).any(|at| is_framed(at).is_some())
}

/// The work that a person's message asks for.
pub fn request(words: &[&str], footing: Footing) -> Option<Claim> {
    (0..words.len()).find_map(|at| {
        let verb = verb(words[at]).filter(|verb| verb.base == words[at])?;
        let is_order = last_clause(&words[..at]).last().is_none_or(|it| matches!(*it, "please" | "you" | "and"));
        let is_order = is_order || words[..at].last().is_some_and(|word| word.starts_with('@'));
        claim(verb, Form::Own, &words[at + 1..], footing).filter(|_| is_order)
    })
}

fn claim(verb: &'static Verb, form: Form, rest: &[&str], footing: Footing) -> Option<Claim> {
    let object = Object::at_start_of(rest);
    let kind = work(verb, &object, rest, footing)?;
    let (heads, words) = (object.heads().map(Into::into).collect(), object.words().map(Into::into).collect());
    Some(Claim { kind, form, verb, object: words, heads, deed: deed(verb, kind, rest) })
}

/// In the reply's own words where they are few and fit to be spoken.
fn deed(verb: &Verb, kind: Kind, rest: &[&str]) -> String {
    let is_sayable = |word: &&&str| word.bytes().all(|c| c.is_ascii_lowercase()) && !BOUNDS.has(word);
    let sayable = &rest[..rest.iter().take(6).take_while(is_sayable).count()];
    let named = sayable.iter().position(|word| is_named(word) || matches!(*word, "it" | "them"));
    let goes_on = |word: &&&str| is_named(word) || matches!(**word, "up" | "down" | "off" | "back" | "know");
    match (kind, named) {
        (Kind::Remember, _) => "saved that anywhere".into(),
        (_, Some(at)) => {
            let end = at + 1 + sayable[at + 1..].iter().take_while(goes_on).count();
            format!("{} {}", verb.participle, sayable[..end].join(" "))
        }
        (Kind::Look, None) => "checked that".into(),
        (_, None) if matches!(verb.needs, Needs::Anything | Needs::ThingOrIt) && kind == Kind::Send => {
            "sent that".into()
        }
        (_, None) if matches!(verb.needs, Needs::Anything | Needs::ThingOrIt) => format!("{} that", verb.participle),
        (Kind::Change, None) => "made that change".into(),
        (_, None) => "done that".into(),
    }
}
