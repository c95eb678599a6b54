//! `greenroom replay`.

use super::*;

async fn printed(rig: &Rig, arguments: &[&str]) -> String {
    let (code, printed, errors) = rig.program.output(arguments).await;
    assert_eq!(code, 0, "{errors}");
    printed
}

async fn replay(rig: &Rig, arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(rig, &[&["replay", "--json"], arguments].concat()).await).unwrap()
}

/// Each as "text: bot was -> would be".
async fn changes(rig: &Rig, arguments: &[&str]) -> Vec<String> {
    let side = |side: &Value| {
        [&side["reason"], &side["text"]].into_iter().find_map(Value::as_str).unwrap_or("absent").to_owned()
    };
    let change = |it: &Value| {
        let [text, bot] = ["text", "bot"].map(|key| it[key].as_str().unwrap());
        format!("{text}: {bot} {} -> {}", side(&it["was"]), side(&it["would_be"]))
    };
    replay(rig, arguments).await["changes"].as_array().unwrap().iter().map(change).collect()
}

fn save_candidate(rig: &Rig, edit: impl FnOnce(&mut Value)) {
    let mut file = rig.file.clone();
    edit(&mut file);
    rig.save("candidate.yaml", format!("{file:#}"));
}

#[tokio::test]
async fn a_candidate_file_shows_what_would_change_and_nothing_is_asked_sent_or_written() {
    let mut rig = plain_fleet().await;
    for (author, text) in
        [(OPERATOR, "Countess, hi"), (STRANGER, "Ada, hi"), (MEMBER, "Bram, hi"), (MEMBER, "Cleo, hi")]
    {
        rig.ask_as(LOBBY, author, text).await;
    }
    rig.ask(format!("<@{ADA}> hi")).await;
    save_candidate(&rig, |file| {
        file["bots"] = json!({ "ada": bot("ada"), "cleo": bot("cleo") });
        file["bots"]["ada"]["aliases"] = json!(["countess"]);
        file["defaults"]["allow"]["users"] = json!(["*"]);
    });
    let expected = [
        "Countess, hi: ada not_addressed -> name",
        "Ada, hi: ada not_allowed -> name",
        "Bram, hi: bram name -> absent",
        "Cleo, hi: cleo absent -> name",
    ];
    assert_eq!(changes(&rig, &["--all"]).await, NOTHING);
    assert_eq!(changes(&rig, &["candidate.yaml"]).await, expected);
    let text = printed(&rig, &["replay", "candidate.yaml"]).await;
    for part in ["#lobby", "was       silent: the author is not in its `allow`", "ada: 2 new answers", "cleo is new"] {
        assert!(text.contains(part), "{text}");
    }

    rig.process().signal(Signal::TERM);
    rig.take_process().wait().await;
    let traces =
        async || (printed(&rig, &["export"]).await, rig.stage.all_messages(LOBBY).len(), rig.model.requests().len());
    let before = traces().await;
    assert_eq!(changes(&rig, &["candidate.yaml"]).await, expected);
    assert_eq!(traces().await, before);
}

#[tokio::test]
async fn a_plugin_of_any_kind_can_be_tried_by_itself() {
    let rig = plain_fleet().await;
    for text in ["Ada, one", "Ada and Bram, two", "Bram, three"] {
        rig.ask_as(LOBBY, MEMBER, text).await;
    }
    let (cooldown, hour) = (plugin("examples/cooldown"), r#"{"seconds": 3600}"#);
    let silenced = ["Ada and Bram, two: ada name -> plugin", "Bram, three: bram name -> plugin"];
    assert_eq!(changes(&rig, &[&cooldown, "--settings", hour]).await, silenced);
    assert_eq!(changes(&rig, &[&cooldown, "--settings", hour, "--bot", "bram"]).await, silenced[1..]);

    let signed = changes(&rig, &[&plugin("examples/sign-off"), "--settings", r#"{"text": "x"}"#, "--bot", "ada"]).await;
    assert_eq!(signed, ["hello: ada hello -> hello\nx"; 2]);
    let spoken = changes(&rig, &[&plugin("fixtures/remembering-speech"), "--bot", "bram"]).await;
    assert_eq!(spoken, ["hello: bram hello -> hello #1", "hello: bram hello -> hello #2"]);

    for (arguments, cause) in [
        (&[&cooldown, "--settings", r#"{"second": 1}"#][..], "unknown field `second`"),
        (&[&cooldown, "--settings", "[]"], "must be a JSON object"),
        (&[&cooldown, "--bot", "zed"], "no bot `zed`"),
        (&["missing.wasm"], "cannot read missing.wasm"),
        (&["missing.yaml"], "missing.yaml has 1 error"),
    ] {
        let (code, _, said) = rig.program.output(&[&["replay"], arguments].concat()).await;
        assert!(code == 1 && said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn an_unchanged_fleet_replays_the_same_from_any_point_though_its_router_remembers() {
    let rig = fleet(json!({ "defaults": after_builtin("router", "examples/round-robin", json!({})) })).await;
    for round in 0..3 {
        assert_eq!(rig.ask("all bots, hi").await, [["ada: hello"], ["bram: hello"]][round % 2]);
    }
    for last in 1..=6 {
        let report = replay(&rig, &["--all", "--last", &last.to_string()]).await;
        assert_eq!((&report["messages"], &report["changes"]), (&json!(last), &json!([])));
    }
}

#[tokio::test]
async fn a_long_recording_is_read_whole_page_by_page() {
    let rig = plain_fleet().await;
    for batch in 0..6 {
        rig.rest_after((0..100).map(|n| rig.say(format!("note {batch} {n}"))).collect::<Vec<_>>()[99]).await;
    }
    let report = replay(&rig, &[]).await;
    assert_eq!((&report["messages"], &report["decisions"]), (&json!(600), &json!(1200)));
}

#[tokio::test]
async fn text_leaves_the_recording_when_it_leaves_discord_and_none_is_kept_when_that_is_off() {
    let mut rig = plain_fleet().await;
    let [edited, deleted] = ["first draft", "regrettable"].map(|text| rig.say(text));
    rig.rest_after(deleted).await;
    assert_eq!(replay(&rig, &[]).await["messages"], 2);
    rig.stage.delete(deleted).unwrap();
    rig.stage.edit(edited, "second draft").unwrap();
    rig.ask("the end").await;
    let stored = printed(&rig, &["export"]).await;
    assert!(stored.contains("second draft") && !stored.contains("first draft") && !stored.contains("regrettable"));

    rig.reconfigure(json!({ "retention": { "traffic": "off" } })).await;
    rig.ask("unrecorded").await;
    assert!(
        !printed(&rig, &["export"]).await.lines().any(|line| line.contains("traffic") && line.contains("unrecorded"))
    );
}
