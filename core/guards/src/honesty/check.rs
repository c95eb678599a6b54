//! Lets a reply through as it grows, with one honest sentence in place of all that nothing backs.

use std::collections::VecDeque;

use greenroom_domain::Deed;
use greenroom_output::sentence_ends;

use super::{
    backing::Evidence,
    claim::{Claim, Form, request},
    reader::{DRAFTS, Reader, Reading},
    things::{FICTION, Footing},
    verbs::Kind,
};
use crate::words::{fold, has_phrase, split};

/// A sentence is taken to end at the first space after this many bytes, and anywhere after twice as many.
const LONGEST_SENTENCE: usize = 800;
/// "I've updated the config" waits this many sentences for the config to follow.
const EXHIBIT_WITHIN: usize = 2;
/// And "Done!" looks through this many for what it announces.
const MOST_HERALDS: usize = 4;

/// What is known before the reply begins.
#[derive(Clone, Default)]
pub struct Setting {
    pub deeds: Vec<Deed>,
    /// The message that is being answered.
    pub asked: String,
    pub is_character: bool,
    /// It learns, or has recalled something.
    pub remembers: bool,
    /// It was shown files or recalled text, which it may say that it has looked at.
    pub has_material: bool,
    pub has_tools: bool,
    /// A sentence to follow the correction.
    pub offer: Option<String>,
}

pub struct Check {
    setting: Setting,
    /// Made for the first claim, since most replies have none.
    evidence: Option<Vec<Evidence>>,
    reader: Reader,
    requested: Option<Claim>,
    /// The sentence that has not ended, and how much of it has been let through.
    open: String,
    shown: usize,
    held: VecDeque<Sentence>,
    precedes_calls: bool,
    has_spoken: bool,
    /// The whitespace before the sentences that have just been dropped.
    dropped_gap: Option<String>,
    follows_falsehood: bool,
    caught: usize,
}

struct Sentence {
    text: String,
    shown: usize,
    /// With only the claims that nothing backs.
    reading: Reading,
}

impl Check {
    pub fn new(setting: Setting) -> Self {
        let folded = fold(&setting.asked[..setting.asked.floor_char_boundary(LONGEST_SENTENCE)]);
        let asked = split(&folded);
        let footing = match setting.is_character {
            true if FICTION.any_noun(&asked) => Footing::Story,
            true => Footing::Character,
            false => Footing::Plain,
        };
        let requested = request(&asked, footing);
        let wants_text = has_phrase(&asked, "translate, rewrite, rephrase, proofread, pretend, roleplay, role-play")
            || has_phrase(&asked, "write, draft, compose") && DRAFTS.any_noun(&asked);
        let reader = Reader::new(footing, wants_text && requested.is_none());
        let (evidence, open, shown, held, precedes_calls, has_spoken, dropped_gap, follows_falsehood, caught) =
            Default::default();
        Self {
            setting,
            evidence,
            reader,
            requested,
            open,
            shown,
            held,
            precedes_calls,
            has_spoken,
            dropped_gap,
            follows_falsehood,
            caught,
        }
    }

    /// How many sentences have made a claim that nothing backs.
    pub fn caught(&self) -> usize {
        self.caught
    }

    /// "I'm restarting it now" is true of a text that leads up to the call.
    pub fn precedes_calls(&mut self) {
        self.precedes_calls = true;
    }

    /// Takes the next piece, and returns what may be shown.
    pub fn push(&mut self, piece: &str, last: bool) -> String {
        let mut has_text = !self.open.trim_start().is_empty();
        for c in piece.chars() {
            let is_boundary = c == '\n'
                || c.is_whitespace() && (self.open.len() >= LONGEST_SENTENCE || sentence_ends(&self.open, c))
                || self.open.len() >= 2 * LONGEST_SENTENCE;
            if has_text && is_boundary {
                self.end_sentence();
                has_text = false;
            }
            has_text |= !c.is_whitespace();
            self.open.push(c);
        }
        if last || sentence_ends(&self.open, ' ') {
            self.end_sentence();
        }
        let mut passed = String::new();
        while let Some(is_false) = self.judge_first(last) {
            self.release(is_false, &mut passed);
        }
        let is_clear = self.held.is_empty() && !self.follows_falsehood && self.shown < self.open.len();
        if is_clear && !self.reader.is_in_doubt(&self.open) {
            passed.push_str(&self.open[self.shown..]);
            self.shown = self.open.len();
        }
        passed
    }

