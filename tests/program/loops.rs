//! Bots never run away with each other.

use std::time::Duration;

use super::*;

/// Each bot's reply mentions all the others.
fn mention_each_other(rig: &Rig, bots: usize, delay: Duration) {
    rig.model.script(move |request| {
        let others = BOTS[..bots].iter().filter(|(key, _)| *key != request.bot());
        vec![
            Piece::Pause(delay),
            text(others.map(|(_, id)| format!("<@{id}> ")).collect::<String>() + "what is your view?"),
        ]
    });
}

fn capped_at_four() -> Value {
    json!({ "lobby": { "max_bot_turns": 4, "replies_per_bot": 99 } })
}

#[tokio::test]
async fn acknowledgements_end_by_themselves_in_a_free_response_channel() {
    let rig =
        fleet(json!({ "channels": { "lobby": { "mode": "home", "bot": ["ada", "bram"], "replies_per_bot": 99 } } }))
            .await;
    rig.model.always([text("Ack.")]);
    assert_eq!(rig.ask("hi").await, ["ada: Ack.", "bram: Ack."]);
    rig.model.script(|request| vec![text(format!("<@{}> Ack.", if request.bot() == "ada" { BRAM } else { ADA }))]);
    assert_eq!(rig.ask("hi again").await.len(), 2);
}

#[tokio::test]
async fn a_bots_reply_ping_is_no_address_and_a_humans_is() {
    let rig = plain_fleet().await;
    rig.ask("Bram, speak").await;
    let brams = rig.posted(LOBBY, |post| post.author == BRAM).await.id;
    let reply = || Draft::new("tell me more about that").reply_to(brams);

    let from_ada = rig.stage.say(LOBBY, ADA, reply()).unwrap();
    assert_eq!(rig.stage.message(from_ada).unwrap().pings.users, [BRAM]);
    assert_eq!(rig.reason(from_ada, "bram").await, "not_addressed");
    assert_eq!(rig.model.askers(), ["bram"]);
    assert_eq!(rig.ask(reply()).await, ["bram: hello"]);
}

#[tokio::test]
async fn the_cap_trips_for_two_bots_and_a_human_starts_afresh() {
    let rig = fleet(json!({ "channels": capped_at_four() })).await;
    mention_each_other(&rig, 2, Duration::ZERO);
    for _ in 0..2 {
        assert_eq!(rig.ask("Ada, begin").await.len(), 1 + 4);
    }
    let last = rig.stage.messages(LOBBY).pop().unwrap();
    assert_eq!(rig.reason(last.id, "bram").await, "turn_cap");
}

#[tokio::test]
async fn the_cap_is_shared_by_three_bots() {
    let rig = fleet(json!({ "channels": capped_at_four(), "bots": { "cleo": bot("cleo") } })).await;
    mention_each_other(&rig, 3, Duration::ZERO);
    assert_eq!(rig.ask("Ada, begin").await.len(), 1 + 4);
}

#[tokio::test]
async fn a_slow_model_does_not_outlast_the_cap() {
    let rig = fleet(json!({ "channels": capped_at_four(), "bots": { "cleo": bot("cleo") } })).await;
    mention_each_other(&rig, 3, Duration::from_secs(10));
    assert_eq!(rig.ask("Ada, begin").await.len(), 1 + 4);
}

#[tokio::test]
async fn by_default_each_bot_answers_another_once() {
    let rig = plain_fleet().await;
    mention_each_other(&rig, 2, Duration::ZERO);
    rig.ask("Ada, begin").await;
    assert_eq!(rig.model.askers(), ["ada", "bram", "ada"]);
}

#[tokio::test]
async fn reaching_the_cap_posts_no_notice_and_draws_in_no_onlooker() {
    let bots = json!({ "cleo": bot("cleo"), "dev": bot("dev"), "eli": bot("eli") });
    let rig = fleet(json!({ "channels": capped_at_four(), "bots": bots })).await;
    mention_each_other(&rig, 2, Duration::ZERO);
    let replies = rig.ask("Ada, begin").await;
    assert!(replies.len() == 5 && replies.iter().all(|reply| reply.ends_with("what is your view?")), "{replies:?}");
    assert_eq!(rig.stage.messages(OPS).len(), 0);
    for (_, onlooker) in &BOTS[2..] {
        assert_eq!(
            [Route::CreateMessage, Route::React, Route::Typing].map(|route| rig.stage.requests(*onlooker, route)),
            [0; 3]
        );
    }
}

