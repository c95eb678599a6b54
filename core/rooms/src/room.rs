//! One voice room's state. It outlives the room's actor and the sessions in it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use greenroom_domain::{
    Author, BotKey, ChannelId, Links, Place, UserId,
    ports::{Ears, VoiceCall, Voices},
    spec::{ChannelSpec, HearingSettings, RoomSettings},
};
use greenroom_supervise::Address;
use parking_lot::Mutex;

use crate::{actors::Errand, floor::Floor, rules::attention::Attention};

pub const MOST_ERRANDS: usize = 48;

pub struct Room {
    pub id: ChannelId,
    pub ears: Arc<dyn Ears>,
    /// The auditor's, which hear the fleet's bots and nobody else.
    pub audit_ears: Arc<dyn Ears>,
    pub floor: Floor,
    pub actor: Address<Errand>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub name: String,
    pub settings: RoomSettings,
    /// Absent until a bot has seen the channel.
    pub place: Option<Place>,
    pub occupants: Vec<Author>,
    /// The people who are listened to.
    pub heeded: BTreeSet<UserId>,
    /// Whom a private room is for.
    pub guest: Option<UserId>,
    pub seats: BTreeMap<BotKey, Seat>,
    /// Adult characters that are kept out, though someone is there for them.
    pub barred: BTreeSet<BotKey>,
    /// The bots that have had their chance at an introduction in this visit.
    pub introduced: BTreeSet<BotKey>,
    pub attention: Attention,
    /// The latest lines of the bot that has, or last had, the floor.
    pub last_words: String,
    /// Utterances on their way to the store, and lines waiting to be said.
    pub chores: usize,
}

#[derive(Default)]
pub struct Seat {
    pub call: Option<Arc<dyn VoiceCall>>,
    /// Those that the call cannot tell by itself.
    pub links: Links,
    pub trouble: Option<String>,
    pub has_given_up: bool,
}

/// Keeps the room from counting as quiet.
pub struct Chore(Arc<Room>);

impl Room {
    pub fn new(spec: &ChannelSpec, voices: &dyn Voices, hearing: HearingSettings) -> Self {
        Self {
            id: spec.id,
            ears: voices.ears(hearing),
            audit_ears: voices.ears(hearing),
            floor: Floor::default(),
            actor: Address::new(MOST_ERRANDS),
            state: Mutex::new(State { name: spec.name.clone(), ..State::default() }),
        }
    }

    pub fn name(&self) -> String {
        self.state.lock().name.clone()
    }

    pub fn call_of(&self, bot: &BotKey) -> Option<Arc<dyn VoiceCall>> {
        self.state.lock().seats.get(bot)?.call.clone()
    }

    pub fn mark(&self, bot: &BotKey, link: impl FnOnce(&mut Links)) {
        if let Some(seat) = self.state.lock().seats.get_mut(bot) {
            link(&mut seat.links);
        }
    }

    pub fn chore(self: &Arc<Self>) -> Chore {
        self.state.lock().chores += 1;
        Chore(self.clone())
    }
}

impl State {
    /// Whether the bot is in the call, and there to answer.
    pub fn has_speaker(&self, bot: &BotKey) -> bool {
        self.seats.get(bot).is_some_and(|seat| seat.call.is_some()) && self.settings.auditor.as_ref() != Some(bot)
    }

    pub fn occupant(&self, id: UserId) -> Option<&Author> {
        self.occupants.iter().find(|occupant| occupant.id() == id)
    }
}

impl Drop for Chore {
    fn drop(&mut self) {
        self.0.state.lock().chores -= 1;
    }
}