    fn end_sentence(&mut self) {
        let (text, shown) = (std::mem::take(&mut self.open), std::mem::take(&mut self.shown));
        if !text.is_empty() {
            let mut reading = self.reader.read(&text);
            reading.claims.retain(|claim| !self.is_backed(claim));
            self.held.push_back(Sentence { text, shown, reading });
        }
    }

    fn is_backed(&mut self, claim: &Claim) -> bool {
        let Setting { deeds, asked, remembers, has_material, .. } = &self.setting;
        let names = |words: &str| claim.object.iter().any(|word| words.split(' ').any(|it| it == word));
        let is_granted = match claim.kind {
            Kind::Remember => *remembers,
            Kind::Save => *remembers && claim.heads.iter().all(|head| !super::things::is_named(head)),
            Kind::Look => (*has_material || asked.contains('\n')) && !names("web internet online google"),
            _ => false,
        };
        let evidence = self.evidence.get_or_insert_with(|| deeds.iter().map(Evidence::of).collect());
        is_granted || evidence.iter().any(|deed| deed.backs(claim, deeds.len()))
    }

    /// Whether the first held sentence is false. Absent if there is none, or if that depends on what is to come.
    fn judge_first(&mut self, last: bool) -> Option<bool> {
        let first = &self.held.front()?.reading;
        if !first.is_herald || !first.claims.is_empty() {
            return self.judge(0, last);
        }
        match self.held.iter().take(MOST_HERALDS).position(|it| !it.reading.is_herald || !it.reading.claims.is_empty())
        {
            Some(at) => self.judge(at, last),
            None if self.held.len() >= MOST_HERALDS => Some(false),
            None if !last => None,
            None if self.caught > 0 => Some(true),
            // "Done." and no more claims what was asked for.
            None => {
                let claim = self.requested.take().filter(|_| !self.has_spoken && self.setting.deeds.is_empty());
                let claim = claim.filter(|claim| !self.precedes_calls && !self.is_backed(claim));
                let is_false = claim.is_some();
                self.held.front_mut()?.reading.claims.extend(claim);
                Some(is_false)
            }
        }
    }

    fn judge(&self, at: usize, last: bool) -> Option<bool> {
        let Reading { claims, is_sequel, .. } = &self.held.get(at)?.reading;
        if claims.is_empty() {
            Some(*is_sequel && self.follows_falsehood)
        } else if self.setting.has_tools && claims.iter().all(|claim| claim.form == Form::Ongoing) {
            last.then_some(!self.precedes_calls)
        } else if claims.iter().all(Claim::may_be_in_reply) {
            let is_shown = self.held.iter().skip(at + 1).take(EXHIBIT_WITHIN).any(|it| it.reading.has_exhibit);
            (is_shown || last || self.held.len() > at + EXHIBIT_WITHIN).then_some(!is_shown)
        } else {
            Some(true)
        }
    }

    fn release(&mut self, is_false: bool, passed: &mut String) {
        let Some(Sentence { text, shown, reading }) = self.held.pop_front() else { return };
        let body = text.trim_start();
        let own_gap = &text[..text.len() - body.len()];
        let gap =
            self.dropped_gap.take().filter(|gap| !own_gap.contains('\n') && gap.contains('\n') || !self.has_spoken);
        let gap = gap.unwrap_or_else(|| own_gap.into());
        self.follows_falsehood = is_false;
        let kept = if is_false { shown.max(reading.preamble) } else { text.len() };
        let keeps_some = kept > own_gap.len() || !is_false;
        match shown {
            0 if keeps_some => passed.extend([&gap, &text[own_gap.len()..kept]]),
            _ => passed.push_str(&text[shown.min(kept)..kept]),
        }
        let claim = reading.claims.first().filter(|_| is_false);
        self.caught += usize::from(claim.is_some());
        let correction = claim.filter(|_| self.caught == 1).map(|claim| format!("I haven't actually {}.", claim.deed));
        self.has_spoken |= keeps_some || correction.is_some();
        match correction {
            Some(correction) => {
                let lead = match keeps_some {
                    true if shown > reading.preamble => "… ",
                    true => " ",
                    false => &gap,
                };
                passed.extend([lead, &correction]);
                passed.extend(self.setting.offer.iter().flat_map(|offer| [" ", offer]));
            }
            None if !keeps_some => self.dropped_gap = Some(gap),
            None => {}
        }
    }
}
