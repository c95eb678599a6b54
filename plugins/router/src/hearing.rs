//! Finds the names that a speech recogniser has spelt as something else.
//!
//! Words are taken for a name when they stand where one addresses somebody, and sound like it. How alike they must
//! sound depends on how clear that place is, and on how good a reason they have to be there as themselves.

use std::cmp::Reverse;
use std::ops::Range;

use greenroom_plugin::router::{self, Request};

use crate::names::{Found, Owner};
use crate::settings::BuiltinRouter;
use crate::sound::{self, Phone, pronounce};
use crate::text::{Kind, Text, Token};
use crate::vocative::{self, Slot};
use crate::words::everyday::{self, Familiarity};
use crate::words::{grammar, speaking};

/// Only so many tokens at each end of a transcript are searched, which bounds the work for a long one.
const REACH: usize = 80;
const MOST_TOKENS: usize = 5;
/// These run into a name that follows them.
const LEADS: [&str; 5] = ["hey", "hi", "okay", "hello", "thanks"];
/// These run into a name from before a "you".
const TAILS: [&str; 5] = ["can", "could", "do", "are", "will"];

pub struct Heard {
    pub tokens: Range<usize>,
    /// With the name that each was taken to be called. Several only if they share it.
    pub owners: Vec<(Owner, String)>,
    pub is_everyday: bool,
    /// How much of the name the words account for, less a multiple of what they get wrong.
    gain: i64,
}

/// Removes from `exact` what turns out to be part of a longer name: Sarah, in "Sarah Feater".
pub fn find(request: &Request, text: &Text, exact: &mut Vec<Found>, settings: &BuiltinRouter) -> Vec<Heard> {
    let (targets, len) = (targets(request), text.tokens.len());
    let starts = (0..len).filter(|start| *start < REACH || start + REACH >= len);
    let spans = starts.flat_map(|start| (start + 1..=len.min(start + MOST_TOKENS)).map(move |end| start..end));
    let mut guesses: Vec<Heard> =
        spans.filter_map(|tokens| Span::new(text, tokens, exact, settings)?.best_of(&targets)).collect();
    guesses.sort_by_key(|guess| (Reverse(guess.gain), guess.tokens.len()));

    let mut heard: Vec<Heard> = Vec::new();
    for guess in guesses {
        let outweighs =
            |name: &Found| name.possessive || guess.gain > i64::from(sound::weight(&say(text, &name.tokens)));
        let is_free = heard.iter().all(|other| !overlap(&other.tokens, &guess.tokens));
        if is_free && exact.iter().filter(|name| overlap(&name.tokens, &guess.tokens)).all(outweighs) {
            exact.retain(|name| !overlap(&name.tokens, &guess.tokens));
            heard.push(guess);
        }
    }
    heard
}

/// A name or a wake variant.
struct Target<'a> {
    owner: Owner,
    /// What the operator is told that the words were taken for.
    name: &'a str,
    words: Vec<String>,
    phones: Vec<Phone>,
    is_variant: bool,
}

/// The bot in focus comes first, and so wins a tie.
fn targets(request: &Request) -> Vec<Target<'_>> {
    let mut candidates: Vec<_> = request.candidates.iter().enumerate().collect();
    candidates.sort_by_key(|(_, candidate)| !candidate.following_up);
    let bots = candidates.into_iter().map(|(index, candidate)| (Owner::Candidate(index), &candidate.bot));
    let mut targets = Vec::new();
    for (owner, bot) in bots.chain(request.others.iter().map(|bot| (Owner::OtherBot, bot))) {
        targets.extend(bot.names.iter().map(|name| Target::new(owner, name, name, false)));
        targets.extend(router::wake_variants(bot).iter().map(|variant| Target::new(owner, &bot.name, variant, true)));
    }
    targets.extend(request.summons.iter().map(|phrase| Target::new(Owner::Summons, phrase, phrase, false)));
    targets.retain(|target| sound::weight(&target.phones) > 0);
    targets
}

impl<'a> Target<'a> {
    fn new(owner: Owner, name: &'a str, spelling: &str, is_variant: bool) -> Self {
        let text = Text::plain(spelling);
        let words: Vec<String> = words(&text, &(0..text.tokens.len())).map(String::from).collect();
        Self { owner, name, phones: pronounce(words.iter().map(String::as_str)), words, is_variant }
    }

    fn between(&self, lead: Option<&str>, tail: Option<&str>) -> Vec<Phone> {
        pronounce(lead.into_iter().chain(self.words.iter().map(String::as_str)).chain(tail))
    }
}

/// Words of the transcript that stand where a name could.
struct Span<'a> {
    text: &'a Text,
    tokens: Range<usize>,
    phones: Vec<Phone>,
    slot: Slot,
    familiarity: Familiarity,
    /// It begins with a greeting or a filler, spelt as one.
    is_led: bool,
}