#[tokio::test]
async fn an_empty_reply_goes_to_the_operator_and_wakes_nobody() {
    // Bram would take any mention of the failure as an address, were an alert a message like any other.
    let eager = json!({ "rules": [{ "contains": ["failed"], "action": "answer" }] });
    let rig = fleet(json!({ "bots": { "bram": eager } })).await;
    let thread = rig.stage.next_id();
    rig.stage.add_thread(LOBBY, thread, "with Bram", BRAM).unwrap();
    rig.model.always([text("")]);
    let asked = rig.stage.say(thread, OPERATOR, format!("<@{ADA}> anything?")).unwrap();
    assert!(alert(&rig, "ada failed").await.contains("empty"));
    rig.rest_after(rig.stage.say(OPS, OPERATOR, "hmm").unwrap()).await;
    assert_eq!(rig.replies_after(thread, asked), NOTHING);
    assert_eq!(rig.reactions(asked), ["❌"]);
    assert_eq!(rig.model.askers(), ["ada"]);
}

#[tokio::test]
async fn silence_tokens_and_tool_syntax_are_neither_posted_nor_remembered() {
    let rig = plain_fleet().await;
    let pause = || Piece::Pause(Duration::from_millis(300));
    for reply in [vec![text("NO"), pause(), text("_REPLY")], vec![text("to=functions.x {\"q\""), pause(), text(":1}")]]
    {
        rig.model.always(reply);
        rig.ask("Ada, anything?").await;
    }
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
    rig.model.always([text("No"), text(", thanks")]);
    assert_eq!(rig.ask("Ada, tea?").await, ["ada: No, thanks"]);
    assert_eq!(
        rig.model.last_request().lines(),
        ["user| Operator: Ada, anything?\nOperator: Ada, anything?\nOperator: Ada, tea?"]
    );
}

#[tokio::test]
async fn an_outside_bot_counts_against_the_latest_exchange_and_small_talk_does_not_renew_it() {
    let rig =
        fleet(json!({ "defaults": { "allow": { "bots": "all" } }, "channels": { "lobby": { "settle": "0s" } } })).await;
    let poke =
        async || rig.reason(rig.stage.say(LOBBY, OUTSIDE_BOT, format!("<@{ADA}> what now?")).unwrap(), "ada").await;
    assert_eq!(poke().await, "no_exchange");
    rig.ask("Bram, hi").await;
    assert_eq!([poke().await, poke().await], ["mention", "reply_cap"]);
    for bystander in [STRANGER, MEMBER] {
        rig.ask_as(LOBBY, bystander, "lol").await;
        assert_eq!(poke().await, "reply_cap");
    }
}

#[tokio::test]
async fn reopen_after_lets_an_outside_bot_begin_an_exchange() {
    let lobby = json!({ "settle": "0s", "reopen_after": "1h" });
    let rig = fleet(json!({ "defaults": { "allow": { "bots": "all" } }, "channels": { "lobby": lobby } })).await;
    assert_eq!(rig.ask_as(LOBBY, OUTSIDE_BOT, format!("<@{ADA}> what now?")).await, ["ada: hello"]);
    assert_eq!(rig.ask_as(LOBBY, OUTSIDE_BOT, format!("<@{ADA}> and then?")).await, NOTHING);
}

#[tokio::test]
async fn an_echo_that_beats_the_response_is_still_known_as_ours() {
    let rig = fleet(json!({ "channels": { "lobby": { "settle": "0s" } } })).await;
    rig.model.script(|request| {
        vec![text(if request.bot() == "ada" { format!("<@{BRAM}> your view?") } else { "mine".into() })]
    });
    rig.stage.hold_responses(ADA, Route::CreateMessage).unwrap();
    let asked = rig.say("Ada, ask Bram");
    rig.posted(LOBBY, |post| post.author == ADA).await;
    // Events come in order, so the echo has been taken once this has.
    rig.reason(rig.say("a marker"), "bram").await;
    assert_eq!(rig.model.askers(), ["ada"]);
    rig.stage.release_responses(ADA, Route::CreateMessage).unwrap();
    rig.rest_after(asked).await;
    assert_eq!(rig.model.askers(), ["ada", "bram"]);
}
