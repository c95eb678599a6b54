//! Which room each bot belongs in, and whom a private room is for.

use std::collections::BTreeMap;

use greenroom_domain::{BotKey, ChannelId, ServerId, UserId};

use super::orders::{Orders, Placement};

/// A bot that is left out of a server is in no call there.
pub type Plan = BTreeMap<(BotKey, ServerId), ChannelId>;

pub struct Opening {
    pub room: ChannelId,
    pub server: ServerId,
    pub private: bool,
    /// The bots that may enter, in the file's order.
    pub entrants: Vec<Entrant>,
}

pub struct Entrant {
    pub bot: BotKey,
    /// This is its `voice.room`.
    pub is_home: bool,
    /// Someone who may use it is there.
    pub has_company: bool,
}

pub fn plan(openings: &[Opening], orders: &Orders, before: &Plan) -> Plan {
    let mut plan = Plan::new();
    for &Opening { room, server, private, ref entrants } in openings {
        let is_open = |ordered| openings.iter().any(|opening| opening.room == ordered);
        let wish = |entrant: &Entrant| match orders.placement(&entrant.bot, server) {
            Some(Placement::In { room: ordered, .. }) if is_open(ordered) => (ordered == room).then_some(true),
            Some(Placement::Away) => None,
            _ => (entrant.is_home && entrant.has_company).then_some(false),
        };
        let mut wishing: Vec<_> =
            entrants.iter().filter_map(|it| Some(((it.bot.clone(), server), wish(it)?))).collect();
        if private {
            // Whoever holds it keeps it. After that an order beats the file.
            wishing.sort_by_key(|(seat, is_ordered)| (before.get(seat) != Some(&room), !is_ordered));
            wishing.truncate(1);
        }
        plan.extend(wishing.into_iter().map(|(seat, _)| (seat, room)));
    }
    plan
}

/// The one person whom a private room hears. They keep it for as long as they stay.
pub fn private_guest(before: Option<UserId>, allowed: &[UserId]) -> Option<UserId> {
    before.filter(|guest| allowed.contains(guest)).or(allowed.first().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SERVER: ServerId = ServerId(1);
    const HALL: ChannelId = ChannelId(10);
    const BOOTH: ChannelId = ChannelId(11);

    /// Both bots are at home in `home`, and someone is in `occupied`.
    fn planned(home: ChannelId, occupied: &[ChannelId], orders: &[(&str, Placement)], before: &Plan) -> Plan {
        let opening = |room| {
            let entrant =
                |bot: &str| Entrant { bot: bot.into(), is_home: room == home, has_company: occupied.contains(&room) };
            Opening { room, server: SERVER, private: room == BOOTH, entrants: ["ada", "bram"].map(entrant).into() }
        };
        let mut all = Orders::default();
        orders.iter().for_each(|(bot, placement)| all.place(&(*bot).into(), SERVER, *placement));
        plan(&[opening(HALL), opening(BOOTH)], &all, before)
    }

    fn seats(seats: &[(&str, ChannelId)]) -> Plan {
        seats.iter().map(|(bot, room)| (((*bot).into(), SERVER), *room)).collect()
    }

    fn to(room: ChannelId) -> Placement {
        Placement::In { room, has_had_company: false }
    }

    #[test]
    fn a_bot_is_in_its_room_while_someone_is_there_unless_told_otherwise() {
        let none = &Plan::new();
        assert_eq!(planned(HALL, &[BOOTH], &[], none), seats(&[]));
        assert_eq!(planned(HALL, &[HALL], &[], none), seats(&[("ada", HALL), ("bram", HALL)]));
        assert_eq!(
            planned(HALL, &[HALL], &[("ada", Placement::Away), ("bram", to(BOOTH))], none),
            seats(&[("bram", BOOTH)])
        );
        let to_nowhere = [("ada", to(ChannelId(99))), ("bram", Placement::Away)];
        assert_eq!(planned(HALL, &[HALL], &to_nowhere, none), seats(&[("ada", HALL)]));
    }

    #[test]
    fn a_private_room_takes_one_bot_and_keeps_it() {
        let (none, held) = (&Plan::new(), &seats(&[("bram", BOOTH)]));
        assert_eq!(planned(BOOTH, &[BOOTH], &[], none), seats(&[("ada", BOOTH)]));
        assert_eq!(planned(BOOTH, &[BOOTH], &[("bram", to(BOOTH))], none), *held);
        assert_eq!(planned(BOOTH, &[BOOTH], &[("ada", to(BOOTH))], held), *held);
        assert_eq!(private_guest(Some(UserId(2)), &[UserId(1), UserId(2)]), Some(UserId(2)));
        assert_eq!(private_guest(Some(UserId(2)), &[UserId(1)]), Some(UserId(1)));
    }
}
