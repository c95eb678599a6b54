//! Whom a message mentions: what its text names, narrowed by `allowed_mentions` and the author's permissions.

use super::{AccountKind, Message, Permission, World};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pings {
    /// With the author replied to, if the reply pings.
    pub users: Vec<u64>,
    pub roles: Vec<u64>,
    /// `@everyone` or `@here`.
    pub everyone: bool,
}

pub struct AllowedPings {
    pub users: Allowed,
    pub roles: Allowed,
    pub everyone: bool,
    pub replied_user: bool,
}

pub enum Allowed {
    All,
    Only(Vec<u64>),
}

impl AllowedPings {
    pub fn all_in_text(replied_user: bool) -> Self {
        Self { users: Allowed::All, roles: Allowed::All, everyone: true, replied_user }
    }
}

impl Allowed {
    fn admits(&self, id: u64) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(&id),
        }
    }
}

impl World {
    pub fn pings(&self, message: &Message, allowed: &AllowedPings) -> Pings {
        let is = |id, test: fn(AccountKind) -> bool| self.accounts.get(&id).is_some_and(|account| test(account.kind));
        let is_webhook = |kind| matches!(kind, AccountKind::Webhook { .. });
        let is_user = |kind| matches!(kind, AccountKind::Human | AccountKind::Bot);
        let pings_groups =
            is(message.author, is_webhook) || self.may(message.author, message.channel, Permission::MentionEveryone);
        let server = self.server_of(message.channel).filter(|_| pings_groups);

        let named = tagged(&message.text, "<@").chain(tagged(&message.text, "<@!"));
        let replied = message.reply_to().filter(|_| allowed.replied_user).and_then(|id| self.message(id).ok());
        let users = named.filter(|id| allowed.users.admits(*id)).chain(replied.map(|replied| replied.author));
        let roles = tagged(&message.text, "<@&").filter(|id| allowed.roles.admits(*id));
        let names_everyone = ["@everyone", "@here"].iter().any(|word| message.text.contains(word));
        Pings {
            users: distinct(users.filter(|id| is(*id, is_user))),
            roles: distinct(roles.filter(|id| server.is_some_and(|server| server.roles.contains_key(id)))),
            everyone: names_everyone && allowed.everyone && server.is_some(),
        }
    }
}

/// The ids written as `{opening}123>`.
fn tagged<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = u64> + 'a {
    let insides = text.split(opening).skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    insides.filter(|inside| inside.bytes().all(|byte| byte.is_ascii_digit())).filter_map(|digits| digits.parse().ok())
}

fn distinct(ids: impl Iterator<Item = u64>) -> Vec<u64> {
    ids.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
