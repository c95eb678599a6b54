//! Changes one setting in a fleet's own file, and saves it only if the fleet still loads.

use std::path::Path;

use greenroom_domain::{
    BotKey, ChannelId, UserId,
    spec::{Doing, Fleet, Presence},
};
use serde_json::{Value as Json, json};

use super::{
    ONE_AT_A_TIME,
    draft::{Draft, Env},
    file::Editable,
};

/// No `bot` means every bot.
#[derive(Clone, Debug)]
pub enum Setting {
    Person {
        bot: Option<BotKey>,
        person: UserId,
        is_admitted: bool,
    },
    /// `label` is its name in Discord.
    Channel {
        bot: Option<BotKey>,
        channel: ChannelId,
        label: String,
        is_admitted: bool,
    },
    /// Keys of a declared channel, such as `mode` or `watch.tools`. No value removes one.
    Modes {
        channel: ChannelId,
        keys: Vec<(&'static str, Option<Json>)>,
    },
    Presence {
        bot: BotKey,
        presence: Presence,
    },
}

pub struct Rewritten {
    /// Those that were changed, as in `bots.ada.presence`. With none, nothing was written.
    pub keys: Vec<String>,
    /// What the operator may not expect, new warnings included.
    pub notes: Vec<String>,
    /// What the file now gives.
    pub fleet: Fleet,
    saved: Editable,
    old_text: String,
}

/// Comments and layout stay. Blocks. After an error the file is as it was.
pub fn rewrite_setting(fleet_file: &Path, env: Env, setting: &Setting) -> Result<Rewritten, String> {
    let _turn = ONE_AT_A_TIME.lock();
    let mut draft = Draft::open(fleet_file, env)?;
    let old_text = draft.file.text.clone();
    let (fleet, old_warnings) = draft.load().map_err(|why| format!("{} has an error: {why}", fleet_file.display()))?;
    draft.apply(&fleet, setting)?;
    let (fleet, warnings) = draft.load().map_err(would_be_invalid)?;
    let Draft { file, keys, mut notes, .. } = draft;
    if !keys.is_empty() {
        file.save(&old_text, &file.text)?;
    }
    notes.extend(warnings.into_iter().filter(|warning| !old_warnings.contains(warning)));
    Ok(Rewritten { keys, notes, fleet, saved: file, old_text })
}

impl Rewritten {
    /// Refuses if someone has changed the file since. Blocks.
    pub fn take_back(&self) -> Result<(), String> {
        let _turn = ONE_AT_A_TIME.lock();
        self.saved.save(&self.saved.text, &self.old_text)
    }
}

pub(super) fn would_be_invalid(why: String) -> String {
    format!("the fleet would not load with that change: {why}")
}

impl Draft<'_> {
    fn apply(&mut self, fleet: &Fleet, setting: &Setting) -> Result<(), String> {
        if let Setting::Person { bot: Some(bot), .. }
        | Setting::Channel { bot: Some(bot), .. }
        | Setting::Presence { bot, .. } = setting
            && fleet.bot(bot).is_none()
        {
            return Err(format!("{} has no bot `{bot}`", self.file.path.display()));
        }
        match setting {
            Setting::Person { bot, person, is_admitted } => {
                self.admit_person(fleet, bot.as_ref(), *person, *is_admitted)
            }
            Setting::Channel { bot, channel, label, is_admitted } => {
                self.admit_channel(fleet, bot.as_ref(), (*channel, label), *is_admitted)
            }
            Setting::Modes { channel, keys } => self.set_modes(fleet, *channel, keys),
            Setting::Presence { bot, presence } if fleet.bot(bot).is_some_and(|it| it.presence == *presence) => Ok(()),
            Setting::Presence { bot, presence } => self.set_presence(bot.as_str(), presence),
        }
    }

    fn set_modes(&mut self, fleet: &Fleet, channel: ChannelId, keys: &[(&str, Option<Json>)]) -> Result<(), String> {
        let declared = fleet.channels.iter().find(|it| it.id == channel);
        let name = &declared.ok_or_else(|| format!("the channel {channel} is not declared under `channels`"))?.name;
        self.expand(&["channels", name], "id")?;
        keys.iter().try_for_each(|(key, value)| {
            let way: Vec<_> = ["channels", name.as_str()].into_iter().chain(key.split('.')).collect();
            self.set(&way, value.clone())
        })
    }

    fn set_presence(&mut self, bot: &str, Presence { status, activity, text }: &Presence) -> Result<(), String> {
        self.expand(&["bots", bot], "folder")?;
        let activity = (*activity != Doing::Custom).then(|| json!(activity.label()));
        let keys = [
            ("status", Some(json!(status.label()))),
            ("activity", activity),
            ("text", text.as_deref().map(Json::from)),
        ];
        if self.is_map(&["bots", bot, "presence"]) {
            return keys.into_iter().try_for_each(|(key, value)| self.set(&["bots", bot, "presence", key], value));
        }
        let whole: Json = keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        self.set(&["bots", bot, "presence"], Some(whole))
    }
}
