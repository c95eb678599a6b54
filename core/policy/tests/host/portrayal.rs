//! What a persona plugin learns of a card and its lore.

use std::sync::Arc;

use greenroom_domain::{
    ports::{PluginHost, Portrayal, Scene},
    spec::{Card, CharacterSpec, Narrator, Passage, Position},
};

use crate::{released::frozen, support::*};

fn wren() -> Arc<Scene> {
    let passage = |text: &str, position| Passage { text: text.into(), position };
    let card = Card {
        name: "Wren Vale".into(),
        nickname: "Wren".into(),
        description: "{{char}} keeps a lighthouse.".into(),
        personality: "Dry.".into(),
        scenario: "It is {{weekday}}.".into(),
        examples: "{{char}}: Hm.".into(),
        system_prompt: "Play {{char}}.".into(),
        post_history_instructions: "Be brief.".into(),
        greetings: vec!["Hello.".into(), "Again?".into()],
        group_greetings: vec!["Hello, all.".into()],
        note: Some(passage("Rain.", Position::AtDepth(1, Narrator::User))),
        tags: vec!["sea".into()],
    };
    let lore = vec![passage("Tides.", Position::AfterCharacter), passage("Rope.", Position::Outlet("kit".into()))];
    let mut scene = Arc::unwrap_or_clone(scene());
    Arc::make_mut(&mut scene.bot.spec).character =
        Some(CharacterSpec { file: "Wren.png".into(), card: Arc::new(card), picture: None, sets_avatar: false });
    scene.portrayal = Portrayal { lore, speaker_persona: Some("A sailor.".into()), greeting: Some("Again?".into()) };
    Arc::new(scene)
}

#[tokio::test]
async fn a_persona_is_given_all_of_it_from_0_1_3_on() {
    let host = host();
    let system = async |version, scene| {
        let persona = host.persona(&[frozen(version, "persona", json!({}))]).await.unwrap();
        persona.shape_prompt(call(), scene, prompt("hi")).await.unwrap().system
    };
    assert_eq!(system("0.1.2", wren()).await, "You are Ada.");
    assert_eq!(system("0.1.3", scene()).await, "You are Ada.");
    let card = concat!(
        r#"Card { name: "Wren Vale", nickname: "Wren", description: "{{char}} keeps a lighthouse.", "#,
        r#"personality: "Dry.", scenario: "It is {{weekday}}.", examples: "{{char}}: Hm.", "#,
        r#"system-prompt: "Play {{char}}.", post-history-instructions: "Be brief.", "#,
        r#"greetings: ["Hello.", "Again?"], group-greetings: ["Hello, all."], "#,
        r#"note: Some(Passage { text: "Rain.", position: Position::AtDepth(Depth { messages: 1, "#,
        r#"narrator: Narrator::User }) }), tags: ["sea"] }"#,
    );
    let lore = concat!(
        r#"[Passage { text: "Tides.", position: Position::AfterCharacter }, "#,
        r#"Passage { text: "Rope.", position: Position::Outlet("kit") }]"#,
    );
    assert_eq!(
        system("0.1.3", wren()).await.lines().collect::<Vec<_>>(),
        ["You are Ada.", card, r#"["Wren", "Wren Vale"]"#, lore, r#"Some("A sailor.")"#, r#"Some("Again?")"#]
    );
}

#[tokio::test]
async fn the_builtin_plays_the_card_in_the_prompt_and_the_reply() {
    let persona = host().persona(&[builtin("persona", json!({}))]).await.unwrap();
    let shaped = persona.shape_prompt(call(), wren(), prompt("hi")).await.unwrap();
    let parts = "Play Wren.|About Sam: A sailor.|Wren keeps a lighthouse.|Dry.|It is Saturday.|You are Ada.|Tides.|";
    assert!(shaped.system.starts_with(&parts.replace('|', "\n\n")), "{}", shaped.system);
    let lines: Vec<&str> = shaped.lines.iter().map(|line| &*line.text).collect();
    assert!(lines[0].contains("\nWren: Hm.\n"), "{lines:?}");
    assert_eq!(lines[2..], ["Again?", "Hello.", "Rain.", "hi", "[Instructions: Be brief.]"]);

    let reply = stream(persona.begin_reply(call(), wren()), &["Wren Vale: Evening. ", "Come in."]).await.unwrap();
    assert_eq!(reply.concat(), "Evening. Come in.");
}

#[tokio::test]
async fn runaway_macros_stay_within_the_builtins_stack_and_memory() {
    let persona = host().persona(&[builtin("persona", json!({}))]).await.unwrap();
    let doubling = format!("{{{{.a = boom}}}}{}{{{{.a}}}}", "{{.a = {{.a}}{{.a}}}}".repeat(80));
    for runaway in [doubling, "{{if 1::".repeat(20_000) + &"}}".repeat(20_000)] {
        let mut scene = Arc::unwrap_or_clone(wren());
        scene.portrayal.lore = vec![Passage { text: format!("Kept{runaway}."), position: Position::AfterCharacter }];
        let shaped = persona.shape_prompt(call(), Arc::new(scene), prompt("hi")).await.unwrap();
        assert!(shaped.system.contains("\nKept.\n"), "{}", shaped.system);
    }
}
