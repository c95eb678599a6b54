//! `speech`, a bot's `voice`, and the settings of a voice room.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::{LocalSource, ModelChoice};
use crate::{BotKey, ChannelId, Secret};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpeechSpec {
    /// In order of preference.
    pub stt: Vec<SttSpec>,
    pub tts: BTreeMap<String, TtsSpec>,
    pub hearing: HearingSettings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SttSpec {
    pub provider: SttProvider,
    /// An ISO 639-1 code. Absent: the model detects it.
    pub language: Option<String>,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SttProvider {
    OpenAi(SpeechServer),
    Local(LocalSource),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TtsSpec {
    pub provider: TtsProvider,
    /// For one sentence.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TtsProvider {
    OpenAi(SpeechServer),
    /// Piper's own HTTP server, at a URL with no trailing slash.
    PiperServer {
        url: String,
    },
    /// Piper's program, kept running for each voice. A voice is an `.onnx` file in `voices`, or else it is fetched
    /// from the hub by its name, such as `en_US-ljspeech-medium`.
    Piper {
        command: Vec<String>,
        voices: Option<PathBuf>,
        folder: PathBuf,
    },
    /// A program, run in `folder` with no shell. It gets the text on standard input and writes audio to standard
    /// output, unless an argument has `{text}` or `{output}`. `{voice}` is filled in too.
    Command {
        command: Vec<String>,
        raw_rate: Option<u32>,
        folder: PathBuf,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpeechServer {
    /// Such as `http://127.0.0.1:8000/v1`, with no trailing slash.
    pub url: String,
    pub model: String,
    pub key: Option<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HearingSettings {
    /// The silence that ends an utterance, unless the speaker has been seen to pause for longer.
    pub end_of_utterance: Duration,
    /// Longer speech is cut into pieces of at most this.
    pub longest_utterance: Duration,
}

impl Default for HearingSettings {
    fn default() -> Self {
        Self { end_of_utterance: Duration::from_millis(500), longest_utterance: Duration::from_secs(30) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct VoiceSpec {
    /// The room that it joins by itself.
    pub room: Option<ChannelId>,
    /// A key of `speech.tts`. Only a room's auditor may have none.
    pub tts: Option<String>,
    pub style: VoiceStyle,
    /// How its name gets misheard: `wake`, and what `voice calibrate` has learned.
    pub wake: Vec<String>,
    /// `voice.model` if set, and otherwise the bot's own models, each under `voice.max_tokens`. Never empty.
    pub models: Vec<ModelChoice>,
    /// Said when it joins.
    pub intro: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VoiceStyle {
    /// The provider's name for a voice. Absent: its default.
    pub voice: Option<String>,
    /// 2 is twice as fast, at the same pitch.
    pub speed: f32,
    /// In semitones. The duration stays.
    pub pitch: f32,
}

impl Default for VoiceStyle {
    fn default() -> Self {
        Self { voice: None, speed: 1.0, pitch: 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoomSettings {
    /// `mode: private_voice`: one person and one bot.
    pub private: bool,
    /// The text channel that gets each whole reply.
    pub echo: Option<ChannelId>,
    /// Never `Group`, which only an operator starts.
    pub listen: Listening,
    /// How long a focus outlasts the last thing said in it.
    pub focus_for: Duration,
    /// A bot that only listens, to check what the others are heard to say.
    pub auditor: Option<BotKey>,
    /// Said once when a group conversation reaches `max_bot_turns`. May be empty.
    pub pause_notice: String,
}

impl Default for RoomSettings {
    fn default() -> Self {
        Self {
            private: false,
            echo: None,
            listen: Listening::WakeWord,
            focus_for: Duration::from_secs(30),
            auditor: None,
            pause_notice: "We will pause here until someone speaks.".into(),
        }
    }
}

/// What it takes to get an answer in a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Listening {
    WakeWord,
    Focus,
    OpenMic,
    Group,
}

impl Listening {
    pub const ALL: [Self; 4] = [Self::WakeWord, Self::Focus, Self::OpenMic, Self::Group];

    pub fn label(self) -> &'static str {
        match self {
            Self::WakeWord => "wake_word",
            Self::Focus => "focus",
            Self::OpenMic => "open_mic",
            Self::Group => "group",
        }
    }
}
