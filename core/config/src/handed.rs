//! What the file hands to other programs. Once the bots are known, none of it may turn out to be a token of theirs.

use std::{cell::RefCell, sync::Arc};

use greenroom_domain::{Secret, spec::BotSpec};

use crate::report::{Report, Site};

/// A shorter token is a stand-in, and would be found inside ordinary words.
const SHORTEST_WITHIN_TEXT: usize = 12;

#[derive(Default)]
pub struct Handed {
    items: RefCell<Vec<Item>>,
    secrets: RefCell<Vec<Secret>>,
}

struct Item {
    site: Site,
    variable: Option<String>,
    value: Secret,
}

impl Handed {
    pub fn note(&self, site: Site, variable: Option<&str>, value: &str) {
        self.items.borrow_mut().push(Item { site, variable: variable.map(String::from), value: Secret::new(value) });
    }

    /// Makes it one of the fleet's secrets.
    pub fn mask(&self, secret: &Secret) {
        let mut secrets = self.secrets.borrow_mut();
        if !secrets.contains(secret) {
            secrets.push(secret.clone());
        }
    }

    pub fn finish(&self, report: &Report, bots: &[Arc<BotSpec>], known: &mut Vec<Secret>) {
        for item in self.items.take() {
            if let Some(bot) = bots.iter().find(|bot| item.gives_away(bot)) {
                let message = format!("{} would hand the token of bots.{} to another program", item.site.key, bot.key);
                report.error(item.site, message, "remove it: only Greenroom itself may act as a bot on Discord");
            }
        }
        let mut secrets = self.secrets.take();
        secrets.retain(|secret| !known.contains(secret));
        known.append(&mut secrets);
    }
}

impl Item {
    fn gives_away(&self, bot: &BotSpec) -> bool {
        let (token, value) = (bot.token.expose(), self.value.expose());
        self.variable.as_ref() == Some(&bot.token_env)
            || (!token.is_empty() && value == token)
            || (token.len() >= SHORTEST_WITHIN_TEXT && value.contains(token))
    }
}
