//! Each fault in `speech`, a room or a voice gets one error, on its own line, with the cause and the remedy.

use crate::{
    fixture::{Folder, ada_with, rendered},
    voice::{ROOMS, VOICE, voiced},
};

#[track_caller]
fn check(text: String, line: usize, words: &str) {
    Folder::new(text).refuses(line, words);
}

/// `ROOMS` on lines 9 to 12, with one piece replaced, under a bot with this `voice` on line 8.
fn edited(voice: &str, from: &str, to: &str) -> String {
    assert!(ROOMS.contains(from));
    ada_with(&format!("voice: {voice}")) + &ROOMS.replace(from, to)
}

const STT: &str = "{ provider: local, model: a/b }";
const TTS: &str = "{ provider: command, command: say }";

#[test]
fn faults_in_speech_to_text() {
    let openai = |keys: &str| format!("{{ provider: openai, model: x, {keys} }}");
    let local = |keys: &str| format!("{{ provider: local, model: a/b, {keys} }}");
    for (entry, words) in [
        ("whisper".into(), "must hold keys and values"),
        ("[{ model: x }]".into(), "speech.stt[0] has no `provider`"),
        ("{ provider: opnai, url: x }".into(), "did you mean `openai`?"),
        ("{ provider: local }".into(), "has no `model`"),
        ("{ provider: local, model: base }".into(), "neither a hub name nor a folder"),
        ("{ provider: local, model: ./base }".into(), "a folder that does not exist"),
        (openai(""), "has no `url`"),
        (openai("base_url: 'http://h'"), "did you mean `url`?"),
        (openai("url: 'http://h/v1/audio/transcriptions'"), "must stop before `/audio/transcriptions`"),
        (openai("url: 'http://me:pw@h'"), "has credentials"),
        (openai("url: 'http://h', revision: main"), "does not apply to this provider"),
        (openai("url: 'http://h', key_env: NO_KEY"), "`NO_KEY` that speech.stt.key_env names is not set"),
        (local("key_env: NO_KEY"), "does not apply to this provider"),
        (local("language: English"), "two-letter code"),
        (local("language: auto"), "remove the key to have the language detected"),
        (local("language: pt-BR"), "did you mean `pt`?"),
        (local("timeout: 0s"), "longer than zero"),
    ] {
        check(edited("true", STT, &entry), 11, words);
    }
}

#[test]
fn faults_in_text_to_speech() {
    let openai = |keys: &str| format!("{{ provider: openai, model: x, {keys} }}");
    let piper = |keys: &str| format!("{{ provider: piper, {keys} }}");
    let command = |keys: &str| format!("{{ provider: command, {keys} }}");
    for (entry, words) in [
        ("{}".into(), "speech.tts.say has no `provider`"),
        ("{ provider: pipper }".into(), "did you mean `piper`?"),
        ("{ provider: openai, url: 'http://h' }".into(), "has no `model`"),
        (openai("url: 'http://h/v1/audio/speech'"), "must stop before `/audio/speech`"),
        (openai("url: 'http://h', api_key: x"), "did you mean `key_env`?"),
        (openai("url: 'http://h', key_env: NO_KEY"), "is not set"),
        (openai("url: 'http://h', raw_rate: 8000"), "does not apply to this provider"),
        (openai("url: 'http://h', voice: af_heart"), "move it to the bot's `voice`"),
        (piper("url: 'http://h', command: piper"), "cannot be used together with `url`"),
        (piper("url: 'http://h', voices: v"), "cannot be used together with `url`"),
        (piper("url: 'localhost:5000'"), "starting with `http://`"),
        (piper("voices: gone"), "a folder that does not exist"),
        (piper("model: x.onnx"), "does not apply to this provider"),
        (command(""), "has no `command`"),
        (command("command: []"), "is empty"),
        (command("command: ['']"), "is blank"),
        (command("command: espeak-ng --stdout"), "must be a list"),
        (command("command: [say, {text}]"), "put it in quotes"),
        (command("command: [say, '--to={ouput}']"), "did you mean `{output}`?"),
        (command("command: [say, '{Text}']"), "did you mean `{text}`?"),
        (command("command: say, raw_rate: 22"), "at least 8000"),
        (command("command: say, raw_rate: '22,050'"), "no commas"),
        (command("command: say, sample_rate: 22050"), "did you mean `raw_rate`?"),
    ] {
        check(edited("{ tts: say, voice: x }", TTS, &entry), 12, words);
    }
    let named = format!("{{ say: {TTS} }}");
    check(edited("{ tts: say }", &named, TTS), 12, "must give each service a name");
    check(edited("true", &named, &format!("[{TTS}]")), 12, "must hold keys and values");
}

