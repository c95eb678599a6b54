//! What this feature keeps on the shelves.

use greenroom_domain::{BotKey, ChannelId, MessageId, UserId};

use super::Key;

/// What is read at the start. Conversations sort before their views.
pub const KNOWN: &str = "characters/index/";
pub const FORGOTTEN: &str = "characters/index/forgotten/";
pub const VIEWS: &str = "characters/index/view/";

pub fn conversation(key: &Key) -> String {
    format!("{KNOWN}conversation/{key}")
}

pub fn view(key: &Key, number: usize) -> String {
    format!("{VIEWS}{key}/{number:010}")
}

pub fn entries(key: &Key) -> String {
    format!("characters/row/{key}/")
}

pub fn entry(key: &Key, id: MessageId) -> String {
    format!("{}{:020}", entries(key), id.0)
}

/// Holds the id of an entry that also goes by `name`.
pub fn alias(key: &Key, name: &str) -> String {
    format!("characters/alias/{key}/{name}")
}

/// An id that an added row has taken. The conversations of a channel share one history, and so their ids.
pub fn claim(channel: ChannelId, id: MessageId) -> String {
    format!("characters/claim/{channel}/{id}")
}

/// The stem of the card that was made for a bot.
pub fn card(bot: &BotKey) -> String {
    format!("characters/card/{bot}")
}

pub fn avatar(account: UserId) -> String {
    format!("characters/avatar/{account}")
}
