//! What `kill -9` does to a turn that uses tools.

use super::*;

#[tokio::test]
async fn finished_rounds_are_resumed_and_not_rerun() {
    let mut rig = equipped(json!(["workspace"]), allow_all()).await;
    let calls = [call("list_files", json!({})), write("a", "first")];
    plan(&rig, [&calls[..], &[Piece::Gate("never")]].concat());
    let asked = rig.say("Ada, go");
    rig.model.asked(3).await;
    rig.crash().await;
    rig.save("notes/a", "changed since");
    plan(&rig, calls);
    rig.start().await;
    rig.rest().await;
    assert_eq!((rig.replies_after(LOBBY, asked), rig.model.requests().len()), (vec!["ada: hello".into()], 4));
    assert_hold(&rig.model.last_request().tool_results(), &["[empty]", "Wrote 5 bytes"]);
    assert_eq!((fs::read_to_string(rig.path("notes/a")).unwrap(), audited(&rig).len()), ("changed since".into(), 4));
    assert!(printed(&rig, &["why", &asked.to_string()]).await.contains("workspace.write_file: executed"));
    until("the journal is gone", async || !is_journaled(&rig).await).await;
}

#[tokio::test]
async fn a_round_that_only_reads_stores_nothing() {
    let rig = equipped(json!(["workspace"]), json!([])).await;
    plan(&rig, [call("list_files", json!({})), Piece::Gate("never")]);
    rig.say("Ada, go");
    rig.model.asked(2).await;
    assert!(!is_journaled(&rig).await);
}

#[tokio::test]
async fn a_pending_approval_goes_on_with_the_same_card() {
    let mut rig = equipped(json!(["workspace"]), json!([])).await;
    plan(&rig, [write("a", "once")]);
    let asked = rig.say("Ada, go");
    let card = card(&rig, asked).await.id;
    assert!(is_journaled(&rig).await);
    rig.crash().await;
    rig.start().await;
    rig.stage.tap(card, OPERATOR, "Allow").await.unwrap();
    rig.rest().await;
    assert_hold(&rig.replies_after(LOBBY, asked), &["workspace.write_file", "hello"]);
    assert_eq!(audited(&rig), ["allowed workspace.write_file", "executed workspace.write_file"]);
    assert_eq!(rig.model.requests().len(), 2);
}

/// Discord has opened the thread, and the fleet dies before it hears so.
async fn crashed_within_a_call() -> (Rig, u64) {
    let mut rig = equipped(json!(["discord"]), allow_all()).await;
    plan(&rig, ["first", "second"].map(|title| call("open_thread", json!({ "title": title }))));
    rig.stage.hold_responses(ADA, Route::StartThread).unwrap();
    let asked = rig.say("Ada, go");
    rig.stage.wait_until(DEADLINE, |stage| !stage.threads(LOBBY).is_empty()).await.unwrap();
    rig.crash().await;
    rig.stage.release_responses(ADA, Route::StartThread).unwrap();
    (rig, asked)
}

#[tokio::test]
async fn a_call_that_had_begun_is_not_rerun_without_a_warning_and_an_approval() {
    let (mut rig, asked) = crashed_within_a_call().await;
    rig.start().await;
    let card = card(&rig, asked).await;
    assert!(card.text.contains("may have taken effect"), "{}", card.text);
    assert_hold(&rig.model.last_request().tool_results(), &["may or may not have taken effect"]);
    assert_eq!(audited(&rig), ["allowed discord.open_thread", "failed discord.open_thread"]);

    rig.crash().await;
    rig.start().await;
    rig.stage.tap(card.id, OPERATOR, "Deny").await.unwrap();
    rig.rest().await;
    assert_hold(&rig.model.last_request().tool_results(), &["may or may not", "refused"]);
    assert_eq!(rig.stage.requests(ADA, Route::StartThread), 1);
}

#[tokio::test]
async fn a_turn_that_never_resumes_leaves_an_audit_and_no_journal() {
    let (mut rig, _) = crashed_within_a_call().await;
    rig.say("stop");
    rig.start().await;
    until("the journal is gone", async || !is_journaled(&rig).await).await;
    assert_eq!(audited(&rig), ["allowed discord.open_thread", "failed discord.open_thread"]);
}

#[tokio::test]
async fn forget_removes_a_person_s_calls_and_no_other_s() {
    let mut rig = equipped(json!(["workspace"]), allow_all()).await;
    plan(&rig, [write("a", "b"), Piece::Gate("never")]);
    rig.stage.say(LOBBY, MEMBER, "Ada, go").unwrap();
    rig.model.asked(2).await;
    // Stopped, so that the sweep at a turn's end cannot be what removes them.
    rig.crash().await;
    for (person, is_kept) in [(OPERATOR, true), (MEMBER, false)] {
        printed(&rig, &["forget", &person.to_string(), "--yes"]).await;
        assert_eq!(is_journaled(&rig).await, is_kept);
    }
}
