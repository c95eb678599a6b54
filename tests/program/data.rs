//! Export, restore and the turn log.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use tokio::io::AsyncWriteExt;

use super::{
    control::{printed, refuses, reported, says, shut_down},
    *,
};

/// Whether Ada's next prompt holds `words`.
async fn remembers(rig: &Rig, words: &str) -> bool {
    assert_eq!(rig.ask("Ada, what do you recall?").await, ["ada: hello"]);
    rig.model.last_request().lines().concat().contains(words)
}

async fn restore_from_pipe(rig: &Rig, archive: &str) -> Value {
    let mut command = rig.program.command(&["restore", "-", "--replace", "--json"]);
    let mut restore = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    restore.stdin.take().unwrap().write_all(archive.as_bytes()).await.unwrap();
    let output = tokio::time::timeout(DEADLINE, restore.wait_with_output()).await.unwrap().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn an_export_round_trips_while_the_fleet_runs() {
    let rig = fleet(json!({ "backfill": "0s" })).await;
    let kept = rig.say("Ada, remember the heron");
    rig.rest_after(kept).await;
    let account = reported(&rig, &["why", &kept.to_string()]).await;
    let exported = reported(&rig, &["export", "all.jsonl"]).await;
    assert_eq!(fs::metadata(rig.path("all.jsonl")).unwrap().permissions().mode() & 0o777, 0o600);
    let archive = fs::read_to_string(rig.path("all.jsonl")).unwrap();
    assert!(archive.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    assert!(archive.contains("heron") && !archive.contains(&token("ada")));

    rig.ask_as(STUDY, OPERATOR, "Ada, remember the otter").await;
    refuses(&rig, &["restore", "all.jsonl"], "--replace").await;
    assert!(printed(&rig, &["export"]).await.contains("otter"));
    assert_eq!(reported(&rig, &["restore", "all.jsonl", "--replace"]).await, exported);
    assert!(!printed(&rig, &["export"]).await.contains("otter"));
    assert_eq!(reported(&rig, &["why", &kept.to_string()]).await, account);
    assert_eq!(restore_from_pipe(&rig, &archive).await, exported);
    assert!(remembers(&rig, "heron").await);
}

#[tokio::test]
async fn a_stopped_fleet_moves_to_a_new_folder_through_a_pipe_with_its_holds() {
    let mut rig = plain_fleet().await;
    rig.ask("Ada, remember the heron").await;
    printed(&rig, &["pause", "bram"]).await;
    shut_down(&mut rig).await;
    let (code, archive, report) = rig.program.output(&["export", "--json"]).await;
    assert_eq!(code, 0, "{report}");
    fs::remove_dir_all(rig.path("data")).unwrap();
    assert_eq!(restore_from_pipe(&rig, &archive).await, serde_json::from_str::<Value>(&report).unwrap());
    rig.start().await;
    assert!(remembers(&rig, "heron").await);
    says(&rig, &["status"], &["bram is paused"]).await;
}

#[tokio::test]
async fn a_bad_archive_or_path_is_refused_and_changes_nothing_running_or_stopped() {
    let mut rig = plain_fleet().await;
    rig.ask("Ada, remember the heron").await;
    let archive = printed(&rig, &["export"]).await;
    let lines: Vec<_> = archive.lines().collect();
    for is_running in [true, false] {
        for bad in [String::new(), "not json\n".into(), lines[..lines.len() / 2].join("\n")] {
            rig.save("bad.jsonl", bad);
            refuses(&rig, &["restore", "bad.jsonl", "--replace"], "error:").await;
        }
        refuses(&rig, &["restore", "absent.jsonl"], "cannot read absent.jsonl").await;
        refuses(&rig, &["restore", "data"], "it is a folder").await;
        refuses(&rig, &["export", "absent/all.jsonl"], "cannot write absent/all.jsonl").await;
        refuses(&rig, &["export", "data"], "cannot write data").await;
        assert!(printed(&rig, &["export"]).await.contains("heron"));
        if is_running {
            assert!(remembers(&rig, "heron").await);
            shut_down(&mut rig).await;
        }
    }
}

/// The one line of a turn log, once it is there.
async fn logged_turn(rig: &Rig, file: &str) -> Value {
    let read = || fs::read_to_string(rig.path(file)).unwrap_or_default();
    until("the turn is logged", async || read().ends_with('\n')).await;
    serde_json::from_str(&read()).unwrap()
}

#[tokio::test]
async fn the_turn_log_has_a_line_for_each_turn_and_follows_rotation() {
    let priced = json!({ "mock": { "price": { "input": 2, "output": 10 } } });
    let mut rig = fleet(json!({ "turn_log": "turns.jsonl", "models": priced })).await;
    rig.model.always([text("hello"), Piece::Usage(1000, 50)]);
    let asked = rig.say("Ada, a private question");
    let mut line = logged_turn(&rig, "turns.jsonl").await;
    let (time, seconds) = (line["time"].take(), line["seconds"].take());
    assert!(time.as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert!(seconds["model"].is_f64() && seconds["total"].is_f64(), "{seconds}");
    let expected = json!({
        "time": null, "bot": "ada", "channel": LOBBY.to_string(), "message": asked.to_string(), "outcome": "answered",
        "reason": null, "model": "mock", "requests": 1, "prompt_tokens": 1000, "reply_tokens": 50, "cost": 0.0025,
        "seconds": null,
    });
    assert_eq!(line, expected);

    fs::rename(rig.path("turns.jsonl"), rig.path("turns.jsonl.1")).unwrap();
    rig.model.always([text("NO_REPLY")]);
    rig.ask("Ada, anything?").await;
    assert_eq!(logged_turn(&rig, "turns.jsonl").await["reason"], "model_silent");

    shut_down(&mut rig).await;
    printed(&rig, &["rehearse", "--say", "Bram, hi"]).await;
    assert_eq!(logged_turn(&rig, "turns.jsonl").await["bot"], "ada", "a rehearsal adds nothing");
}

#[tokio::test]
async fn a_turn_log_that_cannot_be_written_alerts_once_and_costs_no_answer() {
    let rig = fleet(json!({ "turn_log": "turns.jsonl" })).await;
    let is_alert = |entry: &Value| entry["message"].to_string().contains("cannot write the turn log");
    fs::create_dir(rig.path("turns.jsonl")).unwrap();
    for _ in 0..2 {
        assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
        rig.process().logged(is_alert).await;
    }
    fs::remove_dir(rig.path("turns.jsonl")).unwrap();
    rig.ask("Ada, hi").await;
    rig.process().logged(|entry| entry["message"] == "the turn log is written again").await;
    assert_eq!(rig.process().log().into_iter().filter(is_alert).count(), 1);
    let restarts = rig.process().metric(r#"greenroom_actor_restarts_total{kind="turn_log",name="turn_log"}"#).await;
    assert_eq!(restarts, Some(0.0));
}
