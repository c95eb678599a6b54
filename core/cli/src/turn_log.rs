//! `turn_log`: one line of JSON for each turn that ends. It holds no message text.

use std::{path::Path, sync::Arc};

use futures::{FutureExt, StreamExt, future, stream::BoxStream};
use greenroom_domain::{Activity, Reason, TurnKey, TurnStats, ports::Control};
use greenroom_runtime::Edge;
use jiff::Timestamp;
use serde_json::json;

use crate::append::append_lines;

const BATCH: usize = 1024;
const BILLION: f64 = 1e9;

pub fn edge(path: &Path) -> Edge {
    let path: Arc<Path> = path.into();
    // It subscribes outside the future, and so before the first turn starts.
    let serve = move |control: Arc<dyn Control>| record(path.clone(), control.activity()).boxed();
    Edge { kind: "turn_log", serve: Arc::new(serve) }
}

/// Alerts once when writing begins to fail, and once when it works again.
async fn record(path: Arc<Path>, activity: BoxStream<'static, Activity>) -> String {
    let mut batches = activity.filter_map(|activity| future::ready(line(&activity))).ready_chunks(BATCH);
    let (file, mut lost) = (path.display().to_string(), 0);
    while let Some(lines) = batches.next().await {
        let (path, turns) = (path.clone(), lines.len());
        let written = tokio::task::spawn_blocking(move || append_lines(&path, lines.concat().as_bytes())).await;
        match written.unwrap_or_else(|crash| Err(crash.into())) {
            Ok(()) if lost == 0 => {}
            Ok(()) => {
                tracing::info!(file, lost, "the turn log is written again");
                lost = 0;
            }
            Err(error) => {
                if lost == 0 {
                    tracing::error!(file, "alert: cannot write the turn log: {error}; mend that, or change `turn_log`");
                }
                lost += turns;
            }
        }
    }
    "the fleet's activity has ended".into()
}

fn line(activity: &Activity) -> Option<String> {
    let Activity::TurnEnded { turn: TurnKey { channel, cause, bot }, outcome, stats } = activity else { return None };
    let TurnStats { model, requests, usage, seconds } = stats;
    let line = json!({
        "time": format!("{:.3}", Timestamp::now()),
        "bot": bot,
        "channel": channel,
        "message": cause,
        "outcome": outcome.label(),
        "reason": outcome.reason().map(Reason::label),
        "model": model,
        "requests": requests,
        "prompt_tokens": usage.prompt_tokens,
        "reply_tokens": usage.reply_tokens,
        "cost": usage.cost as f64 / BILLION,
        "seconds": seconds,
    });
    Some(format!("{line}\n"))
}
