//! No call sees or holds up another. Each test has a runtime of one thread, which a blocking call would hang.

use std::{sync::Arc, time::Duration};

use futures::{future::BoxFuture, poll};
use greenroom_domain::{
    Verdict,
    ports::{PluginFailure, PluginHost, RouterChain},
    spec::PluginSpec,
};
use greenroom_policy::WasmHost;

use crate::support::*;

type Pending = BoxFuture<'static, Result<Vec<Verdict>, PluginFailure>>;

/// Starts `calls` endless calls on a chain of their own.
async fn spin(host: &WasmHost, calls: usize) -> (Arc<dyn RouterChain>, Vec<Pending>) {
    let mut spec = fixture("router", "spinner", json!({"do": "spin", "when": "spin"}));
    spec.limits.timeout = 10 * PATIENCE;
    let router = host.router(&[spec]).await.unwrap();
    let mut spinning = Vec::new();
    for _ in 0..calls {
        let router = router.clone();
        let mut pending: Pending = Box::pin(async move { router.route(call(), request("spin")).await });
        assert!(poll!(&mut pending).is_pending());
        spinning.push(pending);
    }
    (router, spinning)
}

/// Sound, but it needs a thread for its size, however fast the machine is.
fn bulky() -> PluginSpec {
    let mut spec = fixture("router", "bulky", json!({"do": "huge_output"}));
    spec.limits.output_bytes = usize::MAX;
    spec
}

#[tokio::test]
async fn no_state_passes_between_calls() {
    let router = host().router(&[fixture("router", "counter", json!({"do": "count_calls"}))]).await.unwrap();
    for _ in 0..200 {
        assert_eq!(router.route(call(), request("hi")).await.unwrap()[0].detail, "1");
    }
}

#[tokio::test]
async fn other_calls_go_on_while_one_plugin_spins_many_times_over() {
    let host = host();
    let slow_but_sound = host.router(&[fixture("router", "dawdler", json!({"do": "dawdle"})), bulky()]).await.unwrap();
    let (same_chain, mut spinning) = spin(&host, 60).await;

    assert!(same_chain.route(call(), request("hi")).await.is_ok());
    assert!(slow_but_sound.route(call(), request("hi")).await.is_ok());
    for pending in &mut spinning {
        assert!(poll!(pending).is_pending());
    }
}

#[tokio::test]
async fn with_every_thread_taken_only_slow_files_are_shed_and_dropping_the_calls_frees_the_threads() {
    let host = host();
    let mut hurried = bulky();
    hurried.limits.timeout = Duration::from_secs(2);
    let hurried = host.router(&[hurried]).await.unwrap();
    let patient = host.router(&[bulky()]).await.unwrap();
    let light = host.router(&[fixture("router", "light", json!({}))]).await.unwrap();
    let mut embedded = embedded("persona");
    embedded.limits.output_bytes = usize::MAX;
    let embedded = host.persona(&[embedded]).await.unwrap();

    let mut spinning = Vec::new();
    for _ in 0..4 {
        spinning.push(spin(&host, 8).await);
    }
    assert!(light.route(call(), request("hi")).await.is_ok());
    let mut heavy = prompt("hi");
    heavy.system = "x".repeat(8 << 20);
    assert!(embedded.shape_prompt(call(), scene(), heavy).await.is_ok());
    assert_eq!(
        hurried.route(call(), request("hi")).await.unwrap_err().cause,
        "could not start within its 2s limit, because too many slow plugin calls were running"
    );

    drop(spinning);
    assert!(patient.route(call(), request("hi")).await.is_ok());
}

#[tokio::test]
async fn a_reply_does_not_go_on_after_one_of_its_segments_was_cancelled() {
    let mut shaper = shaper(&host(), "speech", &[fixture("speech", "spinner", json!({"do": "spin"}))]).await;
    assert!(poll!(shaper.shape("a".into(), false)).is_pending());
    assert_eq!(shaper.shape("b".into(), true).await.unwrap_err().to_string(), "plugin spinner was cancelled");
}

#[cfg(target_os = "linux")]
#[test]
fn plugins_run_under_a_cap_on_virtual_memory() {
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -v 3000000 && exec "$@""#, "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(["--test-threads=1", "other_calls_go_on_while", "endless_allocation", "no_state_passes"])
        // Each thread would otherwise reserve an arena, and a large machine has many.
        .envs([("MALLOC_ARENA_MAX", "2"), ("RAYON_NUM_THREADS", "2")])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 3 passed"), "{report}{}", String::from_utf8_lossy(&output.stderr));
}
