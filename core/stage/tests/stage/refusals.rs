//! What REST refuses, with Discord's status and error code.

use greenroom_stage::{Activity, Draft, Permission, Stage};
use serde_json::{Value, json};

use crate::support::*;

/// The refusal is also the only trace that the request leaves.
async fn check(stage: &Stage, bot: u64, line: &str, body: Value, expected: (u16, u32)) {
    let before = stage.activity().len();
    let reply = call(stage, bot, line, body.clone()).await;
    assert_eq!((reply.status, &reply.body["code"]), (expected.0, &json!(expected.1)), "{line} {body}");
    assert_eq!(reply.headers["content-type"], "application/json");
    let trace = stage.activity().split_off(before);
    assert!(matches!(trace[..], [Activity::Refused { status, code, .. }] if (status, code) == expected), "{trace:?}");
}

#[tokio::test]
async fn unknown_callers_routes_and_ids() {
    let stage = world().await;
    let elsewhere = stage.say(STUDY, HANA, "hi").unwrap();
    check(&stage, HANA, "GET users/@me", Value::Null, (401, 0)).await;
    check(&stage, HANA, "GET gateway/bot", Value::Null, (401, 0)).await;
    check(&stage, ADA, "GET nowhere", Value::Null, (404, 0)).await;
    check(&stage, ADA, "GET ../v9/gateway", Value::Null, (404, 0)).await;
    check(&stage, ADA, "GET channels/%ff", Value::Null, (404, 0)).await;
    check(&stage, ADA, "PUT channels/10/messages", Value::Null, (405, 0)).await;
    check(&stage, ADA, "GET channels/lobby", Value::Null, (400, 50035)).await;
    check(&stage, ADA, "GET channels/10/messages?limit=101", Value::Null, (400, 50035)).await;
    check(&stage, ADA, "GET channels/99", Value::Null, (404, 10003)).await;
    check(&stage, ADA, &format!("GET channels/10/messages/{elsewhere}"), Value::Null, (404, 10008)).await;
    assert_eq!(get(&stage, HANA, "gateway").await, json!({ "url": stage.gateway_url() }));
}

#[tokio::test]
async fn limits_count_code_points() {
    let stage = world().await;
    ok(&stage, ADA, POST_IN_LOBBY, json!({ "content": "🎭".repeat(2000), "nonce": "é".repeat(25) })).await;
    check(&stage, ADA, POST_IN_LOBBY, text(&"a".repeat(2001)), (400, 50035)).await;
    check(&stage, ADA, POST_IN_LOBBY, json!({ "content": "hi", "nonce": "n".repeat(26) }), (400, 50035)).await;
    check(&stage, ADA, POST_IN_LOBBY, json!({ "embeds": [{ "description": "a".repeat(6001) }] }), (400, 50035)).await;
    check(&stage, ADA, POST_IN_LOBBY, text(&"a".repeat(1024 * 1024)), (413, 40005)).await;
}

