//! Memory, the journal, personas and to-dos, by command.

use super::*;

#[tokio::test]
async fn a_member_reads_only_what_their_bot_could_say_there() {
    let rig = commanded(json!({ "memory": {}, "bots": { "bram": { "allow": { "users": [] } } } })).await;
    rig.stage.restrict(STUDY, &[OPERATOR, MEMBER, ADA, BRAM]).unwrap();
    // The bots have heard of that once they have heard this.
    rig.ask("Ada, hi").await;
    for verb in ["memory add", "journal add"] {
        says(tell(&rig, &format!("/{verb} Tea is in the lobby <@{MEMBER}>")).await, &format!("server:{SERVER}"));
        says(tell_as(&rig, STUDY, OPERATOR, &format!("/{verb} Tea is in the safe")).await, &format!("channel:{STUDY}"));
    }
    let added = rig.program.output(&["memory", "add", "Tea is for Bram", "--bot", "bram"]).await;
    assert_eq!(added.0, 0, "{added:?}");

    for line in ["/memory search tea", "/memory list", "/journal read", "/journal read tea"] {
        let in_lobby = says(tell_as(&rig, LOBBY, MEMBER, line).await, "in the lobby");
        assert!(!in_lobby.contains("safe") && !in_lobby.contains("Bram"), "{in_lobby}");
        says(tell_as(&rig, STUDY, MEMBER, line).await, "in the safe");
        says(tell(&rig, line).await, "in the safe");
        says(tell_as(&rig, LOBBY, STRANGER, line).await, "no bot that you may use");
        says(tell_as(&rig, ATTIC, MEMBER, line).await, "no bot that you may use");
    }
    says(tell(&rig, "/memory search tea").await, "for Bram");
    assert_eq!(offered(&rig, MEMBER, "/memory list bot:").await, ["ada"]);
    says(tell_as(&rig, LOBBY, MEMBER, "/memory list bot:bram").await, "there is no bot");
    says(tell_as(&rig, LOBBY, MEMBER, "/memory list state:trashed").await, "only an operator");
}

#[tokio::test]
async fn a_member_takes_back_only_what_was_learned_from_them() {
    let rig = commanded(json!({ "memory": {}, "defaults": { "tools": ["memory"], "learn": "chooses" }, "tool_rules": [{ "effect": "allow", "tools": ["remember"] }] })).await;
    rig.model.script(|request| match request.tools().is_empty() || !request.tool_results().is_empty() {
        true => vec![text("NO_REPLY")],
        false => vec![call("remember", json!({ "text": "The kettle is blue." }))],
    });
    rig.ask_as(LOBBY, MEMBER, "Ada, the kettle is blue").await;
    tell(&rig, "/memory add The pot is red. everywhere:true").await;
    let ids = rig.process().api("/api/memories").await["items"].take();
    let (pot, kettle) = (&ids[0]["id"], &ids[1]["id"]);
    let mine = says(tell_as(&rig, LOBBY, MEMBER, "/memory list mine:true").await, "kettle");
    assert!(!mine.contains("pot"));
    for id in [pot, &json!(999)] {
        says(tell_as(&rig, LOBBY, MEMBER, &format!("/memory forget {id}")).await, "was learned from you");
    }
    says(tell_as(&rig, LOBBY, MEMBER, &format!("/memory forget {kettle}")).await, "in the trash");
    says(tell(&rig, "/memory list state:trashed").await, "kettle");
    says(tell(&rig, &format!("/memory restore {kettle}")).await, "is active");
    says(tell(&rig, &format!("/memory show {pot}")).await, "in fleet, active\n```\nThe pot is red.");
}

#[tokio::test]
async fn a_long_persona_is_shown_masked_in_pages_replaced_and_restored() {
    let persona = format!("{}{} ends it.", "You are long. ".repeat(200), token("bram"));
    let rig = commanded(json!({ "bots": { "ada": { "persona": persona }, "bram": { "persona": "Old." } } })).await;
    let shown = rig.stage.send_command(LOBBY, OPERATOR, "/persona show ada").unwrap();
    rig.stage
        .wait_until(DEADLINE, |stage| stage.answers(shown).iter().any(|it| it.text.contains("ends it.")))
        .await
        .unwrap();
    let pages = rig.stage.answers(shown);
    assert!(pages.len() > 1 && pages.iter().all(|page| page.is_ephemeral && !page.text.contains(&token("bram"))));

    assert_eq!(offered(&rig, OPERATOR, "/persona show bram file:").await, ["persona"]);
    says(tell(&rig, r"/persona set bram text:You are new.\nBe brief.").await, "as version 2");
    says(tell(&rig, "/persona show bram").await, "You are new.\nBe brief.");
    says(tell(&rig, "/persona history bram").await, &format!("operator {OPERATOR}"));
    says(tell(&rig, "/persona restore bram version:1").await, "as version 3");
    says(tell(&rig, "/persona show bram").await, "Old.");
}

#[tokio::test]
async fn a_list_is_a_card_that_its_owner_or_an_operator_changes() {
    let rig =
        commanded(json!({ "defaults": { "allow": { "users": [MEMBER.to_string(), STRANGER.to_string()] } } })).await;
    says(tell_as(&rig, LOBBY, MEMBER, "/todo new Picnic items:Bread; Jam").await, "`ada` has posted");
    let card = rig.posted(LOBBY, |post| post.text.contains("Picnic")).await.id;
    assert_eq!(offered(&rig, MEMBER, "/todo tick item:ja").await, ["2"]);
    says(tell_as(&rig, LOBBY, MEMBER, "/todo tick 2").await, "☑ `2` Jam");
    says(tell_as(&rig, LOBBY, STRANGER, "/todo remove 1").await, "only the list's owner");
    says(tell(&rig, "/todo add Tea list:picnic").await, "☐ `3` Tea");
    says(tell(&rig, "/todo untick 9").await, "has no item 9");
    rig.posted(LOBBY, |post| post.id == card && post.labels().iter().any(|label| label.contains("Tea"))).await;
    says(tell_as(&rig, LOBBY, STRANGER, "/todo show").await, "☐ `1` Bread");
    says(tell_as(&rig, STUDY, MEMBER, "/todo show").await, "has no list");
    says(tell_as(&rig, ATTIC, MEMBER, "/todo new A items:B").await, "no bot that you may use");
}

#[tokio::test]
async fn a_member_cannot_push_out_the_lists_of_others_with_their_own() {
    let rig = commanded(json!({})).await;
    for number in 0..10 {
        says(tell_as(&rig, LOBBY, MEMBER, &format!("/todo new List{number} items:A")).await, "has posted");
    }
    says(tell_as(&rig, STUDY, MEMBER, "/todo new More items:A").await, "10 lists open already");
    says(tell(&rig, "/todo new More items:A").await, "has posted");
}
