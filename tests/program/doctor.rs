//! `greenroom doctor`, against the stage.

mod services;

use std::{collections::BTreeMap, fs, os::unix::fs::PermissionsExt, path::Path};

use greenroom_stage::{Bot, Permission};

use super::*;

struct Report(Value);

impl Report {
    async fn of(rig: &Rig) -> Self {
        Self::with(rig, &[], &[]).await
    }

    async fn with(rig: &Rig, flags: &[&str], env: &[(&str, &str)]) -> Self {
        let mut command = rig.program.command(&[&["doctor", "--json"], flags].concat());
        let output = tokio::time::timeout(DEADLINE * 4, command.envs(env.iter().copied()).output()).await;
        let output = output.unwrap().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(output.status.code(), Some((report["failures"] != 0).into()));
        assert!(report["ok"] == output.status.success() && !report.to_string().contains("stage-token"));
        Self(report)
    }

    /// Each as "check subject: message → remedy".
    fn lines(&self, verdict: &str) -> Vec<String> {
        let line = |it: &Value| {
            let [check, subject, message, remedy] =
                ["check", "subject", "message", "remedy"].map(|key| it[key].as_str().unwrap_or_default());
            format!("{check} {subject}: {message} → {remedy}")
        };
        self.0["findings"].as_array().unwrap().iter().filter(|it| it["verdict"] == verdict).map(line).collect()
    }

    /// Each of `expected` is pieces of one finding.
    #[track_caller]
    fn has(&self, verdict: &str, expected: &[&[&str]]) {
        let lines = self.lines(verdict);
        for pieces in expected {
            let is_it = |line: &String| pieces.iter().all(|piece| line.contains(piece));
            assert!(lines.iter().any(is_it), "no {pieces:?} in {lines:#?}");
        }
    }

    #[track_caller]
    fn has_only(&self, verdict: &str, expected: &[&[&str]]) {
        self.has(verdict, expected);
        assert_eq!(self.lines(verdict).len(), expected.len(), "{:#?}", self.lines(verdict));
    }
}

async fn prepare(patch: Value) -> Rig {
    let rig = Rig::prepare(BINARY, patch).await;
    set_env_mode(&rig, 0o600);
    rig
}

