//! The order in which the router's rules apply to each candidate.

use greenroom_plugin::PersonKind;
use greenroom_plugin::router::{Candidate, Medium, Reason, Request, RuleAction, Verdict};

use crate::address::Addresses;
use crate::rules::RuleMatcher;
use crate::settings::BuiltinRouter;
use crate::substance::{self, Substance};
use crate::text::Text;

pub fn verdicts(request: &Request, medium: Medium, settings: &BuiltinRouter) -> Vec<Verdict> {
    let message = &request.message;
    let from_bot = message.author.kind != PersonKind::Human;
    let in_group = medium == Medium::Aloud && message.author.kind == PersonKind::FleetBot;
    let read = if medium == Medium::Typed || in_group { Text::of_message } else { Text::of_transcript };
    let mut text = read(&message.text);
    let addresses = Addresses::read(request, &mut text, in_group.then_some(message.author.id), settings);
    let carries_more = !message.attachments.is_empty() || message.has_forward || message.has_embed;
    let reading = Reading {
        request,
        text: &text,
        addresses,
        rules: RuleMatcher::new(request, &text),
        from_bot,
        in_group,
        is_aloud: medium == Medium::Aloud,
        blank: text.tokens.is_empty() && !text.has_blockquote && !carries_more,
        substance: if carries_more { Substance::Content } else { substance::of(&text, from_bot, settings) },
    };
    request.candidates.iter().enumerate().map(|(index, candidate)| reading.verdict(index, candidate)).collect()
}

/// What is known of a message before any one bot is considered.
struct Reading<'a> {
    request: &'a Request,
    text: &'a Text,
    addresses: Addresses<'a>,
    rules: RuleMatcher<'a>,
    from_bot: bool,
    /// A fleet bot said it aloud, which reaches a router only in a group conversation.
    in_group: bool,
    is_aloud: bool,
    blank: bool,
    substance: Substance,
}

impl Reading<'_> {
    fn verdict(&self, index: usize, candidate: &Candidate) -> Verdict {
        if candidate.previous.reason == Reason::Plugin {
            return candidate.previous.clone();
        }
        if self.blank {
            return silent(Reason::Blank, "no visible text and no attachment");
        }
        if let Some(position) = candidate.rules.iter().position(|rule| self.rules.matches(rule)) {
            let answer = candidate.rules[position].action == RuleAction::Answer;
            let detail = format!("rule {} says {}", position + 1, if answer { "answer" } else { "ignore" });
            return Verdict { answer, reason: Reason::Rule, detail };
        }
        let verdict = match self.addresses.of(index, &candidate.bot, self.text) {
            Some((reason, detail)) => answer(reason, detail),
            None => self.without_address(index, candidate),
        };
        // The turn cap ends a group conversation, and a polite phrase does not.
        if verdict.answer && !self.in_group { self.needs_no_answer(candidate).unwrap_or(verdict) } else { verdict }
    }

    fn without_address(&self, index: usize, candidate: &Candidate) -> Verdict {
        let near_miss = || self.addresses.near_miss(index, &candidate.bot);
        if self.in_group && candidate.following_up {
            return match self.addresses.elsewhere(self.text) {
                Some(elsewhere) => silent(Reason::DirectedElsewhere, elsewhere),
                None => answer(Reason::FollowUp, "it has the next turn in the group conversation"),
            };
        }
        if self.from_bot {
            return silent(Reason::NotAddressed, near_miss().unwrap_or("a bot's message needs an address"));
        }
        if self.is_direct() {
            return answer(Reason::DirectMessage, "a direct message needs no address");
        }
        match (self.addresses.elsewhere(self.text), candidate.at_home, candidate.following_up) {
            (elsewhere, false, false) => {
                let detail = near_miss().map(String::from).or(elsewhere);
                silent(Reason::NotAddressed, detail.unwrap_or_else(|| "no mention, reply or name".into()))
            }
            (Some(elsewhere), ..) => silent(Reason::DirectedElsewhere, elsewhere),
            (None, true, _) if self.is_aloud => answer(Reason::Home, "the mic is open"),
            (None, false, true) if self.is_aloud => answer(Reason::FollowUp, "this person has it in focus"),
            (None, true, _) => answer(Reason::Home, "its home channel or its own thread"),
            (None, false, true) => answer(Reason::FollowUp, "it has just answered this person"),
        }
    }

    fn needs_no_answer(&self, candidate: &Candidate) -> Option<Verdict> {
        let closure_is_welcome = candidate.at_home || candidate.asked_question || self.is_direct();
        match (self.substance, self.from_bot) {
            (Substance::Nothing, true) => Some(silent(Reason::Blank, "a bot sent only the address")),
            (Substance::Noise(what), true) => Some(silent(Reason::Noise, ["a bot sent only ", what].concat())),
            (Substance::Closure, true) => Some(silent(Reason::Closure, "a bot only acknowledges or signs off")),
            (Substance::Closure, false) if !closure_is_welcome => {
                Some(silent(Reason::Closure, "only thanks or an acknowledgement, and it had asked nothing"))
            }
            _ => None,
        }
    }

    fn is_direct(&self) -> bool {
        self.request.place.server.is_none()
    }
}

fn answer(reason: Reason, detail: impl Into<String>) -> Verdict {
    Verdict { answer: true, reason, detail: detail.into() }
}

fn silent(reason: Reason, detail: impl Into<String>) -> Verdict {
    Verdict { answer: false, reason, detail: detail.into() }
}
