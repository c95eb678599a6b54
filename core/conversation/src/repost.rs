//! PluralKit and Tupperbox delete a person's message and post it again through a webhook, under another name. These
//! rules tie the repost to its sender.

mod holding;
mod originals;
#[cfg(test)]
mod tests;

use greenroom_domain::{
    AccountKind, Author, Message, MessageId, Person, Replied, RoleId, UserId, spec::RepostSettings,
};
use serde::{Deserialize, Serialize};

pub use self::{holding::Holding, originals::Originals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    PluralKit,
    Tupperbox,
}

impl Service {
    /// Present for a repost that has yet to be traced. One that stays a webhook's is given no `application`.
    pub fn of(message: &Message) -> Option<Self> {
        let application = message.application.filter(|_| message.author.person.kind == AccountKind::Webhook)?;
        [Self::PluralKit, Self::Tupperbox].into_iter().find(|service| service.application() == application)
    }

    /// Discord vouches for this id, while anyone can give a webhook the name.
    pub const fn application(self) -> UserId {
        match self {
            Self::PluralKit => UserId(466_378_653_216_014_359),
            Self::Tupperbox => UserId(431_544_605_209_788_416),
        }
    }

    pub fn is_on(self, settings: &RepostSettings) -> bool {
        match self {
            Self::PluralKit => settings.pluralkit,
            Self::Tupperbox => settings.tupperbox,
        }
    }
}

pub fn may_be_reposted(message: &Message, settings: &RepostSettings) -> bool {
    (settings.pluralkit || settings.tupperbox)
        && message.author.person.kind == AccountKind::Human
        && !message.place.is_dm()
        && !message.system
        && message.medium.cue().is_none()
}

/// Who is behind a repost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tie {
    pub sender: UserId,
    pub roles: Vec<RoleId>,
    pub original: MessageId,
}

impl Tie {
    pub fn new(sender: &Author, original: MessageId) -> Self {
        Self { sender: sender.id(), roles: sender.roles.clone(), original }
    }

    /// The one that has been applied to a message.
    pub fn of(message: &Message) -> Option<Self> {
        Some(Self::new(&message.author, message.replaces?))
    }

    pub fn apply(&self, repost: &mut Message) {
        let name = std::mem::take(&mut repost.author.person.name);
        let person = Person { id: self.sender, name, kind: AccountKind::Reposted };
        (repost.author, repost.replaces) = (Author { person, roles: self.roles.clone() }, Some(self.original));
    }
}

/// What was found out about a repost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub tie: Tie,
    /// The original's. A webhook cannot reply, so without it a reply to a bot would address nobody.
    pub reply_to: Option<Replied>,
}
