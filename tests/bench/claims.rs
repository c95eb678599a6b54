//! Claims that race for one scope, beside as many that each take a scope of their own and so must each be stored.

#[path = "../program/ledger/race.rs"]
mod race;

use std::time::Instant;

use greenroom_rig::Rig;
use serde_json::json;

use crate::{
    BINARY,
    report::{Target, judged, median, row},
};

const RUNS: usize = 5;

pub async fn measure() {
    let (mut racing, mut distinct, mut has_one_owner) = (Vec::new(), Vec::new(), true);
    for _ in 0..RUNS {
        let mut rig = Rig::prepare(BINARY, json!({})).await;
        rig.start().await;
        let began = Instant::now();
        let winners = race::winners(&rig, |_| "one".into()).await;
        racing.push(began.elapsed());
        let stored = rig.process().api("/api/ledger").await;
        has_one_owner &= stored["total"] == 1 && winners == [stored["items"][0]["owner"].as_str().unwrap()];

        let began = Instant::now();
        assert_eq!(race::winners(&rig, |n| format!("many/{n}")).await.len(), race::CLAIMS);
        distinct.push(began.elapsed());
    }
    let (middle, target) = (median(&mut racing), judged("one owner", has_one_owner));
    println!("| 1,000 racing claims on one scope | {RUNS} | {middle:.1?} | {:.1?} | {target} |", racing[RUNS - 1]);
    row("Baseline: 1,000 claims on distinct scopes", distinct, Target::None);
}