#[tokio::test]
async fn malformed_posts() {
    let stage = world().await;
    let pin = stage.say(LOBBY, HANA, Draft::default().system(6)).unwrap();
    let elsewhere = stage.say(STUDY, HANA, "hi").unwrap();
    check(&stage, ADA, POST_IN_LOBBY, json!({}), (400, 50006)).await;
    check(&stage, ADA, POST_IN_LOBBY, text(" \n"), (400, 50006)).await;
    check(&stage, ADA, POST_IN_LOBBY, json!([]), (400, 50109)).await;
    for (field, value) in [
        ("content", json!([])),
        ("nonce", json!({})),
        ("embeds", json!([5])),
        ("allowed_mentions", json!({ "parse": ["users"], "users": ["20"] })),
        ("allowed_mentions", json!({ "parse": ["all"] })),
        ("message_reference", json!("5")),
        ("message_reference", json!({ "message_id": "5" })),
        ("message_reference", json!({ "message_id": pin })),
        ("message_reference", json!({ "message_id": elsewhere, "channel_id": STUDY })),
    ] {
        let mut body = text("hi");
        body[field] = value;
        check(&stage, ADA, POST_IN_LOBBY, body, (400, 50035)).await;
    }
    assert_eq!(send(request(&stage, ADA, POST_IN_LOBBY).body(r#"{"content":"untyped"}"#)).await.status, 400);
}

#[tokio::test]
async fn each_action_needs_its_permission() {
    let stage = world().await;
    stage.add_thread(LOBBY, 40, "aside", HANA).unwrap();
    let message = stage.say(LOBBY, HANA, "hi").unwrap();
    let path = format!("channels/10/messages/{message}");
    let reply = json!({ "content": "hi", "message_reference": { "message_id": message } });
    for (permission, line, body, code) in [
        (Permission::View, "GET channels/40".to_owned(), Value::Null, 50001),
        (Permission::View, POST_IN_LOBBY.into(), text("hi"), 50001),
        (Permission::Send, POST_IN_LOBBY.into(), text("hi"), 50013),
        (Permission::Send, "POST channels/10/typing".into(), Value::Null, 50013),
        (Permission::SendInThreads, "POST channels/40/messages".into(), text("hi"), 50013),
        (Permission::ReadHistory, POST_IN_LOBBY.into(), reply, 160_002),
        (Permission::React, format!("PUT {path}/reactions/👀/@me"), Value::Null, 50013),
        (Permission::CreateThreads, format!("POST {path}/threads"), json!({ "name": "t" }), 50013),
        (Permission::ManageMessages, format!("DELETE {path}"), Value::Null, 50013),
    ] {
        stage.deny(LOBBY, ADA, &[permission]).unwrap();
        check(&stage, ADA, &line, body.clone(), (403, code)).await;
        stage.allow(LOBBY, ADA, &[permission]).unwrap();
        ok(&stage, ADA, &line, body).await;
    }
}

#[tokio::test]
async fn misuse_of_a_message() {
    let stage = world().await;
    let message = stage.say(LOBBY, ADA, "hi").unwrap();
    let path = format!("channels/10/messages/{message}");
    check(&stage, BRAM, &format!("PATCH {path}"), text("mine"), (403, 50005)).await;
    check(&stage, ADA, &format!("PATCH {path}"), text(""), (400, 50006)).await;
    check(&stage, ADA, &format!("PATCH {path}"), text(&"a".repeat(2001)), (400, 50035)).await;
    check(&stage, ADA, &format!("PUT {path}/reactions/:eyes:/@me"), Value::Null, (400, 10014)).await;
    for body in [json!({}), json!({ "name": "n".repeat(101) }), json!({ "name": "n", "auto_archive_duration": 5 })] {
        check(&stage, ADA, &format!("POST {path}/threads"), body, (400, 50035)).await;
    }
    let forward = json!({ "message_reference": { "type": 1, "channel_id": LOBBY, "message_id": message } });
    ok(&stage, ADA, "POST channels/12/messages", forward.clone()).await;
    check(&stage, BRAM, "POST channels/12/messages", forward, (400, 160_014)).await;
    ('😀'..).take(20).for_each(|emoji| stage.react(message, HANA, &emoji.to_string()).unwrap());
    check(&stage, ADA, &format!("PUT {path}/reactions/👀/@me"), Value::Null, (403, 30010)).await;
    stage.delete(message).unwrap();
    check(&stage, ADA, &format!("PATCH {path}"), text("late"), (404, 10008)).await;
}

#[tokio::test]
async fn misuse_of_forums_threads_and_dms() {
    let stage = world().await;
    check(&stage, ADA, "POST channels/11/messages", text("hi"), (400, 50008)).await;

    let post = stage.add_forum_post(FORUM, ADA, "Notes", "first").unwrap();
    let path = format!("channels/{post}/messages");
    check(&stage, ADA, &format!("POST {path}/{post}/threads"), json!({ "name": "t" }), (400, 50024)).await;
    stage.archive_thread(post, true).unwrap();
    check(&stage, ADA, &format!("PATCH {path}/{post}"), text("hi"), (400, 50083)).await;
    check(&stage, ADA, &format!("POST {path}"), text("hi"), (403, 160_005)).await;

    let private = stage.say(DM, HANA, "hi").unwrap();
    check(&stage, ADA, "GET channels/13/messages", Value::Null, (403, 50001)).await;
    check(&stage, BRAM, &format!("DELETE channels/13/messages/{private}"), Value::Null, (403, 50003)).await;
    check(&stage, ADA, "POST users/@me/channels", json!({ "recipient_id": BRAM }), (403, 50007)).await;
    stage.refuse_dms(HANA, true).unwrap();
    check(&stage, BRAM, "POST channels/13/messages", text("hi"), (403, 50007)).await;
}
