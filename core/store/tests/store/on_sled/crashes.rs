//! `kill -9` at an arbitrary moment.

use std::io::{BufRead, BufReader};

use super::*;

/// Kills a child once it has acknowledged `count` steps and then had `pause_us` more. Returns its last step.
fn kill_after(folder: &Path, count: usize, pause_us: u64) -> u64 {
    let mut child = child::command(&[], folder).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut steps = lines.filter_map(|line| line.unwrap().rsplit_once("done ")?.1.parse().ok());
    let seen = steps.nth(count - 1);
    std::thread::sleep(std::time::Duration::from_micros(pause_us));
    child.kill().and_then(|()| child.wait()).unwrap();
    steps.last().or(seen).expect("the child ended by itself")
}

#[tokio::test]
async fn acknowledged_writes_survive_a_kill() {
    if let Some(folder) = child::folder() {
        let desk = desk_at(&folder.join("store")).await;
        for n in (desk.epoch.0 * 100_000..).step_by(2).take(40_000) {
            converse(&desk, n).await;
            println!("done {n}");
            desk.store
                .prune(desk.epoch, Retention { max_messages: 200, ..Retention::default() }, NOW + DAY)
                .await
                .unwrap();
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for round in 1..=12 {
        let last = kill_after(folder.path(), round * 4, round as u64 * 431);
        // Opening checks every record against the totals of the last commit.
        let store = open(&folder.path().join("store")).unwrap();
        for n in (last - last % 100_000..=last).rev().step_by(2).take(50) {
            assert_eq!(store.report(id(n)).await.unwrap().unwrap().bots[0].outcome, Some(Outcome::Answered));
        }
    }
}

#[tokio::test]
async fn a_killed_restore_leaves_the_old_records_or_the_new() {
    let version = |letter: &str| file_of(memos(600, letter).replace(r#""kind":"memo""#, r#""kind":"q""#));
    if let Some(folder) = child::folder() {
        let desk = desk_at(&folder.join("store")).await;
        for (step, letter) in ["old", "new"].iter().cycle().enumerate().take(1000) {
            desk.store.restore(desk.epoch, version(letter), true, NOW).await.unwrap();
            println!("done {step}");
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for round in 0..8 {
        kill_after(folder.path(), 1, round * 37_000);
        let text = export(&open(&folder.path().join("store")).unwrap()).await;
        let counts = ["\"old\"", "\"new\""].map(|value| text.matches(value).count());
        assert!(counts == [600, 0] || counts == [0, 600], "{counts:?}");
    }
}
