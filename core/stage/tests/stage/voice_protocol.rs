//! The voice server on the wire: both dialects, its refusals, its packets, and speech without DAVE.

use std::num::NonZeroU16;
use std::time::Duration;

use davey::DaveSession;
use greenroom_stage::{Activity, Deafness, Impairment, Rekey, Stage};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;
use crate::voice_support::*;

const SILENCE: &[u8] = &[0xF8, 0xFF, 0xFE];

fn key_package(account: u64) -> Vec<u8> {
    let package = DaveSession::new(NonZeroU16::MIN, account, HALL, None).unwrap().create_key_package().unwrap();
    [&[26][..], &package].concat()
}

fn text_frame(op: u8, data: Value) -> Message {
    Message::text(json!({ "op": op, "d": data }).to_string())
}

#[tokio::test]
async fn only_version_8_numbers_its_frames_and_a_newcomer_learns_who_is_there() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    check_hears(&stage, &ivo, &hana, HANA).await;
    let ada = Admitted::new(&stage, ADA).await;
    for (version, numbers) in [(4, json!([null, null, null])), (8, json!([3, 4, 5]))] {
        assert_has(
            &ada.dial(version).await.drain().await,
            json!([{ "op": 8, "d": { "heartbeat_interval": 13750.0 } }]),
        );
        let frames = ada.connect(version).await.0.drain().await;
        assert_has(&Value::from_iter((0..3).map(|index| frames[index]["seq"].clone())), numbers);
        assert_has(&frames[0], json!({ "op": 25 }));
        assert_eq!((&frames[1]["op"], frames[1]["d"]["user_ids"].as_array().unwrap().len()), (&json!(11), 2));
        assert_has(&frames[2], json!({ "op": 5, "d": { "user_id": "20" } }));
    }
}

#[tokio::test]
async fn a_bad_identify_is_closed_with_its_code() {
    let stage = voice_world().await;
    let ada = Admitted::new(&stage, ADA).await;
    for (field, value, code) in [
        ("max_dave_protocol_version", json!(0), 4017),
        ("max_dave_protocol_version", json!(null), 4017),
        ("token", json!("guess"), 4004),
        ("user_id", json!("22"), 4004),
        ("session_id", json!("old"), 4006),
        ("server_id", json!("2"), 4006),
        ("server_id", json!(null), 4002),
    ] {
        let (mut voice, mut identity) = (ada.dial(8).await, ada.identity.clone());
        identity[field] = value;
        voice.send(0, identity).await;
        assert_eq!(voice.ending().await, Some(code), "{field}");
    }
    assert_eq!(ada.dial(3).await.ending().await, Some(4020));
    assert_eq!(stage.voice_stats(ADA).connections, 0);
    assert!(stage.activity().contains(&Activity::VoiceDisconnected { account: Some(ADA), code: Some(4017) }));
}

#[tokio::test]
async fn a_bad_command_is_closed_with_its_code() {
    let stage = voice_world().await;
    let ada = Admitted::new(&stage, ADA).await;
    let identify = || text_frame(0, ada.identity.clone());
    let select = |protocol, mode| text_frame(1, json!({ "protocol": protocol, "data": { "mode": mode } }));
    let connected = |last| vec![identify(), select("udp", AES), last];
    for (messages, code) in [
        (vec![Message::text("{")], 4002),
        (vec![Message::binary(vec![])], 4002),
        (vec![select("udp", AES)], 4003),
        (vec![text_frame(3, json!(1))], 4020),
        (vec![identify(), identify()], 4005),
        (vec![identify(), select("webrtc", AES)], 4012),
        (vec![identify(), select("udp", "xsalsa20_poly1305")], 4016),
        (vec![identify(), Message::binary(key_package(ADA))], 4020),
        (connected(text_frame(99, json!({}))), 4001),
        (connected(Message::binary(key_package(BRAM))), 4020),
        (connected(Message::binary(key_package(ADA)[..40].to_vec())), 4020),
        (vec![text_frame(7, ada.identity.clone())], 4006),
    ] {
        let mut voice = ada.dial(8).await;
        for message in messages.clone() {
            voice.send_raw(message).await;
        }
        assert_eq!(voice.ending().await, Some(code), "{messages:?}");
    }
}

