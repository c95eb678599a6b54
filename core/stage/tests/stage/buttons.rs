//! Buttons, taps, forms and uploads, with Discord's limits.

use std::time::Duration;

use greenroom_stage::{Permission, Stage, StageError, TapResponse};
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::*;

fn button(id: &str, label: &str) -> Value {
    json!({ "type": 2, "style": 1, "custom_id": id, "label": label })
}

fn rows(rows: impl IntoIterator<Item = Vec<Value>>) -> Value {
    json!({ "components": Value::from_iter(rows.into_iter().map(|row| json!({ "type": 1, "components": row }))) })
}

fn form(title: &str) -> Value {
    let input = json!({ "type": 4, "custom_id": "why", "style": 1, "max_length": 5 });
    let components = json!([{ "type": 18, "label": "Why?", "component": input }]);
    json!({ "type": 9, "data": { "custom_id": "form", "title": title, "components": components } })
}

/// Ada has no intents, and has posted a card.
async fn carded() -> (Stage, Client, u64) {
    let stage = world().await;
    stage.set_tap_deadline(DEADLINE);
    let card = id(&ok(&stage, ADA, POST_IN_LOBBY, rows([vec![button("yes", "Yes")]])).await);
    let ada = Client::log_in_with(&stage, ADA, 0).await;
    (stage, ada, card)
}

/// The route of the response to the next interaction.
async fn callback(client: &mut Client) -> String {
    let event = client.next().await.unwrap();
    format!("POST interactions/{}/{}/callback", id(&event["d"]), event["d"]["token"].as_str().unwrap())
}

/// As an account that is no bot, since the bot's token plays no part.
async fn code(stage: &Stage, line: &str, body: Value) -> (u16, Value) {
    let reply = call(stage, HANA, line, body).await;
    (reply.status, reply.body["code"].clone())
}

#[tokio::test]
async fn buttons_keep_to_the_limits() {
    let stage = world().await;
    let grid = |height: usize, width: usize| {
        rows((0..height).map(|y| (0..width).map(|x| button(&format!("{y}.{x}"), "a")).collect()))
    };
    let one = |button| rows([vec![button]]);
    ok(&stage, ADA, POST_IN_LOBBY, grid(5, 5)).await;
    let longest = id(&ok(&stage, ADA, POST_IN_LOBBY, one(button(&"i".repeat(100), &"é".repeat(80)))).await);
    let edit = format!("PATCH channels/{LOBBY}/messages/{longest}");
    for body in [
        grid(6, 1),
        grid(1, 6),
        grid(1, 0),
        one(button(&"i".repeat(101), "a")),
        one(button("", "a")),
        one(button("a", &"é".repeat(81))),
        one(button("a", "")),
        one(json!({ "type": 2, "style": 5, "custom_id": "a", "url": "https://example.com", "label": "a" })),
        rows([vec![button("a", "a")], vec![button("a", "b")]]),
        json!({ "components": [button("a", "a")] }),
    ] {
        for line in [POST_IN_LOBBY, &edit] {
            assert_eq!(call(&stage, ADA, line, body.clone()).await.body["code"], 50035, "{body}");
        }
    }
    assert_eq!(ok(&stage, ADA, &edit, text("kept")).await["components"][0]["components"][0]["style"], 1);
    assert_eq!(ok(&stage, ADA, &edit, rows([])).await["components"], json!([]));
}

#[tokio::test]
async fn only_the_owner_hears_of_a_tap_and_nobody_of_a_whisper() {
    let (stage, mut ada, card) = carded().await;
    let mut bram = Client::log_in(&stage, BRAM).await;
    stage.press(card, HANA, "Yes").unwrap();
    let tap = json!({ "type": 3, "data": { "custom_id": "yes" }, "member": { "user": { "id": "20" } } });
    ada.expect([("INTERACTION_CREATE", tap)]).await;

    let tap = stage.press(card, HANA, "Yes").unwrap();
    let whisper = json!({ "type": 4, "data": { "content": "psst", "flags": 64 } });
    assert_eq!(code(&stage, &callback(&mut ada).await, whisper).await.0, 204);
    assert_eq!(stage.response_to(tap).await.unwrap(), TapResponse::Whisper("psst".into()));
    bram.expect([]).await;
    assert_eq!(stage.all_messages(LOBBY).len(), 1);

    assert!(stage.press(card, HANA, "No").is_err() && stage.press(card, BRAM, "Yes").is_err());
    stage.hide(LOBBY, HANA).unwrap();
    assert!(stage.press(card, HANA, "Yes").is_err());
}

