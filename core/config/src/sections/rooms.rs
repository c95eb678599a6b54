//! The keys of a voice room, and what a room needs of the rest of the fleet.

use std::collections::HashMap;

use greenroom_domain::{
    BotKey, ChannelId,
    spec::{Listening, RoomSettings},
};

use super::{channels::declared_bot, speech::Speech, voice_keys::spoken_line};
use crate::{
    read::{Field, Table},
    report::{Report, Site},
};

const KEYS: [&str; 5] = ["echo", "listen", "focus_for", "auditor", "pause_notice"];

#[derive(Default)]
pub struct Rooms<'a> {
    /// Stands for them all in a fault that they share.
    first: Option<Site>,
    /// Each room's `echo`, which waits until every channel is known.
    pub echoes: Vec<(Option<ChannelId>, Field<'a>)>,
    pub audits: HashMap<BotKey, Audit>,
}

pub struct Audit {
    /// Absent if the room's id is faulty.
    pub room: Option<ChannelId>,
    /// Of the room's `auditor`.
    pub site: Site,
}

impl<'a> Rooms<'a> {
    pub fn read(&mut self, table: &Table<'a>, id: Option<ChannelId>, private: bool, bots: &[&str]) -> RoomSettings {
        let mut room = RoomSettings { private, ..RoomSettings::default() };
        if private {
            room.listen = Listening::OpenMic;
        }
        self.echoes.extend(table.get("echo").map(|field| (id, field.clone())));
        table.set("listen", &mut room.listen, listen);
        table.set("focus_for", &mut room.focus_for, Field::duration);
        table.set("pause_notice", &mut room.pause_notice, |field| Some(spoken_line(field)?.unwrap_or_default()));
        table.set_some("auditor", &mut room.auditor, |field| match private {
            true => field.refuse("cannot be in a private room, which holds one bot", "remove it, or use `mode: voice`"),
            false => self.auditor(field, id, bots),
        });
        room
    }

    /// Notes a channel that is certainly a room.
    pub fn confirm(&mut self, entry: &Field, table: &Table) {
        self.first.get_or_insert_with(|| entry.key_site());
        if let Some(field) = table.get("auto_thread") {
            field.complain("does not apply to a voice room, which has no threads", "remove it");
        }
    }

    /// A room that no bot has for its own is no fault, since an operator can call any bot with a voice into it.
    pub fn check(&self, report: &Report, speech: &Speech, any_voice: Option<bool>) {
        let Some(site) = &self.first else { return };
        match any_voice {
            Some(true) if speech.lacks_stt() => report.error(
                site.clone(),
                format!("{} is a voice room, but there is no `speech.stt` to hear it with", site.key),
                "add one, as in `speech: { stt: { provider: local, model: openai/whisper-base } }`",
            ),
            Some(false) => report.warn(
                site.clone(),
                format!("{} is a voice room, but no bot has a voice", site.key),
                "give a bot `voice`, with this channel as its `room`",
            ),
            _ => {}
        }
    }

    fn auditor(&mut self, field: &Field, room: Option<ChannelId>, bots: &[&str]) -> Option<BotKey> {
        let bot = declared_bot(field, bots)?;
        if let Some(other) = self.audits.get(&bot) {
            return field.refuse(format!("names the same bot as {}", other.site.key), "give each room its own auditor");
        }
        self.audits.insert(bot.clone(), Audit { room, site: field.site() });
        Some(bot)
    }
}

/// For a channel that is certainly no room.
pub fn refuse_keys(table: &Table) {
    for field in KEYS.into_iter().filter_map(|key| table.get(key)) {
        field.complain("applies only to a voice room", "use `mode: voice` or `mode: private_voice`, or remove it");
    }
}

fn listen(field: &Field) -> Option<Listening> {
    if field.is_word(Listening::Group.label()) {
        return field
            .refuse("cannot be `group`, which only an operator starts", "use `wake_word`, `focus` or `open_mic`");
    }
    field.choice(&[Listening::WakeWord, Listening::Focus, Listening::OpenMic].map(|mode| (mode.label(), mode)))
}