fn set_env_mode(rig: &Rig, mode: u32) {
    fs::set_permissions(rig.path(".env"), fs::Permissions::from_mode(mode)).unwrap();
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let read = |path: std::path::PathBuf| match path.is_dir() {
        true => contents(&path).into_iter().chain([(path.display().to_string(), Vec::new())]).collect(),
        false => vec![(path.display().to_string(), fs::read(&path).unwrap())],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[tokio::test]
async fn it_spends_no_identify_and_changes_nothing_of_a_new_a_running_or_a_stopped_fleet() {
    let mut rig = prepare(json!({})).await;
    let logins = |rig: &Rig| [ADA, BRAM].map(|bot| rig.stage.stats(bot)).map(|it| (it.identifies, it.resumes));
    let before = contents(&rig.path(""));
    let report = Report::of(&rig).await;
    report.has_only("failure", &[]);
    report.has_only("warning", &[]);
    let sound: [&[&str]; 7] = [
        &["tokens bots.ada", "ADA_TOKEN is ada-account", "1000 of 1000 logins"],
        &["intents bots.bram", "is on"],
        &["membership bots.ada", "Home"],
        &["permissions bots.bram", "lobby, study, ops"],
        &["models models.mock", "answers"],
        &["plugins", "builtin"],
        &["store", "none yet"],
    ];
    report.has("ok", &sound);
    assert_eq!((contents(&rig.path("")), logins(&rig)), (before, [(0, 0); 2]));
    assert!(rig.model.requests().is_empty() && rig.stage.all_messages(LOBBY).is_empty());

    rig.start().await;
    assert_eq!(rig.program.output(&["pause", "bram"]).await.0, 0);
    let report = Report::of(&rig).await;
    report.has("ok", &[&["store", "the running fleet"], &["process", "2 of 2 connected"], &["999 of 1000 logins"]]);
    report.has_only("warning", &[&["bots.bram", "greenroom resume bram"]]);
    assert_eq!((rig.ask("Ada, hi").await, logins(&rig)), (vec!["ada: hello".to_owned()], [(1, 0); 2]));

    rig.stage.close_socket(ADA, 4014).unwrap();
    until("Ada is parked", async || rig.process().api("/api/status").await["bots"][0]["parked"].is_string()).await;
    Report::of(&rig).await.has_only("failure", &[&["process bots.ada", "Message Content", "greenroom restart ada"]]);

    rig.crash().await;
    let before = contents(&rig.path(""));
    let report = Report::of(&rig).await;
    report.has("ok", &[&["store", "is sound"], &["process", "not running"]]);
    report.has_only("warning", &[&["bots.bram", "greenroom resume bram"]]);
    assert!(contents(&rig.path("")) == before);

    fs::write(rig.path("data/store/db"), "").unwrap();
    Report::of(&rig).await.has_only("failure", &[&["store data_dir", "data/store", "is empty"]]);
}

#[tokio::test]
async fn each_fault_of_an_account_names_its_variable_or_its_portal_setting() {
    let bots = json!({ "cleo": bot("cleo"), "dev": bot("dev"), "eli": bot("eli"), "fay": bot("fay") });
    let rig = prepare(json!({ "bots": bots })).await;
    rig.stage.set_token(ADA, "another-token").unwrap();
    rig.stage.grant_message_content(BRAM, false).unwrap();
    rig.stage.leave(SERVER, CLEO).unwrap();
    rig.stage.set_session_starts(CLEO + 1, 2).unwrap();
    set_env_mode(&rig, 0o644);
    let invitation = format!("authorize?client_id={CLEO}&scope=bot+applications.commands");
    let failures: [&[&str]; 5] = [
        &["tokens bots.ada", "rejected the token in ADA_TOKEN", "Reset Token"],
        &[
            "intents bots.bram",
            "Message Content Intent",
            &format!("applications/{BRAM}/bot"),
            "bots.bram.message_content",
        ],
        &["membership bots.cleo", "in no server", &invitation],
        &["tokens bots.dev", "2 of 1000 logins", "uses DEV_TOKEN"],
        &["tokens bots.fay.token_env", "FAY_TOKEN", "is not set", ".env"],
    ];
    let report = Report::of(&rig).await;
    report.has_only("failure", &failures);
    report.has("ok", &[&["permissions bots.eli"]]);
    report.has_only("warning", &[&[".env", "chmod 600"]]);
}

#[tokio::test]
async fn permissions_are_the_effective_ones_and_those_that_the_settings_need() {
    const ROLE: u64 = 700;
    let (thread, abroad, nowhere) = (ATTIC + 10, ATTIC + 11, ATTIC + 12);
    let channels = json!({
        "study": { "auto_thread": true },
        "thread": thread.to_string(),
        "abroad": abroad.to_string(),
        "nowhere": nowhere.to_string(),
    });
    let cleo =
        json!({ "token_env": "CLEO_TOKEN", "channels": ["lobby"], "adult": true, "allow": { "roles": ["701"] } });
    let operators = [OPERATOR.to_string(), "42".into()];
    let rig = prepare(json!({ "operators": operators, "channels": channels, "bots": { "cleo": cleo } })).await;
    let stage = &rig.stage;
    stage.add_thread(ATTIC, thread, "thread", OPERATOR).unwrap();
    stage.add_server(SERVER + 1, "Abroad").unwrap();
    stage.add_text_channel(SERVER + 1, abroad, "abroad").unwrap();
    stage.join(SERVER + 1, ADA).unwrap();
    // A role gives Ada back what @everyone is denied.
    stage.add_role(SERVER, ROLE, "trusted").unwrap();
    stage.set_roles(SERVER, ADA, &[ROLE]).unwrap();
    stage.deny(STUDY, SERVER, &[Permission::Send, Permission::CreateThreads]).unwrap();
    stage.allow(STUDY, ROLE, &[Permission::Send, Permission::CreateThreads]).unwrap();
    stage.deny(LOBBY, ADA, &[Permission::React, Permission::CreateThreads, Permission::AttachFiles]).unwrap();
    stage.deny(ATTIC, BRAM, &[Permission::SendInThreads]).unwrap();
    stage.hide(OPS, BRAM).unwrap();
    let failures: [&[&str]; 5] = [
        &["permissions channels.nowhere", "no channel", "Copy Channel ID"],
        &["bots.bram: it lacks Send Messages, Create Public Threads in study", "Edit Channel → Permissions"],
        &["bots.bram: it lacks View Channel in ops"],
        &["bots.bram: it lacks Send Messages in Threads in thread"],
        &["membership bots.bram", "not in Abroad, which has abroad", "bots.bram.channels", "authorize?client_id"],
    ];
    let warnings: [&[&str]; 4] = [
        &["bots.ada: it lacks Add Reactions in lobby"],
        &["bots.cleo", "Age-Restricted Channel"],
        &["bots.cleo.allow.roles", "701"],
        &["operators: 42 is in none"],
    ];
    let report = Report::of(&rig).await;
    report.has_only("failure", &failures);
    report.has_only("warning", &warnings);
    report.has("ok", &[&["bots.ada", "needs in study, ops, thread, abroad"]]);
}

#[tokio::test]
async fn with_no_channels_declared_a_bot_must_be_able_to_answer_somewhere() {
    let rig = prepare(json!({ "channels": null })).await;
    for channel in [LOBBY, STUDY, OPS] {
        rig.stage.hide(channel, BRAM).unwrap();
    }
    rig.stage.deny(ATTIC, SERVER, &[Permission::Send]).unwrap();
    let report = Report::of(&rig).await;
    report.has_only("failure", &[&["bots.bram", "no channel in which it can answer"]]);
    report.has("warning", &[&["bots.ada: it lacks Send Messages in #attic"]]);
    report.has("ok", &[&["bots.ada: it can answer in #lobby, #study, #ops →"]]);
}

#[tokio::test]
async fn hundreds_of_bots_give_a_short_report_that_shows_where_they_differ() {
    let keys: Vec<_> = (0..200).map(|number| format!("bot{number}")).collect();
    let mut bots = Value::from_iter(keys.iter().map(|key| (key, json!({ "token_env": token_env(key) }))));
    merge(&mut bots, json!({ "bot7": { "tools": ["memory"], "model_settings": { "vision": true } } }));
    let rig = prepare(json!({ "bots": bots })).await;
    for (key, id) in keys.iter().zip(CLEO + 100..) {
        rig.stage.add_bot(Bot::new(id, key, token(key))).unwrap();
        rig.stage.join(SERVER, id).unwrap();
    }
    let keys = keys.iter().map(String::as_str).chain(["ada", "bram"]);
    rig.save(".env", keys.map(|key| format!("{}={}\n", token_env(key), token(key))).collect::<String>());
    set_env_mode(&rig, 0o600);
    rig.stage.deny(STUDY, SERVER, &[Permission::Send]).unwrap();

    let (code, text, _) = rig.program.output(&["doctor"]).await;
    let (_, findings) = text.split_once("Where the bots differ").unwrap_or_else(|| panic!("{text}"));
    assert!(
        code == 1 && findings.lines().count() < 60 && findings.ends_with("202 failures and 0 warnings\n"),
        "{findings}"
    );
    for words in ["bot7: memory\n", "bot7: true\n", "and 190 more: it lacks Send Messages in study\n"] {
        assert_eq!(findings.matches(words).count(), 1, "{words} in {findings}");
    }
    assert!(text.contains("answers to bot199; token in BOT199_TOKEN"));

    let Report(report) = Report::with(&rig, &["--bot", "bot7", "--bot", "ada"], &[]).await;
    let differing: Vec<_> = report["differences"].as_array().unwrap().iter().map(|it| &it["setting"]).collect();
    assert_eq!((differing, &report["failures"]), (vec![&json!("tools"), &json!("vision")], &json!(2)));
    let allowed = format!("operators, user {MEMBER}, bots fleet, dms listed");
    assert!(report["bots"][1]["bot"] == "bot7" && report["bots"][1]["settings"]["allow"] == allowed, "{report}");
}
