//! An accepted message is answered once, and so is one that came while the fleet was down.

use super::*;

/// An outage longer than Discord keeps sessions and nonces.
async fn long_outage(rig: &mut Rig) {
    rig.crash().await;
    for bot in [ADA, BRAM] {
        rig.stage.expire_session(bot).unwrap();
        rig.stage.forget_nonces(bot).unwrap();
    }
}

async fn restart(rig: &mut Rig) {
    rig.start().await;
    rig.rest().await;
}

#[tokio::test]
async fn a_short_outage_is_bridged_by_resuming() {
    let mut rig = plain_fleet().await;
    rig.crash().await;
    let asked = rig.say("Ada, are you there?");
    restart(&mut rig).await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
    assert_eq!((rig.stage.stats(ADA).identifies, rig.stage.stats(ADA).resumes), (1, 1));
}

#[tokio::test]
async fn a_first_start_replays_nothing_and_later_ones_answer_each_missed_message_once() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.say("Ada, this was before your time");
    restart(&mut rig).await;
    long_outage(&mut rig).await;

    let (dm, thread, archived) = (rig.stage.next_id(), rig.stage.next_id(), rig.stage.next_id());
    rig.stage.add_dm(dm, ADA, MEMBER).unwrap();
    rig.stage.say(dm, MEMBER, "a first word").unwrap();
    for id in [thread, archived] {
        rig.stage.add_thread(STUDY, id, "aside", MEMBER).unwrap();
        rig.stage.say(id, MEMBER, "Bram, and here?").unwrap();
    }
    rig.stage.archive_thread(archived, false).unwrap();
    for n in 0..250 {
        rig.say(if n % 120 == 0 { format!("<@{ADA}> on page {}?", n / 100) } else { format!("chatter {n}") });
    }
    for _ in 0..2 {
        restart(&mut rig).await;
        assert_eq!([LOBBY, dm, thread, archived].map(|channel| rig.replies_after(channel, 0).len()), [3, 1, 1, 1]);
        long_outage(&mut rig).await;
    }
}

#[tokio::test]
async fn a_missed_message_older_than_backfill_is_only_remembered() {
    let mut rig = fleet(json!({ "backfill": "0s" })).await;
    long_outage(&mut rig).await;
    let missed = rig.say("Ada, too late for this");
    restart(&mut rig).await;
    assert_eq!(rig.reason(missed, "ada").await, "expired");
    assert_eq!(rig.ask("Ada, and now?").await.len(), 1);
    assert!(rig.model.last_request().lines()[0].contains("too late for this"));
}

#[tokio::test]
async fn a_stop_in_the_gap_is_read_before_any_turn_resumes() {
    for is_long in [false, true] {
        let mut rig = plain_fleet().await;
        rig.model.always([Piece::Gate("never")]);
        let interrupted = rig.say("Ada, go on");
        rig.model.asked(1).await;
        if is_long {
            long_outage(&mut rig).await
        } else {
            rig.crash().await
        }
        let missed = rig.say("Bram, you too");
        for n in 0..150 {
            rig.say(format!("chatter {n}"));
        }
        rig.say("stop");
        rig.model.always([text("too late")]);
        restart(&mut rig).await;
        assert_eq!(rig.model.askers(), ["ada"]);
        assert_eq!([rig.reason(missed, "bram").await], ["stopped"]);
        assert_eq!(
            rig.process().api(&format!("/api/messages/{interrupted}")).await["bots"][0]["outcome"]["silent"],
            "stopped"
        );
    }
}

