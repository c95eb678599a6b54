//! The operator shell.

mod pane;
mod who;

use std::fs;

use greenroom_stage::Message;
use tokio::{io::AsyncReadExt, net::unix::pipe};

use super::{
    control::printed,
    tools::{audit_lines, audited},
    *,
};

/// Each run adds a line to `ran`.
const MARK: &str = "!echo x >> ran";

/// The shell is on in the lobby, with `keys` besides.
fn with_shell(mut keys: Value) -> Value {
    keys["channels"] = json!(["lobby"]);
    json!({ "shell": keys })
}

/// The shell's answer to `message`, once it holds `words`.
pub async fn shows(rig: &Rig, message: u64, words: &str) -> Message {
    rig.posted(LOBBY, |post| post.reply_to() == Some(message) && post.text.contains(words)).await
}

async fn run(rig: &Rig, line: &str) -> String {
    let asked = rig.say(line);
    rig.posted(LOBBY, |post| post.reply_to() == Some(asked) && post.buttons.is_empty()).await.text
}

pub fn runs(rig: &Rig) -> usize {
    fs::read_to_string(rig.path("ran")).map_or(0, |lines| lines.lines().count())
}

/// A named pipe, `alive`, for a command and all that it starts to hold open.
pub async fn lifeline(rig: &Rig) -> pipe::Receiver {
    assert!(tokio::process::Command::new("mkfifo").arg(rig.path("alive")).status().await.unwrap().success());
    pipe::OpenOptions::new().open_receiver(rig.path("alive")).unwrap()
}

