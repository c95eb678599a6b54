//! Runs `tests/browser`, which starts fleets of its own.

use std::time::Duration;

use tokio::{process::Command, time::timeout};

use super::*;

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/browser/main.mjs");

#[tokio::test]
#[ignore = "needs Chromium, Node.js and scripts/browser.sh"]
async fn chromium_drives_every_page() {
    let run = Command::new("node").arg(SUITE).env("GREENROOM", BINARY).kill_on_drop(true).output();
    let output = timeout(Duration::from_secs(600), run).await.unwrap().expect("Node.js is installed");
    let [report, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{report}{errors}");
}
