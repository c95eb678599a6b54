//! The right bot answers, once.

use super::*;

#[tokio::test]
async fn names_address_only_when_spoken_to() {
    let rig = fleet(json!({ "bots": { "ada": { "aliases": ["countess"] } } })).await;
    assert_eq!(rig.ask("Bram, what did Ada say?").await, ["bram: hello"]);
    assert_eq!(rig.ask("what do you think, COUNTESS?").await, ["ada: hello"]);
    assert_eq!(rig.ask("Bram's build broke").await, NOTHING);
    assert_eq!(rig.ask("all bots, report in").await, ["ada: hello", "bram: hello"]);
    assert_eq!(rig.ask("@everyone lunch?").await, NOTHING);
}

#[tokio::test]
async fn a_bots_own_role_wakes_it_and_a_shared_role_does_not() {
    let rig = plain_fleet().await;
    let (own, shared) = (rig.stage.managed_role(SERVER, ADA).unwrap(), rig.stage.next_id());
    rig.stage.add_role(SERVER, shared, "helpers").unwrap();
    rig.stage.set_roles(SERVER, ADA, &[shared]).unwrap();
    assert_eq!(rig.ask(format!("<@&{own}> hi")).await, ["ada: hello"]);
    assert_eq!(rig.ask(format!("<@&{shared}> hi")).await, NOTHING);
}

fn five_thousand_characters() -> String {
    (0..500).map(|n| format!("item{n:04}.")).collect::<Vec<_>>().join(" ")
}

fn assert_holds_every_item_once(request: &Request) {
    let prompt = request.lines().concat();
    assert!((0..500).all(|n| prompt.matches(&format!("item{n:04}.")).count() == 1), "{prompt}");
}

#[tokio::test]
async fn a_long_handoff_is_one_turn_with_the_whole_text_and_counts_once() {
    let lobby = json!({ "max_bot_turns": 2, "replies_per_bot": 9 });
    let rig = fleet(json!({ "channels": { "lobby": lobby }, "models": { "mock": { "context_tokens": 16000 } } })).await;
    let long = format!("<@{BRAM}> {}", five_thousand_characters());
    let mut replies = [long, format!("<@{ADA}> is that all?"), "That is all.".into()].into_iter();
    rig.model.script(move |_| vec![text(replies.next().unwrap())]);
    assert_eq!(rig.ask("Ada, brief Bram").await.len(), 3 + 1 + 1);
    assert_eq!(rig.model.askers(), ["ada", "bram", "ada"]);
    assert_holds_every_item_once(&rig.model.requests()[1]);
}

#[tokio::test]
async fn an_outside_bots_chunks_and_edits_settle_into_one_turn() {
    let patch =
        json!({ "defaults": { "allow": { "bots": "all" } }, "models": { "mock": { "context_tokens": 16000 } } });
    let rig = fleet(patch).await;
    rig.ask("morning").await;
    let long = five_thousand_characters();
    let first = rig.stage.say(LOBBY, OUTSIDE_BOT, format!("<@{BRAM}> thinking")).unwrap();
    rig.stage.edit(first, format!("<@{BRAM}> {}", &long[..1900])).unwrap();
    for chunk in [&long[1900..3800], &long[3800..]] {
        rig.stage.say(LOBBY, OUTSIDE_BOT, chunk).unwrap();
    }
    rig.rest_after(first).await;
    assert_eq!(rig.replies_after(LOBBY, first), ["bram: hello"]);
    assert_holds_every_item_once(&rig.model.last_request());
}

#[tokio::test]
async fn a_mention_added_by_an_edit_gets_exactly_one_reply() {
    let rig = plain_fleet().await;
    let asked = rig.say("hlep");
    rig.rest_after(asked).await;
    rig.stage.edit(asked, format!("<@{ADA}> hlep")).unwrap();
    rig.posted(LOBBY, |post| post.author == ADA).await;
    rig.stage.edit(asked, format!("<@{ADA}> help")).unwrap();
    rig.stage.unfurl(asked, "A link", "A preview").unwrap();
    rig.ask("a marker").await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
}

#[tokio::test]
async fn a_home_bot_needs_no_address_and_does_not_answer_for_another() {
    let rig = fleet(json!({ "channels": { "study": { "mode": "home", "bot": "ada" } } })).await;
    assert_eq!(rig.ask_as(STUDY, OPERATOR, "what is a monad?").await, ["ada: hello"]);
    assert_eq!(rig.ask_as(STUDY, OPERATOR, format!("<@{BRAM}> can you do this?")).await, ["bram: hello"]);
    assert_eq!(rig.ask_as(STUDY, OPERATOR, format!("<@{MEMBER}> can you do this?")).await, NOTHING);
}

