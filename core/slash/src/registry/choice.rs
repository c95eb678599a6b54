//! Which bot should have the commands.

use greenroom_domain::BotKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Connected,
    Connecting,
    /// Parked, or not in the file.
    Gone,
}

/// They move only when they must, since each move costs requests and the permissions that a server has set on them. So
/// the bot that the file `names` takes them back only once it has connected.
pub fn choose<'a>(
    named: Option<&'a BotKey>,
    holder: Option<&'a BotKey>,
    all: impl Iterator<Item = &'a BotKey>,
    standing: impl Fn(&BotKey) -> Standing,
) -> Option<&'a BotKey> {
    let ready = named.filter(|bot| standing(bot) == Standing::Connected);
    ready.into_iter().chain(holder).chain(named).chain(all).find(|bot| standing(bot) != Standing::Gone)
}

#[cfg(test)]
mod tests {
    use super::{Standing::*, *};

    /// The bots are a, b and c, and "" is none.
    fn chosen(named: &str, holder: &str, standings: [Standing; 3]) -> String {
        let all = ["a", "b", "c"].map(BotKey::from);
        let find = |name: &str| all.iter().find(|bot| bot.as_str() == name);
        let standing = |bot: &BotKey| standings[all.iter().position(|it| it == bot).unwrap()];
        choose(find(named), find(holder), all.iter(), standing).map(BotKey::to_string).unwrap_or_default()
    }

    #[test]
    fn the_first_that_is_not_parked_gets_them_however_slowly_it_connects() {
        assert_eq!(chosen("", "", [Connecting, Connected, Connected]), "a");
        assert_eq!(chosen("", "a", [Gone, Connecting, Connected]), "b");
        assert_eq!(chosen("", "a", [Gone; 3]), "");
    }

    #[test]
    fn they_stay_where_they_are() {
        assert_eq!(chosen("", "b", [Connected, Connecting, Connected]), "b");
        assert_eq!(chosen("c", "b", [Connected, Connected, Connecting]), "b");
    }

    #[test]
    fn the_named_bot_has_them_whenever_it_can() {
        assert_eq!(chosen("c", "", [Connected, Connected, Connecting]), "c");
        assert_eq!(chosen("c", "b", [Connected; 3]), "c");
        assert_eq!(chosen("c", "c", [Connected, Connected, Gone]), "a");
    }
}
