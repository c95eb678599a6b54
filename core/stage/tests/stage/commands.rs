//! Slash commands and presence, with Discord's limits.

use std::time::Duration;

use greenroom_stage::{Stage, StageError};
use serde_json::{Value, json};

use crate::support::*;

const PUT: &str = "PUT applications/21/commands";

fn named(name: &str, mut fields: Value) -> Value {
    (fields["name"], fields["description"]) = (name.into(), "d".into());
    fields
}

fn taking(options: impl IntoIterator<Item = Value>) -> Value {
    json!([named("c", json!({ "options": Value::from_iter(options) }))])
}

fn many(count: usize, prefix: &str, fields: Value) -> Vec<Value> {
    (0..count).map(|number| named(&format!("{prefix}{number}"), fields.clone())).collect()
}

/// Ada has no intents, and the command `/c`.
async fn registered() -> (Stage, Client) {
    let stage = world().await;
    stage.set_tap_deadline(DEADLINE);
    let options = [
        named("text", json!({ "type": 3, "required": true, "autocomplete": true, "max_length": 9 })),
        named("count", json!({ "type": 4, "max_value": 5 })),
        named("who", json!({ "type": 6 })),
    ];
    ok(&stage, ADA, PUT, taking(options)).await;
    let ada = Client::log_in_with(&stage, ADA, 0).await;
    (stage, ada)
}

/// The routes of the next interaction's response, of the edit of its answer, and of a follow-up.
async fn routes(client: &mut Client) -> [String; 3] {
    let event = client.next().await.unwrap();
    let token = event["d"]["token"].as_str().unwrap();
    let webhook = format!("webhooks/{ADA}/{token}");
    let callback = format!("POST interactions/{}/{token}/callback", id(&event["d"]));
    [callback, format!("PATCH {webhook}/messages/@original"), format!("POST {webhook}")]
}

/// As an account that is no bot. Zero for a success.
async fn code(stage: &Stage, line: &str, body: Value) -> u64 {
    let reply = call(stage, HANA, line, body).await;
    if reply.status < 300 { 0 } else { reply.body["code"].as_u64().unwrap() }
}

#[tokio::test]
async fn a_list_of_commands_keeps_to_the_limits() {
    let (stage, _) = registered().await;
    let (text, sub) = (json!({ "type": 3 }), json!({ "type": 1 }));
    let choice = json!({ "name": "n".repeat(100), "value": "v".repeat(100) });
    for commands in [
        json!([named("Upper", json!({}))]),
        json!([named("two words", json!({}))]),
        json!([named(&"n".repeat(33), json!({}))]),
        json!([{ "name": "c", "description": "d".repeat(101) }]),
        json!([{ "name": "c" }]),
        json!([named("c", json!({})), named("c", json!({}))]),
        json!([named("Menu", json!({ "type": 3 }))]),
        taking(many(26, "o", text.clone())),
        taking([named("a", text.clone()), named("a", text.clone())]),
        taking([named("a", text.clone()), named("b", json!({ "type": 3, "required": true }))]),
        taking([named("a", sub.clone()), named("b", text.clone())]),
        taking([named("a", json!({ "type": 1, "options": [named("b", sub)] }))]),
        taking([named("a", json!({ "type": 3, "autocomplete": true, "choices": [choice] }))]),
        taking([named("a", json!({ "type": 3, "choices": vec![&choice; 26] }))]),
        taking([named("a", json!({ "type": 3, "max_length": 6001 }))]),
        taking(many(2, "o", json!({ "type": 3, "choices": vec![&choice; 20] }))),
    ] {
        assert_eq!(call(&stage, ADA, PUT, commands.clone()).await.body["code"], 50035, "{commands}");
    }
    assert_eq!(call(&stage, BRAM, PUT, json!([])).await.body["code"], 50001);
    assert_eq!(call(&stage, ADA, PUT, many(101, "a", json!({})).into()).await.body["code"], 30032);
    assert_eq!(stage.commands(ADA), ["c"]);

    let first = ok(&stage, ADA, PUT, many(100, "a", json!({})).into()).await;
    assert_eq!(ok(&stage, ADA, PUT, first.clone()).await[0]["id"], first[0]["id"]);
    assert_eq!(call(&stage, ADA, PUT, many(100, "b", json!({})).into()).await.body["code"], 30034);
}

