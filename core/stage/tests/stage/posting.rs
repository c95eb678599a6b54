//! What REST requests do when they succeed.

use greenroom_stage::{Activity, Permission, Pings};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_messages_life_is_logged_in_order_with_every_revision() {
    let stage = world().await;
    let message = id(&ok(&stage, ADA, POST_IN_LOBBY, text(" draft\n")).await);
    let path = format!("channels/10/messages/{message}");
    ok(&stage, ADA, "POST channels/10/typing", Value::Null).await;
    assert!(ok(&stage, ADA, &format!("PATCH {path}"), text("final")).await["edited_timestamp"].is_string());
    for (method, emoji) in [("PUT", "👀"), ("PUT", "👀"), ("PUT", "ok:5"), ("DELETE", "👀")] {
        ok(&stage, BRAM, &format!("{method} {path}/reactions/{emoji}/@me"), Value::Null).await;
    }
    let reaction = json!({ "emoji": { "id": "5", "name": "ok" }, "count": 1, "me": false });
    assert_has(&get(&stage, ADA, &path).await, json!({ "reactions": [reaction] }));
    assert_eq!(call(&stage, ADA, &format!("DELETE {path}"), Value::Null).await.status, 204);

    let (channel, author, by) = (LOBBY, ADA, BRAM);
    let expected = [
        Activity::Posted { channel, message, author, text: "draft".into() },
        Activity::Typing { channel, bot: ADA },
        Activity::Edited { channel, message, author, text: "final".into() },
        Activity::Reacted { channel, message, by, emoji: "👀".into() },
        Activity::Reacted { channel, message, by, emoji: "ok:5".into() },
        Activity::Unreacted { channel, message, by, emoji: "👀".into() },
        Activity::Deleted { channel, message },
    ];
    assert_eq!(stage.activity(), expected);
    assert_eq!(stage.messages(LOBBY), []);
    let revisions = stage.all_messages(LOBBY).remove(0).revisions;
    assert_eq!(revisions.iter().map(|revision| &revision.text).collect::<Vec<_>>(), ["draft", "final"]);
}

#[tokio::test]
async fn allowed_mentions_decides_who_is_pinged() {
    let stage = world().await;
    let question = stage.say(LOBBY, HANA, "?").unwrap();
    let check = async |allowed: Value, users: &[u64], roles: &[u64], everyone: bool| {
        let body = json!({
            "content": "<@!22> <@22> <@&30> @here <@99> <@&99> <@+21> <@21 <@99999999999999999999999>",
            "message_reference": { "message_id": question }, "allowed_mentions": allowed,
        });
        let message = stage.message(id(&ok(&stage, ADA, POST_IN_LOBBY, body).await)).unwrap();
        assert_eq!(message.pings, Pings { users: users.into(), roles: roles.into(), everyone }, "{allowed}");
        assert_eq!(message.reply_to(), Some(question));
    };
    check(Value::Null, &[HANA, BRAM], &[CREW], true).await;
    check(json!({}), &[], &[], false).await;
    check(json!({ "parse": ["users"], "users": [] }), &[BRAM], &[], false).await;
    check(json!({ "parse": ["roles", "everyone"] }), &[], &[CREW], true).await;
    check(json!({ "users": ["22", "20"], "roles": [30] }), &[BRAM], &[CREW], false).await;
    check(json!({ "replied_user": true }), &[HANA], &[], false).await;
    stage.deny(LOBBY, ADA, &[Permission::MentionEveryone]).unwrap();
    check(Value::Null, &[HANA, BRAM], &[], false).await;
}

#[tokio::test]
async fn new_text_without_allowed_mentions_pings_everything() {
    let stage = world().await;
    let message = id(&ok(&stage, ADA, POST_IN_LOBBY, json!({ "content": "@everyone", "allowed_mentions": {} })).await);
    let edit = format!("PATCH channels/10/messages/{message}");
    ok(&stage, ADA, &edit, json!({ "embeds": [{ "title": "no new text" }] })).await;
    ok(&stage, ADA, &edit, text("@everyone!")).await;
    let revisions = stage.message(message).unwrap().revisions;
    assert_eq!(revisions.iter().map(|revision| revision.pings.everyone).collect::<Vec<_>>(), [false, false, true]);
}

