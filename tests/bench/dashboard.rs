//! The dashboard in Chromium, with 1,000 bots in 40 servers and 100,000 memories, beside a blank page.

use std::time::Duration;

use greenroom_domain::ports::{Record, Shelves, Store};
use greenroom_rig::{Rig, SERVER, token, token_env};
use greenroom_stage::Bot;
use greenroom_store::SledStore;
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    BINARY,
    report::{Target, row},
};

const BOTS: usize = 1000;
const BOTS_IN_A_SERVER: usize = 25;
const MEMORIES: u64 = 100_000;
const MESSAGES: usize = 50;
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/browser/measure.mjs");

pub async fn measure() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    add_memories(&rig).await;
    add_bots(&mut rig);
    rig.start().await;
    assert_eq!(rig.process().api("/api/memories?limit=1").await["total"], MEMORIES);
    for n in 0..MESSAGES {
        rig.ask(format!("Ada, what do you make of plan {n}?")).await;
    }

    let (_, link, _) = rig.program.output(&["dashboard"]).await;
    let output = Command::new("node").arg(SCRIPT).env("GREENROOM_LINK", link.trim()).kill_on_drop(true).output().await;
    let output = output.expect("Node.js is installed; use `make bench`");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // Each is a name, a target in milliseconds, and the times.
    let rows: Vec<(String, Option<u64>, Vec<f64>)> = serde_json::from_slice(&output.stdout).unwrap();
    for (name, target, millis) in rows {
        let times = millis.iter().map(|millis| Duration::from_secs_f64(millis / 1000.0)).collect();
        row(&name, times, target.map_or(Target::None, |limit| Target::Median(Duration::from_millis(limit))));
    }
}

fn add_bots(rig: &mut Rig) {
    let mut secrets = std::fs::read_to_string(rig.path(".env")).unwrap();
    let mut server = SERVER;
    for n in 2..BOTS {
        if n.is_multiple_of(BOTS_IN_A_SERVER) {
            server = rig.stage.next_id();
            rig.stage.add_server(server, "Elsewhere").unwrap();
        }
        let (id, key) = (rig.stage.next_id(), format!("bot{n}"));
        rig.stage.add_bot(Bot::new(id, &key, token(&key))).unwrap();
        rig.stage.join(server, id).unwrap();
        rig.file["bots"][&key] = json!({ "token_env": token_env(&key) });
        secrets += &format!("{}={}\n", token_env(&key), token(&key));
    }
    rig.save(".env", secrets);
    rig.save("fleet.yaml", format!("{:#}", rig.file));
}

/// One is added as usual, and the rest are copies of its record, since each of its own would wait for the disk.
async fn add_memories(rig: &Rig) {
    let (code, _, errors) = rig.program.output(&["memory", "add", "The first."]).await;
    assert_eq!(code, 0, "{errors}");
    let (store, key) = (SledStore::open(&rig.path("data/store")).unwrap(), |id: u64| format!("memory/entry/{id:010}"));
    let epoch = store.take_ownership().await.unwrap();
    let mut entry: Value = store.shelved(key(1)).await.unwrap().unwrap().read("the first").unwrap();
    let mut records = vec![("memory/last-id".to_owned(), Record::of(&MEMORIES).ok())];
    for id in 2..=MEMORIES {
        entry["id"] = id.into();
        entry["text"] =
            format!("Service {} is released on day {} by team {id}, after its checks.", id % 977, id % 7).into();
        records.push((key(id), Record::of(&entry).ok()));
    }
    for batch in records.chunks(500) {
        store.shelve(epoch, batch.to_vec()).await.unwrap();
    }
}