#[tokio::test]
async fn a_tap_takes_one_response_in_time_and_under_its_own_token() {
    let (stage, mut ada, card) = carded().await;
    let acknowledge = || json!({ "type": 6 });
    stage.press(card, HANA, "Yes").unwrap();
    let line = callback(&mut ada).await;
    assert_eq!(code(&stage, &line.replace("/callback", "x/callback"), acknowledge()).await, (404, json!(10062)));
    assert_eq!(code(&stage, &line, acknowledge()).await.0, 204);
    assert_eq!(code(&stage, &line, acknowledge()).await, (400, json!(40060)));

    stage.set_tap_deadline(Duration::ZERO);
    assert!(matches!(stage.tap(card, HANA, "Yes").await, Err(StageError::TimedOut { .. })));
    assert_eq!(code(&stage, &callback(&mut ada).await, acknowledge()).await, (404, json!(10062)));
}

#[tokio::test]
async fn a_form_keeps_to_the_limits_and_is_no_response_to_a_form() {
    let (stage, mut ada, card) = carded().await;
    let tap = stage.press(card, HANA, "Yes").unwrap();
    let line = callback(&mut ada).await;
    assert_eq!(code(&stage, &line, form(&"t".repeat(46))).await, (400, json!(50035)));
    assert_eq!(code(&stage, &line, form("Say")).await.0, 204);
    let Ok(TapResponse::Form(open)) = stage.response_to(tap).await else { panic!("no form opened") };
    for texts in [&["too long"][..], &[""], &[]] {
        assert!(matches!(stage.submit(&open, texts).await, Err(StageError::Impossible(_))));
    }
    let (response, ()) = tokio::join!(stage.submit(&open, &["so"]), async {
        let line = callback(&mut ada).await;
        assert_eq!(code(&stage, &line, form("Again")).await, (400, json!(50035)));
        assert_eq!(code(&stage, &line, json!({ "type": 7, "data": text("noted") })).await.0, 204);
    });
    assert_eq!((response.unwrap(), texts(&stage, LOBBY)), (TapResponse::Updated, vec!["noted".into()]));
}

#[tokio::test]
async fn uploads_keep_to_the_limits_and_need_the_permission() {
    let stage = world().await;
    let upload = async |sizes: &[usize]| {
        let form = sizes.iter().enumerate().fold(Form::new(), |form, (n, size)| {
            form.part(format!("files[{n}]"), Part::bytes(vec![7; *size]).file_name("a.bin"))
        });
        send(request(&stage, ADA, POST_IN_LOBBY).multipart(form)).await.body
    };
    let posted = upload(&[3, 10 << 20]).await;
    assert_has(&posted, json!({ "attachments": [{ "filename": "a.bin", "size": 3 }, { "size": 10 << 20 }] }));
    assert_eq!(stage.message(id(&posted)).unwrap().attachments[0].bytes[..], [7; 3]);
    assert_eq!(upload(&[(10 << 20) + 1]).await["code"], 40005);
    assert_eq!(upload(&[1; 11]).await["code"], 30015);
    let cut = request(&stage, ADA, POST_IN_LOBBY).header("content-type", "multipart/form-data; boundary=x").body("--x");
    assert_eq!(send(cut).await.body["code"], 50035);
    stage.deny(LOBBY, ADA, &[Permission::AttachFiles]).unwrap();
    assert_eq!(upload(&[1]).await["code"], 50013);
}
