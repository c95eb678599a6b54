//! A turn beside a mirrored chat of 100 MB, against one beside a small chat.

use std::{
    fs::{self, File},
    io::{BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use greenroom_rig::*;
use serde_json::json;

use crate::{
    BINARY,
    report::{Target, median, row},
};

const RUNS: usize = 30;
/// Each makes the mirror go through the whole file.
const SAVES: usize = 7;
/// The small chat is longer than the tail that is read after a save, so that only the size differs.
const SIZES: [(&str, usize); 2] = [("small", 200_000), ("100 MB", 100_000_000)];

pub async fn measure() {
    let [small, large] = [run(SIZES[0].1).await, run(SIZES[1].1).await];
    for ((mut small, large), when) in small.into_iter().zip(large).zip(["", ", just saved"]) {
        // Allows for the noise between two runs.
        let limit = median(&mut small).mul_f64(1.25) + Duration::from_millis(1);
        row(&format!("Baseline: message to prompt, {} chat{when}", SIZES[0].0), small, Target::None);
        row(&format!("Message to prompt, {} chat{when}", SIZES[1].0), large, Target::Median(limit));
    }
}

async fn run(bytes: usize) -> [Vec<Duration>; 2] {
    let mut rig = Rig::prepare(BINARY, json!({ "sillytavern": { "user_dir": "user" } })).await;
    fs::create_dir_all(rig.path("user/characters")).unwrap();
    rig.start().await;
    turn(&rig, "first").await;
    let path = chat(&rig).unwrap();
    pad(&path, bytes);
    turn(&rig, "padded").await;

    let (mut untouched, mut saved) = (Vec::new(), Vec::new());
    for run in 0..RUNS {
        untouched.push(turn(&rig, &format!("plain {run}")).await);
    }
    for run in 0..SAVES {
        let added = format!("added {run}");
        let line = json!({ "name": "You", "is_user": true, "send_date": run, "mes": added });
        File::options().append(true).open(&path).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        saved.push(turn(&rig, &format!("after save {run}")).await);
        assert!(rig.model.last_request().lines().concat().contains(&added));
    }
    assert!(path.metadata().unwrap().len() >= bytes as u64);
    [untouched, saved]
}

/// Until the model is asked. It returns once the answer is in the chat.
async fn turn(rig: &Rig, words: &str) -> Duration {
    let answer = format!("Answer to {words}.");
    rig.model.always([text(&answer)]);
    let earlier = rig.model.requests().len();
    let began = Instant::now();
    let message = rig.say(format!("Ada, {words}"));
    rig.model.asked(earlier + 1).await;
    let took = began.elapsed();
    rig.rest_after(message).await;
    until("the answer is mirrored", async || chat(rig).is_some_and(|path| end_of(&path).contains(&answer))).await;
    took
}

fn chat(rig: &Rig) -> Option<PathBuf> {
    let mut files = fs::read_dir(rig.path("user/chats/Ada")).ok()?.map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().is_some_and(|it| it == "jsonl"))
}

fn end_of(path: &Path) -> String {
    let (mut file, mut end) = (File::open(path).unwrap(), Vec::new());
    file.seek(SeekFrom::Start(file.metadata().unwrap().len().saturating_sub(4096))).unwrap();
    file.read_to_end(&mut end).unwrap();
    String::from_utf8_lossy(&end).into()
}

/// Puts older rows after the header, and saves by rename.
fn pad(path: &Path, bytes: usize) {
    let (chat, draft) = (fs::read_to_string(path).unwrap(), path.with_extension("draft"));
    let ((header, rows), mut to) = (chat.split_once('\n').unwrap(), BufWriter::new(File::create(&draft).unwrap()));
    writeln!(to, "{header}").unwrap();
    let words = "Some words of long ago. ".repeat(20);
    for number in 0..=bytes / words.len() {
        writeln!(to, r#"{{"name":"You","is_user":true,"send_date":{number},"mes":"{words}"}}"#).unwrap();
    }
    to.write_all(rows.as_bytes()).unwrap();
    to.flush().unwrap();
    fs::rename(draft, path).unwrap();
}
