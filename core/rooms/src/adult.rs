//! An adult character is heard only in a room that Discord marks as age-restricted.

use std::collections::BTreeSet;

use greenroom_domain::{BotKey, ChannelId};
use greenroom_runtime::Concern;

use crate::{VoiceRooms, room::Room};

impl VoiceRooms {
    /// A channel of which the bot knows nothing is not age-restricted.
    pub(crate) fn is_too_adult_for(&self, bot: &BotKey, channel: ChannelId) -> bool {
        let is_restricted = || {
            let link = self.host.link(bot)?;
            Some(link.is_age_restricted(&link.place_of(channel)?))
        };
        self.host.fleet().bot(bot).is_some_and(|bot| bot.adult) && is_restricted() != Some(true)
    }

    pub(crate) fn check_age(&self, bot: &BotKey, room: &Room) -> Result<(), String> {
        if self.is_too_adult_for(bot, room.id) { Err(too_adult(bot, &room.name())) } else { Ok(()) }
    }

    /// Tells the operators of the bots that would be in the room by now, were it age-restricted.
    pub(crate) fn note_barred(&self, room: &Room, barred: BTreeSet<BotKey>) {
        let before = std::mem::replace(&mut room.state.lock().barred, barred.clone());
        for bot in barred.symmetric_difference(&before) {
            let trouble = barred.contains(bot).then(|| too_adult(bot, &room.name()));
            self.host.observe(Concern::Calls, bot.as_str(), trouble);
        }
    }
}

pub fn too_adult(bot: &BotKey, room: &str) -> String {
    format!(
        "{bot} is an adult character, and {room} is not age-restricted. Restrict the channel in Discord, or set \
         `bots.{bot}.adult: false`"
    )
}
