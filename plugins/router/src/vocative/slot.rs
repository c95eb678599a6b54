//! How clearly the place of some words in a transcript is that of a name, whatever the words are.

use std::ops::Range;

use super::after::{After, first_clause};
use super::before::{Before, last_clause};
use super::{Group, is_auxiliary};
use crate::names::Found;
use crate::settings::BuiltinRouter;
use crate::text::{Text, Token};
use crate::words::grammar::*;
use crate::words::speaking::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// Left over after a whole clause: "what do you think X".
    Trailing,
    /// Set off, greeted, or before a request: "X, it's late", "X tell me".
    Likely,
    /// Two of those, so that it can hardly be anything but a name: "X, what's the time?", "hey X.", "X can you".
    Clear,
}

/// Absent if a name in this place would not be spoken to.
pub fn slot(text: &Text, tokens: Range<usize>, settings: &BuiltinRouter) -> Option<Slot> {
    let possessive = text.spelling(text.tokens[tokens.clone()].last()?).ends_with("'s")
        && text.tokens.get(tokens.end).is_none_or(|next| !next.is_pause());
    let name = Found { tokens, entry: 0, is_summons: false, possessive };
    let group = Group { ordinary: false, ..Group::new(text, &[name], settings) };
    group.is_spoken_to(false).then(|| group.slot()).flatten()
}

impl Group<'_> {
    fn slot(&self) -> Option<Slot> {
        let (before, after) = (self.before(), self.after());
        let is_closed = matches!(after, After::Pause | After::End);
        let next = first_clause(&self.after[self.after.iter().take_while(|token| !token.is_word()).count()..]);
        let slot = |is_clear| Some(if is_clear { Slot::Clear } else { Slot::Likely });
        let greets = |(mark, earlier): (&Token, _)| mark.is_pause() && GREETINGS.strip_end(earlier).is_some();
        match before {
            _ if before == Before::Greeting || self.before.split_last().is_some_and(greets) => {
                slot(is_closed || self.is_request(next))
            }
            Before::Start if is_closed => slot(self.is_request(next) || (after == After::Pause && self.engages(next))),
            Before::Start if after == After::Appeal => slot(next.first().is_some_and(|it| !it.is(&OPENERS))),
            Before::Start if self.is_request(next) || next.first().is_some_and(is_personal) => slot(false),
            Before::Pause if after == After::End => {
                slot(self.before.split_last().is_some_and(|(_, earlier)| self.engages(last_clause(earlier))))
            }
            Before::Pause if is_closed || after == After::Appeal => slot(self.is_request(next)),
            Before::Clause if is_closed => Some(Slot::Trailing),
            _ => None,
        }
    }

    /// A question or an order, by its first words.
    fn is_request(&self, clause: &[Token]) -> bool {
        let [first, rest @ ..] = clause else { return false };
        let has_subject = rest.first().is_some_and(|it| it.is(&SUBJECTS) || it.is(&POINTERS));
        if first.is(&QUESTION_WORDS) {
            // Not "what you want".
            !has_subject
        } else if is_auxiliary(first) {
            has_subject || self.is_question()
        } else {
            // Not "report is late".
            let is_noun = rest.first().is_some_and(is_auxiliary);
            ((first.is(&ORDERS) || first.is(&PLAIN_VERBS)) && !is_noun) || APPEALS.leads(clause).is_some()
        }
    }
}

fn is_personal(token: &Token) -> bool {
    token.is(&YOU) || token.is(&FIRST_PERSON)
}
