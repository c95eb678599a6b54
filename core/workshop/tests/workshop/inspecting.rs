//! A component is described even when it cannot be timed.

use super::*;

#[tokio::test]
async fn each_kind_is_described_and_timed() {
    for kind in ["router", "persona", "speech"] {
        let file = dist(&format!("fixtures/misbehaving-{kind}"));
        let found = inspect(&*HOST, &file, None).await.unwrap();
        assert_eq!((found.description.world.as_str(), found.size_bytes), (kind, fs::read(&file).unwrap().len()));
        assert!(matches!(found.call, Cost::Measured { median_seconds, .. } if median_seconds > 0.0), "{found:?}");
    }
}

#[tokio::test]
async fn settings_come_from_the_caller_or_else_from_beside_the_file() {
    let (_parent, path) = folder_with("sign", "kind: persona\nsettings: { text: Bye }");
    let file = path.join("sign.wasm");
    fs::copy(dist("examples/sign-off"), &file).unwrap();
    let is_refused = |found: &Inspection| matches!(&found.call, Cost::Unmeasured { error } if error.contains("text"));

    assert!(matches!(inspect(&*HOST, &file, None).await.unwrap().call, Cost::Measured { .. }));
    assert!(is_refused(&inspect(&*HOST, &file, Some("{}")).await.unwrap()));
    fs::write(path.join("plugin.yaml"), "kind: poem").unwrap();
    let found = inspect(&*HOST, &file, None).await.unwrap();
    assert!(is_refused(&found) && found.warnings[0].contains("has errors"), "{found:?}");
}

#[tokio::test]
async fn a_plugin_that_spins_is_cut_short_whatever_its_limit() {
    let (_parent, path) = folder_with("spin", "kind: router\nsettings: { do: spin }\nlimits: { timeout: 1h }");
    fs::copy(dist("fixtures/misbehaving-router"), path.join("spin.wasm")).unwrap();
    let found = inspect(&*HOST, &path.join("spin.wasm"), None).await.unwrap();
    assert!(matches!(&found.call, Cost::Unmeasured { error } if error.contains("ran past")), "{found:?}");
}
