//! `run --log-file`.

use std::os::unix::fs::PermissionsExt;

use super::*;

async fn prepared() -> Rig {
    Rig::prepare(BINARY, json!({ "bots": { "bram": null } })).await
}

#[tokio::test]
async fn the_files_stay_within_their_bounds_and_hold_the_end_of_the_log() {
    let rig = prepared().await;
    let variables = [
        ("GREENROOM_LOG_FILE", "logs/fleet.log"),
        ("GREENROOM_LOG_FILE_SIZE", "1KiB"),
        ("GREENROOM_LOG_FILES", "3"),
        ("GREENROOM_LOG_FORMAT", "json"),
        ("GREENROOM_LOG", "greenroom=debug"),
    ];
    let process = run_with(&rig, &variables);
    ada_answers(&rig).await;
    let last = (0..30).map(|_| rig.say("idle chatter")).max().unwrap();
    has_logged(&rig, "stderr", &last.to_string()).await;
    stops_cleanly(process).await;

    assert_eq!(fs::read_dir(rig.path("logs")).unwrap().count(), 3);
    let parts = ["fleet.log.2", "fleet.log.1", "fleet.log"].map(|name| rig.path("logs").join(name));
    for file in parts.iter().map(|part| part.metadata().unwrap()) {
        assert!(file.len() <= 1024 && file.permissions().mode() & 0o777 == 0o600, "{file:?}");
    }
    let kept = parts.map(|part| fs::read_to_string(part).unwrap()).concat();
    let entries: Vec<Value> = kept.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(entries.iter().any(|entry| entry["message"] == "stopped"), "{kept}");
    assert!(!kept.contains("\"starting\""), "the oldest part is gone");
}

#[tokio::test]
async fn a_fleet_answers_while_its_log_cannot_be_written_and_says_what_was_lost() {
    let rig = prepared().await;
    let variables =
        [("GREENROOM_LOG_FILE", "logs/fleet.log"), ("GREENROOM_LOG", "greenroom=debug"), ("CLICOLOR_FORCE", "1")];
    let process = run_with(&rig, &variables);
    has_logged(&rig, "logs/fleet.log", "starting").await;
    fs::rename(rig.path("logs"), rig.path("away")).unwrap();
    ada_answers(&rig).await;
    has_logged(&rig, "stderr", "cannot write the log file").await;

    fs::rename(rig.path("away"), rig.path("logs")).unwrap();
    stops_cleanly(process).await;
    let [log, errors] = ["logs/fleet.log", "stderr"].map(|file| fs::read_to_string(rig.path(file)).unwrap());
    assert!(log.contains("the log file is written again lost=") && !log.contains('\x1b'), "{log}");
    assert_eq!(errors.matches("cannot write the log file").count(), 1);
}

#[tokio::test]
async fn a_start_that_fails_leaves_its_cause_in_the_file_and_shows_it_once() {
    let rig = Rig::prepare(BINARY, json!({ "bots": { "ada": { "alias": ["countess"] } } })).await;
    let (code, _, errors) = rig.program.output(&["run", "--log-file", "fleet.log"]).await;
    assert_eq!(code, 1);
    for told in [errors, fs::read_to_string(rig.path("fleet.log")).unwrap()] {
        assert_eq!(["unknown key `alias`", "has 1 error"].map(|words| told.matches(words).count()), [1, 1], "{told}");
    }
}

#[tokio::test]
async fn bad_settings_are_named_and_other_commands_ignore_the_variables() {
    let rig = prepared().await;
    fs::create_dir(rig.path("folder")).unwrap();
    for (flag, value, expected, words) in [
        ("--log-file", "folder", 1, "not an ordinary file"),
        ("--log-file", "fleet.yaml/log", 1, "change --log-file"),
        ("--log-file-size", "big", 2, "as in 10MiB"),
        ("--log-file-size", "10", 2, "from 1KiB"),
        ("--log-files", "0", 2, "1..=1000"),
    ] {
        let (code, _, errors) = rig.program.output(&["run", flag, value]).await;
        assert!(code == expected && errors.contains(words), "{flag} {value}: {code}, {errors}");
    }
    succeeds(rig.program.command(&["check"]).env("GREENROOM_LOG_FILE", "fleet.log")).await;
    assert!(!rig.path("fleet.log").exists());
}
