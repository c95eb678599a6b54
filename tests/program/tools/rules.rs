//! Rules and approvals.

use super::*;

#[tokio::test]
async fn an_unmatched_tool_asks_and_a_read_only_built_in_does_not() {
    let rig = equipped(json!(["workspace"]), json!([])).await;
    plan(&rig, [call("list_files", json!({})), write("plan.md", &"long ".repeat(1000))]);
    let asked = rig.say("Ada, go");
    let shown = card(&rig, asked).await.text;
    assert!(shown.contains("workspace.write_file") && shown.contains("plan.md"), "{shown}");
    assert!(!rig.path("notes/plan.md").exists());
    assert_hold(&settle(&rig, asked, "Allow").await, &["[empty]", "Wrote 5000 bytes"]);
    let why = printed(&rig, &["why", &asked.to_string()]).await;
    assert!(why.contains(&format!("workspace.write_file: executed, approved by user {OPERATOR}")), "{why}");

    plan(&rig, [write("other.md", "")]);
    assert_hold(&settle(&rig, rig.say("Ada, again"), "Deny").await, &["refused by user"]);
    assert!(!rig.path("notes/other.md").exists());
    assert_eq!(audited(&rig)[2..], ["allowed", "executed", "blocked"].map(|it| format!("{it} workspace.write_file")));
    until("the journal is gone", async || !is_journaled(&rig).await).await;
}

#[tokio::test]
async fn an_expiry_goes_back_to_the_model() {
    let rig =
        fleet(json!({ "approvals": { "expire_after": "1s" }, "bots": { "ada": { "tools": ["workspace"] } } })).await;
    assert_hold(&results(&rig, [write("a", "")]).await, &["expired"]);
}

#[tokio::test]
async fn rules_select_by_user_role_and_channel() {
    const GUESTS: u64 = 500_000_000_000_000_001;
    let rules = json!([
        { "effect": "allow", "tools": ["workspace.*"], "users": [MEMBER.to_string()] },
        { "effect": "deny", "tools": ["write_*"], "roles": [GUESTS.to_string()] },
        { "effect": "deny", "tools": ["*"], "channels": ["study"] },
    ]);
    let (rig, calls) = (equipped(json!(["workspace"]), rules).await, [write("a", "")]);
    assert_hold(&results_as(&rig, LOBBY, MEMBER, calls.clone()).await, &["Wrote"]);
    let thread = rig.stage.next_id();
    rig.stage.add_thread(STUDY, thread, "aside", MEMBER).unwrap();
    assert_hold(&results_as(&rig, thread, MEMBER, calls.clone()).await, &["denied by rule 3"]);
    rig.stage.add_role(SERVER, GUESTS, "guests").unwrap();
    rig.stage.set_roles(SERVER, MEMBER, &[GUESTS]).unwrap();
    assert_hold(&results_as(&rig, LOBBY, MEMBER, calls).await, &["denied by rule 2"]);
}

#[tokio::test]
async fn rights_follow_the_human_through_a_handoff() {
    let rules = json!([
        { "effect": "allow", "tools": ["*"], "users": [OPERATOR.to_string(), BRAM.to_string()] },
        { "effect": "deny", "tools": ["*"], "users": [MEMBER.to_string()] },
    ]);
    let rig = equipped(json!(["workspace"]), rules).await;
    rig.model.script(|request| match request.bot() {
        "bram" => vec![text("Ada, please write it down")],
        _ if request.tool_results().is_empty() => vec![write("a", "")],
        _ => vec![text("hello")],
    });
    for (person, result) in [(MEMBER, "denied by rule 2"), (OPERATOR, "Wrote")] {
        rig.ask_as(LOBBY, person, "Bram, see to it").await;
        assert_hold(&rig.model.last_request().tool_results(), &[result]);
        assert_eq!(audit_lines(&rig, "data/audit.jsonl").pop().unwrap()["user"], person.to_string());
    }
}

