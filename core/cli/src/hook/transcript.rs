//! The end of a transcript, which is JSON Lines. It is written a little after the events, so it may lack the latest.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use greenroom_watch::terminal::Prose;
use serde_json::Value;

use super::text;

const TAIL: u64 = 2 << 20;
const MOST_PROSE: usize = 16;
const MOST_REMARKS: usize = 40;
/// How far back prose is looked for, since each event pays for that.
const MOST_ENTRIES: usize = 100;

#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    /// Empty if there is no such file yet.
    pub fn of(path: &Path) -> Self {
        let read = || {
            // Opening a pipe would wait for its writer.
            let length = path.metadata().ok().filter(|it| it.is_file())?.len();
            let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
            file.seek(SeekFrom::Start(length.saturating_sub(TAIL))).ok()?;
            file.take(TAIL).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        Self(read().unwrap_or_default())
    }

    /// What led up to a tool since the last prompt. That leaves out the final message.
    pub fn prose(&self) -> Vec<Prose> {
        let since_prompt = |entry: &Value| entry["type"] != "user" || entry["isMeta"] == true || said(entry).is_empty();
        let entries = self.newest_first().filter(|entry| entry["isSidechain"] != true).take(MOST_ENTRIES);
        let has_call = |entry: &Value| blocks(entry).any(|block| block["type"] == "tool_use");
        let before_calls = entries.take_while(since_prompt).skip_while(|entry| !has_call(entry));
        let prose = before_calls.filter(|entry| entry["type"] == "assistant");
        let prose = prose.map(|entry| Prose { id: text(&entry["uuid"]), text: said(&entry) });
        oldest_first(prose.filter(|prose| !prose.text.is_empty()).take(MOST_PROSE))
    }

    /// What the person and the model said, with no tool's input or result, and no reasoning.
    pub fn remarks(&self) -> Vec<String> {
        let is_spoken =
            |entry: &Value| ["isSidechain", "isMeta", "isCompactSummary"].iter().all(|it| entry[it] != true);
        let remarks = self.newest_first().filter(is_spoken).filter_map(|entry| {
            let (speaker, said) = (if entry["type"] == "user" { "User" } else { "Claude" }, said(&entry));
            // Claude Code writes its own notices as the user, in tags.
            let is_notice = speaker == "User" && said.starts_with('<');
            (!said.is_empty() && !is_notice).then(|| format!("{speaker}: {said}"))
        });
        oldest_first(remarks.take(MOST_REMARKS))
    }

    /// Of the latest request, as Claude Code counts a subagent's.
    pub fn tokens(&self) -> u64 {
        let latest = self.newest_first().find(|entry| entry["message"]["usage"].is_object()).unwrap_or_default();
        let kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        kinds.iter().filter_map(|kind| latest["message"]["usage"][kind].as_u64()).fold(0, u64::saturating_add)
    }

    /// A line that either end has cut is no JSON, and is passed over.
    fn newest_first(&self) -> impl Iterator<Item = Value> {
        let entries =
            self.0.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        entries.filter(|entry| entry["type"] == "user" || entry["type"] == "assistant")
    }
}

fn blocks(entry: &Value) -> impl Iterator<Item = &Value> {
    entry["message"]["content"].as_array().into_iter().flatten()
}

fn said(entry: &Value) -> String {
    let texts = blocks(entry).filter(|block| block["type"] == "text").map(|block| text(&block["text"]));
    texts.chain([text(&entry["message"]["content"])]).collect::<Vec<_>>().join("\n").trim().into()
}

fn oldest_first<T>(newest_first: impl Iterator<Item = T>) -> Vec<T> {
    let mut all: Vec<_> = newest_first.collect();
    all.reverse();
    all
}
