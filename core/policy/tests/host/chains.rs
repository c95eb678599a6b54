//! Each plugin gets the result of the one before, with its own settings.

use greenroom_domain::{
    Reason,
    ports::{PluginHost, Shaped},
};

use crate::support::*;

/// Runs in both worlds that shape replies.
async fn check(settings: &[Value], pieces: &[&str], expected: &[&str]) {
    for world in ["persona", "speech"] {
        let chain: Vec<_> = settings.iter().map(|settings| fixture(world, "link", settings.clone())).collect();
        assert_eq!(stream(shaper(&host(), world, &chain).await, pieces).await.unwrap(), expected, "{world}");
    }
}

#[tokio::test]
async fn a_verdict_names_the_plugin_that_last_changed_it() {
    let chain = [
        fixture("router", "first", json!({})),
        fixture("router", "eager", json!({"do": "answer_everyone", "when": "all"})),
        fixture("router", "notes", json!({"do": "append", "text": "noted", "when": "note"})),
        fixture("router", "idle", json!({})),
    ];
    let router = host().router(&chain).await.unwrap();
    for (text, reason, plugins) in [
        ("hello", Reason::NotAddressed, ["first", "first", "first"]),
        ("all", Reason::Plugin, ["eager", "eager", "eager"]),
        ("all, note", Reason::Plugin, ["notes", "eager", "eager"]),
    ] {
        let verdicts = router.route(call(), request(text)).await.unwrap();
        assert_eq!(verdicts.iter().map(|verdict| verdict.plugin.as_deref().unwrap()).collect::<Vec<_>>(), plugins);
        assert!(verdicts.iter().all(|verdict| verdict.reason == reason), "{verdicts:?}");
    }
}

#[tokio::test]
async fn a_prompt_passes_through_each_plugin_in_order() {
    let chain =
        [" One.", " Two."].map(|text| fixture("persona", "a", json!({"do": "append", "on": "prompt", "text": text})));
    let shaped = host().persona(&chain).await.unwrap().shape_prompt(call(), scene(), prompt("Hi")).await.unwrap();
    assert_eq!(shaped.system, "You are Ada. One. Two.");
    assert_eq!(shaped.lines, prompt("Hi").lines);
}

#[tokio::test]
async fn a_reply_passes_through_each_plugin_in_order() {
    let append = |text| json!({"do": "append", "text": text});
    check(&[append("1"), append("2")], &["a", "b"], &["a", "b12"]).await;
}

#[tokio::test]
async fn each_plugin_is_told_what_it_was_given_and_what_it_returned() {
    let echo = json!({"do": "echo"});
    check(std::slice::from_ref(&echo), &["a", "b"], &["<||a|false>", "<a|<||a|false>|b|true>"]).await;
    check(&[json!({"do": "count_calls"}), echo], &["a", "b"], &["<||a1|false>", "<a1|<||a1|false>|b1|true>"]).await;
}

#[tokio::test]
async fn only_the_last_segment_may_be_empty() {
    check(&[json!({"do": "echo"})], &["", ""], &["", "<|||true>"]).await;
}

#[tokio::test]
async fn a_plugin_that_needs_the_whole_reply_gets_one_segment() {
    let whole = json!({"do": "echo", "whole_reply": true});
    check(&[json!({"do": "count_calls"}), whole], &["a", "b", ""], &["", "", "<||a1b11|true>"]).await;
}

#[tokio::test]
async fn a_chain_needs_the_whole_reply_if_any_plugin_does() {
    let host = host();
    for whole in [false, true] {
        let chain = |world| [fixture(world, "a", json!({})), fixture(world, "b", json!({"whole_reply": whole}))];
        for world in ["persona", "speech"] {
            let first = shaper(&host, world, &chain(world)).await.shape("a".into(), false).await.unwrap();
            assert_eq!(first.text, if whole { "" } else { "a" }, "{world}");
        }
    }
}

#[tokio::test]
async fn when_a_plugin_ends_the_reply_those_after_it_see_the_last_segment_and_the_rest_is_dropped() {
    let end = json!({"do": "end", "when": "b"});
    let whole = json!({"do": "echo", "whole_reply": true});
    check(&[end.clone(), whole], &["a", "b", "c"], &["", "<||ab|true>", ""]).await;

    let chain = [fixture("speech", "ends", end), fixture("speech", "idle", json!({}))];
    let mut shaper = shaper(&host(), "speech", &chain).await;
    for (piece, text, end) in [("a", "a", false), ("b", "b", true), ("c", "", true)] {
        assert_eq!(shaper.shape(piece.into(), false).await.unwrap(), Shaped { text: text.into(), end });
    }
}
