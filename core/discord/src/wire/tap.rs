//! An interaction as Discord sends it: a button that was pressed, or a form that was sent.

use greenroom_domain::{self as domain, Author, Place, Secret, ports::Tap};
use serde::{Deserialize, Deserializer};
use serenity::model::id::{ChannelId, GuildId, InteractionId, MessageId};

use super::{
    lenient::{Each, Maybe, Text},
    message::User,
    server::{Identified, Member},
};

const COMPONENT: u64 = 3;
const FORM: u64 = 5;

#[derive(Debug, Deserialize)]
pub struct Interaction {
    id: InteractionId,
    #[serde(deserialize_with = "secret")]
    token: Secret,
    #[serde(rename = "type")]
    kind: u64,
    pub channel_id: ChannelId,
    /// Not lenient: without it, a tap in a server would pass for one in a DM.
    pub guild_id: Option<GuildId>,
    member: Maybe<Member>,
    user: Maybe<User>,
    message: Maybe<Identified<MessageId>>,
    data: Maybe<Component>,
}

/// A form holds its field in a label, or in a row.
#[derive(Debug, Deserialize)]
struct Component {
    custom_id: Maybe<String>,
    value: Maybe<Text>,
    component: Maybe<Box<Component>>,
    components: Each<Component>,
}

impl Interaction {
    /// Absent for a slash command, and for whatever else is on no message.
    pub fn to_domain(&self, place: Place) -> Option<Tap> {
        let data = self.data.as_ref().filter(|_| matches!(self.kind, COMPONENT | FORM))?;
        let in_dm = || Some(Author { person: self.user.as_ref()?.person(None, false), roles: Vec::new() });
        Some(Tap {
            id: self.id.get(),
            token: self.token.clone(),
            place,
            message: domain::MessageId(self.message.as_ref()?.id.get()),
            by: self.member.as_ref().and_then(Member::author).or_else(in_dm)?,
            button: data.custom_id.clone()?,
            text: (self.kind == FORM).then(|| data.typed().unwrap_or_default().to_owned()),
        })
    }
}

impl Component {
    fn typed(&self) -> Option<&str> {
        let inner = || self.component.as_deref().into_iter().chain(self.components.iter()).find_map(Self::typed);
        self.value.is_some().then(|| self.value.text()).or_else(inner)
    }
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Secret, D::Error> {
    String::deserialize(deserializer).map(Secret::new)
}
