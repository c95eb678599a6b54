//! `/logs`.

use std::cmp::Reverse;

use greenroom_domain::{
    UnixMs,
    ports::{LogLevel, LogLine},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Desk,
    peers::{Question, ask_others},
    request::{Answer, Request},
};

const LEVELS: [LogLevel; 3] = [LogLevel::Info, LogLevel::Warn, LogLevel::Error];
const USUAL_LINES: u64 = 15;
/// In bytes. More would not fit an answer, and it is the newest that must.
const LONGEST: usize = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Search {
    /// The label of the least level.
    least: String,
    /// In lower case.
    wanted: String,
    count: usize,
}

pub async fn show(request: &Request<'_>) -> Answer {
    let containing = request.option("containing").unwrap_or_default();
    let search = Search {
        least: label(request.choice("level", &LEVELS, label)?.unwrap_or(LogLevel::Info)).into(),
        wanted: containing.to_lowercase(),
        count: request.number("lines").unwrap_or(USUAL_LINES) as usize,
    };
    let (mut found, mut missing) = (search.in_own_log(request.desk), String::new());
    // It passes through the database.
    let question =
        Question::Logs(Search { wanted: request.redactor.mask(containing).to_lowercase(), ..search.clone() });
    for (node, answer) in ask_others::<Vec<(UnixMs, String)>>(request.desk, question).await {
        match answer {
            Ok(theirs) => {
                found.extend(theirs);
                found.sort_by_key(|(at, _)| Reverse(*at));
            }
            Err(why) => missing.push_str(&format!("\n⚠️ The node `{node}` is left out: {}", request.quote(&why, 200))),
        }
    }
    let mut length = 0;
    let fits = |line: &String| {
        length += line.len();
        length <= LONGEST
    };
    let mut lines: Vec<_> = found.into_iter().map(|(_, line)| line).take(search.count).take_while(fits).collect();
    lines.reverse();
    let shown =
        if lines.is_empty() { "The recent log has no such line.".into() } else { request.block(&lines.join("\n")) };
    Ok(shown + &missing)
}

impl Search {
    /// Newest first. In a cluster each line names its node.
    pub fn in_own_log(&self, desk: &Desk) -> Vec<(UnixMs, String)> {
        let (fleet, redactor) = (desk.backstage.fleet(), desk.backstage.redactor());
        let least = LEVELS.into_iter().find(|level| label(*level) == self.least).unwrap_or(LogLevel::Info);
        let node = desk.backstage.node().map(|node| format!("[{node}] ")).unwrap_or_default();
        let written = |LogLine { at, level, text }: LogLine| {
            let time = Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(fleet.timezone.clone());
            // Masked before it is searched, or a secret could be guessed a letter at a time.
            let text = redactor.mask(&text);
            text.to_lowercase()
                .contains(&self.wanted)
                .then(|| (at, format!("{} {:<5} {node}{text}", time.strftime("%m-%d %H:%M:%S"), label(level))))
        };
        let newest = (desk.logs)().into_iter().rev().filter(|line| line.level >= least);
        newest.filter_map(written).take(self.count).collect()
    }
}

fn label(level: LogLevel) -> &'static str {
    match level {
        LogLevel::Info => "info",
        LogLevel::Warn => "warn",
        LogLevel::Error => "error",
    }
}