#[tokio::test]
async fn an_enforced_nonce_returns_the_same_authors_recent_message() {
    let stage = world().await;
    let post = async |bot, enforce: bool| {
        ok(&stage, bot, POST_IN_LOBBY, json!({ "content": "hi", "nonce": "n1", "enforce_nonce": enforce })).await
    };
    let first = post(ADA, true).await;
    assert_eq!(first["nonce"], "n1");
    assert_eq!(post(ADA, true).await, first);
    assert_eq!(get(&stage, ADA, "channels/10/messages").await[0].get("nonce"), None);
    post(ADA, false).await;
    post(BRAM, true).await;
    stage.forget_nonces(ADA).unwrap();
    post(ADA, true).await;
    assert_eq!(stage.messages(LOBBY).len(), 4);
}

#[tokio::test]
async fn a_reply_to_nothing_can_fall_back_to_a_plain_message() {
    let stage = world().await;
    let body = json!({ "content": "hi", "message_reference": { "message_id": "5", "fail_if_not_exists": false } });
    assert_eq!(ok(&stage, ADA, POST_IN_LOBBY, body).await["type"], 0);
}

#[tokio::test]
async fn history_pages_newest_first() {
    let stage = world().await;
    let ids: Vec<u64> = (0..7).map(|n| stage.say(LOBBY, HANA, n.to_string()).unwrap()).collect();
    stage.delete(ids[6]).unwrap();
    let check = async |query: String, expected: &str| {
        let page = get(&stage, ADA, &format!("channels/10/messages?&{query}")).await;
        let page: String = page.as_array().unwrap().iter().map(|it| it["content"].as_str().unwrap()).collect();
        assert_eq!(page, expected, "{query}");
    };
    check(String::new(), "543210").await;
    check("limit=2".into(), "54").await;
    check(format!("limit=2&before={}", ids[3]), "21").await;
    check(format!("limit=2&after={}", ids[1]), "32").await;
    check(format!("limit=3&around={}", ids[3]), "432").await;
    check(format!("after={}", u64::MAX), "").await;
    stage.deny(LOBBY, ADA, &[Permission::ReadHistory]).unwrap();
    check(String::new(), "").await;
}

#[tokio::test]
async fn a_thread_takes_its_messages_id_and_the_second_attempt_loses() {
    let stage = world().await;
    let message = stage.say(LOBBY, HANA, "topic").unwrap();
    let mut ada = Client::log_in(&stage, ADA).await;
    let start = format!("POST channels/10/messages/{message}/threads");
    assert_eq!(id(&ok(&stage, ADA, &start, json!({ "name": "Topic" })).await), message);
    let second = call(&stage, BRAM, &start, json!({ "name": "Mine" })).await;
    assert_eq!((second.status, &second.body["code"]), (400, &json!(160_004)));

    let thread = message.to_string();
    ada.expect([
        ("THREAD_CREATE", json!({ "id": thread, "owner_id": "21" })),
        (
            "MESSAGE_UPDATE",
            json!({ "id": thread, "flags": 32, "thread": { "name": "Topic" }, "edited_timestamp": null }),
        ),
        ("MESSAGE_CREATE", json!({ "type": 21, "channel_id": thread, "referenced_message": { "content": "topic" } })),
    ])
    .await;
    ok(&stage, BRAM, &format!("POST channels/{thread}/messages"), text("inside")).await;
    assert_eq!(texts(&stage, message), ["inside"]);
    assert_eq!(stage.threads(LOBBY).iter().map(|it| (it.id, it.owner)).collect::<Vec<_>>(), [(message, ADA)]);
}

#[tokio::test]
async fn a_bot_has_one_dm_with_each_human() {
    let stage = world().await;
    let open = async |bot| ok(&stage, bot, "POST users/@me/channels", json!({ "recipient_id": "20" })).await;
    let dm = open(ADA).await;
    assert_has(&dm, json!({ "type": 1, "recipients": [{ "id": "20" }] }));
    assert_eq!(open(ADA).await, dm);
    assert_eq!((stage.dm(ADA, HANA), id(&open(BRAM).await)), (Some(id(&dm)), DM));
}