#[tokio::test]
async fn two_bots_share_one_new_thread_and_its_opener_is_at_home_there() {
    let rig = fleet(json!({ "channels": { "lobby": { "auto_thread": true } } })).await;
    let asked = rig.say(format!("<@{ADA}> <@{BRAM}> hi"));
    rig.rest_after(asked).await;
    assert_eq!(rig.stage.threads(LOBBY).iter().map(|thread| thread.id).collect::<Vec<_>>(), [asked]);
    assert_eq!(rig.replies_after(asked, 0), ["ada: hello", "bram: hello"]);
    assert_eq!(rig.replies_after(LOBBY, 0), NOTHING);
    assert_eq!(rig.ask_as(asked, OPERATOR, "and what else?").await, ["ada: hello"]);
    assert_eq!(rig.model.last_request().lines()[0], "user| Operator: @Ada @Bram hi");
}

#[tokio::test]
async fn a_reply_goes_in_the_channel_when_no_thread_can_be_opened() {
    let rig = fleet(json!({ "channels": { "lobby": { "auto_thread": true } } })).await;
    rig.stage.fail(ADA, Route::StartThread, Failure::Status(403), 1).unwrap();
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
}

#[tokio::test]
async fn a_bot_sees_anothers_answer_without_being_woken_by_it() {
    let rig = fleet(json!({ "defaults": { "allow": { "bots": "none" } } })).await;
    rig.model.always([text("It is 42.")]);
    rig.ask("Ada, what is it?").await;
    rig.ask("Bram, is Ada right?").await;
    assert_eq!(rig.model.askers(), ["ada", "bram"]);
    let expected = "user| Operator: Ada, what is it?\nAda: It is 42.\nOperator: Bram, is Ada right?";
    assert_eq!(rig.model.last_request().lines(), [expected]);
}

#[tokio::test]
async fn follow_up_waives_the_address_for_the_person_just_answered() {
    let rig = fleet(json!({ "channels": { "lobby": { "follow_up": "1h" } } })).await;
    rig.ask("Bram, what is it?").await;
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "and why is that?").await, NOTHING);
    assert_eq!(rig.ask("and why is that?").await, ["bram: hello"]);
    assert_eq!(rig.ask("thanks").await, NOTHING);
    rig.model.always([text("Shall I go on?")]);
    rig.ask("what else?").await;
    assert_eq!(rig.ask("ok").await.len(), 1);
}

#[tokio::test]
async fn late_and_repeated_copies_change_nothing() {
    let rig = plain_fleet().await;
    rig.stage.hold_events(BRAM).unwrap();
    rig.stage.duplicate_events(ADA, true).unwrap();
    assert_eq!(rig.ask("Ada and Bram, hi").await, ["ada: hello", "bram: hello"]);
    rig.stage.release_events_reversed(BRAM).unwrap();
    rig.stage.hold_events(ADA).unwrap();
    rig.ask("a marker that only Bram's gateway brings").await;
    assert_eq!(rig.model.askers(), ["ada", "bram"]);
}

#[tokio::test]
async fn a_blanked_copy_settles_nothing() {
    let rig = fleet(json!({ "bots": { "bram": { "message_content": false } } })).await;
    rig.stage.hold_events(ADA).unwrap();
    let asked = rig.say("Bram, can you read this?");
    assert_eq!(rig.reason(asked, "bram").await, "content_hidden");
    rig.stage.release_events(ADA).unwrap();
    rig.posted(LOBBY, |post| post.author == BRAM).await;
}

#[tokio::test]
async fn forum_posts_dms_forwards_and_attachments_are_understood() {
    let forum = 200_000_000_000_000_009_u64;
    let rig =
        fleet(json!({ "channels": { "help": { "id": forum.to_string(), "mode": "home", "bot": "bram" } } })).await;
    rig.stage.add_forum(SERVER, forum, "help").unwrap();
    let post = rig.stage.add_forum_post(forum, MEMBER, "Broken", "my build fails, why?").unwrap();
    rig.rest_after(post).await;
    assert_eq!(rig.replies_after(post, 0), ["bram: hello"]);

    let (dm, original) = (rig.stage.next_id(), rig.stage.say(ATTIC, STRANGER, "Ada, a secret plan").unwrap());
    rig.stage.add_dm(dm, ADA, MEMBER).unwrap();
    assert_eq!(rig.ask(Draft::forward(original)).await, NOTHING);
    assert_eq!(rig.ask_as(dm, MEMBER, Draft::forward(original)).await, ["ada: hello"]);
    assert!(rig.model.last_request().lines()[0].contains("a secret plan"));
    assert_eq!(rig.ask_as(dm, MEMBER, Draft::new("").attachment("plan.pdf")).await, ["ada: hello"]);
    assert!(rig.model.last_request().ends_on("plan.pdf"));
}

#[tokio::test]
async fn rules_decide_before_names() {
    let rules = json!([{ "contains": ["spoiler"], "action": "ignore" }, { "starts_with": ["!ask"], "channels": ["lobby"], "action": "answer" }]);
    let rig = fleet(json!({ "bots": { "ada": { "rules": rules } } })).await;
    assert_eq!(rig.ask("!ask why").await, ["ada: hello"]);
    assert_eq!(rig.ask_as(STUDY, OPERATOR, "!ask why").await, NOTHING);
    assert_eq!(rig.ask("Ada, want a spoiler?").await, NOTHING);
}
