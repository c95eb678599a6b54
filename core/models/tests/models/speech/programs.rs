//! Shell scripts stand in for the programs. They use a named pipe to tell a test how far they have come.

use std::{fs, io::Write, path::PathBuf};

use greenroom_audio::encode_wav;
use greenroom_domain::ports::ModelError::{Broken, Refused, Unavailable};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;

use super::*;
use crate::mock::check_kind;

/// Logs as the Python program does. A line that names a sound in the folder gets that sound.
const PIPER: &str = r#"
echo "$1 $2" >> starts
while read -r line; do
    count=$((count + 1))
    case $line in
        crash) echo "ValueError: bad phoneme" >&2; exit 3 ;;
        slow) exec 4<> gate; : > pipe; read -r _ <&4 ;;
    esac
    cp "$line.wav" "$4/$count.wav" 2>/dev/null || cp short.wav "$4/$count.wav"
    echo "INFO:__main__:Wrote $4/$count.wav" >&2
    [ "$line" != last ] || exit 0
done
"#;

struct Folder(TempDir);

impl Folder {
    fn with(script: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, milliseconds) in [("short.wav", 200), ("long.wav", 500), ("slow.wav", 800)] {
            fs::write(folder.path(name), encode_wav(&tone(16_000, milliseconds))).unwrap();
        }
        for (name, content) in [("script", script), ("amy.onnx", ""), ("amy.onnx.json", ""), ("half.onnx", "")] {
            fs::write(folder.path(name), content).unwrap();
        }
        let made = std::process::Command::new("mkfifo").args(["pipe", "gate"]).current_dir(&folder.0).status();
        assert!(made.unwrap().success());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    async fn command(&self, arguments: &[&str]) -> Arc<dyn Synthesizer> {
        synthesizer(command(&[&["sh", "script"], arguments].concat(), self.0.path())).await
    }

    fn piper(&self, command: &[&str]) -> TtsProvider {
        TtsProvider::Piper { command: strings(command), voices: Some(self.path("")), folder: self.path("") }
    }

    /// Starts to say `text`, and gives up once the script has opened the pipe.
    async fn abandon(&self, speaker: &dyn Synthesizer, text: &str) -> tokio::fs::File {
        let style = voice("amy");
        tokio::select! {
            outcome = say(speaker, text, &style) => panic!("{outcome:?}"),
            pipe = tokio::fs::File::open(self.path("pipe")) => pipe.unwrap(),
        }
    }
}

/// The pipe ends only when every process that holds it has.
async fn check_all_ended(mut pipe: tokio::fs::File) {
    assert_eq!(timeout(DEADLINE, pipe.read(&mut [0])).await.unwrap().unwrap(), 0);
}

#[tokio::test]
async fn a_command_reads_its_input_and_gets_none_of_our_variables() {
    let folder = Folder::with("cat > input; env > variables; cat long.wav");
    let style = VoiceStyle { voice: None, speed: 0.5, pitch: -12.0 };
    check_tone(&say(&*folder.command(&[]).await, "Grüße,\0\nAda.", &style).await.unwrap(), 1000, 100.0);
    assert_eq!(folder.read("input"), "Grüße, Ada.\n");
    let variables = folder.read("variables");
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some() && !variables.contains("CARGO_MANIFEST_DIR"));
    assert!(variables.contains("PATH="));
}

