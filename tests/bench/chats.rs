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
    let rigs = [padded(SIZES[0].1).await, padded(SIZES[1].1).await];
    for (runs, is_saved, when) in [(RUNS, false, ""), (SAVES, true, ", just saved")] {
        // In turns, so that a busy moment of the machine falls on both.
        let mut times = [Vec::new(), Vec::new()];
        for run in 0..runs {
            for (rig, times) in rigs.iter().zip(&mut times) {
                times.push(if is_saved { turn_after_save(rig, run).await } else { turn(rig, &run.to_string()).await });
            }
        }
        let [mut small, large] = times;
        // Allows for noise.
        let limit = Duration::from_micros(median(&mut small).as_micros() as u64 * 5 / 4 + 1000);
        row(&format!("Baseline: message to prompt, {} chat{when}", SIZES[0].0), small, Target::None);
        row(&format!("Message to prompt, {} chat{when}", SIZES[1].0), large, Target::Median(limit));
    }
    assert!(chat(&rigs[1]).unwrap().metadata().unwrap().len() >= SIZES[1].1 as u64);
}

async fn padded(bytes: usize) -> Rig {
    let mut rig = Rig::prepare(BINARY, json!({ "sillytavern": { "user_dir": "user" } })).await;
    fs::create_dir_all(rig.path("user/characters")).unwrap();
    rig.start().await;
    turn(&rig, "first").await;
    pad(&chat(&rig).unwrap(), bytes);
    turn(&rig, "padded").await;
    rig
}

async fn turn_after_save(rig: &Rig, run: usize) -> Duration {
    let added = format!("added {run}");
    let line = json!({ "name": "You", "is_user": true, "send_date": run, "mes": added });
    let mut file = File::options().append(true).open(chat(rig).unwrap()).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
    let took = turn(rig, &format!("after save {run}")).await;
    assert!(rig.model.last_request().lines().concat().contains(&added));
    took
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
