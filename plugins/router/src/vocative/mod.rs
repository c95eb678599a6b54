//! Tells speaking to a bot from speaking about it, by the words on either side of its name.
//!
//! A name that is spoken to has no part in the sentence's grammar: nothing before it wants an object, and nothing
//! after it wants a subject.

mod after;
mod before;
mod slot;
mod transcript;

use std::ops::Range;

use self::after::After;
use self::before::Before;
pub use self::slot::{Slot, slot};
use crate::names::Found;
use crate::settings::BuiltinRouter;
use crate::text::{Kind, Text, Token};
use crate::words::{grammar, speaking};

/// How many tokens on each side of a name are looked at, which keeps the work linear.
const REACH: usize = 24;

/// For each name found, whether the message speaks to it.
pub fn spoken_to(text: &Text, found: &[Found], settings: &BuiltinRouter) -> Vec<bool> {
    let mut verdicts = Vec::with_capacity(found.len());
    let between = |left: &Found, right: &Found| &text.tokens[left.tokens.end..right.tokens.start];
    let listed = |left: &Found, right: &Found| !left.possessive && joins_list(between(left, right));
    let mut any_so_far = false;
    for list in found.chunk_by(listed) {
        // Two names with a comma between them are more often in two clauses: "Bram, Ada says no".
        let two_clauses = matches!(list, [left, right]
            if between(left, right).iter().any(Token::is_pause) && !is_listed_value(text, left, right));
        for group in list.chunks(if two_clauses { 1 } else { list.len() }) {
            let group_is = Group::new(text, group, settings).is_spoken_to(any_so_far);
            any_so_far |= group_is;
            verdicts.extend(group.iter().map(|name| group_is || has_at_sign(text, name)));
        }
    }
    verdicts
}

/// "our bots (ada, bram)", "online: ada, bram".
fn is_listed_value(text: &Text, left: &Found, right: &Found) -> bool {
    text.tokens[..left.tokens.start].last().is_some_and(|mark| matches!(text.spelling(mark), "(" | ":"))
        && text.tokens.get(right.tokens.end).is_none_or(|next| !next.is_word())
}

fn joins_list(between: &[Token]) -> bool {
    let between = match between {
        [comma, rest @ ..] if comma.kind == Kind::Comma => rest,
        _ => between,
    };
    between.len() == grammar::CONJUNCTIONS.leads(between).unwrap_or(0)
}

/// A typed "@ada" is a mention that was not picked from Discord's list.
fn has_at_sign(text: &Text, name: &Found) -> bool {
    !text.tokens[name.tokens.start].spaced
        && text.tokens[..name.tokens.start].last().is_some_and(|t| text.spelling(t) == "@")
}

/// One name, or a list of names, with its surroundings.
struct Group<'a> {
    text: &'a Text,
    before: &'a [Token],
    own: &'a [Token],
    after: &'a [Token],
    last: &'a Token,
    possessive: bool,
    /// A list or a summons, after which a bare verb need not be an order.
    plural: bool,
    /// The list has a word that was only taken for someone's name.
    guessed: bool,
    /// It may not be a name at all.
    ordinary: bool,
}

impl<'a> Group<'a> {
    fn new(text: &'a Text, names: &[Found], settings: &BuiltinRouter) -> Self {
        let tokens = &text.tokens;
        let (first, last) = (&names[0], &names[names.len() - 1]);
        let own = first.tokens.start..last.tokens.end;
        let span = with_other_people(tokens, own.clone());
        let before = &tokens[span.start.saturating_sub(REACH)..span.start];
        let name = &tokens[last.tokens.clone()];
        let is_everyday = (name.len() == 1 && name[0].is(&grammar::ORDINARY_NAMES))
            || (!last.is_summons && text.was_heard_as_word(name))
            || settings.ordinary_names.iter().any(|phrase| phrase.leads(name) == Some(name.len()));
        let capital_shows_name =
            name[0].capitalised && !text.is_transcript && before.last().is_some_and(Token::is_word);
        let is_list = names.len() > 1 || span != own;
        Self {
            text,
            before,
            own: &tokens[span.clone()],
            after: &tokens[span.end..tokens.len().min(span.end + REACH)],
            last: &tokens[span.end - 1],
            possessive: last.possessive,
            plural: is_list || last.is_summons,
            guessed: span != own,
            ordinary: is_everyday && !capital_shows_name && !is_list,
        }
    }