#[tokio::test]
async fn a_post_with_no_record_and_no_nonce_is_found_in_the_history() {
    let mut rig = plain_fleet().await;
    [ADA, BRAM].into_iter().for_each(|bot| rig.stage.hold_responses(bot, Route::CreateMessage).unwrap());
    rig.model.always([Piece::Gate("go"), text("First try.")]);
    let asked = rig.say("Ada, go on");
    rig.model.asked(1).await;
    // Neither the response nor the echo reaches the fleet.
    [ADA, BRAM].into_iter().for_each(|bot| rig.stage.deafen(bot).unwrap());
    rig.model.open("go");
    rig.posted(LOBBY, |post| post.author == ADA).await;
    long_outage(&mut rig).await;
    [ADA, BRAM].into_iter().for_each(|bot| rig.stage.release_responses(bot, Route::CreateMessage).unwrap());

    rig.model.script(|request| vec![text(if request.bot() == "ada" { "@Bram your view?" } else { "Mine." })]);
    restart(&mut rig).await;
    assert_eq!(rig.replies_after(LOBBY, asked), [format!("ada: <@{BRAM}> your view?"), "bram: Mine.".into()]);
}

#[tokio::test]
async fn a_regenerated_reply_edits_every_chunk_and_deletes_the_surplus() {
    let mut rig = plain_fleet().await;
    rig.model.always([text("Old words here. ".repeat(450)), Piece::Gate("never")]);
    let asked = rig.say("Ada, at length please");
    rig.stage.wait_until(DEADLINE, |_| rig.replies_after(LOBBY, asked).len() == 4).await.unwrap();
    let posted: Vec<u64> = rig.stage.messages(LOBBY).iter().map(|post| post.id).collect();
    long_outage(&mut rig).await;
    rig.model.always([text("New words here. ".repeat(150))]);
    restart(&mut rig).await;
    assert_eq!(rig.stage.messages(LOBBY).iter().map(|post| post.id).collect::<Vec<_>>(), posted[..3]);
    let replies = rig.replies_after(LOBBY, asked).concat();
    assert_eq!((replies.matches("New words here.").count(), replies.contains("Old")), (150, false));
}

#[tokio::test]
async fn a_crash_while_reading_the_gap_does_not_close_it() {
    let mut rig = fleet(json!({ "bots": { "bram": null }, "watchdogs": { "probe_every": "200ms" } })).await;
    rig.stage.hold_events(ADA).unwrap();
    let missed = rig.say("Ada, in the gap");
    rig.stage.fail(ADA, Route::GetMessages, Failure::Status(500), u32::MAX).unwrap();
    long_outage(&mut rig).await;
    rig.launch().await;
    rig.stage.wait_until(DEADLINE, |stage| stage.requests(ADA, Route::GetMessages) > 0).await.unwrap();
    // The session that began over the gap must not be the one that is resumed past it.
    rig.crash().await;
    rig.stage.clear_failures(ADA).unwrap();
    rig.stage.release_events(ADA).unwrap();
    restart(&mut rig).await;
    assert_eq!(rig.replies_after(LOBBY, missed), ["ada: hello"]);
}

#[tokio::test]
async fn the_last_identifies_are_never_spent_even_across_restarts() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.stage.set_session_starts(ADA, 5).unwrap();
    rig.start().await;
    for resumes in 1..=2 {
        rig.stage.drop_socket(ADA).unwrap();
        rig.stage
            .wait_until(DEADLINE, |stage| stage.stats(ADA).resumes == resumes && stage.is_connected(ADA))
            .await
            .unwrap();
    }
    for _ in 0..6 {
        rig.crash().await;
        rig.stage.expire_session(ADA).unwrap();
        rig.launch().await;
        until("Ada holds back", async || rig.process().api("/api/status").await["bots"][0]["held_back"].is_string())
            .await;
    }
    // This outlasts the ordinary gap between two IDENTIFYs, since Bram must wait out his own.
    rig.stage.expire_session(BRAM).unwrap();
    rig.stage.wait_until(DEADLINE, |stage| stage.stats(BRAM).identifies == 2).await.unwrap();
    assert_eq!(rig.ask("Bram, hi").await, ["bram: hello"]);
    assert_eq!(rig.stage.stats(ADA).identifies, 1);
}
