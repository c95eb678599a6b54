//! What it takes to install a fleet and keep it running: `deploy/`, log files, completions and the tarball.

mod completions;
mod log_files;
mod monitoring;
mod notify;
mod tarball;
#[cfg(target_os = "linux")]
mod unit;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::{
    process::{Child, Command},
    time::timeout,
};

use super::*;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn committed(path: &str) -> String {
    fs::read_to_string(in_checkout(path)).unwrap()
}

/// Whether it succeeded, and all that it printed, standard output first.
async fn outcome(command: &mut Command) -> (bool, String) {
    let ended = timeout(DEADLINE * 4, command.kill_on_drop(true).output()).await.expect("the command ends");
    let ended = ended.unwrap_or_else(|error| panic!("{command:?} cannot start: {error}"));
    (ended.status.success(), String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into())
}

async fn succeeds(command: &mut Command) -> String {
    let (has_succeeded, printed) = outcome(command).await;
    assert!(has_succeeded, "{command:?} failed:\n{printed}");
    printed
}

/// `greenroom run` with these variables, and with its standard error in the file `stderr`.
fn run_with(rig: &Rig, variables: &[(&str, &str)]) -> Child {
    let errors = fs::File::create(rig.path("stderr")).unwrap();
    rig.program.command(&["run"]).envs(variables.iter().copied()).stderr(errors).spawn().unwrap()
}

async fn has_logged(rig: &Rig, file: &str, words: &str) {
    until(words, async || fs::read_to_string(rig.path(file)).is_ok_and(|log| log.contains(words))).await;
}

fn signal(process: &Child, signal: Signal) {
    let id = rustix::process::Pid::from_raw(process.id().unwrap() as i32).unwrap();
    rustix::process::kill_process(id, signal).unwrap();
}

async fn stops_cleanly(mut process: Child) {
    signal(&process, Signal::TERM);
    assert!(timeout(DEADLINE, process.wait()).await.expect("the program exits").unwrap().success());
}

/// For a fleet that the rig did not start, and so cannot ask whether it is ready.
async fn ada_answers(rig: &Rig) {
    let is_connected = async || {
        let (_, status, _) = rig.program.output(&["status", "--json"]).await;
        serde_json::from_str::<Value>(&status).is_ok_and(|status| status["ready"] == true)
    };
    until("the fleet is ready", is_connected).await;
    let asked = rig.say("Ada, are you there?");
    rig.posted(LOBBY, |post| post.id > asked && post.text == "hello").await;
}
