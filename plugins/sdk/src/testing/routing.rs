//! Builds a router's requests, and reads its verdicts.

use std::{fmt::Display, ops::Index};

use super::{
    Harness, bot,
    cast::id,
    host::{self, Hearing},
    person, place,
};
use crate::{
    Needs, Person, PersonKind,
    router::{
        Candidate, Medium, Message, Reason, Request, Router, Verdict,
        bindings::exports::greenroom::policy::routing::Guest,
    },
};

/// Loads a router. `settings` is JSON, as text or from [`json!`](super::json). An error is the plugin's refusal.
pub fn router<Plugin: Router>(settings: impl Display) -> Result<Harness<Plugin>, String> {
    Harness::load(settings.to_string(), |settings| <Plugin as Guest>::check(settings).map(|()| Needs::SEGMENTS))
}

impl<Plugin: Router> Harness<Plugin> {
    /// Fails if the plugin returns an error or the wrong number of verdicts, panics, or misuses its state.
    pub fn route(&mut self, request: impl Into<RequestBuilder>) -> Result<Verdicts, String> {
        let RequestBuilder(request, hearing) = request.into();
        let bots: Vec<_> = request.candidates.iter().map(|candidate| candidate.bot.key.clone()).collect();
        let verdicts = self.run(&bots, |call| {
            host::hearing::set(hearing);
            match <Plugin as Guest>::route(call, request)? {
                verdicts if verdicts.len() == bots.len() => Ok(verdicts),
                verdicts => Err(format!("returned {} verdicts for {} bots", verdicts.len(), bots.len())),
            }
        })?;
        Ok(Verdicts(bots.into_iter().zip(verdicts).collect()))
    }
}

/// A router's verdicts, indexed by a bot's key: `verdicts["ada"].detail`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdicts(Vec<(String, Verdict)>);

impl Verdicts {
    /// The keys of the bots that answer, in the candidates' order.
    pub fn answering(&self) -> Vec<&str> {
        self.0.iter().filter(|(_, verdict)| verdict.answer).map(|(bot, _)| bot.as_str()).collect()
    }
}

/// In the candidates' order.
impl From<Verdicts> for Vec<Verdict> {
    fn from(verdicts: Verdicts) -> Self {
        verdicts.0.into_iter().map(|(_, verdict)| verdict).collect()
    }
}

impl Index<&str> for Verdicts {
    type Output = Verdict;

    #[track_caller]
    fn index(&self, bot: &str) -> &Verdict {
        match self.0.iter().find(|(key, _)| key == bot) {
            Some((_, verdict)) => verdict,
            None => panic!("`{bot}` was no candidate"),
        }
    }
}

/// A message from `sam` in `lobby`, for the candidates `ada` and `bram`. No built-in router runs here, so both are
/// silent until [`to`](RequestBuilder::to) or [`previous`](RequestBuilder::previous) says otherwise.
pub fn message(text: &str) -> RequestBuilder {
    let message = Message {
        id: id("message", text),
        author: person("sam"),
        from_operator: false,
        text: text.into(),
        attachments: Vec::new(),
        has_forward: false,
        has_embed: false,
        replied_to: None,
        mentions: Vec::new(),
    };
    let (summons, candidates, others) = Default::default();
    let request = Request { message, place: place("lobby"), names_anywhere: false, summons, candidates, others };
    RequestBuilder(request, Hearing::default()).bots(&["ada", "bram"])
}

/// Made by [`message`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RequestBuilder(Request, Hearing);

impl RequestBuilder {
    /// A human wrote it.
    pub fn from(self, name: &str) -> Self {
        self.with(|request| request.message.author = person(name))
    }

    /// A bot of the fleet wrote it.
    pub fn from_bot(self, key: &str) -> Self {
        let author = Person { name: bot(key).name, kind: PersonKind::FleetBot, ..person(key) };
        self.with(|request| request.message.author = author)
    }

    /// Its author is an operator.
    pub fn operator(self) -> Self {
        self.with(|request| request.message.from_operator = true)
    }

    /// `dm` is a direct message.
    pub fn channel(self, name: &str) -> Self {
        self.with(|request| request.place = place(name))
    }

    /// It reached the fleet this way, and was not typed.
    pub fn medium(mut self, medium: Medium) -> Self {
        self.1.medium = Some(medium);
        self
    }

    /// This bot's name gets misheard in these ways.
    pub fn wake(mut self, bot: &str, variants: &[&str]) -> Self {
        self.1.wake.insert(bot.into(), variants.iter().map(|&variant| variant.into()).collect());
        self
    }

    /// Replaces the candidates with these, all silent.
    pub fn bots(self, keys: &[&str]) -> Self {
        let candidate = |key: &&str| Candidate {
            bot: bot(key),
            at_home: false,
            following_up: false,
            asked_question: false,
            rules: Vec::new(),
            previous: Verdict { answer: false, reason: Reason::NotAddressed, detail: String::new() },
        };
        self.with(|request| request.candidates = keys.iter().map(candidate).collect())
    }

    /// The plugin before found this bot addressed by name.
    #[track_caller]
    pub fn to(self, bot: &str) -> Self {
        self.previous(bot, Verdict { answer: true, reason: Reason::Name, detail: String::new() })
    }

    /// The plugin before has every candidate answer, for this reason.
    pub fn to_all(self, reason: Reason) -> Self {
        let verdict = Verdict { answer: true, reason, detail: String::new() };
        self.with(|request| request.candidates.iter_mut().for_each(|candidate| candidate.previous = verdict.clone()))
    }

    /// The plugin before gave this verdict.
    #[track_caller]
    pub fn previous(mut self, bot: &str, verdict: Verdict) -> Self {
        match self.0.candidates.iter_mut().find(|candidate| candidate.bot.key == bot) {
            Some(candidate) => candidate.previous = verdict,
            None => panic!("`{bot}` is no candidate; list it in `bots` first"),
        }
        self
    }

    /// Changes anything else.
    pub fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.0);
        self
    }
}

impl From<RequestBuilder> for Request {
    fn from(builder: RequestBuilder) -> Self {
        builder.0
    }
}

impl From<Request> for RequestBuilder {
    fn from(request: Request) -> Self {
        Self(request, Hearing::default())
    }
}
