//! A plugin that misbehaves costs that one call, with a plain cause, in every world.

use std::time::Duration;

use greenroom_domain::{
    ports::{PluginFailure, PluginHost},
    spec::PluginLimits,
};

use crate::support::*;

fn failure(cause: &str) -> PluginFailure {
    PluginFailure { plugin: "bad".into(), cause: cause.into() }
}

/// Each kind of call fails on "boom" with `cause`, and then works on other text.
async fn check(act: &str, limit: impl Fn(&mut PluginLimits), cause: &str) {
    let host = host();
    let chain = |world, on| {
        let mut bad = fixture(world, "bad", json!({"do": act, "on": on, "when": "boom", "text": "no\nluck"}));
        limit(&mut bad.limits);
        [fixture(world, "before", json!({})), bad, fixture(world, "after", json!({}))]
    };

    let router = host.router(&chain("router", "call")).await.unwrap();
    assert_eq!(router.route(call(), request("boom")).await, Err(failure(cause)));
    assert_eq!(router.route(call(), request("fine")).await.unwrap().len(), 3);

    let persona = host.persona(&chain("persona", "prompt")).await.unwrap();
    assert_eq!(persona.shape_prompt(call(), scene(), prompt("boom")).await, Err(failure(cause)));
    assert_eq!(persona.shape_prompt(call(), scene(), prompt("fine")).await, Ok(prompt("fine")));

    let persona = host.persona(&chain("persona", "call")).await.unwrap();
    assert_eq!(stream(persona.begin_reply(call(), scene()), &["boom"]).await, Err(failure(cause)));
    assert_eq!(stream(persona.begin_reply(call(), scene()), &["fine"]).await.unwrap(), ["fine"]);

    let speech = host.speech(&chain("speech", "call")).await.unwrap();
    assert_eq!(stream(speech.begin_speech(call(), "ada".into()), &["boom"]).await, Err(failure(cause)));
    assert_eq!(stream(speech.begin_speech(call(), "ada".into()), &["fine"]).await.unwrap(), ["fine"]);
}

#[tokio::test]
async fn a_trap() {
    check("trap", |_| {}, "crashed: it panicked or aborted").await;
}

#[tokio::test]
async fn a_panic_is_quoted() {
    let router = host().router(&[fixture("router", "bad", json!({"do": "panic", "text": "no luck"}))]).await.unwrap();
    let cause = router.route(call(), request("hi")).await.unwrap_err().cause;
    assert!(cause.starts_with("crashed: ") && cause.contains("no luck"), "{cause}");
}

#[tokio::test]
async fn an_error() {
    check("error", |_| {}, "reported an error: no luck").await;
}

#[tokio::test]
async fn an_endless_loop() {
    check("spin", |limits| limits.timeout = Duration::from_secs(1), "ran past its 1s limit").await;
}

#[tokio::test]
async fn endless_allocation() {
    check("exhaust_memory", |_| {}, "went over its 64 MiB memory limit").await;
    check("exhaust_memory", |limits| limits.memory_bytes = 2 << 20, "went over its 2 MiB memory limit").await;
}

#[tokio::test]
async fn endless_recursion() {
    check("overflow_stack", |_| {}, "overflowed its stack").await;
}

#[tokio::test]
async fn huge_output() {
    check("huge_output", |_| {}, "went over its 4 MiB output limit").await;
}

#[tokio::test]
async fn the_wrong_number_of_verdicts() {
    let router = host().router(&[fixture("router", "bad", json!({"do": "wrong_count"}))]).await.unwrap();
    let cause = "returned the wrong number of verdicts: 4 in place of 3";
    assert_eq!(router.route(call(), request("hi")).await, Err(failure(cause)));
}

#[tokio::test]
async fn limits_can_be_raised_as_far_as_they_go() {
    let mut spec = fixture("speech", "big", json!({"do": "huge_output"}));
    let most = usize::MAX;
    spec.limits = PluginLimits { timeout: Duration::MAX, memory_bytes: most, output_bytes: most, state_bytes: most };
    assert_eq!(stream(shaper(&host(), "speech", &[spec]).await, &[""]).await.unwrap()[0].len(), 8 << 20);
}

#[tokio::test]
async fn the_output_limit_also_holds_for_a_reply_as_a_whole() {
    let mut spec = fixture("speech", "bad", json!({}));
    spec.limits.output_bytes = 10;
    let (host, chain) = (host(), [spec]);
    assert!(stream(shaper(&host, "speech", &chain).await, &["12345"; 2]).await.is_ok());
    let too_long = stream(shaper(&host, "speech", &chain).await, &["12345"; 3]).await;
    assert_eq!(too_long, Err(failure("went over its 10 byte output limit")));
}

#[tokio::test]
async fn a_plugins_own_words_are_cut_to_one_short_line() {
    let (host, text) = (host(), "é\u{1b}\n".repeat(10_000));
    let route = async |act| {
        let router = host.router(&[fixture("router", "wordy", json!({"do": act, "text": text}))]).await.unwrap();
        router.route(call(), request("hi")).await
    };
    for words in [route("append").await.unwrap().remove(0).detail, route("error").await.unwrap_err().cause] {
        assert!(words.chars().count() < 330 && words.ends_with('…') && !words.contains(char::is_control), "{words}");
    }
}

#[tokio::test]
async fn nothing_more_of_a_reply_gets_past_a_plugin_that_failed() {
    let mut shaper =
        shaper(&host(), "persona", &[fixture("persona", "bad", json!({"do": "error", "when": "b"}))]).await;
    assert_eq!(shaper.shape("a".into(), false).await.unwrap().text, "a");
    let failure = shaper.shape("b".into(), false).await.unwrap_err();
    // An open reply would pass an empty segment without asking the plugin.
    assert_eq!(shaper.shape("".into(), false).await, Err(failure.clone()));
    assert_eq!(shaper.shape("c".into(), true).await, Err(failure));
}
