//! Components that were built once, and must load for ever.

use std::{collections::BTreeSet, fs, net::TcpListener};

use greenroom_domain::{
    Cue, Medium,
    ports::{Call, PluginHost},
    spec::PluginSpec,
};

use crate::support::*;

pub fn frozen(folder: &str, world: &str, settings: Value) -> PluginSpec {
    file(world, &fs::read(repository().join(format!("plugins/released/{folder}/{world}.wasm"))).unwrap(), settings)
}

/// With the persona's settings, and what it and the speech plugin make of "hi".
fn releases() -> [(&'static str, Value, &'static str, &'static str); 4] {
    [
        ("0.1.0", json!({ "text": "-- Ada" }), "hi\n-- Ada", "hi"),
        ("0.1.1", json!({}), "hi #1", "hi #1"),
        ("0.1.2", json!({}), "hi #1", "hi #1"),
        ("0.1.3", json!({}), "hi #1", "hi #1"),
    ]
}

#[tokio::test]
async fn every_released_version_loads_and_runs() {
    let host = host();
    for (version, settings, shaped, spoken) in releases() {
        let router = frozen(version, "router", json!({}));
        assert_eq!(host.describe(&router.source).await.unwrap().version, version);
        let router = host.router(&[builtin("router", json!({})), router]).await.unwrap();
        assert_eq!(answering(&router.route(call(), request("Ada, hi")).await.unwrap()), ["ada"]);
        for (world, settings, result) in [("persona", settings, shaped), ("speech", json!({}), spoken)] {
            let shaper = shaper(&host, world, &[frozen(version, world, settings)]).await;
            assert_eq!(stream(shaper, &["hi"]).await.unwrap(), [result]);
        }
    }
}

#[tokio::test]
async fn a_router_learns_the_medium_and_the_wake_variants_from_0_1_2_on() {
    let aloud = Medium::Aloud(Cue::default());
    for (version, medium, details) in [
        ("0.1.1", aloud.clone(), ["1", "1"]),
        ("0.1.2", Medium::Typed, ["1", "1"]),
        ("0.1.2", Medium::Recorded, ["1 recorded []", "1 recorded [brown]"]),
        ("0.1.2", aloud, ["1 aloud []", "1 aloud [brown]"]),
    ] {
        let router = host().router(&[frozen(version, "router", json!({}))]).await.unwrap();
        let mut request = request("hi");
        spoken(&mut request, medium, 1, "brown");
        let verdicts = router.route(call(), request).await.unwrap();
        assert_eq!([&verdicts[0].detail, &verdicts[1].detail], details);
    }
}

#[test]
fn the_current_version_is_among_them() {
    let first_line = |file: std::io::Result<fs::DirEntry>| {
        fs::read_to_string(file.unwrap().path()).unwrap().lines().next().unwrap().to_owned()
    };
    let packages: BTreeSet<_> = fs::read_dir(repository().join("wit")).unwrap().map(first_line).collect();
    assert_eq!(packages, [format!("package greenroom:policy@{};", releases().last().unwrap().0)].into());
}

#[tokio::test]
async fn wasi_grants_nothing_and_follows_the_calls_time_and_seed() {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    listener.set_nonblocking(true).unwrap();
    let settings = json!({ "port": listener.local_addr().unwrap().port(), "file": folder.path().join("written") });
    let probe = host().router(&[frozen("wasip2", "router", settings)]).await.unwrap();
    let report = async |seed| {
        let call = Call { seed, ..call_at("1970-01-01T00:00:05[UTC]") };
        probe.route(call, request("hi")).await.unwrap().remove(0).detail
    };
    let (first, again, reseeded) = (report(1).await, report(1).await, report(2).await);
    let denied =
        "env=0 args=0 read=failed list=failed write=failed connect=failed bind=failed now=5000 slept=10000 hash=";
    assert!(first.starts_with(denied), "{first}");
    assert!(first == again && first != reseeded, "{first}\n{again}\n{reseeded}");
    assert!(listener.accept().is_err() && fs::read_dir(folder.path()).unwrap().next().is_none());
}
