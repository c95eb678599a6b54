//! The made-up server in which a plugin is tried: its bots, people and channels, with ids that never vary.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_config::plugin_file::{Input, Said, Step};
use greenroom_domain::{
    AccountKind, Author, BotKey, ChannelId, Message, MessageId, Person, Place, RoleId, Secret, ServerId, UserId,
    ports::{Candidate, Line, Member, Prompt, Role, RouteRequest, Scene},
    spec::{BotSpec, Fleet, ModelChoice, VoiceSpec},
};
use sha2::{Digest, Sha256};

/// Ids are 18 digits long, like Discord's, so that a plugin which rounds them is found out.
const LOWEST_ID: u64 = 100_000_000_000_000_000;

pub(crate) struct World {
    /// The bot whose prompts and replies are shaped.
    pub speaker: Member,
    others: Vec<Member>,
}

impl World {
    pub fn new(bots: &[BotKey], wake: &BTreeMap<BotKey, Vec<String>>) -> Self {
        let mut members = bots.iter().map(|key| member(key.as_str(), wake.get(key)));
        Self { speaker: members.next().unwrap_or_else(|| member("ada", None)), others: members.collect() }
    }

    /// As in a fleet, no bot is a candidate for its own message, and a direct message reaches only one.
    pub fn request(&self, step: &Step, number: usize, text: &str) -> RouteRequest {
        let (mut candidates, mut others): (Vec<_>, Vec<_>) =
            self.members().cloned().partition(|member| member.spec.key.as_str() != step.from);
        if step.channel.is_none() && !candidates.is_empty() {
            others.extend(candidates.split_off(1));
        }
        let id = MessageId(MessageId::first_at(step.now.timestamp().as_millisecond()).0.saturating_add(number as u64));
        let author = Author { person: self.person(&step.from), roles: Vec::new() };
        let candidate = |member| Candidate { member, at_home: false, following_up: false, asked_question: false };
        RouteRequest {
            message: Arc::new(Message { medium: step.medium.clone(), ..Message::plain(id, place(step), author, text) }),
            from_operator: step.operator,
            channel_name: step.channel.clone(),
            names_anywhere: false,
            summons: Fleet::default().summons,
            candidates: candidates.into_iter().map(candidate).collect(),
            others,
        }
    }

    pub fn scene(&self, step: &Step) -> Arc<Scene> {
        let speaker = self.person(&step.from);
        let mut people = vec![speaker.clone()];
        if let Input::Prompt { lines, .. } = &step.input {
            for person in lines.iter().map(|line| self.person(&line.from)) {
                if !people.contains(&person) {
                    people.push(person);
                }
            }
        }
        Arc::new(Scene {
            bot: self.speaker.clone(),
            others: self.others.clone(),
            speaker,
            people,
            labels: Vec::new(),
            place: place(step),
            channel_name: step.channel.clone(),
            portrayal: Default::default(),
        })
    }

    pub fn prompt(&self, system: &str, lines: &[Said]) -> Prompt {
        let line = |Said { from, text }: &Said| {
            let other = (from != self.speaker.spec.key.as_str()).then(|| self.person(from));
            Line {
                role: if other.is_some() { Role::User } else { Role::Assistant },
                author: other.as_ref().map(|person| person.id),
                speaker: other.map(|person| person.name),
                text: text.clone(),
            }
        };
        Prompt { system: system.into(), lines: lines.iter().map(line).collect() }
    }

    fn members(&self) -> impl Iterator<Item = &Member> {
        [&self.speaker].into_iter().chain(&self.others)
    }

    fn person(&self, name: &str) -> Person {
        let id = UserId(id("user", name));
        match self.members().find(|member| member.spec.key.as_str() == name) {
            Some(bot) => Person { id, name: bot.spec.name.clone(), kind: AccountKind::Bot },
            None => Person { id, name: name.into(), kind: AccountKind::Human },
        }
    }
}

fn member(key: &str, wake: Option<&Vec<String>>) -> Member {
    let model = ModelChoice { model: "none".into(), settings: Default::default() };
    let (style, models) = (Default::default(), vec![model.clone()]);
    let voice = wake.cloned().map(|wake| VoiceSpec { room: None, tts: None, style, wake, models, intro: None });
    let spec = BotSpec { voice, ..BotSpec::new(key, "", Secret::new(""), model) };
    Member { spec: Arc::new(spec), user: Some(UserId(id("user", key))), role: Some(RoleId(id("role", key))) }
}

fn place(step: &Step) -> Place {
    let (channel, server) = match &step.channel {
        Some(name) => (id("channel", name), Some(ServerId(id("server", "")))),
        None => (id("dm", &format!("with {}", step.from)), None),
    };
    Place { channel: ChannelId(channel), parent: None, server, thread_owner: None }
}

/// A name that is all digits is its own id, for plugins whose settings hold ids.
fn id(sort: &str, name: &str) -> u64 {
    name.parse().unwrap_or_else(|_| {
        let hash = Sha256::digest(format!("{sort} {name}"));
        LOWEST_ID + hash.iter().take(7).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    })
}