#[tokio::test]
async fn text_is_one_argument_and_never_an_option_a_placeholder_or_a_command() {
    let folder = Folder::with(r#"printf '%s\n' "$1" "$2" "$3" > arguments; cat > input; cp short.wav "$4"; echo done"#);
    let speaker = folder.command(&["-v{voice}", "{text}", "--text={text}", "{output}"]).await;
    for (text, lead) in [("-w other.wav", " "), ("@list", " "), ("a {output} {voice} $(touch x); b", "")] {
        check_tone(&say(&*speaker, text, &voice("en")).await.unwrap(), 200, 200.0);
        assert_eq!(folder.read("arguments"), format!("-ven\n{lead}{text}\n--text={text}\n"));
        assert_eq!(folder.read("input"), "");
    }
    check_kind(&speaker.probe(&VoiceStyle::default()).await.unwrap_err(), Refused, "set `voice.voice`");
}

#[tokio::test]
async fn raw_samples_are_read_at_the_stated_rate() {
    let (folder, command) = (Folder::with(""), strings(&["tail", "-c", "+45", "short.wav"]));
    let speaker = synthesizer(TtsProvider::Command { command, raw_rate: Some(8000), folder: folder.path("") }).await;
    check_tone(&say(&*speaker, "Hi.", &voice("a")).await.unwrap(), 400, 100.0);
}

#[tokio::test]
async fn a_failed_command_is_explained_in_a_few_words() {
    for (script, arguments, kind, part) in [
        ("seq 50000 >&2; echo no such voice >&2; exit 2", &[][..], Unavailable as fn(_) -> _, "50000 no such voice\""),
        ("yes", &[], Unavailable, "wrote over 32 MiB"),
        ("echo usage: speak TEXT", &[], Broken, "it is text, not audio"),
        ("true", &["{output}"], Unavailable, "wrote no {output}"),
    ] {
        let folder = Folder::with(script);
        check_kind(&say(&*folder.command(arguments).await, "Hi.", &voice("a")).await.unwrap_err(), kind, part);
    }
}

#[tokio::test]
async fn a_missing_program_opens_and_then_says_how_to_install_it() {
    let folder = Folder::with("");
    for (provider, part) in [
        (command(&["bin/espeak-ng"], folder.0.path()), "install espeak-ng`"),
        (command(&["./edge-tts"], folder.0.path()), "`pipx install edge-tts`"),
        (folder.piper(&["bin/piper"]), "`pipx install piper-tts`"),
        (command(&["sh"], &folder.path("gone")), "no such folder"),
    ] {
        check_kind(&synthesizer(provider).await.probe(&voice("amy")).await.unwrap_err(), Unavailable, part);
    }
}

#[tokio::test]
async fn an_abandoned_command_is_killed_with_what_it_started() {
    let folder = Folder::with("sleep 600 > pipe & wait");
    check_all_ended(folder.abandon(&*folder.command(&[]).await, "Hi.").await).await;
}

#[tokio::test]
async fn piper_loads_a_voice_once_even_across_a_reload() {
    let (folder, providers) = (Folder::with(PIPER), Providers::new().unwrap());
    let (spec, voices) = (TtsSpec { provider: folder.piper(&["sh", "script"]), timeout: DEADLINE }, ["amy".into()]);
    let mut speaker = providers.synthesizer(&spec, &voices).await.unwrap();
    check_tone(&say(&*speaker, "two\nlines", &voice("amy")).await.unwrap(), 200, 200.0);
    speaker = providers.synthesizer(&spec, &voices).await.unwrap();
    let style = voice("amy.onnx");
    let (long, short) = tokio::join!(say(&*speaker, "long", &style), say(&*speaker, "short", &style));
    check_tone(&long.unwrap(), 500, 200.0);
    check_tone(&short.unwrap(), 200, 200.0);
    assert_eq!(folder.read("starts"), format!("--model {}\n", folder.path("amy.onnx").display()));

    check_kind(&speaker.probe(&voice("half")).await.unwrap_err(), Refused, "half.onnx.json is missing");
    check_kind(&speaker.probe(&voice("nobody")).await.unwrap_err(), Unavailable, "must name an .onnx file");
}

#[tokio::test]
async fn piper_is_started_again_when_it_has_died() {
    let folder = Folder::with(PIPER);
    let (speaker, style) = (synthesizer(folder.piper(&["sh", "script"])).await, voice("amy"));
    say(&*speaker, "last", &style).await.unwrap();
    check_tone(&say(&*speaker, "long", &style).await.unwrap(), 500, 200.0);
    assert_eq!(folder.read("starts").lines().count(), 2);
    check_kind(&say(&*speaker, "crash", &style).await.unwrap_err(), Unavailable, "ValueError: bad phoneme");
    check_tone(&say(&*speaker, "long", &style).await.unwrap(), 500, 200.0);
}

#[tokio::test]
async fn an_abandoned_sentence_is_never_taken_for_the_next() {
    // The program finishes the sentence late, or never.
    for does_finish in [true, false] {
        let folder = Folder::with(PIPER);
        let speaker = synthesizer(folder.piper(&["sh", "script"])).await;
        folder.abandon(&*speaker, "slow").await;
        if does_finish {
            // Opened for reading too, so that this cannot block.
            fs::File::options().read(true).write(true).open(folder.path("gate")).unwrap().write_all(b"\n").unwrap();
        }
        check_tone(&say(&*speaker, "long", &voice("amy")).await.unwrap(), 500, 200.0);
    }
}

#[tokio::test]
async fn piper_ends_with_its_synthesizer() {
    let folder = Folder::with(&format!("exec 3> pipe\n{PIPER}\nsleep 600"));
    let (speaker, style) = (synthesizer(folder.piper(&["sh", "script"])).await, voice("amy"));
    let (said, pipe) = tokio::join!(say(&*speaker, "long", &style), tokio::fs::File::open(folder.path("pipe")));
    said.unwrap();
    drop(speaker);
    check_all_ended(pipe.unwrap()).await;
}
