//! Each entry has a space for each bot, which only a call that succeeds can change.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use async_trait::async_trait;
use greenroom_domain::{ports::*, spec::PluginSpec};

use crate::support::*;

fn with(state: &Arc<impl PluginState + 'static>) -> Call {
    Call { state: state.clone(), ..call() }
}

fn counts(state: &ScratchState) -> Vec<String> {
    state.spaces().iter().map(|(key, space)| format!("{} {} {}", key.plugin, key.bot, space["count"])).collect()
}

#[tokio::test]
async fn no_space_is_shared_between_bots_plugins_namesakes_or_worlds() {
    let (host, state) = (host(), Arc::new(ScratchState::default()));
    let chain = ["a", "b", "a"].map(|stem| remembering("router", stem, json!({})));
    let (router, mut only_ada) = (host.router(&chain).await.unwrap(), request("hi"));
    only_ada.candidates.truncate(1);
    router.route(with(&state), only_ada.clone()).await.unwrap();
    host.router(&chain[..1]).await.unwrap().route(with(&state), request("hi")).await.unwrap();
    let persona = host.persona(&[remembering("persona", "a", json!({}))]).await.unwrap();
    assert_eq!(stream(persona.begin_reply(with(&state), scene()), &["hi"]).await.unwrap(), ["hi #1"]);
    let speech = host.speech(&[remembering("speech", "a", json!({}))]).await.unwrap();
    assert_eq!(stream(speech.begin_speech(with(&state), "mira".into()), &["hi"]).await.unwrap(), ["hi #1"]);

    let routers = ["router/a ada 2", "router/a bram 1", "router/a mira 1", "router/a#2 ada 1", "router/b ada 1"];
    assert_eq!(counts(&state), [&["persona/a ada 1"][..], &routers, &["speech/a mira 1"]].concat());
}

#[tokio::test]
async fn a_failed_call_writes_nothing() {
    let host = host();
    let acts = ["trap", "error", "spin", "exhaust_memory", "overflow_stack", "huge_output", "wrong_count"];
    let mut cases = acts.map(|act| (json!({ "do": act }), "")).to_vec();
    cases.push((json!({ "hoard": 70_000 }), "went over its 64 KiB state limit"));
    cases.push((json!({ "as_bot": "zed" }), "asked for the state of `zed`, which is no bot of this call"));
    for (settings, cause) in cases {
        let (mut spec, state) = (remembering("router", "a", settings.clone()), Arc::new(ScratchState::default()));
        if settings["do"] == "spin" {
            spec.limits.timeout = std::time::Duration::from_secs(1);
        }
        let failure = host.router(&[spec]).await.unwrap().route(with(&state), request("hi")).await.unwrap_err();
        assert!(failure.cause.contains(cause), "{settings}: {failure}");
        assert_eq!(counts(&state), [""; 0], "{settings}");
    }
}

#[tokio::test]
async fn a_slow_call_that_is_begun_twice_writes_once() {
    let state = Arc::new(ScratchState::default());
    let speech = host().speech(&[remembering("speech", "a", json!({ "do": "dawdle" }))]).await.unwrap();
    stream(speech.begin_speech(with(&state), "ada".into()), &["hi"]).await.unwrap();
    assert_eq!(counts(&state), ["speech/a ada 1"]);
}

/// Lets other calls in between a read and its write.
#[derive(Default)]
struct Contended {
    state: ScratchState,
    reads: AtomicUsize,
}

#[async_trait]
impl PluginState for Contended {
    async fn read(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        self.reads.fetch_add(1, SeqCst);
        let spaces = self.state.read(keys).await;
        tokio::task::yield_now().await;
        spaces
    }

    async fn write(&self, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        self.state.write(changes).await
    }
}

#[tokio::test]
async fn calls_at_once_lose_no_update() {
    let (state, calls) = (Arc::new(Contended::default()), 200);
    let speech = host().speech(&[remembering("speech", "a", json!({}))]).await.unwrap();
    let replies = (0..calls).map(|_| stream(speech.begin_speech(with(&state), "ada".into()), &[""]));
    let mut said = futures::future::try_join_all(replies).await.unwrap().concat();
    said.sort();
    said.dedup();
    assert_eq!((said.len(), counts(&state.state)), (calls, vec![format!("speech/a ada {calls}")]));
    assert!(state.reads.load(SeqCst) > calls, "no call was made again");
}

#[tokio::test]
async fn the_built_ins_cost_no_read() {
    let (host, state) = (host(), Arc::new(Contended::default()));
    let chain = |world| -> [PluginSpec; 1] { [builtin(world, json!({}))] };
    host.router(&chain("router")).await.unwrap().route(with(&state), request("hi")).await.unwrap();
    host.persona(&chain("persona")).await.unwrap().shape_prompt(with(&state), scene(), prompt("hi")).await.unwrap();
    assert_eq!(state.reads.load(SeqCst), 0);
}

#[tokio::test]
async fn the_time_and_the_seed_are_the_calls() {
    let router = host().router(&[fixture("router", "a", json!({ "do": "time_and_seed" }))]).await.unwrap();
    let verdicts = router.route(call_at("1970-01-01T00:00:05[UTC]"), request("hi")).await.unwrap();
    assert_eq!(verdicts[0].detail, "5000 7");
}
