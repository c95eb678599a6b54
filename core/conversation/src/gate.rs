//! The host gate: whether an author may use a bot in a place. It goes by ids alone.

use greenroom_domain::{
    Author, Place, Reason,
    spec::{AllowBots, AllowDms, BotSpec, Fleet},
};

/// Whether `place` is one of the bot's channels. A thread follows its parent, and every DM is the bot's own.
pub fn serves(bot: &BotSpec, place: &Place) -> bool {
    let Some(channels) = &bot.channels else { return true };
    place.is_dm() || channels.contains(&place.channel) || channels.contains(&place.governing_channel())
}

/// Whether `author` may use the bot there in their own right.
pub fn may_use(fleet: &Fleet, bot: &BotSpec, place: &Place, author: &Author) -> bool {
    Access { place, author, from_fleet: false, on_behalf_of: None }.check(fleet, bot).is_ok()
}

/// Whether the bot may be shown what `author` said there. Someone who may not use it must not be able to steer it by
/// talking nearby.
pub fn may_overhear(fleet: &Fleet, bot: &BotSpec, place: &Place, author: &Author) -> bool {
    bot.history.bystanders || may_use(fleet, bot, place, author)
}

/// A request to use a bot.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub place: &'a Place,
    pub author: &'a Author,
    /// The author is one of this fleet's bots.
    pub from_fleet: bool,
    /// For a handoff, the person who began the exchange: a bot cannot lend them what they lack.
    pub on_behalf_of: Option<&'a Author>,
}

