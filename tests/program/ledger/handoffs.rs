//! One bot hands work to another, and tells the person what came of it.

use super::*;

const ASK: &str = "Ada, have the web service restarted";

#[tokio::test]
async fn the_target_rereads_the_ledger_and_the_person_is_told() {
    let rig = fleet(keepers()).await;
    let status = call("status", json!({ "id": 1, "text": "Draining." }));
    let work = [call("tasks", json!({ "id": 1 })), status, finishes(), text("Ada, it is done.")];
    ada_hands_off(&rig, "bram", work.map(|step| vec![step]).into());
    rig.stage.say(LOBBY, MEMBER, ASK).unwrap();
    says(&rig, LOBBY, "It is back.").await;

    let woken: Vec<_> = rig.model.requests().into_iter().filter(|request| request.bot() == "bram").collect();
    assert!(woken[0].lines().len() == 1 && !woken[0].0.to_string().contains("web-2"), "{:?}", woken[0].lines());
    assert!(woken[1].tool_results()[0].contains("It is web-2."));
    let task = reaches(&rig, 1, "done").await;
    assert_eq!((kinds(&task), woken.len()), (vec!["HANDOFF", "STATUS", "DONE"], 4));
    assert_eq!(task["entries"][2]["person"], MEMBER.to_string());
    assert!(alert(&rig, "**DONE** task 1 of `bram`").await.contains("Proof: systemctl says active"));
    assert_eq!(rig.replies_after(LOBBY, 0), ["ada: One moment.", "ada: It is back."]);
    assert_eq!(ever_shown(&rig, OPS).len(), 1);

    rig.model.always([text("I restarted the web service.")]);
    assert_eq!(rig.ask("Bram, what have you done today?").await, ["bram: I restarted the web service."]);
    assert_eq!(rig.program.output(&["forget", &MEMBER.to_string(), "--yes"]).await.0, 0);
    refused(&rig, &["show", "1"], "there is no task 1").await;
    assert_ne!(rig.ask("Bram, and what else?").await, ["bram: I restarted the web service."]);
}

#[tokio::test]
async fn a_crash_wakes_nobody_twice() {
    // So high that the cap would let a second wake through.
    let mut rig = fleet(keepers_with(json!({ "channels": { "lobby": { "replies_per_bot": 4 } } }))).await;
    ada_hands_off(&rig, "bram", vec![vec![Piece::Gate("go"), finishes()], vec![text("So.")]]);
    rig.say(ASK);
    rig.posted(LOBBY, |post| post.text == "One moment.").await;
    until("bram is at work", async || rig.model.askers().contains(&"bram".into())).await;
    rig.crash().await;
    rig.start().await;
    assert!(rig.process().kill_actor("ledger", "ledger").await);
    rig.model.open("go");
    says(&rig, LOBBY, "It is back.").await;
    alert(&rig, "**DONE**").await;
    let is_a_wake =
        |entry: &Value| entry["message"] == "decided" && entry["bot"] == "bram" && entry["reason"] == "handoff";
    assert_eq!(rig.process().log().into_iter().filter(is_a_wake).count(), 0);
    assert_eq!(rig.model.askers().iter().filter(|bot| *bot == "bram").count(), 3);
    assert_eq!(rig.replies_after(LOBBY, 0), ["ada: One moment.", "ada: It is back."]);
}

#[tokio::test]
async fn a_target_that_is_refused_fails_or_says_nothing_leaves_the_task_blocked() {
    for (bram, work, why) in [
        (json!({ "allow": { "users": [] } }), text("unreached"), "the person who began the exchange may not use it"),
        (json!({}), Piece::Status(400), "the model failed"),
        (json!({}), text("Maybe later."), "recorded no outcome, and said: Maybe later."),
        (json!({ "tools": [] }), text("All is well."), "did nothing that proves it"),
    ] {
        let rig = fleet(keepers_with(json!({ "bots": { "bram": bram } }))).await;
        ada_hands_off(&rig, "bram", vec![vec![work]]);
        rig.stage.say(LOBBY, MEMBER, ASK).unwrap();
        says(&rig, LOBBY, "Not yet.").await;
        assert!(alert(&rig, "**BLOCKED** task 1").await.contains(why), "{why}");
        reaches(&rig, 1, "blocked").await;
        assert_eq!(rig.replies_after(LOBBY, 0), ["ada: One moment.", "ada: Not yet."]);
    }
}

#[tokio::test]
async fn a_target_with_no_ledger_tools_is_given_the_task_and_its_deeds_are_the_proof() {
    let patch = json!({ "bots": { "bram": { "tools": ["workspace"] } }, "tool_rules": [{ "effect": "allow", "tools": ["*"] }] });
    let rig = fleet(keepers_with(patch)).await;
    let write = call("write_file", json!({ "path": "restart.flag", "content": "now" }));
    ada_hands_off(&rig, "bram", vec![vec![write], vec![text("The flag is set.")]]);
    rig.say(ASK);
    says(&rig, LOBBY, "It is back.").await;
    assert!(rig.model.requests().iter().any(|it| it.bot() == "bram" && prompt(it).contains("It is web-2.")));
    let task = reaches(&rig, 1, "done").await;
    assert_eq!(last_text(&task), "The flag is set.");
    assert!(task["entries"][1]["proof"].as_str().unwrap().contains("restart.flag"), "{task}");
}

