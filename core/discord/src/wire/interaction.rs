//! An interaction as Discord sends it: a button that was pressed, a form that was sent, or a slash command.

use std::collections::BTreeMap;

use greenroom_domain::{
    self as domain, Author, Place, Secret,
    ports::{DiscordEvent, Invocation, TARGET_OPTION, Tap},
};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serenity::model::id::{ApplicationId, ChannelId, GuildId, InteractionId, MessageId};

use super::{
    lenient::{Each, Maybe, Text},
    message::User,
    server::{Identified, Member},
};

const COMMAND: u64 = 2;
const COMPONENT: u64 = 3;
const TYPING: u64 = 4;
const FORM: u64 = 5;

#[derive(Debug, Deserialize)]
pub struct Interaction {
    id: InteractionId,
    application_id: Maybe<ApplicationId>,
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
    /// Its shape depends on `kind`.
    data: Box<RawValue>,
}

/// A form holds its field in a label, or in a row.
#[derive(Debug, Deserialize)]
struct Component {
    custom_id: Maybe<String>,
    value: Maybe<Text>,
    component: Maybe<Box<Component>>,
    components: Each<Component>,
}

/// A command, a subcommand or an option. Only an option has a value.
#[derive(Debug, Deserialize)]
struct Part {
    name: String,
    value: Option<Box<RawValue>>,
    focused: Maybe<bool>,
    target_id: Maybe<MessageId>,
    options: Each<Part>,
}

impl Interaction {
    /// Absent for a kind that is not used here, and for a form that came of no message.
    pub fn to_domain(&self, place: Place) -> Option<DiscordEvent> {
        let in_dm = || Some(Author { person: self.user.as_ref()?.person(None, false), roles: Vec::new() });
        let by = self.member.as_ref().and_then(Member::author).or_else(in_dm)?;
        match self.kind {
            COMPONENT | FORM => Some(DiscordEvent::Tapped(Box::new(self.tap(place, by)?))),
            COMMAND | TYPING => Some(DiscordEvent::Invoked(Box::new(self.invocation(place, by)?))),
            _ => None,
        }
    }

    fn tap(&self, place: Place, by: Author) -> Option<Tap> {
        let data: Component = serde_json::from_str(self.data.get()).ok()?;
        Some(Tap {
            id: self.id.get(),
            token: self.token.clone(),
            place,
            message: domain::MessageId(self.message.as_ref()?.id.get()),
            by,
            button: data.custom_id.clone()?,
            text: (self.kind == FORM).then(|| data.typed().unwrap_or_default().to_owned()),
        })
    }

    fn invocation(&self, place: Place, by: Author) -> Option<Invocation> {
        let data: Part = serde_json::from_str(self.data.get()).ok()?;
        let path: Vec<&Part> = std::iter::successors(Some(&data), |part| (*part).subcommand()).collect();
        let given = &path.last()?.options;
        let mut options: BTreeMap<_, _> = given.iter().filter_map(|it| Some((it.name.clone(), it.text()?))).collect();
        options.extend(data.target_id.iter().map(|message| (TARGET_OPTION.to_owned(), message.to_string())));
        let typing = match self.kind {
            TYPING => Some(given.iter().find(|option| *option.focused == Some(true))?.name.clone()),
            _ => None,
        };
        Some(Invocation {
            id: self.id.get(),
            application: self.application_id.as_ref()?.get(),
            token: self.token.clone(),
            place,
            by,
            command: path.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(" "),
            options,
            typing,
        })
    }
}

impl Component {
    fn typed(&self) -> Option<&str> {
        let inner = || self.component.as_deref().into_iter().chain(self.components.iter()).find_map(Self::typed);
        self.value.is_some().then(|| self.value.text()).or_else(inner)
    }
}

impl Part {
    fn subcommand(&self) -> Option<&Self> {
        self.options.first().filter(|first| first.value.is_none())
    }

    /// A number or a switch is taken as it is spelled.
    fn text(&self) -> Option<String> {
        let spelled = self.value.as_ref()?.get();
        match spelled.starts_with('"') {
            true => serde_json::from_str::<Maybe<Text>>(spelled).ok().map(|text| text.text().into()),
            false => Some(spelled.into()),
        }
    }
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Secret, D::Error> {
    String::deserialize(deserializer).map(Secret::new)
}
