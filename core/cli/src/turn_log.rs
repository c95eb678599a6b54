//! `turn_log`: one line of JSON for each turn that ends. It holds no message text.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::{FutureExt, StreamExt, stream::BoxStream};
use greenroom_domain::{Activity, Reason, TurnKey, TurnStats, ports::Control, spec::Fleet};
use greenroom_runtime::Edge;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;

const BATCH: usize = 1024;
const BILLION: f64 = 1e9;

#[derive(Clone, Default)]
pub struct TurnLog(Arc<Mutex<Paths>>);

#[derive(Default)]
struct Paths {
    /// In the files as last read, which may yet be rejected.
    named: Option<PathBuf>,
    in_force: Option<PathBuf>,
}

impl TurnLog {
    /// To be shown each fleet that is read.
    pub fn follower(&self) -> impl Fn(&mut Fleet) + Send + Sync + use<> {
        let paths = self.0.clone();
        move |fleet| paths.lock().named = fleet.turn_log.clone()
    }

    pub fn edge(&self) -> Edge {
        let log = self.clone();
        let serve = move |control: Arc<dyn Control>| {
            // Here and not in the future, so that it listens before the first turn starts.
            let activity = control.activity();
            if control.status().rejected_reload.is_none() {
                log.adopt();
            }
            log.clone().record(activity).boxed()
        };
        Edge { kind: "turn_log", serve: Arc::new(serve) }
    }

    fn adopt(&self) {
        let mut paths = self.0.lock();
        paths.in_force = paths.named.clone();
    }

    async fn record(self, activity: BoxStream<'static, Activity>) -> String {
        let (mut batches, mut lost) = (activity.ready_chunks(BATCH), 0);
        while let Some(batch) = batches.next().await {
            for run in batch.split_inclusive(|activity| matches!(activity, Activity::Reloaded { .. })) {
                let in_force = self.0.lock().in_force.clone();
                if let Some(path) = in_force {
                    write(path, run.iter().filter_map(line).collect(), &mut lost).await;
                }
                if let Some(Activity::Reloaded { .. }) = run.last() {
                    self.adopt();
                }
            }
        }
        "the fleet's activity has ended".into()
    }
}

/// Alerts once when writing begins to fail, and once when it works again. `lost` counts the turns in between.
async fn write(path: PathBuf, lines: Vec<String>, lost: &mut usize) {
    if lines.is_empty() {
        return;
    }
    let (file, turns) = (path.display().to_string(), lines.len());
    let written = tokio::task::spawn_blocking(move || append(&path, &lines.concat())).await;
    match written.unwrap_or_else(|crash| Err(crash.into())) {
        Ok(()) if *lost > 0 => tracing::info!(file, lost = std::mem::take(lost), "the turn log is written again"),
        Ok(()) => {}
        Err(error) => {
            if *lost == 0 {
                tracing::error!(file, "cannot write the turn log: {error}; mend that, or change `turn_log`");
            }
            *lost += turns;
        }
    }
}

/// Opens the file afresh, so that it can be moved, removed or truncated at any time.
fn append(path: &Path, lines: &str) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).mode(0o600).open(path)?;
    let before = file.metadata()?.len();
    // A full disk must not leave half a line.
    file.write_all(lines.as_bytes()).inspect_err(|_| drop(file.set_len(before)))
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
