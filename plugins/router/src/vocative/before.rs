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
        } else if mark.kind == Kind::Colon || matches!(self.text.spelling(mark), "(" | "[") {
            Before::Label
        } else {
            Before::Pause
        }
    }

    fn within_clause(&self, clause: &[Token]) -> Before {
        let [earlier @ .., last] = clause else { return Before::Start };
        if last.kind != Kind::Word {
            return match last.kind {
                Kind::Opaque | Kind::Mention | Kind::Quote => Before::Pause,
                Kind::Syllable | Kind::Katakana => Before::Unclear,
                _ => Before::Governed,
            };
        }
        if PHRASAL_VERBS.strip_end(clause).is_some() {
            return Before::Governed;
        }
        let engages = self.engages(clause);
        if let Some(rest) = CLAUSE_ENDS.strip_end(clause) {
            let verb = rest.last().filter(|_| rest.len() == earlier.len());
            // "is that Ada?", "they call it Ada", "gives me hope".
            let names_it = verb.is_some_and(|verb| verb.is(&GIVING) || (verb.is(&IS) && last.is(&POINTERS)));
            // "the right ada", "a question mark".
            let is_adjective = verb.is_some_and(|word| word.is(&DETERMINERS) && !word.is(&POINTERS))
                && (last.is(&STATES) || self.ordinary);
            // "is there hope?", "do you hope", "I think you will".
            let is_word = self.ordinary
                && (!engages || (last.is(&SUBJECTS) && verb.is_some_and(|verb| self.precedes_subject(verb, rest))));
            return if names_it || is_adjective || is_word { Before::Unclear } else { Before::Clause };
        }
        if self.wants_object(last) || last.is(&SUBJECTS) {
            return Before::Governed;
        }
        // An unknown word ends the clause if it is a noun: "can you check the logs ada", but "can you poke ada".
        let is_verb = earlier
            .last()
            .is_none_or(|word| word.is(&SUBJECTS) || word.is(&MODALS) || word.is(&ADVERBS) || self.precedes_verb(word));
        let follows_article =
            earlier.last().is_some_and(|word| matches!(self.text.spelling(word), "the" | "my" | "this"));
        let is_noun = !is_verb && !last.is(&ROLES) && (!self.ordinary || follows_article);
        if is_noun && engages { Before::Clause } else { Before::Unclear }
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
    fn engages(&self, clause: &[Token]) -> bool {
        let opens =
            |first: &Token| first.is(&QUESTION_WORDS) || first.is(&ORDERS) || first.is(&APPEALS) || is_auxiliary(first);
        self.is_question() || clause.first().is_some_and(opens) || clause.iter().any(|token| token.is(&YOU))
    }

    pub(super) fn wants_object(&self, word: &Token) -> bool {
        [&PREPOSITIONS, &DETERMINERS, &SUBORDINATORS, &TRANSITIVE].iter().any(|set| word.is(set))
            || is_auxiliary(word)
            || self.has_ending(word, "ed")
            || (self.has_ending(word, "ing") && !word.is(&OPENERS) && !self.has_ending(word, "thing"))
    }
}

fn last_clause(tokens: &[Token]) -> &[Token] {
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
