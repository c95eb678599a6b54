//! What a chain does about a plugin that fails, once and again and again.

use greenroom_domain::{
    ports::{PluginHost, RouterChain},
    spec::{OnError, PluginSpec},
};

use crate::support::*;

fn brittle(world: &str) -> PluginSpec {
    fixture(world, "brittle", json!({ "do": "trap", "when": "boom" }))
}

fn skipped(spec: PluginSpec) -> PluginSpec {
    PluginSpec { on_error: OnError::Skip, ..spec }
}

async fn break_it(router: &dyn RouterChain, times: usize) {
    for _ in 0..times {
        _ = router.route(call(), request("boom")).await;
    }
}

async fn is_out(router: &dyn RouterChain) -> bool {
    router.route(call(), request("fine")).await.is_err_and(|failure| failure.cause.contains("is quarantined"))
}

#[tokio::test]
async fn it_stays_out_through_reloads_until_its_file_or_its_entry_changes() {
    let host = host();
    let router = host.router(&[brittle("router")]).await.unwrap();
    break_it(&*router, 4).await;
    assert!(!is_out(&*router).await);
    break_it(&*router, 1).await;
    assert!(is_out(&*router).await);
    assert!(is_out(&*host.router(&[builtin("router", json!({})), brittle("router")]).await.unwrap()).await);

    let rebuilt = [&built("fixtures/misbehaving-router")[..], b"\0\x02\x01x"].concat();
    let rebuilt = file("brittle", &rebuilt, json!({ "do": "trap", "when": "boom" }));
    let (resettled, mut roomier) = (fixture("router", "brittle", json!({})), brittle("router"));
    roomier.limits.memory_bytes *= 2;
    for changed in [rebuilt, resettled, roomier] {
        assert!(!is_out(&*host.router(&[changed]).await.unwrap()).await);
    }
    assert_eq!(host.quarantined().iter().map(|it| &it.plugin).collect::<Vec<_>>(), ["brittle"]);
    drop(router);
    assert_eq!(host.quarantined(), []);
}

#[tokio::test]
async fn another_host_can_resume_it() {
    let (first, second) = (host(), host());
    let before = first.router(&[brittle("router")]).await.unwrap();
    break_it(&*before, 5).await;
    let after = second.router(&[brittle("router")]).await.unwrap();
    second.resume_quarantine(first.quarantined());
    assert!(is_out(&*after).await);
}

#[tokio::test]
async fn it_can_be_turned_off() {
    let router = host().router(&[PluginSpec { quarantine_after: None, ..brittle("router") }]).await.unwrap();
    break_it(&*router, 70).await;
    assert!(!is_out(&*router).await);
}

#[tokio::test]
async fn sound_prompts_and_early_segments_do_not_hide_replies_that_always_fail() {
    let host = host();
    let persona = host.persona(&[brittle("persona")]).await.unwrap();
    for _ in 0..5 {
        persona.shape_prompt(call(), scene(), prompt("hi")).await.unwrap();
        stream(persona.begin_reply(call(), scene()), &["a", "b", "c", "boom"]).await.unwrap_err();
    }
    assert!(persona.shape_prompt(call(), scene(), prompt("hi")).await.unwrap_err().cause.contains("is quarantined"));
}

#[tokio::test]
async fn a_skipped_router_leaves_the_verdicts_and_says_so() {
    let router = host().router(&[builtin("router", json!({})), skipped(brittle("router"))]).await.unwrap();
    for (text, said) in [("Ada, boom", "crashed"); 5].into_iter().chain([("Ada, fine", "is quarantined")]) {
        let verdicts = router.route(call(), request(text)).await.unwrap();
        assert_eq!(answering(&verdicts), ["ada"]);
        assert!(verdicts[0].detail.contains(&format!("skipped: plugin brittle {said}")), "{verdicts:?}");
    }
}

#[tokio::test]
async fn a_skipped_shaper_loses_no_text_and_the_rest_of_the_chain_still_runs() {
    let (host, after) = (host(), fixture("persona", "after", json!({ "do": "append", "text": "!" })));
    for whole_reply in [false, true] {
        let settings = json!({ "do": "trap", "when": "boom", "whole_reply": whole_reply });
        let chain = [skipped(fixture("persona", "brittle", settings)), after.clone()];
        let shaped = stream(shaper(&host, "persona", &chain).await, &["a ", "boom ", "b"]).await.unwrap();
        assert_eq!(shaped.concat(), "a boom b!");
    }
    let on_prompt = skipped(fixture("persona", "brittle", json!({ "do": "trap", "on": "prompt" })));
    let persona = host.persona(&[on_prompt]).await.unwrap();
    assert_eq!(persona.shape_prompt(call(), scene(), prompt("hi")).await, Ok(prompt("hi")));
}
