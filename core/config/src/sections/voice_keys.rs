//! A bot's `voice`. Its keys are laid over each other as the bot's own are.

use greenroom_domain::{
    ChannelId,
    spec::{BotSpec, VoiceSpec, VoiceStyle},
};
use unicode_normalization::UnicodeNormalization;

use super::{
    bot_keys::{Context, Required},
    models::ModelIndex,
    names,
    rooms::Audit,
    speech::{Speech, TtsIndex},
};
use crate::{
    read::{Field, Table},
    report::{Report, Site},
};

const MAX_TOKENS: usize = 150;

#[derive(Clone, Default)]
pub struct VoiceDraft {
    /// Where the last layer turned it on, or none if that turned it off.
    switch: Required<Option<Site>>,
    room: Option<(ChannelId, Site)>,
    tts: Required<TtsIndex>,
    voice: Required<String>,
    /// Holds the speed and the pitch.
    style: VoiceStyle,
    intro: Option<String>,
    max_tokens: Option<usize>,
    pub model: Option<ModelIndex>,
    pub wake: Vec<(String, Site)>,
}

impl VoiceDraft {
    /// Lays the `voice` of one layer of a bot over this.
    pub fn apply(&mut self, bot: &Table, context: Context) {
        self.switch.apply(bot, "voice", |field| Some(is_on(field)?.then(|| field.key_site())));
        let Some(table) = bot.get("voice").filter(|field| field.is_map()).map(Field::table) else { return };
        table.set_some("room", &mut self.room, |field| Some((context.channels.resolve_room(field)?, field.site())));
        table.set("speed", &mut self.style.speed, |field| Some(field.number(0.5..=2.0)? as f32));
        table.set("pitch", &mut self.style.pitch, |field| Some(field.number(-12.0..=12.0)? as f32));
        table.set_list("wake", &mut self.wake, |item| Some((names::listed_name(item)?, item.site())));
        table.set_some("model", &mut self.model, |field| context.models.resolve_plain(field, "speak in a call"));
        table.set_some("max_tokens", &mut self.max_tokens, Field::count);
        table.set("intro", &mut self.intro, spoken_line);
        self.tts.apply(&table, "tts", |field| context.speech.resolve(field));
        self.voice.apply(&table, "voice", |field| field.word().map(String::from));
    }

    /// For an auditor, before its own keys: the room that it audits beats one that it only inherits.
    pub fn forget_room(&mut self) {
        self.room = None;
    }

    /// For a bot whose own keys could not be read.
    pub fn excuse(&mut self) {
        self.switch = Required::Faulty;
    }

    /// Absent if an error leaves it open.
    pub fn is_on(&self) -> Option<bool> {
        match &self.switch {
            Required::Absent => Some(false),
            Required::Faulty => None,
            Required::Given(site) => Some(site.is_some()),
        }
    }

    /// For a coding agent, which cannot be what speaks.
    pub fn check_own_model(&self, report: &Report, bot: &BotSpec) {
        if let (Required::Given(Some(site)), None) = (&self.switch, self.model) {
            let message = format!("bots.{} has a voice, but a coding agent cannot speak in a call", bot.key);
            report.error(site.clone(), message, "name another model as its `voice.model`, or give it `voice: false`");
        }
    }

    pub fn max_tokens(&self) -> usize {
        self.max_tokens.unwrap_or(MAX_TOKENS)
    }

    /// As yet with no models and no wake words. `lost_channel` says that an error has cut the bot's `channels` short.
    pub fn build(&self, report: &Report, bot: &BotSpec, lost_channel: bool, context: Context) -> Option<VoiceSpec> {
        let audit = context.channels.rooms.audits.get(&bot.key);
        if let Some(Audit { site, .. }) = audit.filter(|_| self.is_on() == Some(false)) {
            let remedy = format!("add `voice: true` to bots.{}, which lets it join a call", bot.key);
            report.error(site.clone(), format!("{} names a bot that has no `voice`", site.key), remedy);
        }
        let Required::Given(Some(site)) = &self.switch else { return None };
        let room = self.room(report, audit);
        if let Some((id, site)) = room
            && !lost_channel
            && bot.channels.as_ref().is_some_and(|channels| !channels.contains(&id))
        {
            let message = format!("{} puts bots.{} in a room that its `channels` leave out", site.key, bot.key);
            report.error(site.clone(), message, format!("add the room to bots.{}.channels", bot.key));
        }
        let voice = if let Required::Given(voice) = &self.voice { Some(voice.clone()) } else { None };
        Some(VoiceSpec {
            room: room.map(|(id, _)| id),
            tts: self.tts(report, site, bot, audit.is_some(), context.speech),
            style: VoiceStyle { voice, ..self.style },
            wake: Vec::new(),
            models: Vec::new(),
            intro: self.intro.clone(),
        })
    }

    fn room<'a>(&'a self, report: &Report, audit: Option<&'a Audit>) -> Option<(ChannelId, &'a Site)> {
        let audited = audit.and_then(|audit| Some((audit.room?, &audit.site)));
        let own = self.room.as_ref().map(|(id, site)| (*id, site));
        if let (Some((own, site)), Some((audited, auditor))) = (own, audited)
            && own != audited
        {
            let message = format!("{} is not the room that {} has this bot listen to", site.key, auditor.key);
            report.error(site.clone(), message, "remove it: an auditor joins the room that it audits");
        }
        own.or(audited)
    }

    fn tts(&self, report: &Report, site: &Site, bot: &BotSpec, audits: bool, speech: &Speech) -> Option<String> {
        let lacks = |key, remedy| {
            report.error(site.clone(), format!("the voice of bots.{} has no `{key}`", bot.key), remedy);
        };
        let voice_remedy = |index| speech.voice_remedy(index).filter(|_| matches!(self.voice, Required::Absent));
        let index = match (&self.tts, speech.only_tts()) {
            (Required::Given(index), _) => *index,
            (Required::Faulty, _) => return None,
            // An auditor only listens, so it need not complete a service that it did not ask for.
            (Required::Absent, only) if audits => only.filter(|index| voice_remedy(*index).is_none())?,
            (Required::Absent, Some(only)) => only,
            (Required::Absent, None) => {
                lacks("tts", speech.tts_remedy()?);
                return None;
            }
        };
        if let Some(remedy) = voice_remedy(index) {
            lacks("voice", remedy);
        }
        Some(speech.engage(index))
    }
}

/// Something to say aloud, composed and on one line, or nothing. A switch is never taken for the words.
pub fn spoken_line(field: &Field) -> Option<Option<String>> {
    match field.text()? {
        _ if ["", "none", "false", "off", "no"].iter().any(|word| field.is_word(word)) => Some(None),
        _ if ["true", "on", "yes"].iter().any(|word| field.is_word(word)) => {
            field.refuse("must be the words to say", "write a sentence, or `none`")
        }
        text => Some(Some(names::single_spaced(text.nfc()))),
    }
}

fn is_on(field: &Field) -> Option<bool> {
    if field.is_map() || field.is_on() {
        Some(true)
    } else if field.is_off() {
        Some(false)
    } else {
        let remedy = "write `true`, `false`, or keys such as `{ room: hall, voice: af_heart }`";
        field.refuse("must be a switch, or hold keys and values", remedy)
    }
}