    /// `follows_address`: the message has already turned to a bot, and so may well turn to another.
    fn is_spoken_to(&self, follows_address: bool) -> bool {
        if self.possessive || self.is_quoted() {
            return false;
        }
        match (self.before(), self.after()) {
            (_, After::Predicate) | (Before::Governed, _) => false,
            (_, After::Appeal) => true,
            (Before::Start | Before::Pause | Before::Clause, After::End) if self.guessed => self.is_question(),
            // "who said that, Ada or Bram?".
            (Before::Pause | Before::Label, After::End) if self.is_choice() => false,
            (Before::Start, After::Pause) if self.ordinary => !self.heads_enumeration(),
            (Before::Conjunction, After::Clause) => follows_address,
            (Before::Start | Before::Greeting, After::End | After::Pause | After::Clause) => true,
            (Before::Greeting, After::Unclear) => !self.ordinary,
            (Before::Pause, After::End | After::Pause) => {
                !self.is_apposition() && (follows_address || !self.is_in_enumeration())
            }
            (Before::Label, After::End) => self.is_question(),
            (Before::Label, After::Pause) => !self.is_in_enumeration(),
            (Before::Pause | Before::Label, After::Clause) => true,
            (Before::Clause, After::End | After::Pause) => true,
            (Before::Clause, After::Clause) => self.after.first().is_some_and(|next| next.is(&grammar::QUESTION_WORDS)),
            _ => false,
        }
    }

    /// A name in quotation marks, or in someone's reported words: `I typed "ada, help"`.
    fn is_quoted(&self) -> bool {
        let is_quote = |token: &Token| token.kind == Kind::Quote;
        if self.before.last().is_some_and(is_quote) && self.after.first().is_some_and(is_quote) {
            return true;
        }
        let Some(mark) = self.before.iter().rposition(is_quote) else { return false };
        let opens = self.before[mark].spaced && self.after.iter().any(is_quote);
        let introduction = self.before[..mark].iter().rfind(|token| !token.is_pause());
        opens && introduction.is_some_and(|word| self.wants_object(word))
    }

    /// "my favourite bot, Ada".
    fn is_apposition(&self) -> bool {
        let [earlier @ .., noun, _] = self.before else { return false };
        noun.is(&grammar::ROLES)
            && earlier.iter().rev().take(3).any(|token| token.is(&grammar::DETERMINERS))
            && !earlier.iter().any(|token| token.is(&grammar::YOU))
    }

    /// "Pascal, Ada, Fortran and C".
    fn is_in_enumeration(&self) -> bool {
        let [comma, rest @ ..] = self.after else { return false };
        let [item, rest @ ..] = &rest[grammar::CONJUNCTIONS.leads(rest).unwrap_or(0)..] else { return false };
        let item_ends = rest.first().is_none_or(|next| !next.is_word() || next.is(&grammar::CONJUNCTIONS));
        let previous = self.before.iter().rfind(|token| token.is_word());
        comma.kind == Kind::Comma && item_ends && could_be_name(item) && previous.is_some_and(could_be_name)
    }

    /// "hope, faith and love".
    fn heads_enumeration(&self) -> bool {
        let [comma, item, and, ..] = self.after else { return false };
        comma.kind == Kind::Comma && could_be_name(item) && and.is(&grammar::CONJUNCTIONS)
    }

    fn is_choice(&self) -> bool {
        self.own.iter().any(|token| self.text.spelling(token) == "or")
            && !self.before.iter().any(|token| token.is(&grammar::YOU))
    }

    fn is_question(&self) -> bool {
        self.after.iter().find(|token| token.ends_sentence()).is_some_and(|end| end.kind == Kind::Question)
    }

    fn is_past(&self, token: &Token) -> bool {
        self.has_ending(token, "ed") && !self.text.spelling(token).ends_with("eed")
    }

    fn has_ending(&self, token: &Token, ending: &str) -> bool {
        let spelling = self.text.spelling(token);
        spelling.len() > ending.len() + 1 && spelling.ends_with(ending)
    }
}

/// Widens a list to take in someone outside the fleet: "Sam and Ada, pick one".
fn with_other_people(tokens: &[Token], mut span: Range<usize>) -> Range<usize> {
    let is_person = |token: &Token| token.kind == Kind::Mention || could_be_name(token);
    if let [earlier @ .., person, and] = &tokens[..span.start]
        && and.is(&grammar::CONJUNCTIONS)
        && is_person(person)
        && earlier.last().is_none_or(|token| !token.is_word() || token.is(&speaking::GREETINGS))
    {
        span.start -= 2;
    }
    if let [and, person, ..] = &tokens[span.end..]
        && and.is(&grammar::CONJUNCTIONS)
        && is_person(person)
    {
        span.end += 2;
    }
    span
}

fn could_be_name(token: &Token) -> bool {
    use {grammar::*, speaking::*};
    let known = [
        &SUBJECTS,
        &OBJECTS,
        &DETERMINERS,
        &ADVERBS,
        &QUESTION_WORDS,
        &GREETINGS,
        &HAILS,
        &FILLERS,
        &APPEALS,
        &OPENERS,
        &ORDERS,
        &PLAIN_VERBS,
        &CLAUSE_ENDS,
    ];
    token.kind == Kind::Word && !known.iter().any(|set| token.is(set))
}

fn is_auxiliary(token: &Token) -> bool {
    [&grammar::MODALS, &grammar::IS, &grammar::DOES, &grammar::PLURAL_AUXILIARIES].iter().any(|set| token.is(set))
}

/// Whether a clause goes on through this token.
fn is_in_clause(token: &Token) -> bool {
    !token.ends_sentence() && !token.is_pause() && token.kind != Kind::Emoji
}
