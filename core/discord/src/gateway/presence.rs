//! The presence that a bot should have, and whether Discord has yet to be told.

use greenroom_domain::spec::{Doing, Presence};
use serde_json::{Value, json};

#[derive(Default)]
pub struct WantedPresence {
    wanted: Option<Presence>,
    is_untold: bool,
}

impl WantedPresence {
    /// Returns whether that is news.
    pub fn want(&mut self, presence: Presence) -> bool {
        let is_news = self.wanted.as_ref() != Some(&presence);
        (self.wanted, self.is_untold) = (Some(presence), self.is_untold || is_news);
        is_news
    }

    /// A new session begins as plainly online. A resumed one has what it was last told, perhaps by another process.
    pub fn connected(&mut self, is_new_session: bool) {
        self.is_untold = !is_new_session || self.wanted != Some(Presence::default());
    }

    pub fn take_untold(&mut self) -> Option<Presence> {
        if std::mem::take(&mut self.is_untold) { self.wanted.clone() } else { None }
    }
}

pub fn encode(Presence { status, activity, text }: &Presence) -> Value {
    let activities = text.iter().map(|text| match activity {
        Doing::Playing => json!({ "type": 0, "name": text }),
        Doing::Listening => json!({ "type": 2, "name": text }),
        Doing::Watching => json!({ "type": 3, "name": text }),
        // Discord requires a name, and shows the state.
        Doing::Custom => json!({ "type": 4, "name": "Custom Status", "state": text }),
        Doing::Competing => json!({ "type": 5, "name": text }),
    });
    json!({ "since": null, "activities": Value::from_iter(activities), "status": status.label(), "afk": false })
}
