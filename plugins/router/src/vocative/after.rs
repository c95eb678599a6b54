//! What comes after a name.

use super::{Group, is_auxiliary, is_in_clause};
use crate::text::{Kind, Token};
use crate::words::grammar::*;
use crate::words::speaking::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum After {
    /// The end of the sentence.
    End,
    /// A comma, colon or dash.
    Pause,
    /// Words that can only be said to someone: "can you", "please".
    Appeal,
    /// A clause of its own: "what's up", "the build broke".
    Clause,
    /// Words that take the name as their subject: "is wrong", "said so".
    Predicate,
    Unclear,
}

impl Group<'_> {
    pub(super) fn after(&self) -> After {
        let rest = &self.after[TAILS.leads(self.after).unwrap_or(0)..];
        let Some(next) = rest.first() else { return After::End };
        match next.kind {
            Kind::Stop | Kind::Question | Kind::Newline | Kind::Emoji | Kind::Quote => After::End,
            Kind::Break if matches!(self.text.spelling(next), ")" | "]") => After::End,
            _ if next.is_pause() && self.is_aside(rest) => After::Predicate,
            Kind::Comma if self.text.is_transcript && self.goes_on_as_subject(&rest[1..]) => After::Predicate,
            _ if next.is_pause() => After::Pause,
            _ if APPEALS.leads(rest).is_some() => self.appeal(rest),
            Kind::Word => self.words(first_clause(rest)),
            // Where words are not spaced, a space does a comma's work, and anything else is a particle or a verb.
            Kind::Syllable | Kind::Katakana if next.spaced => After::Pause,
            Kind::Syllable | Kind::Katakana | Kind::Joiner => After::Predicate,
            Kind::Symbol if matches!(self.text.spelling(next), "=" | ">" | "&" | "+") => After::Predicate,
            _ if self.ordinary => After::Unclear,
            _ => After::Clause,
        }
    }

    /// "hope you two are well" and "ada status is red" only look like appeals.
    fn appeal(&self, rest: &[Token]) -> After {
        let len = APPEALS.leads(rest).unwrap_or(0);
        let next = rest.get(len).filter(|next| next.is_word());
        let is_subject = next.is_some_and(|next| next.is(&IS) || matches!(self.text.spelling(next), "are" | "have"));
        let asks_back = rest.get(len + 1).is_some_and(|token| token.is(&YOU) || token.is(&POINTERS));
        if is_subject && !asks_back && (self.ordinary || !rest[0].is(&YOU)) { After::Unclear } else { After::Appeal }
    }

    /// "Ada, our newest bot, is slow" and "Ada (the bot) said so".
    fn is_aside(&self, rest: &[Token]) -> bool {
        let [open, inner @ ..] = rest else { return false };
        let aside = first_clause(inner);
        let [close, outer @ ..] = &inner[aside.len()..] else { return false };
        let outer = first_clause(outer);
        let in_brackets = self.text.spelling(open) == "(";
        let is_set_off = close.kind == open.kind && aside.first().is_some_and(|first| first.is(&ASIDES));
        let is_statement = aside.iter().skip(2).any(|word| is_auxiliary(word) || self.is_finite_verb(word))
            && aside.first().is_some_and(|first| first.is(&DETERMINERS));
        (in_brackets || (is_set_off && !is_statement))
            && !outer.is_empty()
            && !self.is_question()
            && APPEALS.leads(outer).is_none()
            && self.as_name(outer) == After::Predicate
    }

    /// `clause` is not empty.
    fn words(&self, clause: &[Token]) -> After {
        let question = &clause[usize::from(clause[0].is(&QUESTION_WORDS))..];
        if let [verb, subject, ..] = question
            && is_auxiliary(verb)
            && matches!(self.text.spelling(subject), "you" | "u" | "ya" | "y'all" | "yall")
        {
            return After::Appeal;
        }
        let in_speech = (self.text.is_transcript && !self.plural).then(|| self.after_in_speech(clause)).flatten();
        match in_speech.unwrap_or_else(|| self.as_name(clause)) {
            After::Clause if self.ordinary && !self.cannot_follow_word(clause) => After::Unclear,
            after => after,
        }
    }

    /// Whether the clause rules out an everyday reading: "hope what's up", unlike "hope it works" or "will do".
    fn cannot_follow_word(&self, clause: &[Token]) -> bool {
        let [first, rest @ ..] = clause else { return false };
        let second_is = |test: &dyn Fn(&Token) -> bool| rest.first().is_some_and(test);
        if first.is(&QUESTION_WORDS) {
            // "mark what you want" has no inverted verb, as "mark what's the plan" has.
            let has_verb = self.has_ending(first, "s");
            return has_verb
                || self.is_question()
                || !second_is(&|second| second.is(&SUBJECTS) || second.is(&DETERMINERS));
        }
        if self.last.is(&MODALS) {
            return is_auxiliary(first) && second_is(&|second| second.is(&SUBJECTS));
        }
        // Many verbs are nouns too: "hope help is coming", "hope work goes well".
        is_auxiliary(first)
            || (first.is(&ORDERS) && !second_is(&|second| self.is_verb(second)))
            || (first.is(&PLAIN_VERBS) && !second_is(&|second| self.is_finite_verb(second)))
    }

    /// How the clause reads if what precedes it is surely a name.
    fn as_name(&self, clause: &[Token]) -> After {
        // A phrase outranks its first word: "would love", "ever tried".
        if !self.plural && OPENERS.leads(clause).is_some() {
            return After::Clause;
        }
        let adverbs = clause.iter().take_while(|token| token.is(&ADVERBS)).count();
        let [first, rest @ ..] = &clause[adverbs..] else { return After::Unclear };
        let clause = &clause[adverbs..];
        if self.plural {
            return self.after_several(first, rest);
        }
        if first.is(&PLURAL_AUXILIARIES) {
            return After::Clause;
        }
        if is_auxiliary(first) {
            return if self.is_inverted(first, rest) { After::Clause } else { After::Predicate };
        }
        let opens =
            [&QUESTION_WORDS, &YOU, &ORDERS, &PLAIN_VERBS, &OPENERS].iter().any(|set| set.leads(clause).is_some());
        if opens {
            return After::Clause;
        }
        self.unknown_opening(clause, first, rest)
    }

    /// A subject needs a finite verb, so a word of any other form starts a clause, unless it describes the name.
    fn unknown_opening(&self, clause: &[Token], first: &Token, rest: &[Token]) -> After {
        let next = rest.first();
        // In "ada tests are failing" and "ada logs please", the word with the `-s` is a noun.
        let is_noun =
            next.is_some_and(|next| matches!(self.text.spelling(next), "are" | "were" | "aren't" | "please" | "pls"));
        if (self.is_finite_verb(first) || IRREGULAR_PAST.leads(clause).is_some()) && !is_noun {
            return After::Predicate;
        }
        if first.is(&CONJUNCTIONS) || matches!(self.text.spelling(first), "vs" | "versus") {
            let adds_order = next.is_some_and(|next| next.is(&ORDERS) || next.is(&PLAIN_VERBS));
            return if adds_order { After::Clause } else { After::Unclear };
        }
        let engages = self.is_question() || rest.iter().any(|token| token.is(&YOU) || token.is(&APPEALS));
        // "ada in the other channel", "ada down again?", "ada not working".
        let head = next.filter(|_| self.text.spelling(first) == "not").unwrap_or(first);
        let describes = head.is(&PREPOSITIONS) || head.is(&STATES) || self.has_ending(head, "ing");
        if describes && (!engages || rest.iter().all(|token| token.is(&TAILS))) {
            return After::Unclear;
        }
        // "Ada Lovelace", "ada compliance is hard".
        let is_compound = (first.capitalised && self.last.capitalised) || next.is_some_and(|next| self.is_verb(next));
        if is_compound && !engages { After::Predicate } else { After::Clause }
    }

    /// After a list or a summons, only a clear question or order speaks to them.
    fn after_several(&self, first: &Token, rest: &[Token]) -> After {
        let second = rest.first();
        let is_personal = rest.iter().any(|word| word.is(&YOU) || matches!(self.text.spelling(word), "me" | "please"));
        let generalises =
            rest.iter().any(|word| matches!(self.text.spelling(word), "same" | "always" | "twice" | "when"));
        let is_order = ORDERS.leads(self.after).is_some() || first.is(&ORDERS);
        if is_auxiliary(first) {
            if second.is_some_and(|second| second.is(&SUBJECTS)) { After::Clause } else { After::Predicate }
        } else if first.is(&QUESTION_WORDS)
            || first.is(&YOU)
            || (is_order && (!generalises || is_personal))
            || (first.is(&PLAIN_VERBS) && is_personal)
            || (first.is(&OPENERS) && (is_personal || self.is_question()))
        {
            After::Clause
        } else if self.is_finite_verb(first) {
            After::Predicate
        } else {
            After::Unclear
        }
    }

    /// Whether the auxiliary has a subject of its own: "is the build green", unlike "is the best".
    fn is_inverted(&self, verb: &Token, rest: &[Token]) -> bool {
        let [subject, more @ ..] = rest else { return false };
        let is_determiner = subject.is(&DETERMINERS);
        let is_pointer = subject.is(&POINTERS);
        if subject.is(&SUBJECTS) || (verb.is(&MODALS) && (is_determiner || is_pointer)) {
            return true;
        }
        if more.is_empty() {
            return false;
        }
        let is_state = |word: &Token| word.is(&STATES) || self.has_ending(word, "ing") || self.is_past(word);
        if is_pointer {
            return verb.is(&IS) || self.is_question() || more.iter().take(2).any(is_state);
        }
        if is_determiner {
            let is_indefinite = matches!(self.text.spelling(subject), "a" | "an");
            let ends_in_state = more.len() > 1 && more.len() < 5 && more.last().is_some_and(is_state);
            return (self.is_question() && more.len() > 1) || (ends_in_state && !is_indefinite);
        }
        let is_complement = [&ADVERBS, &PREPOSITIONS, &SUBORDINATORS, &IRREGULAR_PAST, &ORDERS, &PLAIN_VERBS]
            .iter()
            .any(|set| subject.is(set));
        // "can cats swim?" and "does python have", unlike "can draw cats?" and "does good work".
        let is_noun = !is_complement && !is_state(subject) && (!verb.is(&MODALS) || self.has_ending(subject, "s"));
        is_noun && (self.is_question() || (verb.is(&DOES) && more[0].is(&PLAIN_VERBS)))
    }

    fn is_verb(&self, word: &Token) -> bool {
        word.is(&IS) || word.is(&DOES) || word.is(&IRREGULAR_PAST) || (self.is_past(word) && !self.ordinary)
    }

    /// By its form: "thinks", "crashed", "wrote".
    pub(super) fn is_finite_verb(&self, word: &Token) -> bool {
        let ends = |ending| self.has_ending(word, ending);
        word.is(&IRREGULAR_PAST) || (ends("s") && !["ss", "us", "is", "'s"].into_iter().any(ends)) || self.is_past(word)
    }
}

pub(super) fn first_clause(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.iter().position(|token| !is_in_clause(token)).unwrap_or(tokens.len())]
}