#[test]
fn faults_in_the_times_of_an_utterance() {
    for (line, words) in [
        ("end_of_utterance: 349ms", "must be from 350ms to 5s"),
        ("end_of_utterance: 6s", "must be from 350ms to 5s"),
        ("end_of_utterance: 500", "as in `500ms`"),
        ("longest_utterance: 30", "as in `30s`"),
        ("longest_utterance: 4s", "must be from 5s to 60s"),
        ("longest_utterance: 61s", "must be from 5s to 60s"),
        ("longest_utterance: long", "must be a length of time"),
    ] {
        check(ada_with("") + &format!("speech: {{ {line} }}"), 8, words);
    }
    for (end, longest) in [("350ms", "5s"), ("5s", "1m")] {
        let speech = format!("speech: {{ end_of_utterance: {end}, longest_utterance: {longest} }}");
        assert_eq!(Folder::new(ada_with("") + &speech).load().diagnostics, []);
    }
}

#[test]
fn faults_in_a_room() {
    for (keys, words) in [
        ("mode: vioce, echo: lobby, listen: focus", "did you mean `voice`?"),
        ("mod: voice, echo: lobby", "did you mean `mode`?"),
        ("mode: voice, echo: loby", "did you mean `lobby`?"),
        ("mode: voice, echo: den", "`den`, which is not a declared text channel use `lobby`"),
        ("mode: voice, echo: 99", "not a declared text channel"),
        ("mode: voice, listen: wakeword", "did you mean `wake_word`?"),
        ("mode: voice, listen: group", "only an operator starts"),
        ("mode: voice, focus_for: 30", "write `30s`"),
        ("mode: voice, pause_notice: true", "must be the words to say"),
        ("mode: voice, auditor: adda", "did you mean `ada`?"),
        ("mode: private_voice, auditor: ada", "cannot be in a private room"),
        ("mode: voice, auto_thread: true", "does not apply to a voice room"),
        ("mode: private_voice, bot: ada", "as the bot's `voice.room`"),
    ] {
        check(edited("{ room: hall }", "2, mode: voice", &format!("2, {keys}")), 9, words);
    }
    for key in ["echo: lobby", "listen: focus", "focus_for: 5s", "auditor: ada", "pause_notice: Hush."] {
        for mode in ["", "mode: ops,", "mode: home, bot: ada,"] {
            let channel = format!("lobby: {{ id: 1, {mode} {key} }}");
            check(edited("true", "lobby: 1", &channel), 9, "applies only to a voice room");
        }
    }
    check(edited("{ room: hall }", "id: 2", "id: x"), 9, "must be a Discord id");
    check(edited("true", STT, "[]"), 9, "there is no `speech.stt`");
    check(edited("true", "stt:", "sst:"), 11, "unknown key `sst`");
    check(edited("{ tts: say }", "speech:", "speach:"), 10, "did you mean `speech`?");
}

#[test]
fn faults_in_an_auditor() {
    let audited = |voice| edited(voice, "id: 2,", "id: 2, auditor: ada,");
    check(audited("false"), 9, "add `voice: true` to bots.ada");
    check(audited("maybe"), 8, "must be a switch");
    check(audited("{ room: den }"), 8, "an auditor joins the room that it audits");
    check(audited("true\nchannels: [lobby]"), 10, "add the room to bots.ada.channels");
    check(edited("true", "mode: voice", "mode: voice, auditor: ada"), 9, "give each room its own auditor");
}

