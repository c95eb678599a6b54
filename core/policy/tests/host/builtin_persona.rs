//! The built-in persona plugin as a component.

use greenroom_domain::ports::PluginHost;

use crate::support::*;

async fn check(settings: Value, pieces: &[&str], expected: &str) {
    let shaper = shaper(&host(), "persona", &[builtin("persona", settings)]).await;
    assert_eq!(stream(shaper, pieces).await.unwrap().concat().trim_end(), expected);
}

#[tokio::test]
async fn the_prompt_has_the_persona_the_local_time_the_speaker_and_names_for_mentions() {
    let persona = host().persona(&[builtin("persona", json!({}))]).await.unwrap();
    let shaped = persona.shape_prompt(call(), scene(), prompt("<@101>, ask <@2> in <#302>")).await.unwrap();

    assert!(shaped.system.starts_with("You are Ada."), "{}", shaped.system);
    for fact in ["Saturday", "14 March 2026", "15:09", "Europe/Oslo", "Sam", "Bram"] {
        assert!(shaped.system.contains(fact), "no {fact:?} in {:?}", shaped.system);
    }
    assert_eq!(shaped.lines, prompt("@Ada, ask @Noor in #study").lines);
}

#[tokio::test]
async fn a_reply_stays_in_the_bots_own_voice() {
    check(json!({}), &["Ada: Hello. ", "How are you?"], "Hello. How are you?").await;
    check(json!({}), &["Tea.\n", "Bram: Coffee.\n", "More."], "Tea.").await;
    check(json!({}), &["The user wants tea."], "Sam wants tea.").await;
    check(json!({}), &["```\n", "Bram: the user\n", "```"], "```\nBram: the user\n```").await;
}

#[tokio::test]
async fn its_settings_reach_it() {
    check(json!({"end_at_other_speaker": false}), &["Tea.\n", "Bram: Coffee."], "Tea.\nBram: Coffee.").await;
    assert!(host().persona(&[builtin("persona", json!({"clok": false}))]).await.is_err());
}
