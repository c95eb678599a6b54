//! Logging in, resuming and closing.

use std::time::Duration;

use greenroom_stage::{Activity, RateLimit};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_login_gets_hello_ready_and_each_server() {
    let stage = world().await;
    stage.set_heartbeat_interval(Duration::from_secs(7));
    stage.add_thread(LOBBY, 40, "open", HANA).unwrap();
    stage.add_thread(LOBBY, 41, "archived", HANA).unwrap();
    stage.archive_thread(41, false).unwrap();
    stage.add_thread(STUDY, 42, "hidden", HANA).unwrap();
    stage.hide(STUDY, ADA).unwrap();
    let role = stage.managed_role(SERVER, ADA).unwrap().to_string();

    let mut ada = Client::dial(&stage, "v=10").await;
    assert_has(&ada.next().await.unwrap(), json!({ "op": 10, "d": { "heartbeat_interval": 7000 } }));
    ada.send(identify(ADA, UNPRIVILEGED)).await;
    let ready = json!({
        "v": 10, "user": { "id": "21", "bot": true }, "guilds": [{ "id": "1", "unavailable": true }],
        "resume_gateway_url": stage.gateway_url(), "application": { "flags": 1 << 19 },
    });
    let hidden = json!([{ "id": "21", "type": 1, "allow": "0", "deny": "1024" }]);
    let server = json!({
        "channels": [{ "id": "10", "type": 0 }, { "id": "11", "type": 15 }, { "permission_overwrites": hidden }],
        "threads": [{ "id": "40", "type": 11, "parent_id": "10", "owner_id": "20" }],
        "roles": [{ "id": "1" }, { "id": "30" }, { "id": role, "managed": true, "tags": { "bot_id": "21" } }, {}],
        "members": [{ "user": { "id": "21" }, "roles": [role] }],
    });
    ada.expect([("READY", ready), ("GUILD_CREATE", server)]).await;
    let stats = stage.stats(ADA);
    assert_eq!((stats.identifies, stats.resumes, stats.heartbeats, stats.connected), (1, 0, 1, true));
}

#[tokio::test]
async fn a_bad_command_gets_its_close_code() {
    let stage = world().await;
    let check = async |commands: &[Value], code: u16| {
        let mut client = Client::open(&stage).await;
        for command in commands {
            client.send(command).await;
        }
        assert_eq!(client.ending().await, Some(code), "{commands:?}");
    };
    let with = |field: &str, value: Value| {
        let mut command = identify(ADA, 1);
        command["d"][field] = value;
        command
    };
    check(&[json!({ "op": 99 })], 4001).await;
    check(&[json!("no command")], 4002).await;
    check(&[with("padding", "x".repeat(4096).into())], 4002).await;
    check(&[json!({ "op": 3, "d": {} })], 4003).await;
    check(&[identify(HANA, 1)], 4004).await;
    check(&[json!({ "op": 6, "d": 5 })], 4004).await;
    check(&[identify(ADA, 1), identify(ADA, 1)], 4005).await;
    check(&[with("shard", json!([1, 1]))], 4010).await;
    check(&[identify(ADA, 1 << 17)], 4013).await;
    check(&[with("intents", Value::Null)], 4013).await;
    check(&[identify(ADA, 1 << 1)], 4014).await;
    check(&[identify(BRAM, MESSAGE_CONTENT)], 4014).await;
    assert_eq!(stage.activity().last(), Some(&Activity::Rejected { bot: Some(BRAM), code: 4014 }));
    assert_eq!(stage.stats(BRAM).identifies, 1);
    assert_eq!(Client::dial(&stage, "v=6").await.ending().await, Some(4012));

    stage.set_rate_limit(Some(RateLimit { requests: 5, per: DEADLINE }));
    check(&vec![json!({ "op": 1, "d": null }); 121], 4008).await;
}