#[test]
fn faults_in_a_voice() {
    for (voice, words) in [
        ("af_heart", "must be a switch, or hold keys and values"),
        ("{ room: hal }", "did you mean `hall`?"),
        ("{ room: lobby }", "not a declared voice room use `hall` or `den`"),
        ("{ room: 99 }", "not a declared voice room"),
        ("{ channel: hall }", "did you mean `room`?"),
        ("{ room: hall }\nchannels: [lobby]", "add the room to bots.ada.channels"),
        ("{ tts: sayy }", "did you mean `say`?"),
        ("{ tts: { provider: piper } }", "declare it under `speech.tts`"),
        ("{ speed: 0.4 }", "from 0.5 to 2"),
        ("{ speed: '1,2' }", "with a point"),
        ("{ speed: 120% }", "from 0.5 to 2"),
        ("{ pitch: 13 }", "from -12 to 12"),
        ("{ pitch: .nan }", "from -12 to 12"),
        ("{ wake: 'aida, ida' }", "has a comma"),
        ("{ wake: [All Bots] }", "is a summons"),
        ("{ wake_words: [aida] }", "did you mean `wake`?"),
        ("{ model: hom }", "did you mean `home`?"),
        ("{ max_tokens: 0 }", "at least 1"),
        ("{ intro: yes }", "must be the words to say"),
        ("{ intro: Hello, I am Ada }", "put text that has a comma in quotes"),
    ] {
        check(edited(voice, "", ""), 8, words);
    }
    check(edited("{ room: hall }\nchannels: [hal]", "", ""), 9, "did you mean `hall`?");
    check(edited("true", &format!("say: {TTS}"), ""), 8, "the voice of bots.ada has no `tts` declare a service");
    check(edited("true", "say:", &format!("a: {TTS}, b:")), 8, "set `tts` to `a` or `b`");
    check(edited("true", TTS, "{ provider: piper }"), 8, "has no `voice` speech.tts.say runs Piper");
    check(edited("{ vioce: x }", TTS, "{ provider: piper }"), 8, "did you mean `voice`?");
    check(edited("true", TTS, "{ provider: piper, ulr: 'http://h' }"), 12, "unknown key `ulr`");
    check(edited("true", "command: say", "command: [say, '-v{voice}']"), 8, "has `{voice}`");
}

#[test]
fn a_wake_word_wakes_one_bot_whichever_comes_first() {
    let pair = |ada: &str, bram: &str| {
        ada_with(&format!("voice: {{ wake: [{ada}] }}"))
            + &format!("  bram: {{ token_env: BRAM_TOKEN, {bram} }}\n{ROOMS}")
    };
    check(pair("Zoë", "voice: { wake: [ZOE\u{308}] }"), 9, "would wake bots.bram, but bots.ada answers to it");
    check(pair("Bram", ""), 8, "`Bram` would wake bots.ada, but bots.bram answers to it");
    check(pair("abe", "aliases: Abe"), 8, "but bots.bram answers to it");
    check(pair("", "voice: { wake: ada }"), 9, "but bots.ada answers to it");
    let fleet = Folder::new(pair("Ada, aida, AIDA", "")).fleet();
    assert_eq!(fleet.bots[0].voice.as_ref().unwrap().wake, ["aida"]);
}

#[test]
fn a_voices_model_must_be_fit_for_use() {
    let with_fast = |bot: &str, keys: &str| {
        let fast = format!(
            "model: m, price: {{ input: 0, output: 0 }} }}\n  fast: {{ provider: openai, url: 'http://h', {keys} }}"
        );
        (ada_with(bot) + ROOMS).replace("model: m }", &fast)
    };
    let (voice, budget) = ("voice: { model: fast }", "budget: { cost_per_day: 1 }");
    check(with_fast(voice, "model: x, key_env: NO_KEY"), 4, "is not set");
    check(with_fast(&format!("{voice}\n{budget}"), "model: x"), 10, "covers the model `fast`, which has no `price`");
    check(with_fast(voice, "model: x") + budget, 14, "covers the model `fast`, which has no `price`");
    let silent =
        with_fast("voice: off", "model: x, key_env: NO_KEY").replace("home }", "home, voice: { model: fast } }");
    assert_eq!(Folder::new(silent + budget).fleet().models.len(), 1);
}

#[test]
fn all_faults_come_at_once_and_a_shared_one_once() {
    let slips = [("700ms", "1ms"), ("22050", "0"), ("echo: lobby", "echo: booth"), ("1.25", "9"), ("aida", "bram")];
    let text = slips.iter().fold(VOICE.to_owned(), |text, (from, to)| text.replace(from, to));
    let text = text.replace("  model: home\n", "  model: home\n  voice: { pitch: 99 }\n");
    let diagnostics = voiced().with("fleet.yaml", text).load().diagnostics;
    let keys = [
        "speech.end_of_utterance",
        "speech.tts.espeak.raw_rate",
        "channels.hall.echo",
        "defaults.voice.pitch",
        "bots.ada.voice.speed",
        "bots.ada.voice.wake[0]",
    ];
    assert!(diagnostics.iter().map(|it| it.key.as_deref().unwrap()).eq(keys), "{}", rendered(&diagnostics));
}

#[test]
fn a_services_key_is_never_shown() {
    for keys in ["key_env: qwertzuiop", "api_key: qwertzuiop", "key_env: KEY, timeout: qwertzuiop"] {
        for (from, line) in [(STT, 11), (TTS, 12)] {
            let entry = format!("{{ provider: openai, url: 'http://h', model: x, {keys} }}");
            let error = Folder::new(edited("true", from, &entry)).with_env("KEY", "qwertzuiop").refuses(line, "");
            assert!(!error.to_string().contains("qwertz"), "{error}");
        }
    }
}
