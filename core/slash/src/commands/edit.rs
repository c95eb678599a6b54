//! A change of settings, in the form in which it travels between nodes.

use greenroom_config::Setting;
use greenroom_domain::{
    BotKey, ChannelId, UserId,
    spec::{Doing, OnlineStatus, Presence},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::mode;

/// As [`Setting`], with a word for each choice.
#[derive(Serialize, Deserialize)]
pub enum Edit {
    Person { bot: Option<BotKey>, person: UserId, is_admitted: bool },
    Channel { bot: Option<BotKey>, channel: ChannelId, label: String, is_admitted: bool },
    Modes { channel: ChannelId, keys: Vec<(String, Option<Value>)> },
    Presence { bot: BotKey, status: String, activity: String, text: Option<String> },
}

impl From<Setting> for Edit {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Person { bot, person, is_admitted } => Self::Person { bot, person, is_admitted },
            Setting::Channel { bot, channel, label, is_admitted } => Self::Channel { bot, channel, label, is_admitted },
            Setting::Modes { channel, keys } => {
                Self::Modes { channel, keys: keys.into_iter().map(|(key, value)| (key.into(), value)).collect() }
            }
            Setting::Presence { bot, presence: Presence { status, activity, text } } => {
                Self::Presence { bot, status: status.label().into(), activity: activity.label().into(), text }
            }
        }
    }
}

impl Edit {
    /// Absent if it has a word that this release does not know.
    pub fn into_setting(self) -> Option<Setting> {
        Some(match self {
            Self::Person { bot, person, is_admitted } => Setting::Person { bot, person, is_admitted },
            Self::Channel { bot, channel, label, is_admitted } => Setting::Channel { bot, channel, label, is_admitted },
            Self::Modes { channel, keys } => {
                let keys = keys.into_iter().map(|(key, value)| Some((mode::known_key(&key)?, value)));
                Setting::Modes { channel, keys: keys.collect::<Option<_>>()? }
            }
            Self::Presence { bot, status, activity, text } => {
                let status = OnlineStatus::ALL.into_iter().find(|it| it.label() == status)?;
                let activity = Doing::ALL.into_iter().find(|it| it.label() == activity)?;
                Setting::Presence { bot, presence: Presence { status, activity, text } }
            }
        })
    }
}
