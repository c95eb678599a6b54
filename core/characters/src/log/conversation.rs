//! One conversation, and the rules for which chat files it has.

use std::{collections::BTreeMap, fmt, slice, sync::Arc};

use greenroom_conversation::serves;
use greenroom_domain::{spec::*, *};
use greenroom_turn::in_scene;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::View;
use crate::{chat::safe_name, digest, pseudonym};

/// A channel, or one person's own history in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub channel: ChannelId,
    /// Not their id, since the key outlasts `forget`.
    pub person: Option<String>,
}

impl Key {
    pub fn new(channel: ChannelId, owner: Option<UserId>) -> Self {
        Self { channel, person: owner.map(pseudonym) }
    }

    /// The bots that may read `row` in this conversation.
    pub fn audience(&self, fleet: &Fleet, place: &Place, row: &HistoryRow) -> Vec<BotKey> {
        let admits = |bot: &&Arc<BotSpec>| !in_scene(fleet, bot, place, slice::from_ref(row).into()).1.is_empty();
        readers(fleet, place, self.person.is_some()).filter(admits).map(|bot| bot.key.clone()).collect()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.channel, self.person.as_deref().unwrap_or("all"))
    }
}

fn readers<'a>(fleet: &'a Fleet, place: &'a Place, is_apart: bool) -> impl Iterator<Item = &'a Arc<BotSpec>> {
    fleet.bots.iter().filter(move |bot| serves(bot, place) && fleet.keeps_apart(bot, place) == is_apart)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub key: Key,
    pub place: Place,
    /// The one person whom it is with, if it is kept apart or is a DM.
    pub owner: Option<UserId>,
    /// That of its latest change.
    pub revision: u64,
    /// Where each bot's latest scene began.
    pub scenes: BTreeMap<BotKey, MessageId>,
    /// Each has a record of its own.
    #[serde(skip)]
    pub views: Vec<View>,
}

impl Conversation {
    pub fn new(key: Key, place: Place) -> Self {
        Self { key, place, owner: None, revision: 0, scenes: BTreeMap::new(), views: Vec::new() }
    }

    /// How much of its history the store keeps.
    pub fn keep(&self, fleet: &Fleet) -> Keep {
        let most = |is_apart| readers(fleet, &self.place, is_apart).map(|bot| bot.history.stored()).max().unwrap_or(0);
        Keep { channel: most(false), per_user: most(true) }
    }

    /// Gives a bot that has answered a chat of its own and, unless it is the only one, a place in the group's.
    pub fn seat(&mut self, fleet: &Fleet, bot: &BotKey, answer: MessageId) {
        if self.open_view(|view| !view.is_group() && view.has(bot)).is_none() {
            self.add_view(fleet, vec![bot.clone()], self.scenes.get(bot).copied(), answer);
        }
        let revision = self.revision;
        if let Some(group) = self.open_view(View::is_group) {
            if !group.has(bot) {
                group.members.push((bot.clone(), revision));
                group.outdated_at = Some(revision);
            }
            return;
        }
        let alone = self.views.iter().filter(|view| view.is_open());
        let members: Vec<_> = alone.flat_map(|view| &view.members).map(|(bot, _)| bot.clone()).collect();
        if members.len() > 1 {
            let from = self.views.iter().filter(|view| view.is_group()).filter_map(|view| view.until).max();
            self.add_view(fleet, members, from, answer);
        }
    }

    /// The group's chat goes on until every member has begun anew.
    pub fn open_scene(&mut self, fleet: &Fleet, bot: &BotKey, scene: MessageId) {
        if self.scenes.get(bot) >= Some(&scene) {
            return;
        }
        self.scenes.insert(bot.clone(), scene);
        if self.close(|view| !view.is_group() && view.has(bot), scene) {
            self.add_view(fleet, vec![bot.clone()], Some(scene), scene);
        }
        let scenes = self.scenes.clone();
        let has_left = |view: &View, bot: &BotKey| scenes.get(bot).copied() > view.from || fleet.bot(bot).is_none();
        self.close(|view| view.is_group() && view.members.iter().all(|(bot, _)| has_left(view, bot)), scene);
    }

    fn open_view(&mut self, is_wanted: impl Fn(&View) -> bool) -> Option<&mut View> {
        self.views.iter_mut().find(|view| view.is_open() && is_wanted(view))
    }

    fn close(&mut self, is_wanted: impl Fn(&View) -> bool, until: MessageId) -> bool {
        let revision = self.revision;
        let Some(view) = self.open_view(is_wanted) else { return false };
        // It may already have rows of the new scene.
        (view.until, view.outdated_at) = (Some(until), Some(revision));
        true
    }

    /// Names a place and never a person.
    pub fn label(&self, fleet: &Fleet) -> String {
        let place = match fleet.channel_at(&self.place) {
            _ if self.place.is_dm() => "DM".into(),
            Some(declared) if declared.id == self.place.channel => safe_name(&declared.name),
            Some(declared) => format!("{} thread", safe_name(&declared.name)),
            None => self.place.channel.to_string(),
        };
        format!("Discord {place}")
    }

    fn add_view(&mut self, fleet: &Fleet, members: Vec<BotKey>, from: Option<MessageId>, cause: MessageId) {
        let number = self.views.len();
        let began = fleet.timezone.to_datetime(Timestamp::from_millisecond(cause.created_at()).unwrap_or_default());
        // With `cause` in it, the files of an earlier store are left alone.
        let unique = digest(&[&self.key.to_string(), &number.to_string(), &cause.to_string()], 4);
        self.views.push(View {
            conversation: self.key.clone(),
            number,
            name: format!("{} - {} - {unique}", self.label(fleet), began.strftime("%Y-%m-%d@%Hh%Mm%Ss")),
            members: members.into_iter().map(|bot| (bot, self.revision)).collect(),
            from,
            until: None,
            stem: None,
            pending: Vec::new(),
            outdated_at: Some(self.revision),
            written: None,
            mark: 0,
            newest: None,
            malformed: 0,
            read: None,
        });
    }
}
