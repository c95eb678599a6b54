//! Age-restricted channels, restricted ones and private threads.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn an_age_restriction_is_announced_and_only_a_servers_channel_takes_one() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.set_age_restricted(LOBBY, true).unwrap();
    assert_has(&get(&stage, ADA, "channels/10").await, json!({ "nsfw": true }));
    stage.set_age_restricted(LOBBY, false).unwrap();
    ada.expect([true, false].map(|nsfw| ("CHANNEL_UPDATE", json!({ "id": "10", "nsfw": nsfw })))).await;
    stage.add_thread(LOBBY, 40, "aside", HANA).unwrap();
    assert!([40, DM, 99].into_iter().all(|place| stage.set_age_restricted(place, true).is_err()));
}

#[tokio::test]
async fn only_those_named_hear_a_restricted_channel() {
    let stage = world().await;
    stage.restrict(STUDY, &[ADA, HANA]).unwrap();
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    stage.say(STUDY, HANA, "between us").unwrap();
    ada.expect_texts(["between us"]).await;
    bram.expect([]).await;
}

#[tokio::test]
async fn a_private_thread_exists_only_for_its_members() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    stage.add_private_thread(LOBBY, 40, "aside", HANA, &[ADA]).unwrap();
    stage.say(40, HANA, "between us").unwrap();
    assert_eq!(call(&stage, BRAM, "GET channels/40/messages", Value::Null).await.status, 403);
    assert_eq!(get(&stage, BRAM, "guilds/1/threads/active").await["threads"], json!([]));
    stage.archive_thread(40, false).unwrap();
    assert_eq!(get(&stage, ADA, "channels/10/threads/archived/public").await["threads"], json!([]));
    ada.expect([("THREAD_CREATE", json!({ "id": "40", "type": 12 })), said("between us"), any("THREAD_UPDATE")]).await;
    bram.expect([]).await;
}
