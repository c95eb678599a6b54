//! Components that were built once, and must load for ever.

use std::{collections::BTreeSet, fs};

use greenroom_domain::{ports::PluginHost, spec::PluginSpec};

use crate::support::*;

fn frozen(folder: &str, world: &str, settings: Value) -> PluginSpec {
    file(world, &fs::read(repository().join(format!("plugins/released/{folder}/{world}.wasm"))).unwrap(), settings)
}

/// With the persona's settings, and what it and the speech plugin make of "hi".
fn releases() -> [(&'static str, Value, &'static str, &'static str); 2] {
    [("0.1.0", json!({ "text": "-- Ada" }), "hi\n-- Ada", "hi"), ("0.1.1", json!({}), "hi #1", "hi #1")]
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

#[test]
fn the_current_version_is_among_them() {
    let first_line = |file: std::io::Result<fs::DirEntry>| {
        fs::read_to_string(file.unwrap().path()).unwrap().lines().next().unwrap().to_owned()
    };
    let packages: BTreeSet<_> = fs::read_dir(repository().join("wit")).unwrap().map(first_line).collect();
    assert_eq!(packages, [format!("package greenroom:policy@{};", releases().last().unwrap().0)].into());
}
