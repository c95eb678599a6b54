//! What grammar can tell where a speech recogniser has added a comma, or left out a comma or a question mark.

use super::after::{After, first_clause};
use super::before::Before;
use super::{Group, is_auxiliary};
use crate::text::{Kind, Token};
use crate::words::grammar::*;
use crate::words::speaking::*;

impl Group<'_> {
    /// A recogniser that was told the names tends to put a comma after one: "Ada, said it was late".
    pub(super) fn goes_on_as_subject(&self, after_comma: &[Token]) -> bool {
        let clause = first_clause(after_comma);
        let [verb, next, ..] = &clause[clause.iter().take_while(|token| token.is(&ADVERBS)).count()..] else {
            return false;
        };
        let is_own_clause = [&OPENERS, &APPEALS, &ELLIPTICAL].iter().any(|set| set.leads(clause).is_some());
        if is_own_clause || self.is_question() || self.before() != Before::Start {
            false
        } else if is_auxiliary(verb) {
            let is_complement = [&ADVERBS, &STATES, &ORDERS, &PLAIN_VERBS, &TRANSITIVE].iter().any(|set| next.is(set))
                || matches!(self.text.spelling(next), "not" | "a" | "an")
                || self.has_ending(next, "ing")
                || self.is_past(next);
            is_complement && !verb.is(&PLURAL_AUXILIARIES) && !next.is(&SUBJECTS) && !next.is(&POINTERS)
        } else {
            // "Ada, tests are failing" and "Ada, lots of people agree" begin with a noun.
            let is_noun = is_auxiliary(next) || matches!(self.text.spelling(next), "of" | "for" | "please");
            self.is_finite_verb(verb) && !is_noun
        }
    }

    /// And before one: "I got it from, Ada". Only a question may leave such a word without its object.
    pub(super) fn is_object_despite(&self, mark: &Token, clause: &[Token]) -> bool {
        mark.kind == Kind::Comma
            && clause.last().is_some_and(|last| last.is(&NEEDS_OBJECT))
            && !clause.iter().any(|token| token.is(&QUESTION_WORDS))
    }

    /// How the words after a name read, where that differs from typed text.
    pub(super) fn after_in_speech(&self, clause: &[Token]) -> Option<After> {
        let [verb, next, more @ ..] = clause else { return None };
        if verb.is(&SAME_IN_THE_PAST) {
            // "Ada put it there", unlike "Ada set a timer" and "Ada read me the news".
            let is_order = matches!(self.text.spelling(next), "a" | "an" | "me" | "us" | "my" | "your");
            return (!is_order).then_some(After::Unclear);
        }
        let (Some(first), Some(last), true) = (more.first(), more.last(), is_auxiliary(verb)) else { return None };
        if next.is(&DETERMINERS) && (first.is(&SINGLES_OUT) || self.has_ending(first, "est")) && !self.is_question() {
            return Some(After::Predicate);
        }
        // "did Bram leave", "was the train late".
        let is_name = next.capitalised && !self.has_ending(next, "'s") && !first.is(&CONJUNCTIONS);
        let is_definite = matches!(self.text.spelling(next), "the" | "my" | "your" | "our");
        (is_name || (is_definite && more.len() > 1 && last.is(&QUALITIES))).then_some(After::Clause)
    }

    /// Whether a clause is whole without the name that ends its sentence.
    pub(super) fn is_whole_in_speech(&self, clause: &[Token]) -> bool {
        let [first, .., last] = clause else { return false };
        // The question word is the object already: "what should I wear".
        let has_object = matches!(self.text.spelling(first), "what" | "which" | "where")
            && clause.iter().any(|token| token.is(&SUBJECTS))
            && (last.is(&ONE_OBJECT) || !self.wants_object(last));
        // "that was a fine poem".
        let ends_in_noun = matches!(clause, [.., verb, article, _, _]
            if (verb.is(&IS) || verb.is(&REMARKS)) && matches!(self.text.spelling(article), "a" | "an"))
            && !self.wants_object(last);
        self.after.first().is_none_or(Token::ends_sentence)
            && (has_object || ends_in_noun || SPOKEN_ENDS.strip_end(clause).is_some())
    }
}
