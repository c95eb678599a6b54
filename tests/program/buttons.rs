//! Cards with buttons. A turn that waits at one keeps the fleet from being idle, so these wait on the stage.

mod approvals;
mod lists;
mod vetoes;

use greenroom_stage::{Message, TapResponse};

use super::*;

/// Ada has the cards and the memory, and needs no approval except for `journal_add`.
async fn prepare(patch: Value) -> Rig {
    let mut rig = Rig::prepare(BINARY, patch).await;
    rig.file["bots"]["ada"]["tools"] = json!(["cards", "memory"]);
    rig.file["bots"]["ada"]["learn"] = json!("chooses");
    let allowed = ["todo_create", "todo_update", "remember", "fact_set", "file_write"];
    rig.file["tool_rules"] = json!([{ "effect": "allow", "tools": allowed }]);
    rig.save("fleet.yaml", format!("{:#}", rig.file));
    rig
}

async fn fleet(patch: Value) -> Rig {
    let mut rig = prepare(patch).await;
    rig.start().await;
    rig
}

/// The model makes this call, and then replies with its result.
fn script(rig: &Rig, tool: &'static str, arguments: Value) {
    rig.model.script(move |request| match request.tool_results().pop() {
        Some(result) => vec![text(format!("Result: {result}"))],
        None => vec![call(tool, arguments.clone())],
    });
}

/// The member has Ada make this call, and this is the card that comes of it.
async fn card_for(rig: &Rig, tool: &'static str, arguments: Value) -> Message {
    script(rig, tool, arguments);
    let asked = rig.stage.say(LOBBY, MEMBER, "Ada, go").unwrap();
    rig.posted(LOBBY, |post| post.id > asked && !post.buttons.is_empty()).await
}

async fn result_after(rig: &Rig, card: &Message) -> String {
    rig.rest().await;
    rig.posted(LOBBY, |post| post.id > card.id && post.text.starts_with("Result")).await.text
}

async fn shows(rig: &Rig, card: &Message, words: &str) -> Message {
    rig.posted(card.channel, |post| post.id == card.id && post.text.contains(words)).await
}

async fn settles(rig: &Rig, card: &Message, words: &str) {
    assert_eq!(shows(rig, card, words).await.buttons, []);
}

async fn tap(rig: &Rig, card: &Message, person: u64, label: &str) -> TapResponse {
    rig.stage.tap(card.id, person, label).await.unwrap()
}

async fn is_refused(rig: &Rig, card: &Message, person: u64, label: &str, words: &str) {
    let response = tap(rig, card, person, label).await;
    assert!(matches!(&response, TapResponse::Whisper(text) if text.contains(words)), "{response:?}");
    assert!(rig.stage.message(card.id).unwrap().labels().contains(&label));
}

fn question() -> Value {
    json!({ "question": "Bram, tea or coffee?", "options": ["Tea", "Coffee"] })
}

#[tokio::test]
async fn a_choice_is_for_the_person_asked_or_an_operator_and_wakes_no_bot() {
    let rig = fleet(json!({})).await;
    let card = card_for(&rig, "ask_choice", question()).await;
    assert_eq!((card.labels(), &card.pings.users), (vec!["Tea", "Coffee", "Other…", "Back out"], &vec![MEMBER]));
    for label in ["Tea", "Other…", "Back out"] {
        is_refused(&rig, &card, STRANGER, label, "Only").await;
    }
    tap(&rig, &card, MEMBER, "Coffee").await;
    assert_eq!(result_after(&rig, &card).await, "Result: They chose: Coffee");
    settles(&rig, &card, "chose: Coffee").await;

    let card = card_for(&rig, "ask_choice", question()).await;
    tap(&rig, &card, OPERATOR, "Back out").await;
    assert!(result_after(&rig, &card).await.contains("An operator backed out"));
    assert_eq!(rig.model.askers(), ["ada"; 4]);
}

#[tokio::test]
async fn a_typed_answer_stays_text_and_its_form_outlasts_a_crash() {
    let mut rig = fleet(json!({})).await;
    let card = card_for(&rig, "ask_choice", question()).await;
    let TapResponse::Form(form) = tap(&rig, &card, MEMBER, "Other…").await else { panic!("no form opened") };
    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.stage.submit(&form, &[" "]).await.unwrap(), TapResponse::Whisper("That answer is blank.".into()));
    rig.stage.submit(&form, &[&format!("**Cocoa** {}", token("ada"))]).await.unwrap();
    assert_eq!(result_after(&rig, &card).await, "Result: They typed another answer: **Cocoa** [redacted]");
    settles(&rig, &card, r"answered: \*\*Cocoa\*\* \[redacted]").await;
    assert_eq!(rig.stage.messages(LOBBY).len(), 3);
}

#[tokio::test]
async fn a_choice_expires_and_a_malformed_one_goes_back_to_the_model() {
    let rig = fleet(json!({ "approvals": { "expire_after": "1s" } })).await;
    for (options, fault) in [(json!([]), "1 to 10"), (json!(["a".repeat(81)]), "1 to 80"), (json!([" "]), "1 to 80")] {
        script(&rig, "ask_choice", json!({ "question": "Well?", "options": options }));
        let replies = rig.ask("Ada, go").await;
        assert!(matches!(&replies[..], [reply] if reply.contains(fault)), "{replies:?}");
    }
    script(&rig, "ask_choice", question());
    assert!(rig.ask("Ada, go").await[1].contains("Nobody answered"));
    rig.posted(LOBBY, |post| post.text.contains("expired with no answer") && post.buttons.is_empty()).await;
}

#[tokio::test]
async fn a_rehearsal_shows_buttons_taps_them_and_does_not_hang_at_a_card() {
    let rig = prepare(json!({})).await;
    let rehearse = async |lines: &[&str]| {
        let script = lines.iter().flat_map(|line| ["--say", line]);
        rig.program.output(&Vec::from_iter(["rehearse"].into_iter().chain(script))).await
    };
    let has_in_order = |transcript: &str, pieces: &[&str]| {
        let rest = pieces.iter().try_fold(transcript, |rest, piece| Some(rest.split_once(piece)?.1));
        assert!(rest.is_some(), "{transcript}");
    };
    script(&rig, "journal_add", json!({ "text": "It rained" }));
    let (code, transcript, errors) = rehearse(&["Ada, go", "/tap Allow", "/tap undo", "Ada, again"]).await;
    assert_eq!(code, 0, "{errors}");
    let allow = "[Allow] [Deny]";
    has_in_order(&transcript, &[allow, "/tap Allow", "[Undo]", "Result: Recorded", "/tap undo", "Undone by", allow]);

    script(&rig, "ask_choice", question());
    let (code, transcript, errors) = rehearse(&["Ada, go", "/tap other", "/form Cocoa", "/tap Tea"]).await;
    has_in_order(&transcript, &["[Tea] [Coffee]", "a form opens", "Result: They typed another answer: Cocoa"]);
    assert!(code == 1 && errors.contains("no message has a button \"Tea\""), "{errors}");
}
