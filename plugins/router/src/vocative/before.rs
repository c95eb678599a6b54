//! What comes before a name.

use super::{Group, is_auxiliary, is_in_clause};
use crate::text::{Kind, Token};
use crate::words::grammar::*;
use crate::words::speaking::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Before {
    /// The start of a sentence, give or take an "ok so".
    Start,
    /// "hey", "thanks".
    Greeting,
    /// A comma or dash in mid-sentence.
    Pause,
    /// A colon or an opening bracket, after which a name may be a value: "owner: Ada".
    Label,
    /// A clause that is complete without the name: "what do you think".
    Clause,
    /// An "and" or "but" that may start a second clause.
    Conjunction,
    /// A word that takes the name as its object or its noun: "ask", "with", "the".
    Governed,
    Unclear,
}

impl Group<'_> {
    pub(super) fn before(&self) -> Before {
        let clause = last_clause(self.before);
        let lead = without_fillers(clause);
        if GREETINGS.strip_end(clause).is_some() || self.is_hailed(clause) {
            return Before::Greeting;
        }
        // "no hope" and "and hope" read as ordinary words, unless more shows otherwise.
        if self.ordinary && clause.last().is_some_and(|last| matches!(self.text.spelling(last), "no" | "and" | "or")) {
            return Before::Unclear;
        }
        match lead {
            [] => self.boundary(&self.before[..self.before.len() - clause.len()]),
            // "To all bots: ...".
            [to] if matches!(self.text.spelling(to), "to" | "for") && self.colon_follows() => Before::Start,
            [first, second] if first.is(&COMPLIMENTS) && !leads_to_noun(second) => Before::Greeting,
            // "can all bots please ...".
            [modal]
                if modal.is(&MODALS) && self.plural && self.after.first().is_some_and(|next| next.is(&GREETINGS)) =>
            {
                Before::Start
            }
            _ if self.text.is_transcript && !self.ordinary && self.is_whole_in_speech(lead) => Before::Clause,
            _ => self.within_clause(lead),
        }
    }

    fn is_hailed(&self, clause: &[Token]) -> bool {
        let doubles_as_adjective =
            clause.last().is_some_and(|last| matches!(self.text.spelling(last), "no" | "true" | "great"));
        HAILS.strip_end(clause).is_some_and(|rest| without_fillers(rest).is_empty())
            && !(self.ordinary && doubles_as_adjective)
    }

    fn colon_follows(&self) -> bool {
        self.after.first().is_some_and(|next| next.kind == Kind::Colon)
    }

    /// `earlier` ends with whatever ended the previous clause.
    fn boundary(&self, earlier: &[Token]) -> Before {
        let [rest @ .., mark] = earlier else { return Before::Start };
        let previous = last_clause(rest);
        let only_fillers = !previous.is_empty() && without_fillers(previous).is_empty();
        if !mark.is_pause() || rest.last().is_none_or(Token::ends_sentence) || only_fillers {
            Before::Start
        } else if self.text.is_transcript && self.is_object_despite(mark, previous) {
            Before::Governed
        } else if mark.kind == Kind::Colon || matches!(self.text.spelling(mark), "(" | "[") {
            Before::Label
        } else {
            Before::Pause
        }
    }

    fn within_clause(&self, clause: &[Token]) -> Before {
        let [earlier @ .., last] = clause else { return Before::Start };
        match last.kind {
            Kind::Word if PHRASAL_VERBS.strip_end(clause).is_some() || last.is(&NAME_ADJECTIVES) => Before::Governed,
            Kind::Word if earlier.len() > 1 && matches!(self.text.spelling(last), "and" | "but") => Before::Conjunction,
            Kind::Word => match CLAUSE_ENDS.strip_end(clause) {
                Some(rest) if rest.len() == earlier.len() => self.known_end(clause, earlier, last),
                Some(_) => Before::Clause,
                None => self.other_end(clause, earlier, last),
            },
            Kind::Opaque | Kind::Mention | Kind::Quote => Before::Pause,
            Kind::Syllable | Kind::Katakana => Before::Unclear,
            _ => Before::Governed,
        }
    }

    /// `last` often ends a clause; this rules out the times when it does not.
    fn known_end(&self, clause: &[Token], earlier: &[Token], last: &Token) -> Before {
        let previous_is = |test: &dyn Fn(&Token) -> bool| earlier.last().is_some_and(test);
        // "they call it Ada", "gives me hope", and "is that Ada?" unlike "what time is it Ada?".
        let names_it = previous_is(&|verb| {
            verb.is(&GIVING) || (verb.is(&IS) && last.is(&POINTERS) && !clause[0].is(&QUESTION_WORDS))
        });
        // "the right Ada", "a question mark".
        let is_adjective = previous_is(&is_article) && (last.is(&STATES) || self.ordinary);
        // "is there hope?", "do you hope", "I think you will".
        let is_subject = last.is(&SUBJECTS) && previous_is(&|word| self.precedes_subject(word, earlier));
        let is_word = self.ordinary && (is_subject || !self.engages(clause));
        if names_it || is_adjective || is_word { Before::Unclear } else { Before::Clause }
    }

    /// Any other word ends a clause as a noun or an adjective: "check the logs ada", unlike "can you poke ada".
    fn other_end(&self, clause: &[Token], earlier: &[Token], last: &Token) -> Before {
        let follows_article = earlier.last().is_some_and(is_article);
        let is_grammar = leads_to_noun(last) || last.is(&SUBJECTS) || last.is(&ROLES);
        if is_grammar || is_auxiliary(last) || (!follows_article && self.wants_object(last)) {
            return Before::Governed;
        }
        let is_verb = earlier
            .last()
            .is_none_or(|word| word.is(&SUBJECTS) || word.is(&MODALS) || word.is(&ADVERBS) || self.precedes_verb(word));
        let is_complete = if self.ordinary {
            follows_article
                && !self.text.was_heard_as_word(self.own)
                && self.engages(clause)
                && !matches!(self.text.spelling(&clause[earlier.len() - 1]), "a" | "any")
        } else {
            follows_article || REMARKS.strip_end(earlier).is_some() || (!is_verb && self.engages(clause))
        };
        if is_complete && !last.is(&ADVERBS) { Before::Clause } else { Before::Unclear }
    }

    /// "are you" and "about you" can end a clause; "do you", "if you" and "is there" cannot.
    fn precedes_subject(&self, word: &Token, clause: &[Token]) -> bool {
        let asks_how =
            clause.first().is_some_and(|first| first.is(&QUESTION_WORDS)) && self.text.spelling(word) == "are";
        !asks_how && (is_auxiliary(word) || word.is(&SUBORDINATORS) || word.is(&TRANSITIVE) || word.is(&FILLERS))
    }

    fn precedes_verb(&self, word: &Token) -> bool {
        matches!(
            self.text.spelling(word),
            "to" | "please" | "pls" | "let's" | "lets" | "don't" | "dont" | "not" | "and"
        )
    }

    /// Whether the clause asks or tells someone something.
    pub(super) fn engages(&self, clause: &[Token]) -> bool {
        let opens =
            |first: &Token| first.is(&QUESTION_WORDS) || first.is(&ORDERS) || first.is(&APPEALS) || is_auxiliary(first);
        self.is_question() || clause.first().is_some_and(opens) || clause.iter().any(|token| token.is(&YOU))
    }

    pub(super) fn wants_object(&self, word: &Token) -> bool {
        leads_to_noun(word)
            || word.is(&TRANSITIVE)
            || is_auxiliary(word)
            || self.is_past(word)
            || (self.has_ending(word, "ing") && !word.is(&OPENERS) && !self.has_ending(word, "thing"))
    }
}

pub(super) fn last_clause(tokens: &[Token]) -> &[Token] {
    &tokens[tokens.iter().rposition(|token| !is_in_clause(token)).map_or(0, |end| end + 1)..]
}

/// Skips what can come before a sentence proper: fillers, mentions, a heading's `#`, an opening quotation mark.
fn without_fillers(mut clause: &[Token]) -> &[Token] {
    while let Some(first) = clause.first() {
        let is_mark = matches!(first.kind, Kind::Mention | Kind::Symbol | Kind::Quote);
        let Some(len) = FILLERS.leads(clause).or(is_mark.then_some(1)) else { break };
        clause = &clause[len..];
    }
    clause
}

/// A determiner that cannot stand without its noun, as "that" and "her" can.
fn is_article(token: &Token) -> bool {
    token.is(&DETERMINERS) && (!token.is(&OBJECTS) || token.is(&YOU))
}

fn leads_to_noun(word: &Token) -> bool {
    [&NAME_ADJECTIVES, &PREPOSITIONS, &SUBORDINATORS, &DETERMINERS].iter().any(|set| word.is(set))
}
