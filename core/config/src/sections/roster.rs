//! Who a key can refer to: bots, members and the ledger's agents, which share one set of names.

use std::collections::HashMap;

use greenroom_domain::BotKey;

use super::{channels::declared_bot, names::fold};
use crate::{
    read::Field,
    wording::{quoted, suggest_declared},
};

pub struct Roster<'a> {
    pub bots: Vec<&'a str>,
    members: Vec<&'a str>,
    agents: Vec<&'a str>,
}

type Entries<'e, 'a> = &'e [(&'a str, Field<'a>)];

impl<'a> Roster<'a> {
    pub fn new(bots: Entries<'_, 'a>, members: Entries<'_, 'a>, agents: Entries<'_, 'a>) -> Self {
        let mut taken: HashMap<_, _> = bots.iter().map(|(name, entry)| (fold(name), entry)).collect();
        for (name, entry) in members.iter().chain(agents) {
            if let Some(other) = taken.insert(fold(name), entry) {
                let message = format!("{} has the same name as {}", entry.key, other.key);
                entry.report.error(entry.key_site(), message, "rename one of the two; letter case does not count");
            }
        }
        let [bots, members, agents] = [bots, members, agents].map(|all| all.iter().map(|(name, _)| *name).collect());
        Self { bots, members, agents }
    }

    pub fn bot(&self, field: &Field) -> Option<BotKey> {
        match field.word()? {
            name if self.members.contains(&name) && !self.bots.contains(&name) => field.refuse(
                format!("names {}, which is a member and so not on Discord", quoted(name)),
                "name an entry of `bots`",
            ),
            _ => declared_bot(field, &self.bots),
        }
    }

    pub fn bot_or_member(&self, field: &Field) -> Option<BotKey> {
        self.bot_or(field, &self.members, "member", "members").map(BotKey::from)
    }

    pub fn bot_or_agent(&self, field: &Field) -> Option<String> {
        self.bot_or(field, &self.agents, "ledger agent", "ledger.agents").map(String::from)
    }

    fn bot_or<'f>(&self, field: &Field<'f>, others: &[&str], kind: &str, section: &str) -> Option<&'f str> {
        let (name, all) = (field.word()?, [&self.bots[..], others].concat());
        if all.contains(&name) {
            return Some(name);
        }
        let complaint = format!("names {}, which is neither a bot nor a {kind}", quoted(name));
        field.refuse(complaint, suggest_declared(name, section, &all))
    }
}