#[tokio::test]
async fn a_resume_replays_what_was_missed() {
    for version in [4, 8] {
        let stage = voice_world().await;
        let ada = Admitted::new(&stage, ADA).await;
        let (mut voice, _) = ada.connect(version).await;
        let mut resume = ada.identity.clone();
        resume["seq_ack"] = voice.until(25).await["seq"].take();
        stage.drop_voice_socket(ADA).unwrap();
        assert_eq!(voice.ending().await, None);
        stage.enter_voice(HALL, HANA).await.unwrap().leave();

        let mut voice = ada.dial(version).await;
        voice.send(7, resume).await;
        let missed = json!([{ "op": 8 }, { "op": 9, "d": null }, { "op": 11 }, { "op": 13, "d": { "user_id": "20" } }]);
        assert_has(&voice.drain().await, missed);
    }
}

#[tokio::test]
async fn after_4009_the_token_still_works_and_after_4006_only_a_new_one_does() {
    let stage = voice_world().await;
    let mut ada = Admitted::new(&stage, ADA).await;
    for code in [4009, 4006] {
        let (mut voice, _) = ada.connect(4).await;
        stage.close_voice_socket(ADA, code).unwrap();
        assert_eq!(voice.ending().await, Some(code));
        let mut voice = ada.dial(4).await;
        voice.send(7, ada.identity.clone()).await;
        assert_eq!(voice.ending().await, Some(4006));
    }
    let mut voice = ada.dial(4).await;
    voice.send(0, ada.identity.clone()).await;
    assert_eq!(voice.ending().await, Some(4006));

    ada.gateway.send(ask_for(Some(HALL))).await;
    ada.identity["token"] = ada.gateway.drain().await[1]["d"]["token"].take();
    ada.connect(4).await;
    assert_eq!(stage.voice_stats(ADA).connections, 3);
}

#[tokio::test]
async fn a_refused_welcome_is_followed_by_another_and_a_bad_commit_changes_nothing() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    let ada = Admitted::new(&stage, ADA).await;
    let (mut voice, _) = ada.connect(4).await;
    let transition = |frame: Value| json!({ "transition_id": frame["d"][1] });
    voice.send_raw(Message::binary(key_package(ADA))).await;
    let first = transition(voice.until(30).await);
    voice.send(31, first).await;
    voice.send_raw(Message::binary(key_package(ADA))).await;
    let second = transition(voice.until(30).await);
    voice.send(23, second.clone()).await;
    assert_eq!(voice.until(22).await["d"], second);
    assert_eq!(stage.voice_group(HALL), [HANA, ADA, IVO]);

    stage.rekey(HALL, Rekey::Immediate).unwrap();
    voice.send_raw(Message::binary(vec![28, 0, 1, 0, 9])).await;
    for _ in 0..2 {
        assert_has(&transition(voice.until(29).await), json!({ "transition_id": 0 }));
    }
    settle([&hana, &ivo]).await;
    check_hears(&stage, &ivo, &hana, HANA).await;

    drop((hana, ivo));
    assert_has(&voice.until(24).await["d"], json!({ "epoch": 1, "protocol_version": 1 }));
    assert_has(&voice.next().await.unwrap(), json!({ "op": 21, "d": { "transition_id": 0 } }));
}

#[tokio::test]
async fn speech_is_dave_frames_with_extensions_and_a_pause_is_five_silent_frames_and_then_nothing() {
    let stage = voice_world().await;
    let [hana, _ivo] = gather(&stage, [HANA, IVO]).await;
    let ada = Admitted::new(&stage, ADA).await;
    let (_voice, media) = ada.connect(4).await;
    hana.speak(&[sound(2, 200.0), vec![0.0; 15 * FRAME], sound(1, 200.0)].concat()).await.unwrap();

    let (mut shape, mut times) = (String::new(), Vec::new());
    for _ in 0..13 {
        let (header, body) = media.receive().await;
        assert_eq!((&header[..2], &header[12..]), (&[0x90, 120][..], &[0xBE, 0xDE, 0, 2][..]));
        assert!(body[8..] == *SILENCE || body.ends_with(&[0xFA, 0xFA]));
        shape.push(if body[8..] == *SILENCE { '.' } else { '#' });
        times.push(u32::from_be_bytes(header[4..8].try_into().unwrap()));
    }
    assert_eq!(shape, "##.....#.....");
    assert_eq!(times[7] - times[0], 17 * 960);
}

