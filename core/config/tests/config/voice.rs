//! What `speech`, voice rooms and a bot's `voice` mean.

use std::{fs, time::Duration};

use greenroom_config::{Diff, Needs, diff};
use greenroom_domain::{ChannelId, Secret, spec::*};

use crate::fixture::{Folder, HEAD, ada_with, rendered};

pub const VOICE: &str = include_str!("voice.yaml");
pub const HALL: ChannelId = ChannelId(200000000000000004);

/// Four lines that go after the bots.
pub const ROOMS: &str = "channels: { lobby: 1, hall: { id: 2, mode: voice }, den: { id: 3, mode: voice } }
speech:
  stt: { provider: local, model: a/b }
  tts: { say: { provider: command, command: say } }
";

pub fn voiced() -> Folder {
    let folder = Folder::new(VOICE).with("voices/a.onnx", "").with_env("MIRA_TOKEN", "token-of-mira");
    folder.with_env("STT_KEY", "key-of-stt").with_env("TTS_KEY", "key-of-tts")
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

fn voice_of(text: String) -> Option<VoiceSpec> {
    Folder::new(text).fleet().bots[0].voice.clone()
}

#[test]
fn every_key_of_speech_reaches_the_fleet() {
    let folder = voiced();
    let (fleet, seconds, here) = (folder.fleet(), Duration::from_secs, folder.path(""));
    let server = |url: &str, model: &str, key| SpeechServer {
        url: url.into(),
        model: model.into(),
        key: Some(Secret::new(key)),
    };
    let remote = SttProvider::OpenAi(server("http://127.0.0.1:3/v1", "whisper-1", "key-of-stt"));
    let local =
        SttProvider::Local(LocalSource::Hub { repo: "openai/whisper-base".into(), revision: Some("main".into()) });
    let (command, voices) = (words(["python3", "-m", "piper"]), Some(folder.path("voices")));
    let say = words(["./say", "-s", "150", "-v", "{voice}", ""]);
    let tts = [
        ("kokoro", TtsProvider::OpenAi(server("http://127.0.0.1:4/v1", "kokoro", "key-of-tts")), 8),
        ("served", TtsProvider::PiperServer { url: "http://127.0.0.1:5".into() }, 15),
        ("piper", TtsProvider::Piper { command, voices, folder: here.clone() }, 15),
        ("espeak", TtsProvider::Command { command: say, raw_rate: Some(22050), folder: here }, 15),
    ];
    let expected = SpeechSpec {
        stt: vec![
            SttSpec { provider: remote, language: Some("no".into()), timeout: seconds(5) },
            SttSpec { provider: local, language: None, timeout: seconds(30) },
        ],
        tts: tts.map(|(name, provider, timeout)| (name.into(), TtsSpec { provider, timeout: seconds(timeout) })).into(),
        hearing: HearingSettings { end_of_utterance: Duration::from_millis(700), longest_utterance: seconds(20) },
    };
    assert_eq!(fleet.speech, expected);
    assert_eq!(fleet.secrets[3..], ["key-of-stt", "key-of-tts"].map(Secret::new));
    assert_eq!(rendered(&folder.load().diagnostics), "");
}

#[test]
fn every_key_of_a_room_reaches_the_fleet() {
    let fleet = voiced().fleet();
    let hall = RoomSettings {
        private: false,
        echo: Some(ChannelId(200000000000000001)),
        listen: Listening::Focus,
        focus_for: Duration::from_secs(45),
        auditor: Some("mira".into()),
        pause_notice: "Über to you.".into(),
    };
    let booth = RoomSettings { private: true, listen: Listening::OpenMic, ..RoomSettings::default() };
    let rooms: Vec<_> = fleet.rooms().map(|(channel, room)| (channel.name.as_str(), room.clone())).collect();
    assert_eq!(rooms, [("hall", hall), ("booth", booth)]);
    assert_eq!(fleet.channels[0].settings.max_bot_turns, 4);
}

#[test]
fn every_key_of_a_voice_reaches_the_fleet() {
    let fleet = voiced().fleet();
    let choice = |model: &str, max_tokens, temperature| ModelChoice {
        model: model.into(),
        settings: ModelSettings { max_tokens, temperature, calls_as_text: model == "tiny", ..ModelSettings::default() },
    };
    let ada = VoiceSpec {
        room: Some(HALL),
        tts: Some("kokoro".into()),
        style: VoiceStyle { voice: Some("af_heart".into()), speed: 1.25, pitch: -2.5 },
        wake: words(["aida", "Eda Lovelace"]),
        models: vec![choice("fast", 80, Some(0.2)), choice("tiny", 60, Some(0.2))],
        intro: Some("Ada here, at the café.".into()),
    };
    let auditor = VoiceSpec {
        room: Some(HALL),
        tts: None,
        style: VoiceStyle::default(),
        wake: Vec::new(),
        models: vec![choice("home", 150, None), choice("tiny", 60, None)],
        intro: None,
    };
    let style = VoiceStyle { voice: Some("en_US-ljspeech-medium".into()), ..VoiceStyle::default() };
    let bram = VoiceSpec { room: None, tts: Some("piper".into()), style, ..auditor.clone() };
    assert_eq!(fleet.bots.iter().map(|bot| bot.voice.clone()).collect::<Vec<_>>(), [ada, bram, auditor].map(Some));
    assert_eq!(fleet.bots[0].models[0], choice("home", 1024, Some(0.2)), "text keeps its own model and cap");
    assert!(fleet.models.keys().map(|key| key.as_str()).eq(["fast", "home", "tiny"]));
}

#[test]
fn a_short_file_loads_without_a_warning() {
    let text = r#"bots:
  ada:
    token_env: ADA_TOKEN
    channels: [lobby, hall]
    voice: { room: hall, tts: kokoro, voice: af_heart, wake: [aida] }
  bram: { token_env: BRAM_TOKEN }
channels:
  lobby: { id: "200000000000000001", mode: shared, max_bot_turns: 8, replies_per_bot: 1 }
  hall:  { id: "200000000000000004", mode: voice, echo: lobby }
  booth: { id: "200000000000000005", mode: private_voice }
speech:
  stt:                              # in order of preference
    - { provider: openai, url: "http://127.0.0.1:8000/v1", model: whisper-1 }
    - { provider: local, model: openai/whisper-base }
  tts:
    kokoro: { provider: openai, url: "http://127.0.0.1:8880/v1", model: kokoro }
"#;
    let folder = Folder::new(format!("{HEAD}{text}"));
    assert_eq!(rendered(&folder.load().diagnostics), "");
    let fleet = folder.fleet();
    let echo = Some(ChannelId(200000000000000001));
    assert_eq!(fleet.channels[1].room(), Some(&RoomSettings { echo, ..RoomSettings::default() }));
    assert_eq!((fleet.speech.hearing, fleet.speech.stt[0].timeout.as_secs()), (HearingSettings::default(), 15));
    assert_eq!((fleet.bots[0].voice.as_ref().unwrap().room, &fleet.bots[1].voice), (Some(HALL), &None));
}

#[test]
fn a_voice_merges_over_defaults_key_by_key() {
    #[track_caller]
    fn check(defaults: &str, own: &str, same_as: &str) {
        let layered = ada_with(own).replace("{ model: home }", &format!("{{ model: home, {defaults} }}"));
        assert_eq!(voice_of(layered + ROOMS), voice_of(ada_with(same_as) + ROOMS));
    }
    check("voice: { room: hall }", "", "voice: { room: hall, tts: say }");
    check(
        "voice: { room: hall, speed: 2 }",
        "voice: { room: den, pitch: 1 }",
        "voice: { room: den, speed: 2, pitch: 1 }",
    );
    check("voice: { room: hall }", "voice: true", "voice: { room: hall }");
    check("voice: { room: hall }", "voice:", "voice: { room: hall }");
    check("voice: { wake: [a], intro: Hi }", "voice: { wake: [b], intro: none }", "voice: { wake: b }");
    check("voice: false", "voice: { pitch: 1 }", "voice: { pitch: 1 }");
    for off in ["false", "off", "No", "none"] {
        check("voice: { room: hall }", &format!("voice: {off}"), "");
    }
    assert_eq!(voice_of(ada_with("") + ROOMS), None);
    assert_eq!(voice_of(ada_with("voice: {}") + ROOMS).unwrap().tts.as_deref(), Some("say"));
}

#[test]
fn a_voice_can_come_from_a_bots_own_folder() {
    let text = format!("{HEAD}bots: {{ ada: {{ folder: ada, voice: {{ pitch: 3 }} }} }}\n{ROOMS}");
    let folder = Folder::new(text).with("ada/bot.yaml", "token_env: ADA_TOKEN\nvoice: { room: den, pitch: 1 }");
    assert_eq!(folder.fleet().bots[0].voice, voice_of(ada_with("voice: { room: den, pitch: 3 }") + ROOMS));
}

#[test]
fn an_auditor_joins_the_room_that_it_audits_and_need_not_speak() {
    let audited = ROOMS.replace("id: 3,", "id: 3, auditor: ada,");
    let inheriting = ada_with("").replace("{ model: home }", "{ model: home, voice: { room: hall } }");
    let voice = voice_of(inheriting + &audited).unwrap();
    assert_eq!((voice.room, voice.tts.as_deref()), (Some(ChannelId(3)), Some("say")));
    for tts in ["{}", "{ piper: { provider: piper } }"] {
        let rooms = audited.replace("{ say: { provider: command, command: say } }", tts);
        assert_eq!(voice_of(ada_with("voice: on") + &rooms).unwrap().tts, None);
    }
}

#[test]
fn a_model_that_is_only_spoken_with_is_judged_under_the_cap() {
    let keys = "model_settings: { max_tokens: 3000 }\nvoice: { model: fast }";
    let text =
        ada_with(keys).replace("models:", "models:\n  fast: { provider: local, model: a/b, context_tokens: 1100 }");
    assert_eq!(voice_of(text + ROOMS).unwrap().models[0].settings.max_tokens, 150);
}

#[test]
fn only_what_is_in_use_needs_its_key_and_its_folder() {
    let lacking = |text: String| Folder::new(text).with_env("MIRA_TOKEN", "token-of-mira");
    let errors = |needs| lacking(VOICE.into()).load_for(needs).diagnostics.iter().map(|it| it.is_error()).collect();
    let found: [Vec<_>; 2] = [errors(Needs::ModelKeys), errors(Needs::Nothing)];
    assert_eq!(found, [[true, true, true], [false, false, true]], "two keys, and the folder of voices");

    let idle = lacking(VOICE.replace("tts: kokoro", "tts: served").replace("tts: piper", "tts: served"));
    idle.refuses(16, "`STT_KEY` that speech.stt[0].key_env names is not set");
    let idle = idle.with_env("STT_KEY", "key-of-stt");
    assert_eq!(idle.fleet().speech.tts.len(), 4);
    assert!(idle.with_env("TTS_KEY", "key-of-tts").fleet().secrets.contains(&Secret::new("key-of-tts")));
}

#[test]
fn programs_and_folders_start_from_the_file() {
    let speech = "speech:\n  stt: { provider: local, model: whisper }\n  tts: { a: { provider: piper }, b: \
                  { provider: command, command: [~/say, '${Text}', '{print}', '{\"text\": 1}'] } }";
    let folder = Folder::new(ada_with("") + speech).with("whisper/config.json", "{}");
    let (speech, here) = (folder.fleet().speech, folder.path(""));
    assert_eq!(speech.stt[0].provider, SttProvider::Local(LocalSource::Folder(folder.path("whisper"))));
    let piper = TtsProvider::Piper { command: words(["piper"]), voices: None, folder: here.clone() };
    let say = std::env::home_dir().unwrap().join("say");
    let command = words([say.to_str().unwrap(), "${Text}", "{print}", "{\"text\": 1}"]);
    assert_eq!(speech.tts["a"].provider, piper);
    assert_eq!(speech.tts["b"].provider, TtsProvider::Command { command, raw_rate: None, folder: here });
}

#[test]
fn rooms_get_one_warning_if_no_bot_has_a_voice() {
    let loaded = Folder::new(ada_with("") + ROOMS).load();
    let found: Vec<_> = loaded.diagnostics.iter().map(|it| (it.is_error(), it.message.as_str())).collect();
    assert_eq!(found, [(false, "channels.hall is a voice room, but no bot has a voice")]);
    assert_eq!(Folder::new(ada_with("voice: true") + ROOMS).load().diagnostics, []);
}

#[test]
fn every_change_is_named_and_none_needs_a_restart() {
    for (from, to, changes) in [
        ("700ms", "1s", &["speech.end_of_utterance changed"][..]),
        ("20s", "21s", &["speech.longest_utterance changed"]),
        ("language: no", "language: de", &["speech.stt changed"]),
        ("model: kokoro", "model: other", &["tts kokoro: model changed"]),
        ("TTS_KEY", "STT_KEY", &["tts kokoro: key changed"]),
        ("timeout: 8s", "timeout: 9s", &["tts kokoro: timeout changed"]),
        (":5/", ":6/", &["tts served: url changed"]),
        (", url: \"http://127.0.0.1:5/\"", "", &["tts served: provider changed"]),
        ("[python3, -m, piper], voices: voices", "piper", &["tts piper: command changed", "tts piper: voices changed"]),
        ("22050", "16000", &["tts espeak: raw_rate changed"]),
        ("espeak:", "other:", &["tts other: added", "tts espeak: removed"]),
        ("echo: lobby", "", &["channel hall: echo changed"]),
        ("listen: focus", "", &["channel hall: listen changed"]),
        ("45s", "50s", &["channel hall: focus_for changed"]),
        ("Über", "Over", &["channel hall: pause_notice changed"]),
        ("private_voice", "voice, listen: open_mic", &["channel booth: mode changed"]),
        ("private_voice", "shared", &["channel booth: mode changed"]),
        ("room: hall", "room: booth", &["ada: voice.room changed"]),
        ("tts: kokoro", "tts: served", &["ada: voice.tts changed"]),
        ("af_heart", "af_sky", &["ada: voice.voice changed"]),
        ("1.25", "1.5", &["ada: voice.speed changed"]),
        ("-2.5", "2", &["ada: voice.pitch changed"]),
        ("aida", "ida", &["ada: voice.wake changed"]),
        ("model: fast", "", &["model fast: removed", "ada: voice.model changed"]),
        ("max_tokens: 80", "", &["ada: voice model settings changed"]),
        ("Ada here", "Hello", &["ada: voice.intro changed"]),
        ("{ tts: piper, voice: en_US-ljspeech-medium }", "off", &["bram: voice changed"]),
    ] {
        let folder = voiced();
        let old = folder.fleet();
        fs::write(folder.path("fleet.yaml"), VOICE.replace(from, to)).unwrap();
        let changes = changes.iter().map(|line| (*line).to_owned()).collect();
        assert_eq!(diff(&old, &folder.fleet()), Diff { changes, needs_restart: Vec::new() }, "{from}");
    }
}
