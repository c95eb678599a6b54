//! Voice as the gateway and REST show it: who is where, who may be, and voice messages.

use std::time::Duration;

use greenroom_stage::{Draft, Permission, Stage};
use serde_json::{Value, json};

use crate::support::*;
use crate::voice_support::*;

fn moved(account: u64, channel: Option<u64>) -> (&'static str, Value) {
    let (account, channel) = (account.to_string(), channel.map(|id| id.to_string()));
    let member = json!({ "user": { "id": account } });
    ("VOICE_STATE_UPDATE", json!({ "guild_id": "1", "user_id": account, "channel_id": channel, "member": member }))
}

#[tokio::test]
async fn a_bot_joins_moves_and_leaves_and_those_with_the_intent_see_it() {
    let stage = voice_world().await;
    let mut ada = Client::log_in_with(&stage, ADA, VOICE_STATES).await;
    let mut bram = Client::log_in_with(&stage, BRAM, VOICE_STATES).await;
    let mut unaware = Client::log_in(&stage, ADA).await;
    for channel in [HALL, BOOTH] {
        ada.send(ask_for(Some(channel))).await;
        ada.expect([moved(ADA, Some(channel)), ("VOICE_SERVER_UPDATE", json!({ "guild_id": "1" }))]).await;
        assert_eq!(stage.voice_occupants(channel), [ADA]);
    }
    ada.send(ask_for(Some(BOOTH))).await;
    ada.expect([("VOICE_STATE_UPDATE", json!({ "session_id": ada.session }))]).await;
    ada.send(ask_for(None)).await;
    ada.expect([moved(ADA, None)]).await;
    bram.expect([Some(HALL), Some(BOOTH), Some(BOOTH), None].map(|channel| moved(ADA, channel))).await;
    unaware.expect([]).await;
}

#[tokio::test]
async fn a_refused_join_gets_no_answer_and_a_malformed_one_is_closed() {
    let stage = voice_world().await;
    stage.deny(HALL, ADA, &[Permission::Connect]).unwrap();
    stage.hide(BOOTH, ADA).unwrap();
    let mut ada = Client::log_in_with(&stage, ADA, VOICE_STATES).await;
    for channel in [Some(HALL), Some(BOOTH), Some(LOBBY), Some(99), None] {
        ada.send(ask_for(channel)).await;
    }
    ada.expect([]).await;
    ada.send(json!({ "op": 4, "d": { "channel_id": "15" } })).await;
    assert_eq!(ada.ending().await, Some(4002));
}

#[tokio::test]
async fn those_already_in_voice_are_listed_with_their_members_and_can_be_looked_up() {
    let stage = voice_world().await;
    stage.deny(HALL, HANA, &[Permission::Speak]).unwrap();
    let _hana = stage.enter_voice(HALL, HANA).await.unwrap();
    let mut ada = Client::open(&stage).await;
    ada.send(identify(ADA, 1 | VOICE_STATES)).await;
    let server = ada.drain().await[1]["d"].take();
    let state = json!({ "user_id": "20", "channel_id": "15", "suppress": true, "self_deaf": false });
    let members = json!([{ "user": { "id": "21" } }, { "user": { "id": "20" } }]);
    assert_has(&server, json!({ "voice_states": [state], "members": members }));

    let found = get(&stage, ADA, "guilds/1/voice-states/20").await;
    assert_has(&found, state);
    assert_has(&found, moved(HANA, Some(HALL)).1);
    for absent in ["23", "@me"] {
        let reply = call(&stage, ADA, &format!("GET guilds/1/voice-states/{absent}"), Value::Null).await;
        assert_eq!((reply.status, &reply.body["code"]), (404, &json!(10065)));
    }
    ada.send(ask_for(Some(BOOTH))).await;
    ada.drain().await;
    assert_has(&get(&stage, ADA, "guilds/1/voice-states/@me").await, moved(ADA, Some(BOOTH)).1);
}

#[tokio::test]
async fn a_moved_bot_is_closed_out_and_needs_its_new_token() {
    let stage = voice_world().await;
    let mut ada = Admitted::new(&stage, ADA).await;
    let (mut voice, _) = ada.connect(4).await;
    stage.move_in_voice(ADA, BOOTH).unwrap();
    assert_eq!(voice.ending().await, Some(4014));
    ada.gateway.expect([moved(ADA, Some(BOOTH)), any("VOICE_SERVER_UPDATE")]).await;
    let mut voice = ada.dial(4).await;
    voice.send(0, ada.identity.clone()).await;
    assert_eq!(voice.ending().await, Some(4004));
}

#[tokio::test]
async fn a_bot_stays_in_voice_through_a_gateway_resume_but_not_past_its_session_or_its_channel() {
    let endings: [fn(&Stage); 7] = [
        |stage| stage.expire_session(ADA).unwrap(),
        |stage| stage.invalidate_session(ADA, false).unwrap(),
        |stage| stage.close_socket(ADA, 1000).unwrap(),
        |stage| stage.set_token(ADA, "new").unwrap(),
        |stage| stage.kick_from_voice(SERVER, ADA).unwrap(),
        |stage| stage.leave(SERVER, ADA).unwrap(),
        |stage| stage.remove_channel(HALL).unwrap(),
    ];
    for end in endings {
        let stage = voice_world().await;
        let ada = Admitted::new(&stage, ADA).await;
        let (mut voice, _) = ada.connect(8).await;
        let mut bram = Client::log_in_with(&stage, BRAM, VOICE_STATES).await;
        stage.drop_socket(ADA).unwrap();
        let mut resumed = ada.gateway.resume(&stage, ADA).await;
        resumed.expect([any("RESUMED")]).await;
        assert!(stage.voice_stats(ADA).connected);

        end(&stage);
        assert_eq!((voice.ending().await, stage.voice_occupants(HALL)), (Some(4014), vec![]));
        bram.expect([moved(ADA, None)]).await;
    }
}

#[tokio::test]
async fn a_voice_channel_has_a_text_chat_whose_history_needs_connect() {
    let stage = voice_world().await;
    assert_has(&get(&stage, ADA, "channels/15").await, json!({ "type": 2, "bitrate": 64_000 }));
    ok(&stage, ADA, "POST channels/15/messages", text("listening")).await;
    assert_has(&get(&stage, ADA, "channels/15/messages").await, json!([{ "content": "listening" }]));
    stage.deny(HALL, ADA, &[Permission::Connect]).unwrap();
    assert_eq!(call(&stage, ADA, "GET channels/15/messages", Value::Null).await.body["code"], 50001);
}

#[tokio::test]
async fn a_voice_message_is_flagged_and_its_file_is_served() {
    let stage = world().await;
    let message = stage.say(LOBBY, HANA, Draft::voice_message(*b"OggS", Duration::from_millis(1500))).unwrap();
    let message = get(&stage, ADA, &format!("channels/10/messages/{message}")).await;
    let file = json!({ "filename": "voice-message.ogg", "content_type": "audio/ogg", "duration_secs": 1.5 });
    assert_has(&message, json!({ "flags": 1 << 13, "content": "", "attachments": [file] }));
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
    let download = client.get(message["attachments"][0]["url"].as_str().unwrap()).send().await.unwrap();
    assert_eq!(download.bytes().await.unwrap(), &b"OggS"[..]);
}
