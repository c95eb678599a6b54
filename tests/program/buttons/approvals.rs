//! Who may approve, and how a card ends.

use greenroom_stage::Permission;

use super::*;

async fn approval(rig: &Rig) -> Message {
    card_for(rig, "journal_add", json!({ "text": "It rained" })).await
}

async fn writes(rig: &Rig) -> usize {
    rig.process().api("/api/journal").await.to_string().matches("It rained").count()
}

#[tokio::test]
async fn only_those_named_may_approve_and_the_operators_are_pinged_if_the_requester_may_not() {
    const CREW: u64 = 400_000_000_000_000_001;
    let mut rig = fleet(json!({})).await;
    rig.stage.add_role(SERVER, CREW, "crew").unwrap();
    rig.stage.set_roles(SERVER, MEMBER, &[CREW]).unwrap();
    rig.stage.set_nickname(SERVER, STRANGER, "Operator").unwrap();
    let card = approval(&rig).await;
    assert!(card.text.contains("memory.journal_add") && card.text.contains("It rained"), "{}", card.text);
    assert!([MEMBER, OPERATOR].iter().all(|it| card.pings.users.contains(it)));
    for person in [MEMBER, STRANGER] {
        is_refused(&rig, &card, person, "Allow", "Only an operator").await;
    }
    rig.reconfigure(json!({ "approvals": { "users": [STRANGER.to_string()] } })).await;
    tap(&rig, &card, STRANGER, "Deny").await;
    assert!(result_after(&rig, &card).await.contains("not made"));
    settles(&rig, &card, &format!("<@{STRANGER}> chose: Deny")).await;
    assert_eq!(writes(&rig).await, 0);

    for approvals in
        [json!({ "users": null, "roles": [CREW.to_string()] }), json!({ "roles": null, "requester": true })]
    {
        rig.reconfigure(json!({ "approvals": approvals })).await;
        let card = approval(&rig).await;
        assert_eq!(card.pings.users, [MEMBER]);
        is_refused(&rig, &card, STRANGER, "Allow", "Only an operator").await;
        tap(&rig, &card, MEMBER, "Allow").await;
        assert!(result_after(&rig, &card).await.contains("Recorded"));
    }
}

#[tokio::test]
async fn racing_taps_settle_a_card_once_even_if_discord_takes_no_response() {
    let rig = fleet(json!({})).await;
    let card = approval(&rig).await;
    rig.stage.fail(ADA, Route::Respond, Failure::Status(500), 10).unwrap();
    for label in ["Allow", "Deny"].repeat(5) {
        rig.stage.press(card.id, OPERATOR, label).unwrap();
    }
    let was_allowed = result_after(&rig, &card).await.contains("Recorded");
    rig.stage.wait_until(DEADLINE, |stage| stage.requests(ADA, Route::Respond) == 10).await.unwrap();
    settles(&rig, &card, if was_allowed { "chose: Allow" } else { "chose: Deny" }).await;
    assert_eq!(writes(&rig).await, usize::from(was_allowed));
    let settled = rig.process().metric(r#"greenroom_cards_total{kind="approval",ending="answered"}"#).await;
    assert_eq!((settled, rig.stage.message(card.id).unwrap().revisions.len()), (Some(1.0), 2));
}

#[tokio::test]
async fn a_card_outlasts_restarts_and_takes_a_tap_that_was_made_meanwhile() {
    let mut rig = fleet(json!({})).await;
    let card = approval(&rig).await;
    assert!(rig.process().kill_actor("cards", "cards").await);
    rig.process().signal(Signal::TERM);
    assert!(rig.take_process().wait().await.success());
    rig.start().await;
    rig.crash().await;
    rig.stage.press(card.id, OPERATOR, "Allow").unwrap();
    rig.start().await;
    assert!(result_after(&rig, &card).await.contains("Recorded"));
    settles(&rig, &card, "chose: Allow").await;
    let cards = rig.stage.messages(LOBBY).into_iter().filter(|post| post.text.contains("wants to use"));
    assert_eq!((cards.count(), writes(&rig).await), (1, 1));
}

#[tokio::test]
async fn a_stop_withdraws_the_card_also_across_a_crash() {
    let mut rig = fleet(json!({})).await;
    let card = approval(&rig).await;
    let listed = async || rig.process().api("/api/cards").await["cards"][0]["message"] == json!(card.id.to_string());
    until("the card is listed", listed).await;
    rig.say("stop");
    settles(&rig, &card, "Withdrawn").await;

    let card = approval(&rig).await;
    rig.crash().await;
    rig.say("stop");
    rig.start().await;
    settles(&rig, &card, "Withdrawn").await;
    assert_eq!((rig.process().api("/api/cards").await, writes(&rig).await), (json!({ "cards": [] }), 0));
}

#[tokio::test]
async fn long_arguments_are_attached_and_what_cannot_be_shown_is_not_done() {
    let rig = fleet(json!({ "models": { "mock": { "context_tokens": 16_000 } } })).await;
    let arguments = json!({ "text": format!("It rained {}and then it stopped", "and rained ".repeat(200)) });
    let card = card_for(&rig, "journal_add", arguments.clone()).await;
    assert!(String::from_utf8_lossy(&card.attachments[0].bytes).contains(arguments["text"].as_str().unwrap()));
    assert!(card.text.contains(&card.attachments[0].filename));
    tap(&rig, &card, OPERATOR, "Deny").await;
    rig.rest().await;

    rig.stage.deny(LOBBY, ADA, &[Permission::AttachFiles]).unwrap();
    let replies = rig.ask("Ada, go").await;
    assert!(matches!(&replies[..], [reply] if reply.contains("Attach Files")), "{replies:?}");
    assert_eq!(writes(&rig).await, 0);
}

#[tokio::test]
async fn a_dm_in_which_nobody_may_approve_has_its_card_in_ops() {
    const DM: u64 = 500_000_000_000_000_001;
    let rig = fleet(json!({})).await;
    rig.stage.add_dm(DM, ADA, MEMBER).unwrap();
    script(&rig, "journal_add", json!({ "text": "It rained" }));
    rig.stage.say(DM, MEMBER, "go").unwrap();
    let card = rig.posted(OPS, |post| post.labels() == ["Allow", "Deny"]).await;
    tap(&rig, &card, OPERATOR, "Allow").await;
    rig.posted(DM, |post| post.text.starts_with("Result: Recorded")).await;
}

#[tokio::test]
async fn a_shutdown_waits_for_a_turn_at_work_and_not_for_one_at_a_card() {
    let mut rig = fleet(json!({})).await;
    let card = approval(&rig).await;
    rig.model.always([Piece::Gate("go"), text("Finished.")]);
    rig.say("Bram, hi");
    rig.model.asked(2).await;
    rig.process().signal(Signal::TERM);
    let mut process = rig.take_process();
    process.logged(|line| line.to_string().contains("finishing the turns in progress")).await;
    rig.model.open("go");
    assert!(process.wait().await.success());
    assert_eq!(rig.replies_after(LOBBY, card.id), ["bram: Finished."]);
    assert!(!process.log().iter().any(|line| line.to_string().contains("leaving unfinished turns")));
}