#[tokio::test]
async fn padding_reordering_a_late_mapping_and_deafness_show_on_the_wire() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    let ada = Admitted::new(&stage, ADA).await;
    let (mut voice, media) = ada.connect(8).await;
    voice.drain().await;
    stage.impair_voice(HANA, Impairment { pad_every: 3, reorder_every: 2, ..Impairment::default() }).unwrap();
    stage.delay_speaker_mapping(HANA, 9).unwrap();
    hana.speak(&sound(3, 200.0)).await.unwrap();

    let mut packets = Vec::new();
    for _ in 0..8 {
        packets.push(media.receive().await);
    }
    let order = packets.iter().map(|(header, _)| header[3].wrapping_sub(packets[0].0[3]));
    assert_eq!(Vec::from_iter(order), [0, 2, 1, 3, 4, 5, 6, 7]);
    let (header, padded) = &packets[1];
    assert_eq!(header[0], 0xB0);
    assert!(padded[..padded.len() - usize::from(padded[padded.len() - 1])].ends_with(&[0xFA, 0xFA]));
    assert_eq!((voice.drain().await, ivo.frames_heard()), (json!([]), 0));

    stage.deafen_voice(ADA, Deafness::ForGood).unwrap();
    hana.speak(&sound(1, 200.0)).await.unwrap();
    assert_has(&voice.until(5).await["d"], json!({ "user_id": "20" }));
    until_heard(&stage, &ivo, 4).await;
    assert!(media.socket.try_recv(&mut [0; 2048]).is_err());
}

async fn skip(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

#[tokio::test]
async fn a_member_that_never_answers_or_never_returns_holds_the_rest_up_only_for_a_while() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    let ada = Admitted::new(&stage, ADA).await;
    let (mut voice, _) = ada.connect(4).await;
    voice.send_raw(Message::binary(key_package(ADA))).await;
    voice.until(30).await;
    assert_eq!(stage.voice_group(HALL), [0; 0]);
    skip(11).await;
    voice.until(22).await;

    stage.drop_voice_socket(ADA).unwrap();
    skip(31).await;
    stage.wait_until(DEADLINE, |stage| stage.voice_group(HALL) == [HANA, IVO]).await.unwrap();
    settle([&hana, &ivo]).await;
    let mut voice = ada.dial(4).await;
    voice.send(7, ada.identity.clone()).await;
    assert_eq!(voice.ending().await, Some(4006));
}

#[tokio::test]
async fn founders_who_never_commit_are_told_to_start_over() {
    let stage = voice_world().await;
    let mut founders = Vec::new();
    for bot in [ADA, BRAM] {
        let (mut voice, _) = Admitted::new(&stage, bot).await.connect(4).await;
        voice.send_raw(Message::binary(key_package(bot))).await;
        founders.push(voice);
    }
    founders[0].until(27).await;
    skip(31).await;
    for voice in &mut founders {
        assert_has(&voice.until(24).await["d"], json!({ "epoch": 1 }));
    }
}

/// Among datagrams that are no speech: a keepalive, noise and silence.
async fn speak_unencrypted(stage: &Stage) {
    let ada = Admitted::new(stage, ADA).await;
    let (_voice, mut media) = ada.connect(4).await;
    for junk in [&[0; 8][..], &[0x80; 60], &[]] {
        media.socket.send(junk).await.unwrap();
    }
    for payload in [SILENCE, b"plain Opus", b"only a marker \xFA\xFA"] {
        media.send(payload).await;
    }
    stage.wait_until(DEADLINE, |stage| stage.voice_stats(ADA).frames == 2).await.unwrap();
}

#[tokio::test]
async fn unencrypted_speech_is_counted() {
    let stage = voice_world().await;
    speak_unencrypted(&stage).await;
    assert_eq!(stage.unencrypted_frames(), [(ADA, 2)].into());
    assert!(stage.activity().contains(&Activity::SpokeUnencrypted { channel: HALL, account: ADA }));
}

#[tokio::test]
#[cfg(debug_assertions)]
#[should_panic(expected = "without DAVE encryption")]
async fn unencrypted_speech_fails_a_test_that_never_looks() {
    speak_unencrypted(&voice_world().await).await;
}