impl<'a> Span<'a> {
    fn new(text: &'a Text, tokens: Range<usize>, exact: &[Found], settings: &BuiltinRouter) -> Option<Self> {
        let own = &text.tokens[tokens.clone()];
        let is_one_breath = own.iter().all(|token| token.is_word() || token.kind == Kind::Comma);
        (is_one_breath && own.first()?.is_word() && own.last()?.is_word()).then_some(())?;
        let slot = vocative::slot(text, tokens.clone(), settings)?;

        // A name that is spelt right gives way only to a longer one, whose other words are no words.
        let is_exact = |at: &usize| exact.iter().any(|name| !name.possessive && name.tokens.contains(at));
        let is_unknown = |at: usize| everyday::familiarity(text, at..at + 1) == Familiarity::Unknown;
        let mut rest = tokens.clone().filter(|at| !is_exact(at)).peekable();
        if rest.peek().is_none() || (tokens.clone().any(|at| is_exact(&at)) && !rest.all(is_unknown)) {
            return None;
        }
        let is_led = own.len() > 1 && (own[0].is(&speaking::GREETINGS) || own[0].is(&speaking::FILLERS));
        let lead = if is_led { 1 + usize::from(!own[1].is_word()) } else { 0 };
        let familiarity = match everyday::familiarity(text, tokens.clone()) {
            Familiarity::Conversational => Familiarity::Conversational,
            _ => everyday::familiarity(text, tokens.start + lead..tokens.end),
        };
        Some(Self { text, phones: say(text, &tokens), tokens, slot, familiarity, is_led })
    }

    fn best_of(self, targets: &[Target]) -> Option<Heard> {
        let gain = |target: &Target| Some(i64::from(sound::weight(&target.phones)) - 3 * i64::from(self.cost(target)?));
        let scored = targets.iter().filter_map(|target| Some((gain(target)?, target)));
        let (gain, best) = scored.min_by_key(|(gain, _)| Reverse(*gain))?;
        let namesakes = targets.iter().filter(|it| (&it.words, it.is_variant) == (&best.words, best.is_variant));
        // Two bots may share a name, but a mishearing that they share says nothing of which was meant.
        let owners = namesakes.take(if best.is_variant { 1 } else { usize::MAX });
        Some(Heard {
            owners: owners.map(|target| (target.owner, target.name.into())).collect(),
            is_everyday: self.familiarity != Familiarity::Unknown && !best.is_variant,
            tokens: self.tokens,
            gain,
        })
    }

    /// Absent if the words are too far from the target, alone or run together with a neighbour.
    fn cost(&self, target: &Target) -> Option<u32> {
        if target.is_variant && words(self.text, &self.tokens).eq(&target.words) {
            return (self.slot != Slot::Trailing || self.familiarity == Familiarity::Unknown).then_some(0);
        }
        // A variant is one mishearing away already.
        let percent = self.tolerance()? / if target.is_variant { 2 } else { 1 };
        let within = |said: &[Phone], weight: u32| {
            Some(sound::distance(said, &self.phones)).filter(|cost| cost * 100 <= weight * percent)
        };
        let own_weight = sound::weight(&target.phones);
        let is_unknown = self.familiarity == Familiarity::Unknown;
        let opens = self.text.tokens[..self.tokens.start].last().is_none_or(Token::ends_sentence);
        let leads = LEADS.iter().filter(|_| opens && (is_unknown || !self.is_led)).filter_map(|lead| {
            let said = target.between(Some(lead), None);
            // A greeting that was heard as one says nothing of the name after it.
            within(&said, if self.is_led { own_weight } else { sound::weight(&said) })
        });
        let you_follows = self.text.tokens.get(self.tokens.end).is_some_and(|next| next.is(&grammar::YOU));
        let tails = TAILS.iter().filter(|_| you_follows && is_unknown);
        let tails = tails.filter_map(|tail| within(&target.between(None, Some(tail)), own_weight));
        within(&target.phones, own_weight).into_iter().chain(leads).chain(tails).min()
    }

    /// How much of a name's weight may be wrong, in percent.
    fn tolerance(&self) -> Option<u32> {
        match (self.familiarity, self.slot) {
            (Familiarity::Unknown, Slot::Clear) => Some(36),
            (Familiarity::Unknown, Slot::Likely) => Some(26),
            (Familiarity::Unknown, Slot::Trailing) => Some(18),
            (Familiarity::Everyday, Slot::Clear) => Some(27),
            (Familiarity::Everyday, Slot::Likely) => Some(10),
            (Familiarity::GivenName, Slot::Clear) => Some(14),
            (Familiarity::GivenName, Slot::Likely | Slot::Trailing) => Some(10),
            (Familiarity::Everyday, Slot::Trailing) | (Familiarity::Conversational, _) => None,
        }
    }
}

fn words<'a>(text: &'a Text, tokens: &Range<usize>) -> impl Iterator<Item = &'a str> + use<'a> {
    text.tokens[tokens.clone()].iter().filter(|token| token.is_word()).map(|token| text.spelling(token))
}

fn say(text: &Text, tokens: &Range<usize>) -> Vec<Phone> {
    pronounce(words(text, tokens))
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
