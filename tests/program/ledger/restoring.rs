//! What a restore and `forget` do to work that is under way.

use super::*;
use crate::control::printed;

#[tokio::test]
async fn a_restore_brings_back_the_claims_of_its_export_and_no_others() {
    let rig = plain_fleet().await;
    ledger(&rig, &["claim", "Old", "--scope", "repo", "--as", "sam"]).await;
    printed(&rig, &["export", "all.jsonl"]).await;
    ledger(&rig, &["abandon", "1", "Not now", "--as", "sam"]).await;
    ledger(&rig, &["claim", "New", "--scope", "docs", "--as", "sam"]).await;
    printed(&rig, &["restore", "all.jsonl", "--replace"]).await;
    refused(&rig, &["claim", "Mine", "--scope", "repo", "--as", "kim"], "sam holds `repo`").await;
    ledger(&rig, &["claim", "Mine", "--scope", "docs", "--as", "kim"]).await;
    assert_eq!(ledger(&rig, &["list", "--state", "all"]).await["total"], 2);
}

#[tokio::test]
async fn a_task_whose_turn_a_restore_drops_is_blocked_and_frees_its_scope() {
    let rig = fleet(keepers()).await;
    rig.model.always([Piece::Gate("never")]);
    ledger(&rig, &["handoff", "bram", "Restart it", "--scope", "svc"]).await;
    rig.model.asked(1).await;
    printed(&rig, &["export", "all.jsonl"]).await;
    printed(&rig, &["restore", "all.jsonl", "--replace"]).await;
    assert!(last_text(&reaches(&rig, 1, "blocked").await).contains("ended with no outcome"));
    ledger(&rig, &["claim", "Mine", "--scope", "svc"]).await;
    assert_eq!(rig.model.askers(), ["bram"]);
}

#[tokio::test]
async fn forget_withdraws_the_card_of_a_task_that_it_removes() {
    let rig = fleet(keepers()).await;
    let calls = [
        call("claim", json!({ "task": "Tidy", "scope": "repo" })),
        call("needs_approval", json!({ "id": 1, "text": "May I?" })),
    ];
    rig.model.script(move |request| vec![calls.get(request.tool_results().len()).cloned().unwrap_or(text("So."))]);
    rig.ask_as(LOBBY, MEMBER, "Ada, tidy up").await;
    let card = rig.posted(OPS, |post| !post.buttons.is_empty()).await.id;
    printed(&rig, &["forget", &MEMBER.to_string(), "--yes"]).await;
    rig.posted(OPS, |post| post.id == card && post.buttons.is_empty()).await;
    refused(&rig, &["show", "1"], "there is no task 1").await;
}
