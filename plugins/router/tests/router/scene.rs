//! A request to the router, by default from a human in a shared channel with ada (the countess), bram and hope.

use greenroom_plugin::router::{Candidate, Medium, Message, Reason, Request, Verdict};
use greenroom_plugin::testing::{self, RequestBuilder};
use greenroom_plugin::{Bot, Person, PersonKind, Place};
use greenroom_router::BuiltinRouter;

#[derive(Clone)]
pub struct Scene {
    pub request: Request,
    pub settings: &'static str,
    pub medium: Medium,
    /// Each a bot's key and a wake variant.
    pub wake: Vec<(&'static str, &'static str)>,
}

impl Scene {
    pub fn shared() -> Self {
        Self::of(&[&["ada", "countess"], &["bram"], &["hope"]])
    }

    /// The bots' users are 1, 2, 3..., and their roles 10001, 10002, 10003...
    pub fn of(bots: &[&[&str]]) -> Self {
        let candidate = |(names, id): (&&[&str], u64)| Candidate {
            bot: Bot {
                key: names[0].into(),
                name: names[0].into(),
                names: names.iter().map(|name| name.to_string()).collect(),
                user: Some(id),
                role: Some(10_000 + id),
            },
            at_home: false,
            following_up: false,
            asked_question: false,
            rules: vec![],
            previous: Verdict { answer: false, reason: Reason::NotAddressed, detail: String::new() },
        };
        let request = Request {
            message: Message {
                id: 1,
                author: Person { id: 5000, name: "author".into(), kind: PersonKind::Human },
                from_operator: false,
                text: String::new(),
                attachments: vec![],
                has_forward: false,
                has_embed: false,
                replied_to: None,
                mentions: vec![],
            },
            place: Place { channel: 200, parent: None, server: Some(300), name: None },
            names_anywhere: false,
            summons: ["all bots", "all agents", "every bot"].map(String::from).into(),
            candidates: bots.iter().zip(1..).map(candidate).collect(),
            others: vec![],
        };
        Self { request, settings: "{}", medium: Medium::Typed, wake: vec![] }
    }

    pub fn route(&self, text: &str) -> Vec<Verdict> {
        let mut request = self.request.clone();
        request.message.text = text.into();
        let mut request = Into::<RequestBuilder>::into(request).medium(self.medium);
        for variants in self.wake.chunk_by(|one, other| one.0 == other.0) {
            request = request.wake(variants[0].0, &variants.iter().map(|(_, variant)| *variant).collect::<Vec<_>>());
        }
        testing::router::<BuiltinRouter>(self.settings).unwrap().route(request).unwrap().into()
    }
}
