//! How a bot behaves in a conversation: its names, its reactions and its history.

use greenroom_config::foreign::{is_emoji, looks_secret, usable_name};

use crate::settings::{Settings, switch};

const MOST_MESSAGES: u32 = 10_000;
/// Hermes's default, in seconds.
const CATCH_UP: u64 = 6 * 3600;
const LONGEST_CATCH_UP: u64 = 30 * 24 * 3600;

pub struct Manner {
    pub aliases: Vec<String>,
    /// Absent when they are off. Each is a key of `reactions` and its emoji.
    pub reactions: Option<Vec<(&'static str, String)>>,
    pub history_messages: Option<u32>,
    pub history_per_user: bool,
    /// How many seconds of missed messages it answered, if it did so.
    pub catch_up: Option<u64>,
}

impl Manner {
    pub fn read(settings: &mut Settings) -> Self {
        let (emoji, shares_context) = (emoji(settings), settings.flag("HISTORY_BACKFILL", true));
        let sessions_per_user = settings.config["group_sessions_per_user"].as_str().and_then(switch).unwrap_or(true);
        Self {
            aliases: aliases(settings),
            reactions: settings.flag("REACTIONS", true).then_some(emoji),
            history_messages: history_messages(settings),
            history_per_user: sessions_per_user && !shares_context,
            catch_up: catch_up(settings),
        }
    }
}

fn aliases(settings: &mut Settings) -> Vec<String> {
    let Some(setting) = settings.get("ADDRESS_ALIASES") else { return Vec::new() };
    let written: Vec<_> = setting.text.split(',').filter(|alias| !alias.trim().is_empty()).collect();
    let usable: Vec<_> = written.iter().filter(|it| !looks_secret(it)).filter_map(|it| usable_name(it)).collect();
    if usable.len() < written.len() {
        settings.note(&setting.name, "an entry that cannot be a name was left out");
    }
    usable
}

fn emoji(settings: &mut Settings) -> Vec<(&'static str, String)> {
    let read = |(key, word)| {
        let setting = settings.get(&format!("REACTION_{word}_EMOJI"))?;
        if !is_emoji(&setting.text) {
            settings.note(setting.name, format!("it is not an emoji; paste one as `reactions.{key}`"));
            return None;
        }
        Some((key, setting.text))
    };
    [("seen", "SEEN"), ("answered", "RESPONDED"), ("failed", "FAILED")].into_iter().filter_map(read).collect()
}

fn history_messages(settings: &mut Settings) -> Option<u32> {
    let setting = settings.get("HISTORY_BACKFILL_LIMIT")?;
    let count = setting.text.parse().ok().filter(|count| (1..=MOST_MESSAGES).contains(count));
    if count.is_none() {
        settings.note(setting.name, format!("it is not a number from 1 to {MOST_MESSAGES}; see `history.messages`"));
    }
    count
}

fn catch_up(settings: &mut Settings) -> Option<u64> {
    let key = settings.key("missed_message_backfill.enabled");
    let setting = settings.either("MISSED_MESSAGE_BACKFILL", key)?;
    // Off is Hermes's default, which it writes into profiles itself. It is no reason to lose messages in a restart.
    if switch(&setting.text) != Some(true) {
        settings
            .note(setting.name, "messages missed in a short outage are now answered; `backfill: 0s` turns that off");
        return None;
    }
    let key = settings.key("missed_message_backfill.window_seconds");
    let window = settings.either("MISSED_MESSAGE_BACKFILL_WINDOW_SECONDS", key).and_then(|it| it.text.parse().ok());
    Some(window.unwrap_or(CATCH_UP).min(LONGEST_CATCH_UP))
}