#[tokio::test]
async fn a_resume_replays_exactly_what_was_missed() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.say(LOBBY, HANA, "before").unwrap();
    stage.drop_socket(ADA).unwrap();
    assert!(!stage.is_connected(ADA));
    stage.say(LOBBY, HANA, "missed").unwrap();
    assert_has(&ada.next().await.unwrap(), json!({ "d": { "content": "before" } }));
    assert_eq!(ada.next().await, Err(None));

    let mut second = ada.resume(&stage, ADA).await;
    second.expect([said("missed"), any("RESUMED")]).await;

    // From the same point again, while the second socket is still open.
    stage.say(LOBBY, HANA, "later").unwrap();
    ada.resume(&stage, ADA).await.expect([said("missed"), said("later"), any("RESUMED")]).await;
    assert_eq!(second.ending().await, None);
    let stats = stage.stats(ADA);
    assert_eq!((stats.identifies, stats.resumes, stats.takeovers, stats.overlaps), (1, 2, 1, 0));
}

#[tokio::test]
async fn two_live_sessions_of_one_token_both_get_its_events_and_are_counted() {
    let stage = world().await;
    let (mut first, mut second) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, ADA).await);
    stage.say(LOBBY, HANA, "to both").unwrap();
    first.expect([said("to both")]).await;
    second.expect([said("to both")]).await;
    assert_eq!((stage.stats(ADA).overlaps, stage.stats(ADA).takeovers), (1, 0));
}

#[tokio::test]
async fn the_close_code_decides_whether_a_session_survives() {
    let stage = world().await;
    let survives = async |ada: Client| ada.resume(&stage, ADA).await.next().await.unwrap()["t"] == "RESUMED";
    for (code, expected) in [(1000, false), (1001, false), (4000, true)] {
        let mut ada = Client::log_in(&stage, ADA).await;
        ada.close(code).await;
        assert_eq!(survives(ada).await, expected, "the client closed with {code}");
    }
    for (code, expected) in [(1000, false), (1001, true), (4000, true), (4008, true), (4007, false), (4009, false)] {
        let mut ada = Client::log_in(&stage, ADA).await;
        stage.close_socket(ADA, code).unwrap();
        assert_eq!(ada.ending().await, Some(code));
        assert_eq!(survives(ada).await, expected, "the server closed with {code}");
    }
}

#[tokio::test]
async fn a_resume_needs_the_bots_own_session_and_a_real_sequence_number() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    let mut bram = ada.resume(&stage, BRAM).await;
    assert_has(&bram.next().await.unwrap(), json!({ "op": 9, "d": false }));
    bram.send(identify(BRAM, 0)).await;
    bram.sequence = 0;
    bram.expect([any("READY")]).await;

    ada.sequence += 1;
    assert_eq!(ada.resume(&stage, ADA).await.ending().await, Some(4007));
}

#[tokio::test]
async fn only_the_latest_abandoned_sessions_are_kept() {
    let stage = world().await;
    let mut abandoned = Vec::new();
    for _ in 0..7 {
        abandoned.push(Client::log_in(&stage, ADA).await);
        stage.drop_socket(ADA).unwrap();
    }
    assert_eq!(abandoned[0].resume(&stage, ADA).await.next().await.unwrap()["op"], 9);
    abandoned[6].resume(&stage, ADA).await.expect([any("RESUMED")]).await;
}

#[tokio::test]
async fn a_client_that_stops_heartbeating_times_out() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(120)).await;
    tokio::time::resume();
    assert_eq!(ada.ending().await, Some(4009));
}

#[tokio::test]
async fn one_identify_past_the_daily_limit_resets_the_token() {
    let stage = world().await;
    stage.set_session_starts(ADA, 1).unwrap();
    let mut first = Client::log_in(&stage, ADA).await;
    let limit = json!({ "url": stage.gateway_url(), "session_start_limit": { "total": 1000, "remaining": 0 } });
    assert_has(&get(&stage, ADA, "gateway/bot").await, limit);

    let mut second = Client::open(&stage).await;
    second.send(identify(ADA, 1)).await;
    assert_eq!((first.ending().await, second.ending().await), (Some(4004), Some(4004)));
    assert_eq!(call(&stage, ADA, "GET users/@me", Value::Null).await.status, 401);
    stage.set_token(ADA, &token(ADA)).unwrap();
    assert_eq!(id(&get(&stage, ADA, "users/@me").await), ADA);
}

#[tokio::test]
async fn withdrawing_the_intent_closes_that_bot_alone() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    stage.grant_message_content(ADA, false).unwrap();
    assert_eq!(ada.ending().await, Some(4014));
    assert_eq!(get(&stage, ADA, "applications/@me").await["flags"], 0);
    bram.expect([]).await;
}
