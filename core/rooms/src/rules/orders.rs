//! What operators and people have asked of the rooms. It is stored, and outlasts the process.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_domain::{
    BotKey, ChannelId, ModelKey, ServerId, UserId,
    spec::{Listening, RoomSettings},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Orders {
    pub placements: BTreeMap<BotKey, BTreeMap<ServerId, Placement>>,
    pub modes: BTreeMap<ChannelId, Listening>,
    pub models: BTreeMap<BotKey, ModelKey>,
    /// Keys of `speech.tts`.
    pub voices: BTreeMap<BotKey, String>,
    /// Rooms whose present visitors have been told that they are listened to.
    pub announced: BTreeSet<ChannelId>,
    pub opted_out: BTreeSet<UserId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// Until it is told to join.
    Away,
    /// Until someone has come and everyone has gone.
    In { room: ChannelId, has_had_company: bool },
}

impl Orders {
    pub fn placement(&self, bot: &BotKey, server: ServerId) -> Option<Placement> {
        self.placements.get(bot)?.get(&server).copied()
    }

    pub fn place(&mut self, bot: &BotKey, server: ServerId, placement: Placement) {
        self.placements.entry(bot.clone()).or_default().insert(server, placement);
    }

    pub fn mode(&self, room: ChannelId, settings: &RoomSettings) -> Listening {
        let chosen = self.modes.get(&room).copied().filter(|mode| !(settings.private && *mode == Listening::Group));
        chosen.unwrap_or(settings.listen)
    }

    /// The file's own mode is no order, so that a later change to the file takes effect.
    pub fn set_mode(&mut self, room: ChannelId, settings: &RoomSettings, mode: Listening) {
        self.modes.remove(&room);
        self.modes.extend((mode != settings.listen).then_some((room, mode)));
    }

    /// Ends what lasts only for one visit to a room.
    pub fn note_company(&mut self, id: ChannelId, has_people: bool) {
        for placements in self.placements.values_mut() {
            placements.retain(|_, placement| match placement {
                Placement::In { room, has_had_company } if *room == id => {
                    !std::mem::replace(has_had_company, has_people) || has_people
                }
                _ => true,
            });
        }
        self.placements.retain(|_, placements| !placements.is_empty());
        if !has_people {
            self.announced.remove(&id);
            self.modes.retain(|room, mode| (*room, *mode) != (id, Listening::Group));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALL: ChannelId = ChannelId(5);

    #[test]
    fn an_order_to_join_waits_for_company_and_ends_with_it() {
        let (mut orders, ada) = (Orders::default(), BotKey::from("ada"));
        orders.place(&ada, ServerId(1), Placement::In { room: HALL, has_had_company: false });
        let stands = [false, true, true, false].map(|has_people| {
            orders.note_company(HALL, has_people);
            orders.placement(&ada, ServerId(1)).is_some()
        });
        assert_eq!(stands, [true, true, true, false]);
    }

    #[test]
    fn of_the_modes_only_a_group_conversation_ends_when_the_room_empties() {
        for (mode, afterwards) in [(Listening::Group, Listening::WakeWord), (Listening::Focus, Listening::Focus)] {
            let (mut orders, settings) = (Orders::default(), RoomSettings::default());
            orders.set_mode(HALL, &settings, mode);
            orders.note_company(HALL, false);
            assert_eq!(orders.mode(HALL, &settings), afterwards);
        }
    }
}
