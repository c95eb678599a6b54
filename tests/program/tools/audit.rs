//! The audit's file.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[tokio::test]
async fn it_is_private_and_has_arguments_only_when_asked_and_masked() {
    let mut rig = equipped(json!(["workspace"]), allow_all()).await;
    let calls = [write("heron", &token("bram"))];
    results(&rig, calls.clone()).await;
    let line = audit_lines(&rig, "data/audit.jsonl").remove(0);
    assert_eq!(
        [&line["bot"], &line["user"], &line["channel"], &line["reason"]].map(|it| it.as_str().unwrap()),
        ["ada", &OPERATOR.to_string(), &LOBBY.to_string(), "rule 1 of `tool_rules`"]
    );
    assert!(!fs::read_to_string(rig.path("data/audit.jsonl")).unwrap().contains("heron"));
    assert_eq!(fs::metadata(rig.path("data/audit.jsonl")).unwrap().permissions().mode() & 0o777, 0o600);

    rig.reconfigure(json!({ "audit": { "file": "logs/tools.jsonl", "arguments": true } })).await;
    results(&rig, calls).await;
    let arguments = json!({ "path": "heron", "content": "[redacted]" });
    assert_eq!((&audit_lines(&rig, "logs/tools.jsonl")[1]["arguments"], audited(&rig).len()), (&arguments, 2));
}

#[tokio::test]
async fn it_follows_a_rotation_and_steps_past_a_torn_line() {
    let rig = equipped(json!(["workspace"]), allow_all()).await;
    results(&rig, [write("a", "")]).await;
    fs::rename(rig.path("data/audit.jsonl"), rig.path("old.jsonl")).unwrap();
    rig.save("data/audit.jsonl", "{\"time\":\"20");
    results(&rig, [write("a", "")]).await;
    assert_eq!([audit_lines(&rig, "old.jsonl").len(), audited(&rig).len()], [2, 2]);
}

#[tokio::test]
async fn nothing_with_side_effects_runs_while_it_cannot_be_written() {
    let rig = equipped(json!(["workspace"]), allow_all()).await;
    fs::create_dir(rig.path("data/audit.jsonl")).unwrap();
    let calls = [write("a", ""), call("list_files", json!({}))];
    assert_hold(&results(&rig, calls.clone()).await, &["the audit cannot be written", "[empty]"]);
    alert(&rig, "audit.file").await;
    fs::remove_dir(rig.path("data/audit.jsonl")).unwrap();
    assert_hold(&results(&rig, calls).await, &["Wrote", "a (0 bytes)"]);
}
