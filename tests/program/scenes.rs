//! Regenerate, undo and new scene, and where an adult character may speak.

use super::*;

/// Ada has a card, and Bram has none.
async fn with_card(tags: &[&str]) -> Rig {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": { "card": "ada.json" } } })).await;
    let data = json!({
        "name": "Ada",
        "description": "An engineer.",
        "first_mes": "Welcome, {{user}}.",
        "alternate_greetings": ["Back again, {{user}}?"],
        "tags": tags,
    });
    rig.save("ada.json", json!({ "spec": "chara_card_v2", "spec_version": "2.0", "data": data }).to_string());
    rig.start().await;
    rig
}

fn last_prompt(rig: &Rig) -> String {
    rig.model.last_request().lines().join("\n")
}

#[tokio::test]
async fn regenerate_rewrites_the_reply_in_its_own_messages() {
    let rig = plain_fleet().await;
    rig.model.always([text("A long answer. ".repeat(200))]);
    let asked = rig.say("Ada, explain");
    rig.rest_after(asked).await;
    let first = rig.posted(LOBBY, |post| post.author == ADA).await.id;
    assert_eq!(rig.replies_after(LOBBY, asked).len(), 2);

    for answer in ["Short. Bram, agreed?", "Shorter."] {
        rig.model.always([text(answer)]);
        assert_eq!(rig.ask("!regenerate").await, NOTHING);
        assert_eq!(rig.replies_after(LOBBY, asked), [format!("ada: {answer}")]);
        assert_eq!(rig.stage.message(first).unwrap().text, answer);
        assert_eq!(rig.model.last_request().lines(), ["user| Operator: Ada, explain"]);
    }
    rig.ask("Ada, go on").await;
    let expected = ["user| Operator: Ada, explain", "assistant| Shorter.", "user| Operator: Ada, go on"];
    assert_eq!(rig.model.last_request().lines(), expected);
}

#[tokio::test]
async fn a_regeneration_that_gives_nothing_leaves_the_reply() {
    let rig = plain_fleet().await;
    let asked = rig.say("Ada, explain");
    rig.rest_after(asked).await;
    for nothing in ["NO_REPLY", ""] {
        rig.model.always([text(nothing)]);
        rig.ask("Ada, !regenerate").await;
        assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
    }
}

#[tokio::test]
async fn a_regeneration_outlives_a_crash() {
    let mut rig = plain_fleet().await;
    let asked = rig.say("Ada, explain");
    rig.rest_after(asked).await;
    rig.model.always(held_halfway());
    rig.say("!regenerate");
    shows_first_part(&rig).await;
    rig.crash().await;
    rig.model.always([text("Whole.")]);
    rig.start().await;
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: Whole."]);
    assert_eq!(rig.model.last_request().lines(), ["user| Operator: Ada, explain"]);
}

#[tokio::test]
async fn undo_removes_only_a_reply_to_the_one_who_asks() {
    let rig = plain_fleet().await;
    let asked = rig.say("Ada, one");
    rig.rest_after(asked).await;
    for (author, reason) in [(MEMBER, "no_last_reply"), (STRANGER, "not_allowed")] {
        let undo = rig.stage.say(LOBBY, author, "Ada, !undo").unwrap();
        rig.rest_after(undo).await;
        assert_eq!(rig.reason(undo, "ada").await, reason);
        assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
    }
    rig.ask("!undo").await;
    assert_eq!(rig.replies_after(LOBBY, asked), NOTHING);
    rig.ask("Ada, two").await;
    assert_eq!(rig.model.last_request().lines(), ["user| Operator: Ada, one\nOperator: Ada, two"]);
    assert_eq!(rig.model.requests().len(), 2);
}

#[tokio::test]
async fn a_new_scene_posts_the_greeting_and_leaves_that_bots_history_behind() {
    let mut rig = with_card(&[]).await;
    rig.ask("Ada, the password is walnut").await;
    assert_eq!(rig.ask("Ada, new scene").await, ["ada: Welcome, Operator."]);
    let command = rig.say("new scene 2");
    rig.rest_after(command).await;
    assert_eq!(rig.replies_after(LOBBY, command), ["ada: Back again, Operator?"]);
    assert_eq!(rig.model.requests().len(), 1);
    rig.stage.delete(command).unwrap();
    rig.crash().await;
    rig.start().await;

    rig.ask("Ada, what now?").await;
    let prompt = last_prompt(&rig);
    assert!(prompt.ends_with("assistant| Back again, Operator?\nuser| Operator: Ada, what now?"), "{prompt}");
    assert!(!prompt.contains("walnut") && !prompt.contains("Welcome") && !prompt.contains("scene"), "{prompt}");
    rig.ask("Bram, and you?").await;
    assert!(last_prompt(&rig).contains("walnut"));
}

#[tokio::test]
async fn the_bare_word_is_conversation_for_a_bot_with_no_card() {
    let rig = with_card(&[]).await;
    assert_eq!(rig.ask("Bram, undo").await, ["bram: hello"]);
    assert_eq!(rig.ask("Bram, !new scene").await, NOTHING);
    rig.ask("Bram, begin").await;
    assert_eq!(rig.model.last_request().lines(), ["user| Operator: Bram, begin"]);
}

#[tokio::test]
async fn an_adult_character_speaks_only_in_age_restricted_channels() {
    let rig = with_card(&["NSFW"]).await;
    let refused = rig.say("Ada and Bram, hi");
    rig.rest_after(refused).await;
    assert_eq!(rig.replies_after(LOBBY, refused), ["bram: hello"]);
    assert_eq!(rig.reason(refused, "ada").await, "adult_only");
    let dm = STUDY + 900;
    rig.stage.add_dm(dm, ADA, OPERATOR).unwrap();
    // Once she has a verdict on a later DM, her gateway has told her of the change.
    let restrict = async |is_restricted| {
        rig.stage.set_age_restricted(STUDY, is_restricted).unwrap();
        assert_eq!(rig.reason(rig.stage.say(dm, OPERATOR, "hi").unwrap(), "ada").await, "adult_only");
    };
    restrict(true).await;
    assert_eq!(rig.ask_as(STUDY, OPERATOR, "Ada, hi").await, ["ada: hello"]);

    rig.model.forget_requests();
    rig.model.always([Piece::Gate("go"), text("Too late.")]);
    let late = rig.stage.say(STUDY, OPERATOR, "Ada, more").unwrap();
    rig.model.asked(1).await;
    restrict(false).await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(STUDY, late), NOTHING);
    assert_eq!(rig.reason(late, "ada").await, "adult_only");
}
