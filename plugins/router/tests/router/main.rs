//! The router's rules as cases: a message, and who answers it.

mod chatter;
mod hearing;
mod names;
mod places;
mod robustness;
mod rules;
mod scene;
mod speaking;
mod visible;

use greenroom_plugin::router::{Candidate, Reason, Request};
use greenroom_plugin::{Person, PersonKind};

use crate::scene::Scene;

#[derive(Clone)]
enum Expected {
    /// These bots answer, and no other.
    Answers(Vec<&'static str>),
    /// The first bot answers or not, for this reason. If it is silent, so are the rest.
    First(bool, Reason),
}

fn answers<const N: usize>(bots: [&'static str; N]) -> Expected {
    Expected::Answers(bots.into())
}

fn nobody() -> Expected {
    answers([])
}

fn because(reason: Reason) -> Expected {
    Expected::First(true, reason)
}

fn silent(reason: Reason) -> Expected {
    Expected::First(false, reason)
}

#[track_caller]
fn check(text: &str, expected: Expected) {
    Scene::shared().check(text, expected);
}

#[track_caller]
fn check_each(texts: &[&str], expected: Expected) {
    Scene::shared().check_each(texts, expected);
}

impl Scene {
    #[track_caller]
    fn check(&self, text: &str, expected: Expected) {
        self.check_each(&[text], expected);
    }

    #[track_caller]
    fn check_each(&self, texts: &[&str], expected: Expected) {
        let wrong: Vec<_> = texts.iter().filter_map(|text| self.mismatch(text, &expected)).collect();
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }

    fn mismatch(&self, text: &str, expected: &Expected) -> Option<String> {
        let verdicts = self.route(text);
        assert_eq!(verdicts.len(), self.request.candidates.len());
        let bots = self.request.candidates.iter().zip(&verdicts);
        let answering: Vec<_> = bots.filter(|(_, verdict)| verdict.answer).map(|(c, _)| c.bot.key.as_str()).collect();
        let is_right = match expected {
            Expected::Answers(bots) => answering == *bots,
            Expected::First(true, reason) => verdicts[0].answer && verdicts[0].reason == *reason,
            Expected::First(false, reason) => answering.is_empty() && verdicts[0].reason == *reason,
        };
        (!is_right).then(|| format!("{text:?} is answered by {answering:?}; the first has {:?}", verdicts[0].reason))
    }

    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.request);
        self
    }

    fn with_first(self, change: impl FnOnce(&mut Candidate)) -> Self {
        self.with(|request| change(&mut request.candidates[0]))
    }

    fn by(self, kind: PersonKind) -> Self {
        self.with(|request| request.message.author.kind = kind)
    }

    /// With the ping that Discord adds to a reply.
    fn replying_to(self, id: u64) -> Self {
        let kind = if id < 1000 { PersonKind::FleetBot } else { PersonKind::Human };
        let person = Person { id, name: "someone".into(), kind };
        self.with(|request| {
            request.message.mentions.push(person.clone());
            request.message.replied_to = Some(person);
        })
    }

    /// Closures get an answer, so that a case shows the address alone.
    fn after_questions(self) -> Self {
        self.with(|request| request.candidates.iter_mut().for_each(|candidate| candidate.asked_question = true))
    }
}
