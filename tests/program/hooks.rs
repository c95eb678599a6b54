//! `greenroom hook`. `hooks/events.jsonl` is what Claude Code 2.1.358 sent in a run with a scripted model.

mod claude_code;
mod memory;
mod prompts;

use std::process::Stdio;

use tokio::{io::AsyncWriteExt, process::Child, time::timeout};

use super::{watching::comes_to_show, *};

const HERE: [&str; 5] = ["hook", "--bot", "ada", "--channel", "lobby"];
const NAME: &str = "**Claude Code in shop**";

async fn mirroring(mut patch: Value) -> Rig {
    let watch = json!({ "narration": "always", "tools": "full", "thinking": true, "subagents": true });
    patch["channels"] = json!({ "lobby": { "watch": watch } });
    fleet(patch).await
}

fn recorded() -> Vec<Value> {
    include_str!("hooks/events.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The first recorded event, as another one.
fn event(name: &str, fields: Value) -> Value {
    let mut event = recorded().remove(0);
    event["hook_event_name"] = name.into();
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

fn entry(kind: &str, content: Value) -> String {
    let uuid = content.to_string().chars().take(60).collect::<String>();
    format!("{}\n", json!({ "type": kind, "uuid": uuid, "isSidechain": false, "message": { "content": content } }))
}

async fn start(mut command: tokio::process::Command, input: impl ToString) -> Child {
    command.env_remove("CLAUDE_PROJECT_DIR").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may have ended without reading.
    let _ = child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).await;
    child
}

/// The exit code, the answer for Claude Code, and standard error.
async fn outcome(child: Child) -> (i32, Value, String) {
    let output = timeout(DEADLINE, child.wait_with_output()).await.unwrap().unwrap();
    let answer = if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() };
    (output.status.code().unwrap(), answer["hookSpecificOutput"].clone(), String::from_utf8(output.stderr).unwrap())
}

async fn hook(rig: &Rig, arguments: &[&str], event: &Value) -> Value {
    let (code, answer, complaint) = outcome(start(rig.program.command(arguments), event).await).await;
    assert_eq!((code, complaint.as_str()), (0, ""));
    answer
}

#[tokio::test]
async fn a_recorded_run_is_mirrored_and_wakes_no_bot() {
    let rig = mirroring(json!({})).await;
    let usage = json!({ "type": "assistant", "message": { "usage": { "input_tokens": 1000, "output_tokens": 20 } } });
    rig.save("subagent.jsonl", usage.to_string());
    let said = |text: &str| entry("assistant", json!([{ "type": "text", "text": text }]));
    let call = entry("assistant", json!([{ "type": "tool_use" }]));
    let narration = format!("Bram, is {} right?", token("ada"));
    let earlier = said("Of an earlier prompt.") + &call + &entry("user", "Do the work".into());
    for mut event in recorded() {
        if event["hook_event_name"] == "PermissionRequest" {
            rig.save("transcript.jsonl", [&*earlier, &said(&narration), &call, &said("All done.")].concat());
        }
        if event["background_tasks"] == json!([]) {
            event["last_assistant_message"] = format!("<@{BRAM}>, your turn.").into();
        }
        assert_eq!(hook(&rig, &[&HERE[..], &["--mirror-only"]].concat(), &event).await, Value::Null);
    }
    let is_final = |text: &str| text.starts_with('🤖') && text.contains("subagents: 1 done · 1.0k tokens");
    let panel = rig.posted(LOBBY, |post| is_final(&post.text)).await.text;
    assert!(panel.contains("✓ general-purpose · check the file · "), "{panel}");
    let trace = "+ ✓ Write a.txt\n ┌ a.txt: +2 -0\n+│one\n+│two\n+ ✓ Edit a.txt\n ┌ a.txt: +1 -1\n-│two\n+│three\n\
                 - ✗ Bash cat a.txt nope.txt (failed)\n │Exit code 1\n │one\n │three\n\
                 \x20│cat: nope.txt: No such file or directory\n+ ✓ Agent check the file\n+ ✓ Read a.txt";
    let shown = [
        format!("💭 {NAME}\n> Bram, is [redacted] right?"),
        format!("🔧 {NAME}\n```diff\n{trace}\n```"),
        format!("🖥️ {NAME}\nAll done."),
        format!("🖥️ {NAME}\n<@{BRAM}>, your turn."),
        panel,
    ];
    comes_to_show(&rig, LOBBY, &shown.each_ref().map(String::as_str)).await;
    assert_eq!(rig.ask("Ada, hello?").await.len(), 1);
    assert_eq!(rig.model.askers(), ["ada"]);
}

#[tokio::test]
async fn the_printed_settings_work_from_anywhere_and_an_unwatched_channel_gets_only_messages() {
    let rig = mirroring(json!({})).await;
    std::fs::copy(rig.path("data/admin-token"), rig.path("sam's token")).unwrap();
    let url = format!("http://{}", rig.process().address);
    for (n, way) in [&[][..], &["--url", &url, "--token-file", "sam's token"]].into_iter().enumerate() {
        let arguments = [&["hook", "--print-settings", "--bot", "bram", "--channel", "study"], way].concat();
        let settings: Value = serde_json::from_str(&rig.program.output(&arguments).await.1).unwrap();
        assert!(settings["hooks"]["PermissionRequest"][0]["hooks"][0]["timeout"].as_u64() > Some(3600));
        for event in [recorded().remove(2), event("Notification", json!({ "message": format!("Note {n}") }))] {
            let entry = &settings["hooks"][event["hook_event_name"].as_str().unwrap()][0]["hooks"][0];
            let mut shell = tokio::process::Command::new("sh");
            shell.args(["-c", entry["command"].as_str().unwrap()]).current_dir("/");
            assert_eq!(outcome(start(shell, event).await).await, (0, Value::Null, String::new()));
        }
    }
    comes_to_show(&rig, STUDY, &[&format!("🔔 {NAME}\n> Note 0"), &format!("🔔 {NAME}\n> Note 1")]).await;
}

#[tokio::test]
async fn trouble_ends_it_with_a_reason_and_never_with_code_2() {
    let mut rig = mirroring(json!({ "bots": { "bram": { "channels": ["study"] } } })).await;
    let stop = event("Stop", json!({})).to_string();
    let check = async |rig: &Rig, arguments: &str, input: &str, code: i32, words: &str| {
        let command = rig.program.command(&arguments.split(' ').collect::<Vec<_>>());
        let (actual, answer, complaint) = outcome(start(command, input).await).await;
        assert!(actual == code && answer.is_null() && complaint.contains(words), "{arguments}: {actual} {complaint}");
    };
    let here = HERE.join(" ");
    check(&rig, &here, "{", 1, "is not JSON").await;
    check(&rig, &here, "[]", 1, "no `hook_event_name`").await;
    check(&rig, &here, &" ".repeat(33 << 20), 1, "over the limit").await;
    check(&rig, &here, &event("Novel", json!({})).to_string(), 0, "Novel event is not mirrored").await;
    check(&rig, "hook", &stop, 1, "--bot").await;
    check(&rig, "-c run --typo hook", &stop, 1, "--typo").await;
    check(&rig, "memory add hook --typo", "", 2, "--typo").await;
    check(&rig, &format!("{here} --url nowhere"), &stop, 1, "must be a URL").await;
    check(&rig, &format!("{here} --token-file x"), &stop, 1, "needs --url").await;
    check(&rig, &format!("{here} -c absent.yaml"), &stop, 1, "absent.yaml").await;
    check(&rig, "hook --bot zed --channel lobby", &stop, 1, "`bots` has no \"zed\"").await;
    check(&rig, "hook --bot ada --channel cellar", &stop, 1, "`channels` has no \"cellar\"").await;
    check(&rig, "hook --bot bram --channel lobby", &stop, 1, "not in `bots.bram.channels`").await;

    let mut unfed = rig.program.command(&HERE).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _open = unfed.stdin.take();
    assert!(matches!(outcome(unfed).await, (1, _, why) if why.contains("no whole event")));
    rig.process().signal(Signal::STOP);
    check(&rig, &here, &stop, 1, "did not answer in time").await;
    rig.crash().await;
    check(&rig, &here, &stop, 0, "no fleet is running").await;
}