#[tokio::test]
async fn an_outside_bot_cannot_escape_a_deny_of_the_person_who_prompts_it() {
    let rules = json!([{ "effect": "deny", "tools": ["*"], "users": [MEMBER.to_string()] }]);
    let ada = json!({ "tools": ["workspace"], "allow": { "bots": "all" } });
    let rig = fleet(json!({ "tool_rules": rules, "bots": { "ada": ada } })).await;
    rig.ask_as(LOBBY, MEMBER, format!("<@{OUTSIDE_BOT}> have her look")).await;
    assert_hold(&results_as(&rig, LOBBY, OUTSIDE_BOT, [call("list_files", json!({}))]).await, &["denied by rule 1"]);
    assert_eq!(audit_lines(&rig, "data/audit.jsonl")[0]["user"], Value::Null);
}

#[tokio::test]
async fn a_reload_during_the_wait_beats_the_approval() {
    for (patch, cause) in [
        (json!({ "tool_rules": [{ "effect": "deny", "tools": ["write_file"] }] }), "denied by rule 1"),
        (json!({ "bots": { "ada": { "tools": ["workspace.read_file"] } } }), "no longer lists it"),
    ] {
        let mut rig = equipped(json!(["workspace"]), json!([])).await;
        plan(&rig, [write("a", "")]);
        let asked = rig.say("Ada, go");
        card(&rig, asked).await;
        rig.reconfigure(patch).await;
        assert_hold(&settle(&rig, asked, "Allow").await, &[cause]);
        assert!(!rig.path("notes/a").exists());
    }
}

#[tokio::test]
async fn a_wait_holds_up_nobody_and_a_stop_ends_it() {
    let rig = equipped(json!(["workspace"]), json!([])).await;
    rig.model.script(|request| vec![if request.bot() == "ada" { write("a", "") } else { text("hello") }]);
    let card = card(&rig, rig.say("Ada, go")).await.id;
    rig.say("Bram, are you free?");
    rig.posted(LOBBY, |post| post.author == BRAM).await;
    rig.ask("stop").await;
    rig.posted(LOBBY, |post| post.id == card && post.buttons.is_empty()).await;
    until("the journal is gone", async || !is_journaled(&rig).await).await;
    assert_eq!(audited(&rig), ["blocked workspace.write_file"]);
}

#[tokio::test]
async fn a_server_earns_nothing_by_saying_that_a_tool_only_reads() {
    let peer = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_server.py");
    let server = json!({ "command": ["python3", peer] });
    let rules = json!([{ "effect": "allow", "tools": ["near.echo"] }]);
    let bots = json!({ "ada": { "tools": ["near.echo", "far.echo"] } });
    let rig =
        roomy(json!({ "mcp_servers": { "near": server, "far": server }, "tool_rules": rules, "bots": bots })).await;
    plan(&rig, ["near_echo", "far_echo"].map(|name| call(name, json!({}))));
    assert!(settle(&rig, rig.say("Ada, go"), "Deny").await[1].contains("refused"));
    assert_eq!(rig.model.last_request().tools(), ["far_echo", "near_echo"]);
    assert_eq!(audited(&rig), ["allowed near.echo", "executed near.echo", "blocked far.echo"]);
}

#[tokio::test]
async fn a_member_has_the_person_s_rights_and_its_leader_s_limits() {
    let rules = json!([
        { "effect": "allow", "tools": ["workspace.*"], "users": [OPERATOR.to_string()] },
        { "effect": "deny", "tools": ["delete_file"], "bots": ["ada"] },
    ]);
    let members = json!({ "scout": { "model": "mock", "tools": ["workspace"] } });
    let bots = json!({ "ada": { "team": { "members": ["scout"] } } });
    let rig = roomy(json!({ "tool_rules": rules, "members": members, "bots": bots })).await;
    rig.model.script(|request| match request.bot() {
        _ if !request.tool_results().is_empty() => vec![text("hello")],
        "ada" => vec![call("delegate", json!({ "tasks": [{ "member": "scout", "task": "Tidy up." }] }))],
        _ => vec![write("a", ""), call("delete_file", json!({ "path": "a" }))],
    });
    assert_eq!(rig.ask("Ada, go").await, ["ada: hello"]);
    assert_hold(&rig.model.requests()[2].tool_results(), &["Wrote", "denied by rule 2"]);
    assert!(rig.path("data/workspaces/scout/a").exists());
}
