//! "stop" ends what is running and what is queued, and nothing acknowledges it.

use super::*;

#[tokio::test]
async fn stop_cancels_running_and_queued_turns() {
    let rig = fleet(json!({ "channels": { "lobby": { "mode": "home", "bot": ["ada", "bram"] } } })).await;
    rig.model.always([Piece::Gate("never"), text("Ack.")]);
    let asked = rig.say("hi");
    rig.model.asked(1).await;
    let stop = rig.say("STOP");
    rig.rest_after(stop).await;
    rig.model.released().await;
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
    assert_eq!(rig.model.askers(), ["ada"]);
    assert_eq!([rig.reason(asked, "ada").await, rig.reason(asked, "bram").await], ["stopped"; 2]);
    assert_eq!([rig.reactions(asked), rig.reactions(stop)], [NOTHING; 2]);

    rig.model.always([text("Back.")]);
    assert_eq!(rig.ask("Ada, carry on with it").await, ["ada: Back."]);
}

#[tokio::test]
async fn a_stopped_reply_gets_no_further_edit_and_hands_nothing_on() {
    let rig = plain_fleet().await;
    rig.model.always([text(format!("<@{BRAM}> take over. And")), Piece::Gate("go"), text(" more.")]);
    rig.say("Ada, begin");
    rig.posted(LOBBY, |post| post.author == ADA).await;
    rig.rest_after(rig.say("❌")).await;
    rig.model.released().await;
    assert_eq!(ever_shown(&rig, LOBBY), [format!("<@{BRAM}> take over.")]);
    assert_eq!(rig.model.askers(), ["ada"]);
}

#[tokio::test]
async fn a_named_stop_spares_the_other_bot() {
    let rig = plain_fleet().await;
    rig.model.script(|request| if request.bot() == "ada" { vec![Piece::Gate("never")] } else { vec![text("mine")] });
    rig.say("Ada and Bram, pick one");
    rig.model.asked(1).await;
    assert_eq!(rig.ask("Ada, stop please").await, ["bram: mine"]);
}

#[tokio::test]
async fn only_an_operator_stops_what_others_began() {
    let rig = plain_fleet().await;
    rig.model.always([Piece::Gate("go"), text("done at last")]);
    let (operators, members) = (rig.say("Ada, mine"), rig.stage.say(LOBBY, MEMBER, "Bram, mine").unwrap());
    for author in [STRANGER, MEMBER] {
        rig.reason(rig.stage.say(LOBBY, author, "stop").unwrap(), "ada").await;
    }
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, operators), ["ada: done at last"]);
    assert_eq!(rig.reason(members, "bram").await, "stopped");

    rig.model.always([Piece::Gate("never")]);
    let members = rig.stage.say(LOBBY, MEMBER, "Bram, again").unwrap();
    rig.ask("stop").await;
    assert_eq!(rig.reason(members, "bram").await, "stopped");
}

#[tokio::test]
async fn a_stop_that_arrives_before_its_question_still_holds() {
    let rig = fleet(json!({ "bots": { "bram": null } })).await;
    rig.stage.hold_events(ADA).unwrap();
    let (asked, _) = (rig.say("Ada, begin"), rig.say("stop"));
    rig.stage.release_events_reversed(ADA).unwrap();
    assert_eq!(rig.reason(asked, "ada").await, "stopped");
    assert_eq!(rig.model.askers(), NOTHING);
}

#[tokio::test]
async fn a_stop_in_the_thread_ends_the_exchange_that_opened_it() {
    let rig = fleet(json!({ "channels": { "lobby": { "auto_thread": true } } })).await;
    rig.model.always(held_halfway());
    let asked = rig.say("Ada and Bram, go on");
    rig.posted(asked, |post| post.author == ADA).await;
    rig.ask_as(asked, OPERATOR, "stop").await;
    assert_eq!(ever_shown(&rig, asked), ["First part."]);
}

#[tokio::test]
async fn a_flood_is_shed_with_a_reason_and_stop_still_gets_through() {
    let rig = plain_fleet().await;
    rig.model.script(|request| if request.bot() == "ada" { vec![Piece::Gate("never")] } else { vec![text("free")] });
    let flood: Vec<u64> = (0..270).map(|n| rig.say(format!("Ada, question {n}?"))).collect();
    assert_eq!(rig.reason(flood[269], "ada").await, "overloaded");
    rig.stage.say(STUDY, OPERATOR, "Bram, and here?").unwrap();
    rig.posted(STUDY, |post| post.text == "free").await;
    rig.ask("stop").await;
    assert_eq!(rig.reason(flood[40], "ada").await, "stopped");
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
}
