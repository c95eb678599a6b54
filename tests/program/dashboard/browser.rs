//! Runs `tests/browser`. Its main suite starts fleets of its own.

use std::time::Duration;

use tokio::{process::Command, time::timeout};

use super::*;

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/browser");

async fn passes(script: &str, arguments: &[&str]) {
    let mut node = Command::new("node");
    let run =
        node.arg(format!("{SUITE}/{script}")).args(arguments).env("GREENROOM", BINARY).kill_on_drop(true).output();
    let output = timeout(Duration::from_secs(600), run).await.unwrap().expect("Node.js is installed");
    let [report, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{report}{errors}");
}

async fn link_to(rig: &Rig) -> String {
    let (_, invitation) = rig.process().post("/api/sign-ins", json!({})).await;
    format!("http://{}/#sign-in={}", rig.process().address, invitation["code"].as_str().unwrap())
}

#[tokio::test]
#[ignore = "needs Chromium, Node.js and scripts/browser.sh"]
async fn chromium_drives_every_page() {
    passes("main.mjs", &[]).await;
}

/// Ada is pinned to north, Bram goes to south, whose file differs, and a thousand bots wait for west.
#[tokio::test]
#[ignore = "needs Chromium, Node.js and scripts/browser.sh"]
async fn chromium_drives_a_cluster() {
    let mut patch = json!({ "cluster": { "lease": "15s" }, "bots": { "ada": { "node": "north" } } });
    let extras = Vec::from_iter((0..1000).map(|number| format!("extra{number}")));
    extras.iter().for_each(|key| patch["bots"][key] = json!({ "token_env": token_env(key), "node": "west" }));
    let mut cluster = Cluster::prepare(BINARY, 2, patch).await;
    let keys = extras.iter().map(String::as_str).chain(["ada", "bram"]);
    cluster.save(".env", keys.map(|key| format!("{}={}\n", token_env(key), token(key))).collect::<String>());
    let south = cluster.node_mut("south");
    south.file["bots"]["bram"]["persona"] = "You are Bram.".into();
    south.save("fleet.yaml", format!("{:#}", south.file));
    for node in &mut cluster.nodes {
        node.launch().await;
        node.process().logged(|entry| entry["message"] == "took bots").await;
    }
    passes("cluster.mjs", &["whole", &link_to(&cluster).await]).await;
    cluster.black_hole("north");
    passes("cluster.mjs", &["cut-off", &link_to(&cluster).await]).await;
}