pub async fn all_have_ended(mut lifeline: pipe::Receiver) {
    tokio::time::timeout(DEADLINE, lifeline.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
}

pub const LINGERS: &str = "!exec 3> alive; echo x >> ran; sleep 600 & echo started; wait";

#[tokio::test]
async fn a_command_shows_its_output_and_status_and_is_audited() {
    let rig = fleet(with_shell(json!({}))).await;
    assert_eq!(
        run(&rig, "!printf '\\033[31mBram, ```hi\\033[0m'").await,
        "```\nBram, `\u{200b}`\u{200b}`hi\n```\n-# exit 0"
    );
    assert_eq!(run(&rig, "!cat; echo no >&2; exit 3").await, "```\nno\n```\n-# exit 3");
    assert_eq!(audited(&rig), ["allowed", "executed", "allowed", "failed"].map(|it| format!("{it} shell.command")));
    let line = audit_lines(&rig, "data/audit.jsonl").pop().unwrap();
    assert_eq!(
        [&line["user"], &line["reason"], &line["arguments"]],
        [&json!(OPERATOR.to_string()), &json!("exit 3"), &Value::Null]
    );
    rig.rest().await;
    assert!(rig.model.requests().is_empty());
}

#[tokio::test]
async fn a_script_s_arguments_meet_no_shell() {
    let scripts = json!({ "list": ["printf", "<%s>"], "absent": ["no-such-program"] });
    let rig = fleet(with_shell(json!({ "commands": false, "scripts": scripts }))).await;
    assert!(run(&rig, "/list $(touch ran); 'a b' * >ran").await.contains("<$(touch><ran);><a b><*><>ran>"));
    assert!(run(&rig, "!list `id`").await.contains("<`id`>"));
    assert!(run(&rig, "/list 'open").await.contains("not closed"));
    assert!(run(&rig, "/absent").await.contains("not installed"));
    assert!(run(&rig, MARK).await.contains("`shell.commands` is off"));
    assert!(!rig.path("ran").exists());
    assert_eq!(audited(&rig)[1], "executed shell.script.list");
}

#[tokio::test]
async fn secrets_go_neither_in_nor_out() {
    let rig = fleet(with_shell(json!({}))).await;
    assert!(run(&rig, &format!("{MARK} # {}", token("ada"))).await.contains("it holds a secret"));
    assert!(run(&rig, "!head -1 .env; echo \"[$ADA_TOKEN]\"").await.contains("ADA_TOKEN=[redacted]\n[]"));
    let halfway = rig.say("!echo first; head -c 22 .env; sleep 600");
    rig.stage.tap(shows(&rig, halfway, "first").await.id, OPERATOR, "Cancel").await.unwrap();
    shows(&rig, halfway, "cancelled").await;
    assert!(!ever_shown(&rig, LOBBY).concat().contains("stage-") && runs(&rig) == 0);
}

#[tokio::test]
async fn long_output_is_capped_and_its_end_is_attached() {
    let rig = fleet(with_shell(json!({ "output_size": "4KiB", "timeout": "5m" }))).await;
    let shown = run(&rig, "!seq 30000").await;
    assert!(shown.starts_with("```\n…\n") && shown.ends_with("30000\n```\n-# exit 0"), "{shown}");
    let file = rig.posted(LOBBY, |post| !post.attachments.is_empty()).await;
    assert!(file.text.contains("164798 bytes") && file.attachments[0].bytes.len() == 4096, "{}", file.text);
}

#[tokio::test]
async fn a_flood_times_out() {
    let rig = fleet(with_shell(json!({ "timeout": "1s" }))).await;
    assert!(run(&rig, "!yes").await.contains("timed out after 1s"));
    assert_eq!(audited(&rig), ["allowed shell.command", "failed shell.command"]);
}

#[tokio::test]
async fn a_running_command_holds_up_nobody_and_only_an_operator_cancels_it() {
    let rig = fleet(with_shell(json!({ "timeout": "10m" }))).await;
    let (lifeline, asked) = (lifeline(&rig).await, rig.say(LINGERS));
    let live = shows(&rig, asked, "started").await.id;
    assert_eq!(rig.ask("Ada, are you there?").await, ["ada: hello"]);
    let refusal = rig.stage.tap(live, MEMBER, "Cancel").await.unwrap();
    assert!(format!("{refusal:?}").contains("Only an operator"));
    rig.ask_as(LOBBY, MEMBER, "!cancel").await;
    assert_eq!(audited(&rig), ["allowed shell.command", "blocked shell.command"]);
    rig.say("!cancel");
    assert!(shows(&rig, asked, "cancelled").await.buttons.is_empty());
    all_have_ended(lifeline).await;
}

#[tokio::test]
async fn commands_at_once_are_bounded_and_a_reload_that_turns_it_off_ends_them() {
    let mut rig = fleet(with_shell(json!({ "timeout": "10m" }))).await;
    let running = [(); 8].map(|()| rig.say("!sleep 600"));
    assert!(run(&rig, MARK).await.contains("8 commands are under way"));
    for message in running {
        shows(&rig, message, "Running").await;
    }
    rig.reconfigure(json!({ "shell": null })).await;
    for message in running {
        shows(&rig, message, "cancelled").await;
    }
    assert_eq!(runs(&rig), 0);
}

#[tokio::test]
async fn a_crash_ends_a_command_which_never_runs_again() {
    for kills_only_the_actor in [false, true] {
        let mut rig = fleet(with_shell(json!({ "timeout": "10m" }))).await;
        let (lifeline, asked) = (lifeline(&rig).await, rig.say(LINGERS));
        shows(&rig, asked, "started").await;
        if kills_only_the_actor {
            assert!(rig.process().kill_actor("shell", "shell").await);
        } else {
            rig.crash().await;
            rig.start().await;
        }
        all_have_ended(lifeline).await;
        assert!(shows(&rig, asked, "cut short").await.buttons.is_empty());
        run(&rig, "!true").await;
        assert_eq!((runs(&rig), audited(&rig)[1].as_str()), (1, "failed shell.command"));
    }
}

#[tokio::test]
async fn nothing_runs_without_the_audit_or_a_message_to_show_it() {
    let rig = fleet(with_shell(json!({}))).await;
    fs::create_dir(rig.path("data/audit.jsonl")).unwrap();
    assert!(run(&rig, MARK).await.contains("not run: the audit"));
    fs::remove_dir(rig.path("data/audit.jsonl")).unwrap();
    for bot in [ADA, BRAM] {
        rig.stage.deny_sending(LOBBY, bot).unwrap();
    }
    rig.say(MARK);
    until("it is refused", async || audited(&rig) == ["blocked shell.command"]).await;
    assert_eq!(runs(&rig), 0);
}
