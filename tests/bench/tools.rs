//! Our own time for a call of a tool, from turns of the real program against a model that answers at once.
//!
//! Each call has a round to itself, so its figure includes one more request to the model, the audit and the journal.

use std::time::{Duration, Instant};

use greenroom_rig::*;
use serde_json::json;

use crate::{
    BINARY,
    report::{Target, median, row},
};

const RUNS: usize = 40;
const WARM_UPS: usize = 10;
const CALLS: u32 = 4;
/// Keeps the bot under Discord's 50 requests a second.
const PAUSE: Duration = Duration::from_millis(120);

pub async fn measure() {
    let bots = json!({ "ada": { "tools": ["workspace"] }, "bram": null });
    let rules = json!([{ "effect": "allow", "tools": ["workspace.*"] }]);
    let mut rig = Rig::prepare(BINARY, json!({ "tool_rules": rules, "bots": bots })).await;
    rig.model.forget_requests();
    rig.start().await;
    let write = (call("write_file", json!({ "path": "plan.md", "content": "A plan." })), "Wrote");
    let read = (call("read_file", json!({ "path": "plan.md" })), "A plan.");
    let [mut plain, mut writing, mut reading] = [const { Vec::new() }; 3];
    for run in 0..WARM_UPS + RUNS {
        for (times, calls, tool) in
            [(&mut plain, 0, &read), (&mut writing, CALLS, &write), (&mut reading, CALLS, &read)]
        {
            let took = turn(&rig, calls, tool.clone()).await;
            times.extend((run >= WARM_UPS).then_some(took));
        }
    }
    let usual = median(&mut plain);
    for (kind, times) in [("read-only", reading), ("writing", writing)] {
        let each = times.into_iter().map(|time| time.saturating_sub(usual) / CALLS).collect();
        row(&format!("What a call of a {kind} tool adds to a turn"), each, Target::Median(Duration::from_millis(5)));
    }
    row("Baseline: a turn with no call", plain, Target::None);
}

async fn turn(rig: &Rig, calls: u32, (tool, result): (Piece, &'static str)) -> Duration {
    rig.model.script(move |request| match request.tool_results() {
        results if results.iter().any(|given| !given.starts_with(result)) => vec![text("amiss")],
        results if results.len() < calls as usize => vec![tool.clone()],
        _ => vec![text("hello")],
    });
    rig.rest().await;
    tokio::time::sleep(PAUSE).await;
    let (began, asked) = (Instant::now(), rig.say("Ada, go"));
    let reply = rig.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    let took = began.elapsed();
    assert_eq!(reply.text, "hello");
    took
}
