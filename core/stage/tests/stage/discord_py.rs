//! discord.py against the stage: a client that this project did not write. It reports what it sees, a JSON line each.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use greenroom_stage::{Activity, Bot, Draft, Failure, RateLimit, Rekey, Route, Stage, TapResponse, voice_certificate};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::support::*;
use crate::voice_support::*;

struct DiscordPy {
    reports: Lines<BufReader<ChildStdout>>,
    process: Child,
}

impl DiscordPy {
    fn start(stage: &Stage, bot: u64) -> Self {
        Self::start_with(stage, bot, |command| command)
    }

    fn start_with(stage: &Stage, bot: u64, more: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let python = std::env::var_os("GREENROOM_PYTHON")
            .expect("set GREENROOM_PYTHON to a Python that has core/stage/interop/requirements.txt installed");
        let mut command = Command::new(python);
        command
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/interop/client.py"))
            .args([stage.api_url(), stage.gateway_url(), token(bot)])
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        let mut process = more(&mut command).spawn().expect("GREENROOM_PYTHON does not run");
        Self { reports: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    async fn logged_in(stage: &Stage) -> Self {
        let mut client = Self::start(stage, ADA);
        client.expect(json!({ "event": "ready", "user": "Ada" })).await;
        client
    }

    async fn play(&mut self, file: &Path) {
        self.process.stdin.as_mut().unwrap().write_all(format!("{}\n", file.display()).as_bytes()).await.unwrap();
        self.expect(json!({ "event": "played" })).await;
    }

    async fn expect(&mut self, expected: Value) {
        let line = tokio::time::timeout(DEADLINE, self.reports.next_line()).await.expect("discord.py is silent");
        assert_has(&serde_json::from_str(&line.unwrap().expect("discord.py has exited")).unwrap(), expected);
    }
}

/// A test's runtime has one thread, so the stage serves nothing between two calls with no `await` between them.
#[tokio::test]
#[ignore = "run by make test-interop"]
async fn logs_in_receives_replies_edits_and_resumes() {
    let stage = world().await;
    stage.set_heartbeat_interval(Duration::from_secs(1));
    let mut ada = DiscordPy::logged_in(&stage).await;

    let question = stage.say(LOBBY, HANA, "!reply").unwrap();
    ada.expect(json!({ "event": "message", "text": "!reply", "author": "hana", "channel": "lobby" })).await;
    ada.expect(json!({ "event": "replied", "text": "final" })).await;
    let reply = stage.messages(LOBBY).pop().unwrap();
    assert_eq!((reply.author, reply.reply_to()), (ADA, Some(question)));
    assert_eq!(reply.revisions.iter().map(|revision| &revision.text).collect::<Vec<_>>(), ["draft", "final"]);
    assert_eq!(reply.revisions[0].pings.users, [HANA]);
    stage.wait_until(DEADLINE, |stage| stage.stats(ADA).heartbeats > 1).await.unwrap();

    stage.drop_socket(ADA).unwrap();
    stage.say(LOBBY, HANA, "said while away").unwrap();
    ada.expect(json!({ "event": "message", "text": "said while away" })).await;
    ada.expect(json!({ "event": "resumed" })).await;
    assert_eq!((stage.stats(ADA).identifies, stage.stats(ADA).resumes), (1, 1));

    stage.ask_to_reconnect(ADA).unwrap();
    ada.expect(json!({ "event": "resumed" })).await;
    stage.invalidate_session(ADA, false).unwrap();
    ada.expect(json!({ "event": "ready" })).await;
    assert_eq!((stage.stats(ADA).identifies, stage.stats(ADA).resumes), (2, 2));
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn reads_the_world_as_the_stage_means_it() {
    let stage = world().await;
    stage.set_nickname(SERVER, HANA, "Han").unwrap();
    stage.add_webhook(LOBBY, 51, "hook").unwrap();
    stage.add_dm(14, ADA, HANA).unwrap();
    stage.hide(STUDY, ADA).unwrap();
    stage.deny_sending(FORUM, SERVER).unwrap();
    // Enough to spread GUILD_CREATE over more than one zlib block.
    (1000..1400).for_each(|role| stage.add_role(SERVER, role, "filler").unwrap());
    let mut ada = DiscordPy::start(&stage, ADA);
    let role = stage.managed_role(SERVER, ADA).unwrap();
    ada.expect(json!({ "event": "ready", "role": role, "visible": ["forum", "lobby"], "writable": ["lobby"] })).await;

    let file = stage.say(LOBBY, HANA, Draft::new("<@21>").attachment("cat.png").embed("Title", "Body")).unwrap();
    ada.expect(json!({ "author": "Han", "mentions": ["Ada"], "files": ["cat.png"], "embeds": ["Title"] })).await;
    stage.say(LOBBY, HANA, Draft::forward(file)).unwrap();
    ada.expect(json!({ "text": "", "forwards": ["<@21>"] })).await;
    stage.say(LOBBY, 51, Draft::new("hooked").quiet_reply_to(file)).unwrap();
    ada.expect(json!({ "webhook": 51, "replies_to": "<@21>", "mentions": [] })).await;
    stage.add_forum_post(FORUM, HANA, "Help", "it broke").unwrap();
    ada.expect(json!({ "text": "it broke", "channel": "Help" })).await;
    stage.say(14, HANA, "private").unwrap();
    ada.expect(json!({ "text": "private", "server": null })).await;
    stage.say(LOBBY, HANA, Draft::voice_message(*b"OggS", Duration::from_millis(1500))).unwrap();
    ada.expect(json!({ "text": "", "voice": 1.5, "files": ["voice-message.ogg"] })).await;
    stage.edit(file, "changed").unwrap();
    ada.expect(json!({ "event": "edited", "before": "<@21>", "after": "changed" })).await;
    stage.delete(file).unwrap();
    ada.expect(json!({ "event": "deleted", "text": "changed" })).await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn uses_the_routes_through_a_rate_limit_and_understands_the_refusals() {
    let stage = world().await;
    stage.set_rate_limit(Some(RateLimit { requests: 2, per: Duration::from_millis(200) }));
    let limited = Failure::RateLimited { retry_after: Duration::from_millis(50), global: false };
    stage.fail(ADA, Route::CreateMessage, limited, 1).unwrap();
    let mut ada = DiscordPy::logged_in(&stage).await;

    let message = stage.say(LOBBY, HANA, "!tour").unwrap();
    ada.expect(json!({ "event": "message" })).await;
    let refusals = [[400, 160_004], [400, 50035], [400, 50006], [403, 50005], [404, 10008]];
    ada.expect(json!({ "event": "toured", "history": ["kept", ""], "reactions": ["✅"], "refusals": refusals })).await;
    assert_eq!(texts(&stage, message), ["kept"]);
    assert_eq!(texts(&stage, stage.dm(ADA, HANA).unwrap()), ["psst"]);
    assert!(stage.activity().contains(&Activity::Typing { channel: LOBBY, bot: ADA }));
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn uploads_a_file_and_runs_its_own_view_and_modal() {
    let stage = world().await;
    stage.set_tap_deadline(DEADLINE);
    let mut ada = DiscordPy::logged_in(&stage).await;
    stage.say(LOBBY, HANA, "!card").unwrap();
    ada.expect(json!({ "event": "message" })).await;
    ada.expect(json!({ "event": "carded", "file": b"\0\xff\r\n--" })).await;
    let card = stage.messages(LOBBY).pop().unwrap();
    assert_eq!((card.labels(), card.attachments[0].filename.as_str()), (vec!["Peek", "Wait", "Why"], "plan.bin"));

    assert_eq!(stage.tap(card.id, HANA, "Peek").await.unwrap(), TapResponse::Whisper("Hello, hana".into()));
    ada.expect(json!({ "event": "whispered", "ephemeral": true })).await;
    assert_eq!(stage.tap(card.id, HANA, "Wait").await.unwrap(), TapResponse::Acknowledged);
    let Ok(TapResponse::Form(form)) = stage.tap(card.id, HANA, "Why").await else { panic!("no form opened") };
    assert_eq!(Vec::from_iter(form.fields.iter().map(|field| &field.label)), ["In short", "In full"]);
    assert_eq!(stage.submit(&form, &["no", "not now"]).await.unwrap(), TapResponse::Updated);
    ada.expect(json!({ "event": "submitted", "again": [400, 50035] })).await;
    let settled = stage.message(card.id).unwrap();
    assert_eq!((settled.text.as_str(), settled.buttons.len()), ("no: not now", 0));
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn recognises_a_bad_token_and_a_missing_intent() {
    let stage = world().await;
    DiscordPy::start(&stage, HANA).expect(json!({ "event": "refused", "error": "LoginFailure" })).await;
    DiscordPy::start(&stage, BRAM).expect(json!({ "event": "refused", "error": "PrivilegedIntentsRequired" })).await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn joins_a_call_over_dave_and_is_heard_through_joins_leaves_and_new_keys() {
    const PIA: u64 = 40;
    let stage = voice_world().await;
    stage.add_bot(Bot::new(PIA, "pia", token(PIA)).posing_as_human()).unwrap();
    stage.join(SERVER, PIA).unwrap();
    let (folder, sound) = (tempfile::tempdir().unwrap(), sound(25, 220.0));
    let [certificate, raw, wav] = ["voice.pem", "sound.raw", "sound.wav"].map(|name| folder.path().join(name));
    let pcm: Vec<u8> = sound.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    std::fs::write(&certificate, voice_certificate().unwrap()).unwrap();
    std::fs::write(&raw, &pcm).unwrap();
    std::fs::write(&wav, wav_at_24_khz(&pcm)).unwrap();

    let hana = stage.enter_voice(HALL, HANA).await.unwrap();
    let mut pia = DiscordPy::start_with(&stage, PIA, |command| {
        command.arg(HALL.to_string()).env("SSL_CERT_FILE", &certificate).stdin(Stdio::piped())
    });
    pia.expect(json!({ "event": "joined", "members": ["hana", "pia"] })).await;
    let mut check = async |listener: &greenroom_stage::VoicePerson, file: &Path| {
        listener.until_encrypted(DEADLINE).await.unwrap();
        let before = listener.frames_heard();
        pia.play(file).await;
        until_heard(&stage, listener, before + 25).await;
        // discord.py starts a new encoder for each file, with which a used decoder takes some frames to fall in step.
        assert_alike(&listener.heard_from(PIA)[(before + 8) * FRAME..], &delayed(&sound)[8 * FRAME..]);
    };
    check(&hana, &raw).await;
    let ivo = stage.enter_voice(HALL, IVO).await.unwrap();
    check(&ivo, &wav).await;

    for how in [Rekey::Announced, Rekey::NewGroup] {
        stage.rekey(HALL, how).unwrap();
        check(&ivo, &raw).await;
    }
    drop((hana, ivo));
    check(&stage.enter_voice(HALL, JUNE).await.unwrap(), &raw).await;

    drop(pia.process.stdin.take());
    pia.expect(json!({ "event": "left" })).await;
    assert_eq!((stage.voice_occupants(HALL), stage.voice_stats(PIA).connections), (vec![], 1));
    assert_clean(&stage);
}

/// Every other sample of 48 kHz mono.
fn wav_at_24_khz(pcm: &[u8]) -> Vec<u8> {
    let data = Vec::from_iter(pcm.chunks(2).step_by(2)).concat();
    let [whole, size] = [36, 0].map(|more| (data.len() as u32 + more).to_le_bytes());
    let format = [16, 0x0001_0001, 24_000, 48_000, 0x0010_0002_u32].map(u32::to_le_bytes).concat();
    [&b"RIFF"[..], &whole, b"WAVEfmt ", &format, b"data", &size, &data].concat()
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn registers_and_answers_slash_commands() {
    let stage = world().await;
    stage.set_tap_deadline(DEADLINE);
    stage.set_token_lifetime(DEADLINE);
    let mut ada = DiscordPy::logged_in(&stage).await;
    let asked = stage.say(LOBBY, HANA, "!sync").unwrap();
    ada.expect(json!({ "text": "!sync" })).await;
    ada.expect(json!({ "event": "synced", "names": ["Quote", "tea"], "refusal": [400, 50035] })).await;

    let offered = stage.suggestions(LOBBY, HANA, "/tea pour kind:oo").await.unwrap();
    assert_eq!(offered, [("Oolong".to_owned(), "oolong".to_owned()), ("Rooibos".into(), "rooibos".into())]);
    let poured = stage.send_command(LOBBY, HANA, "/tea pour oolong guest:@hana room:#study cups:2").unwrap();
    ada.expect(json!({ "event": "poured", "too_long": [400, 50035] })).await;
    let answers = stage.answers(poured).into_iter().map(|it| (it.text, it.is_ephemeral)).collect::<Vec<_>>();
    assert_eq!(answers, [("2 oolong for hana in study".to_owned(), true), ("More?".into(), true)]);

    let quoted = stage.answer_to(stage.send_command_on(asked, HANA, "Quote").unwrap()).await.unwrap();
    assert_eq!((quoted.text.as_str(), quoted.is_ephemeral), ("> !sync", false));
    assert_eq!(texts(&stage, LOBBY), ["!sync", "> !sync"]);
    stage.wait_until(DEADLINE, |stage| stage.presence(ADA).status == "idle").await.unwrap();
    assert_eq!(stage.presence(ADA).activity, Some((4, "Brewing".into())));
}
