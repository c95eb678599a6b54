//! A request to the router, by default from a human in a shared channel with ada (the countess), bram and hope.

use greenroom_plugin::router::{Candidate, Message, Reason, Request, Router, Verdict};
use greenroom_plugin::{Bot, Call, Moment, Person, PersonKind, Place, from_settings};
use greenroom_router::BuiltinRouter;

#[derive(Clone)]
pub struct Scene {
    pub request: Request,
    pub settings: &'static str,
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
        Self { request, settings: "{}" }
    }

    pub fn route(&self, text: &str) -> Vec<Verdict> {
        let now =
            Moment { unix_ms: 0, year: 1970, month: 1, day: 1, weekday: 4, hour: 0, minute: 0, timezone: "UTC".into() };
        let call = Call { settings: self.settings.into(), now, seed: 0 };
        let mut request = self.request.clone();
        request.message.text = text.into();
        from_settings::<BuiltinRouter>(self.settings).unwrap().route(&call, request).unwrap()
    }
}