#[tokio::test]
async fn only_what_the_client_would_send_can_be_typed() {
    let (stage, mut ada) = registered().await;
    for line in ["/d", "/c", "/c far too long", "/c a count:6", "/c a count:x", "/c a who:nobody", "/c a text:b"] {
        assert!(matches!(stage.send_command(LOBBY, HANA, line), Err(StageError::Impossible(_))), "{line}");
    }
    assert!(stage.send_command(DM, HANA, "/c a").is_err(), "it is Bram's DM");
    stage.send_command(LOBBY, HANA, "/c a: b count:5 who:@hana").unwrap();
    let options = json!([{ "name": "text", "value": "a: b" }, { "value": 5 }, { "value": "20" }]);
    let data = json!({ "name": "c", "options": options, "resolved": { "users": { "20": { "username": "hana" } } } });
    ada.expect([("INTERACTION_CREATE", json!({ "type": 2, "data": data, "member": { "user": { "id": "20" } } }))])
        .await;

    ok(&stage, BRAM, "PUT applications/22/commands", taking([])).await;
    assert!(stage.send_command(LOBBY, HANA, "/c a").unwrap_err().to_string().contains("2 bots"));
}

#[tokio::test]
async fn a_command_takes_one_response_in_time_and_then_edits() {
    let (stage, mut ada) = registered().await;
    let deferral = |flags: u64| json!({ "type": 5, "data": { "flags": flags } });
    let sent = stage.send_command(LOBBY, HANA, "/c a").unwrap();
    let [respond, edit, follow_up] = routes(&mut ada).await;
    for (line, body, expected) in [
        (&edit, text("early"), 10015),
        (&respond, json!({ "type": 8, "data": { "choices": [] } }), 50035),
        (&respond, deferral(4), 50035),
        (&respond, deferral(64), 0),
        (&respond, deferral(64), 40060),
        (&edit, text(""), 50006),
        (&edit, text(&"é".repeat(2001)), 50035),
        (&edit, text("<@20>"), 0),
        (&follow_up, text("for all"), 0),
        (&format!("{follow_up}x"), text("forged"), 50027),
    ] {
        assert_eq!(code(&stage, line, body.clone()).await, expected, "{line} {body}");
    }
    let first = stage.answer_to(sent).await.unwrap();
    assert_eq!((first.is_ephemeral, first.pings.users), (true, vec![HANA]));
    assert_eq!(texts(&stage, LOBBY), ["for all"]);
    ada.drain().await;

    stage.set_tap_deadline(Duration::ZERO);
    stage.set_token_lifetime(Duration::ZERO);
    let late = stage.send_command(LOBBY, HANA, "/c a").unwrap();
    let [respond, edit, _] = routes(&mut ada).await;
    assert_eq!([code(&stage, &respond, deferral(64)).await, code(&stage, &edit, text("a")).await], [10062, 50027]);
    assert!(matches!(stage.answer_to(late).await, Err(StageError::TimedOut { .. })));
}

#[tokio::test]
async fn suggestions_keep_to_the_limits() {
    let (stage, mut ada) = registered().await;
    let offer = |count, name: &str| json!({ "type": 8, "data": { "choices": vec![json!({ "name": name, "value": "v" }); count] } });
    let respond = async {
        let [respond, ..] = routes(&mut ada).await;
        for body in [offer(26, "n"), offer(1, ""), offer(1, &"n".repeat(101)), json!({ "type": 5 })] {
            assert_eq!(code(&stage, &respond, body).await, 50035);
        }
        assert_eq!(code(&stage, &respond, offer(25, "n")).await, 0);
    };
    let (offered, ()) = tokio::join!(stage.suggestions(LOBBY, HANA, "/c text:"), respond);
    assert_eq!(offered.unwrap().len(), 25);
}

#[tokio::test]
async fn a_presence_lasts_as_long_as_its_session() {
    let (stage, mut ada) = registered().await;
    let update = |status| json!({ "op": 3, "d": { "status": status, "afk": false, "activities": [{ "type": 0, "name": "go" }] } });
    ada.send(update("dnd")).await;
    ada.send(update("asleep")).await;
    assert_eq!(ada.ending().await, Some(4002));
    assert_eq!((stage.presence(ADA).status.as_str(), stage.presence(ADA).activity), ("dnd", Some((0, "go".into()))));
    Client::log_in(&stage, ADA).await;
    assert_eq!(stage.presence(ADA), Default::default());
}
