//! The command line and the open routes.

use super::*;

#[tokio::test]
async fn check_reports_every_error_at_once_with_plugins_and_without_the_token() {
    let rig = Rig::prepare(BINARY, json!({})).await;
    assert_eq!(
        rig.program.output(&["check"]).await,
        (0, "fleet.yaml is valid: 2 bots, 0 warnings\n".into(), String::new())
    );

    let pasted = format!("{}.{}.{}", "MTAwMDAwMDAwMDAwMDAwMDAx", "GabcDE", "f".repeat(38));
    rig.save("notes.wasm", "not a component");
    rig.save("bad.yaml", format!("bots:\n  ada:\n    token_env: {pasted}\n    alias: [x]\n    model: gone\n    plugins: {{ router: notes.wasm }}\n"));
    let (code, _, errors) = rig.program.output(&["check", "-c", "bad.yaml"]).await;
    assert!(code == 1 && errors.contains("did you mean `aliases`?") && !errors.contains("GabcDE"), "{errors}");
    let (code, report, _) = rig.program.output(&["-c", "bad.yaml", "check", "--json"]).await;
    let report: Value = serde_json::from_str(&report).unwrap();
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    assert_eq!((code, errors.map(|error| error["line"].as_u64().unwrap()).collect::<Vec<_>>()), (1, vec![3, 4, 5, 6]));
}

#[tokio::test]
async fn the_repositorys_own_fleet_is_valid() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fleet.yaml");
    let (code, summary, errors) = Program::new(BINARY).output(&["check", "-c", file]).await;
    assert!(code == 0 && summary.contains("3 bots"), "{summary}{errors}");
}

#[tokio::test]
async fn failures_exit_with_1_and_wrong_usage_with_2() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    let refusal = async |rig: &Rig, arguments: &[&str], code, words: &str| {
        let (actual, _, errors) = rig.program.output(arguments).await;
        assert!(actual == code && errors.contains(words), "{arguments:?} gave {actual}: {errors}");
    };
    refusal(&rig, &["dance"], 2, "Usage").await;
    refusal(&rig, &["run", "-c", "absent.yaml"], 1, "absent.yaml").await;
    refusal(&rig, &["status"], 1, "no fleet is running").await;
    rig.start().await;
    refusal(&rig, &["run"], 1, "another process is using").await;
    rig.save(
        "twin.yaml",
        rig.file.to_string().replace("127.0.0.1:0\"", &format!("{}\", \"data_dir\": \"twin\"", rig.process().address)),
    );
    refusal(&rig, &["run", "-c", "twin.yaml"], 1, "change `listen`").await;
    refusal(&rig, &["status", "-c", "twin.yaml"], 1, "admin token").await;
    std::fs::remove_file(rig.path(".env")).unwrap();
    refusal(&rig, &["run"], 1, "ADA_TOKEN").await;
}

#[tokio::test]
async fn status_shows_the_live_tree() {
    let mut rig = plain_fleet().await;
    rig.reconfigure(json!({ "listen": rig.process().address })).await;
    rig.ask("Ada, hi").await;
    let (code, tree, _) = rig.program.output(&["status"]).await;
    assert!(code == 0 && tree.starts_with("ready, generation 2, 2 of 2 bots connected"), "{tree}");
    assert!(
        ["│ └ channel lobby", "│ │ └ gateway ada", "`listen` needs a restart"].iter().all(|part| tree.contains(part)),
        "{tree}"
    );
    let status: Value = serde_json::from_str(&rig.program.output(&["status", "--json"]).await.1).unwrap();
    assert_eq!(status["tree"]["kind"], "root");
}

#[tokio::test]
async fn the_open_routes_have_every_metric_and_no_text_and_the_api_needs_its_token() {
    let rig = plain_fleet().await;
    let thread = rig.stage.next_id();
    rig.stage.add_thread(LOBBY, thread, "private-topic", OPERATOR).unwrap();
    rig.ask_as(thread, OPERATOR, "Ada, a private-question").await;
    let (_, page) = rig.process().get("/metrics").await;
    for series in [
        r#"greenroom_actor_up{kind="channel",name="lobby"} 1"#,
        r#"greenroom_actor_restarts_total{kind="bot",name="ada"} 0"#,
        r#"greenroom_actor_mailbox_depth{kind="outbox",name="ada"} 0"#,
        r#"greenroom_bot_connected{bot="bram"} 1"#,
        r#"greenroom_decisions_total{bot="ada",verdict="answer",reason="name"} 1"#,
        "greenroom_config_generation 1",
        r#"greenroom_reloads_total{result="ok"} 0"#,
        r#"greenroom_plugin_call_seconds_bucket{plugin="builtin-router",le="+Inf"}"#,
        r#"greenroom_plugin_failures_total{plugin="builtin-router"} 0"#,
        r#"greenroom_turn_stage_seconds_count{bot="ada",stage="model"} 1"#,
    ] {
        assert!(page.contains(series), "{series} is missing from\n{page}");
    }
    assert!(!page.contains("private") && !page.contains(&thread.to_string()));
    for (route, status) in [("/healthz", 200), ("/readyz", 200), ("/api/status", 401), ("/api/anything", 401)] {
        assert_eq!(rig.process().get(route).await.0, status, "{route}");
    }
}

#[tokio::test]
async fn a_rehearsal_needs_no_tokens_and_shows_who_answered_and_why_the_others_did_not() {
    let rig =
        Rig::prepare(BINARY, json!({ "operators": null, "channels": { "study": { "mode": "home", "bot": "bram" } } }))
            .await;
    std::fs::remove_file(rig.path(".env")).unwrap();
    rig.model
        .script(|request| vec![text(if request.bot() == "ada" { "@Bram what is your view?" } else { "Tabs\u{1b}." })]);
    let script = ["@ada tabs or spaces?", "/join study", "and here?", "stop"].map(|line| ["--say", line]).concat();
    let (code, transcript, errors) = rig.program.output(&[&["rehearse"], &script[..]].concat()).await;
    let expected = [
        "Operator: @ada tabs or spaces?",
        "  Bram stays silent: it was not addressed",
        "Ada: @Bram what is your view?",
        "Bram: Tabs.",
        "Operator: /join study",
        "  you are in #study",
        "Operator: and here?",
        "  Ada stays silent: it was not addressed",
        "Bram: Tabs.",
        "Operator: stop",
        "  Ada stays silent: the message is a stop",
        "  Bram stays silent: the message is a stop",
    ];
    let lines: Vec<&str> = transcript.lines().skip(2).map(|line| line.split(" (").next().unwrap()).collect();
    assert_eq!((code, lines), (0, expected.to_vec()), "{errors}");
    assert!(!rig.path("data").exists() && rig.stage.stats(ADA).identifies == 0);

    rig.model.always([text("Hello.")]);
    let asked = rig.model.requests().len();
    let (code, _, errors) = rig.program.output(&["rehearse", "--say", "Ada, hi", "--say", "/regenerate"]).await;
    assert_eq!((code, rig.model.requests().len()), (0, asked + 2), "{errors}");

    rig.model.always([Piece::Status(500)]);
    let (code, transcript, _) = rig.program.output(&["rehearse", "--say", "Ada, hi"]).await;
    assert!(code == 1 && transcript.contains("Ada failed: model mock"), "{transcript}");
}