#[tokio::test]
async fn work_handed_back_and_forth_ends_at_the_cap() {
    let rig = fleet(keepers()).await;
    rig.model.script(|request| {
        let to = if request.bot() == "ada" { "bram" } else { "ada" };
        match request.tool_results().len() {
            0 if prompt(request).contains(ASK) => vec![call("handoff", json!({ "to": to, "task": "Yours" }))],
            0 => vec![call("handoff", json!({ "to": to, "id": 1 }))],
            _ => vec![text("So.")],
        }
    });
    rig.say(ASK);
    let task = reaches(&rig, 1, "blocked").await;
    assert_eq!(kinds(&task), ["HANDOFF", "HANDOFF", "HANDOFF", "BLOCKED"]);
    assert!(last_text(&task).contains("replies_per_bot"), "{task}");
}

#[tokio::test]
async fn stop_reaches_work_that_was_handed_off() {
    let rig = fleet(keepers()).await;
    ada_hands_off(&rig, "bram", vec![vec![Piece::Gate("never")]]);
    rig.stage.say(LOBBY, MEMBER, ASK).unwrap();
    rig.model.asked(3).await;
    rig.stage.say(LOBBY, MEMBER, "stop").unwrap();
    assert!(alert(&rig, "**BLOCKED** task 1").await.contains("the exchange was stopped"));
    rig.process().logged(|entry| entry["message"] == "an outcome was not passed on").await;
}

#[tokio::test]
async fn a_decision_survives_a_crash_is_recorded_and_wakes_the_owner() {
    for (label, kind) in [("Allow", "APPROVED"), ("Deny", "DENIED")] {
        let mut rig = fleet(keepers()).await;
        rig.model.script(|request| match &request.tool_results()[..] {
            [] => vec![call("tasks", json!({ "id": 1 }))],
            [read] if read.contains("APPROVED") => vec![finishes()],
            [read] if read.contains("DENIED") => vec![call("abandon", json!({ "id": 1, "text": "Denied." }))],
            [_] => vec![call("needs_approval", json!({ "id": 1, "text": "It drops 40 sessions." }))],
            _ => vec![text("So.")],
        });
        ledger(&rig, &["handoff", "bram", "Restart the web service"]).await;
        let card = rig.posted(OPS, |post| !post.buttons.is_empty()).await;
        assert!(card.text.contains("It drops 40 sessions."), "{}", card.text);
        rig.rest().await;
        rig.crash().await;
        rig.start().await;
        rig.stage.tap(card.id, OPERATOR, label).await.unwrap();
        let task = reaches(&rig, 1, if label == "Allow" { "done" } else { "abandoned" }).await;
        assert_eq!(kinds(&task)[..3], ["HANDOFF", "NEEDS-APPROVAL", kind]);
        assert_eq!(task["entries"][2]["person"], OPERATOR.to_string());
        assert_eq!(rig.stage.messages(OPS).iter().filter(|post| post.text.contains("NEEDS-APPROVAL")).count(), 1);
    }
}

#[tokio::test]
async fn work_from_a_dm_is_told_there_and_shows_nowhere_else() {
    const DM: u64 = 500_000_000_000_000_001;
    let mut rig = Rig::prepare(BINARY, keepers()).await;
    rig.stage.add_dm(DM, ADA, OPERATOR).unwrap();
    rig.start().await;
    ada_hands_off(&rig, "bram", vec![vec![finishes()], vec![text("So.")]]);
    rig.stage.say(DM, OPERATOR, ASK).unwrap();
    says(&rig, DM, "It is back.").await;
    assert!(!alert(&rig, "**DONE** task 1").await.contains("web"));

    let reads = [call("tasks", json!({ "state": "all" })), call("tasks", json!({ "id": 1 }))];
    rig.model.script(move |request| if request.tool_results().is_empty() { reads.to_vec() } else { vec![text("No.")] });
    rig.ask("Bram, anything new?").await;
    let results = rig.model.last_request().tool_results();
    assert!(results.len() == 2 && !results.concat().contains("web"), "{results:?}");
}

#[tokio::test]
async fn a_voice_character_hands_work_off_and_speaks_the_result() {
    let mut studio = Studio::prepare(BINARY, keepers()).await;
    studio.start().await;
    let operator = studio.enter(HALL, OPERATOR, 2).await;
    ada_hands_off(&studio, "bram", vec![vec![finishes()], vec![text("Nobody hears this.")]]);
    studio.utter(&operator, 500, "Ada, have the web service restarted.").await;
    says(&studio, STUDY, "It is back.").await;
    assert_eq!(studio.speech.lines(), ["ada: One moment.", "ada: It is back."]);
    assert!(operator.heard().iter().all(|frame| frame.speaker == ADA) && operator.frames_heard() > 0);
}
