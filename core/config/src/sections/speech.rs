//! `speech`: the services that turn speech into text and back, and references to them.

use std::{cell::Cell, ops::RangeInclusive, time::Duration};

use greenroom_domain::spec::{Fleet, HearingSettings, SttProvider, SttSpec, TtsProvider, TtsSpec};

use super::{
    providers,
    speech_providers::{self, Service},
};
use crate::{
    read::{Field, Table},
    secrets::Secrets,
    wording::{either, quoted, suggest_declared},
};

const END_OF_UTTERANCE: RangeInclusive<Duration> = Duration::from_millis(350)..=Duration::from_secs(5);
const LONGEST_UTTERANCE: RangeInclusive<Duration> = Duration::from_secs(5)..=Duration::from_secs(60);

#[derive(Default)]
pub struct Speech<'a> {
    stt: Vec<Service<'a, SttSpec>>,
    /// Faulty ones too, so that a reference to one is not a second error.
    names: Vec<&'a str>,
    /// In the order of `names`, each with whether a bot uses it. Only then must it have its key and its folder.
    tts: Vec<(Service<'a, TtsSpec>, Cell<bool>)>,
    hearing: HearingSettings,
    /// Whether some other error already explains why there is none.
    stt_excused: bool,
    tts_excused: bool,
}

/// A position in `speech.tts`.
#[derive(Clone, Copy)]
pub struct TtsIndex(usize);

impl<'a> Speech<'a> {
    pub fn read(top: &Table<'a>, secrets: &Secrets) -> Self {
        let Some(table) = top.get("speech").map(Field::table) else {
            let excused = top.accounts_for("speech");
            return Self { stt_excused: excused, tts_excused: excused, ..Self::default() };
        };
        let mut hearing = HearingSettings::default();
        table.set("end_of_utterance", &mut hearing.end_of_utterance, |it| it.duration_within(END_OF_UTTERANCE));
        table.set("longest_utterance", &mut hearing.longest_utterance, |it| it.duration_within(LONGEST_UTTERANCE));
        let (stt, tts) = (table.get("stt"), table.get("tts"));
        let unnamed = tts.filter(|field| field.has_word_under("provider")).inspect(|field| {
            field.complain("must give each service a name", "nest it, as in `tts: { piper: { provider: piper } }`");
        });
        let entries = tts.filter(|_| unnamed.is_none()).map(Field::named_entries).unwrap_or_default();
        Self {
            stt: stt.iter().flat_map(|field| field.items()).map(|item| speech_providers::stt(&item, secrets)).collect(),
            names: entries.iter().map(|(name, _)| *name).collect(),
            tts: entries.iter().map(|(_, entry)| (speech_providers::tts(entry, secrets), Cell::new(false))).collect(),
            hearing,
            stt_excused: table.accounts_for("stt"),
            tts_excused: tts.map_or(table.accounts_for("tts"), |field| entries.is_empty() && !field.is_empty_map()),
        }
    }

    pub fn lacks_stt(&self) -> bool {
        self.stt.is_empty() && !self.stt_excused
    }

    pub fn resolve(&self, field: &Field) -> Option<TtsIndex> {
        if field.is_map() {
            return field.refuse("must be the name of a service", "declare it under `speech.tts`, and name it here");
        }
        let name = field.word().filter(|_| !self.tts_excused)?;
        self.names.iter().position(|declared| *declared == name).map(TtsIndex).or_else(|| {
            let complaint = format!("names {}, which is not a declared speech service", quoted(name));
            field.refuse(complaint, suggest_declared(name, "speech.tts", &self.names))
        })
    }

    /// The service of a bot that names none.
    pub fn only_tts(&self) -> Option<TtsIndex> {
        (self.names.len() == 1).then_some(TtsIndex(0))
    }

    /// What a bot that is left with no service should do, unless an error already says.
    pub fn tts_remedy(&self) -> Option<String> {
        match self.names.len() {
            _ if self.tts_excused => None,
            0 => Some("declare a service that speaks, as in `speech: { tts: { piper: { provider: piper } } }`".into()),
            1..=8 => Some(format!("set `tts` to {}", either(&self.names))),
            _ => Some("set `tts` to a name under `speech.tts`".into()),
        }
    }

    /// What to do about a service that has no voice of its own to fall back on.
    pub fn voice_remedy(&self, TtsIndex(index): TtsIndex) -> Option<String> {
        let name = self.names[index];
        match &self.tts[index].0.spec.as_ref()?.provider {
            TtsProvider::Piper { .. } => {
                Some(format!("speech.tts.{name} runs Piper, so name a voice, as in `voice: en_US-ljspeech-medium`"))
            }
            TtsProvider::Command { command, .. } if command.iter().any(|part| part.contains("{voice}")) => {
                Some(format!("the command of speech.tts.{name} has `{{voice}}`, so give the name to put there"))
            }
            _ => None,
        }
    }

    /// Puts a service to use, and gives its name.
    pub fn engage(&self, TtsIndex(index): TtsIndex) -> String {
        self.tts[index].1.set(true);
        self.names[index].into()
    }

    /// Gives the fleet every service, since an operator can switch to any, and every key that is known.
    pub fn finish(self, secrets: &Secrets, fleet: &mut Fleet) {
        fleet.speech.hearing = self.hearing;
        for Service { spec, key, folder } in self.stt {
            // Voice messages need no room and no bot with a voice, so each of these is in use.
            let secret = key.and_then(|key| secrets.key(&key, true, &mut fleet.secrets));
            let Some(mut spec) = spec else { continue };
            match &mut spec.provider {
                SttProvider::OpenAi(server) => server.key = secret,
                SttProvider::Local(source) => folder.iter().for_each(|field| providers::check_folder(source, field)),
            }
            fleet.speech.stt.push(spec);
        }
        for (name, (Service { spec, key, folder }, used)) in self.names.into_iter().zip(self.tts) {
            let secret = key.and_then(|key| secrets.key(&key, used.get(), &mut fleet.secrets));
            let Some(mut spec) = spec else { continue };
            match (&mut spec.provider, folder.filter(|_| used.get())) {
                (TtsProvider::OpenAi(server), _) => server.key = secret,
                (TtsProvider::Piper { voices: Some(path), .. }, Some(field)) if !field.report.files.is_folder(path) => {
                    let remedy = "give the folder with the voices' `.onnx` files, starting from this file's folder";
                    field.complain("names a folder that does not exist", remedy);
                }
                _ => {}
            }
            fleet.speech.tts.insert(name.into(), spec);
        }
    }
}
