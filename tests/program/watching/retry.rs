//! The button after a failed turn.

use greenroom_stage::TapResponse;

use super::*;

const FAILED: &str = "⚠️ **Ada** could not answer: the model failed.";

/// The member has asked, and the model is well again. With the button's message.
async fn failed() -> (Rig, u64) {
    let rig = fleet(watched(json!({ "retry": true }))).await;
    rig.model.always([Piece::Status(400)]);
    rig.ask_as(STUDY, MEMBER, "Ada, no button here").await;
    rig.stage.say(LOBBY, MEMBER, "Ada, what is the time?").unwrap();
    let offer = rig.posted(LOBBY, |post| post.labels() == ["Retry"]).await;
    assert_eq!((offer.text.as_str(), ever_shown(&rig, STUDY).len()), (FAILED, 0));
    rig.model.always([text("Noon.")]);
    (rig, offer.id)
}

async fn whisper(rig: &Rig, offer: u64, person: u64) -> String {
    match rig.stage.tap(offer, person, "Retry").await.unwrap() {
        TapResponse::Whisper(text) => text,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn the_asker_retries_once_even_after_a_crash() {
    let (mut rig, offer) = failed().await;
    rig.crash().await;
    rig.start().await;
    assert!(whisper(&rig, offer, STRANGER).await.starts_with("Only the person who asked"));
    let asked = rig.model.requests().len();
    rig.stage.press(offer, MEMBER, "Retry").unwrap();
    // The first may have taken the button away already.
    let _ = rig.stage.press(offer, OPERATOR, "Retry");
    rig.posted(LOBBY, |post| post.id == offer && post.text.contains("Retried by") && post.buttons.is_empty()).await;
    rig.posted(LOBBY, |post| post.text == "Noon.").await;
    rig.rest().await;
    assert_eq!(rig.model.requests().len(), asked + 1);
    assert!(rig.model.last_request().ends_on("Member: Ada, what is the time?"));
}

#[tokio::test]
async fn an_operator_lends_the_retry_no_rights() {
    let (mut rig, offer) = failed().await;
    rig.reconfigure(json!({ "defaults": { "allow": { "users": [] } } })).await;
    rig.stage.tap(offer, OPERATOR, "Retry").await.unwrap();
    let refused = format!("{FAILED} It was not retried: the person who began the exchange may not use it.");
    comes_to_show(&rig, LOBBY, &[&refused]).await;
}

#[tokio::test]
async fn it_says_that_it_has_expired() {
    let (rig, offer) = failed().await;
    let export = async || rig.program.output(&["export"]).await.1;
    let is_open = |line: &str| line.contains("watch/retry/") && line.contains(&format!(r#""open":"{offer}""#));
    until("the offer is stored", async || export().await.lines().any(is_open)).await;
    let aged = |line: &str| match line.split_once(r#""expires":"#).filter(|_| is_open(line)) {
        Some((head, rest)) => format!(r#"{head}"expires":1{}"#, rest.trim_start_matches(|c: char| c.is_ascii_digit())),
        None if line.contains(r#""greenroom":"end""#) => line.split(r#","sha256""#).take(1).chain(["}"]).collect(),
        None => line.to_owned(),
    };
    rig.save("aged.jsonl", export().await.lines().map(|line| aged(line) + "\n").collect::<String>());
    assert_eq!(rig.program.output(&["restore", "--replace", "aged.jsonl"]).await.0, 0);
    comes_to_show(&rig, LOBBY, &[&format!("{FAILED} The retry has expired.")]).await;
    assert!(rig.stage.message(offer).unwrap().buttons.is_empty());
}

#[tokio::test]
async fn forgetting_the_asker_ends_the_offer() {
    let (rig, offer) = failed().await;
    assert_eq!(rig.program.output(&["forget", &MEMBER.to_string(), "--yes"]).await.0, 0);
    assert_eq!(whisper(&rig, offer, MEMBER).await, "This button no longer works.");
    assert!(!rig.program.output(&["export"]).await.1.contains("what is the time"));
}

#[tokio::test]
async fn a_heartbeat_that_is_retried_keeps_its_silence() {
    let mut patch = watched(json!({ "retry": true }));
    patch["bots"]["ada"]["heartbeat"] = json!({ "channel": "lobby" });
    let rig = fleet(patch).await;
    rig.model.always([Piece::Status(400)]);
    rig.program.output(&["schedule", "run", "ada.heartbeat"]).await;
    let offer = rig.posted(LOBBY, |post| post.labels() == ["Retry"]).await;
    rig.model.always([text("I checked the queue. All is well. HEARTBEAT_OK")]);
    rig.stage.tap(offer.id, OPERATOR, "Retry").await.unwrap();
    rig.model.asked(2).await;
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, offer.id), NOTHING);
}