impl Access<'_> {
    /// In a voice room it is an operator's group conversation that lets bots answer each other, and not `allow.bots`.
    /// So only the person who began the exchange is checked.
    pub fn aloud(self) -> Self {
        self.on_behalf_of.map_or(self, |author| Self { author, from_fleet: false, on_behalf_of: None, ..self })
    }

    pub fn check(&self, fleet: &Fleet, bot: &BotSpec) -> Result<(), Reason> {
        if !serves(bot, self.place) {
            return Err(Reason::OtherChannel);
        }
        self.admits(fleet, bot, self.author)?;
        match self.on_behalf_of {
            Some(opener) => self.admits(fleet, bot, opener).map_err(|_| Reason::OpenerNotAllowed),
            None => Ok(()),
        }
    }

    fn admits(&self, fleet: &Fleet, bot: &BotSpec, author: &Author) -> Result<(), Reason> {
        let BotSpec { allow, deny, .. } = bot;
        let listed = allow.users.contains(&author.id());
        let has_role = |roles: &std::collections::BTreeSet<_>| author.roles.iter().any(|role| roles.contains(role));
        let require = |allowed: bool, reason| if allowed { Ok(()) } else { Err(reason) };

        if fleet.is_operator(author) {
            return Ok(());
        }
        require(!deny.users.contains(&author.id()) && !has_role(&deny.roles), Reason::Denied)?;
        if let Some(server) = self.place.server {
            require(allow.servers.is_empty() || allow.servers.contains(&server), Reason::OtherServer)?;
        }
        if !author.is_human() {
            let by_kind = allow.bots == AllowBots::All || (allow.bots == AllowBots::Fleet && self.from_fleet);
            return require(listed || by_kind, Reason::BotsNotAllowed);
        }
        require(listed || allow.everyone || has_role(&allow.roles), Reason::NotAllowed)?;
        let may_write_directly = allow.dms == AllowDms::All || (allow.dms == AllowDms::Listed && listed);
        require(!self.place.is_dm() || may_write_directly, Reason::DmsClosed)
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{spec::*, *};

    use super::*;

    const LOBBY: Place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };
    const DM: Place = Place { channel: ChannelId(99), server: None, ..LOBBY };
    const OPERATOR: u64 = 1;
    const FLEET_BOT: u64 = 50;

    fn author(id: u64, kind: AccountKind) -> Author {
        Author { person: Person { id: UserId(id), name: "operator".into(), kind }, roles: vec![RoleId(id + 100)] }
    }

    fn human(id: u64) -> Author {
        author(id, AccountKind::Human)
    }

    fn gate(set_up: fn(&mut BotSpec), place: Place, author: Author, opener: Option<Author>) -> Result<(), Reason> {
        let model = ModelChoice { model: "m".into(), settings: ModelSettings::default() };
        let mut bot = BotSpec::new("ada", "T", Secret::new("t"), model);
        set_up(&mut bot);
        let fleet = Fleet { operators: [UserId(OPERATOR)].into(), ..Fleet::default() };
        let from_fleet = author.id() == UserId(FLEET_BOT);
        Access { place: &place, author: &author, from_fleet, on_behalf_of: opener.as_ref() }.check(&fleet, &bot)
    }

    #[test]
    fn with_no_allow_only_operators_pass_whatever_a_name_says() {
        assert_eq!(gate(|_| {}, LOBBY, human(OPERATOR), None), Ok(()));
        assert_eq!(gate(|_| {}, DM, human(OPERATOR), None), Ok(()));
        assert_eq!(gate(|_| {}, LOBBY, human(2), None), Err(Reason::NotAllowed));
    }

    #[test]
    fn deny_beats_allow_but_not_an_operator() {
        let set_up = |bot: &mut BotSpec| {
            bot.allow.users = [UserId(2), UserId(3)].into();
            bot.deny = Deny { users: [UserId(2), UserId(OPERATOR)].into(), roles: [RoleId(103)].into() };
        };
        assert_eq!(gate(set_up, LOBBY, human(2), None), Err(Reason::Denied));
        assert_eq!(gate(set_up, LOBBY, human(3), None), Err(Reason::Denied));
        assert_eq!(gate(set_up, LOBBY, human(OPERATOR), None), Ok(()));
    }

    #[test]
    fn servers_narrow_allow() {
        let set_up = |bot: &mut BotSpec| {
            bot.allow = Allow { roles: [RoleId(102)].into(), servers: [ServerId(1)].into(), ..Allow::default() };
        };
        assert_eq!(gate(set_up, LOBBY, human(2), None), Ok(()));
        assert_eq!(gate(set_up, LOBBY, human(3), None), Err(Reason::NotAllowed));
        assert_eq!(
            gate(set_up, Place { server: Some(ServerId(2)), ..LOBBY }, human(2), None),
            Err(Reason::OtherServer)
        );
    }

    #[test]
    fn a_star_means_humans_in_servers() {
        let public = |bot: &mut BotSpec| bot.allow.everyone = true;
        assert_eq!(gate(public, LOBBY, human(2), None), Ok(()));
        assert_eq!(gate(public, DM, human(2), None), Err(Reason::DmsClosed));
        for kind in [AccountKind::Bot, AccountKind::Webhook] {
            assert_eq!(gate(public, LOBBY, author(2, kind), None), Err(Reason::BotsNotAllowed));
        }
        let open = |bot: &mut BotSpec| bot.allow = Allow { everyone: true, dms: AllowDms::All, ..Allow::default() };
        assert_eq!(gate(open, DM, human(2), None), Ok(()));
    }

    #[test]
    fn a_handoff_has_the_rights_of_whoever_began_it() {
        let fleet = |bot: &mut BotSpec| bot.allow.bots = AllowBots::Fleet;
        let bram = || author(FLEET_BOT, AccountKind::Bot);
        assert_eq!(gate(fleet, LOBBY, bram(), Some(human(OPERATOR))), Ok(()));
        assert_eq!(gate(fleet, LOBBY, bram(), Some(human(2))), Err(Reason::OpenerNotAllowed));
        assert_eq!(gate(fleet, LOBBY, author(51, AccountKind::Bot), None), Err(Reason::BotsNotAllowed));
    }

    #[test]
    fn a_thread_follows_its_parent_even_for_an_operator() {
        let set_up = |bot: &mut BotSpec| bot.channels = Some([LOBBY.channel].into());
        let elsewhere = Place { channel: ChannelId(11), ..LOBBY };
        assert_eq!(gate(set_up, LOBBY.thread_from(MessageId(7)), human(OPERATOR), None), Ok(()));
        assert_eq!(gate(set_up, elsewhere, human(OPERATOR), None), Err(Reason::OtherChannel));
        assert_eq!(gate(set_up, elsewhere.thread_from(MessageId(7)), human(OPERATOR), None), Err(Reason::OtherChannel));
    }
}
