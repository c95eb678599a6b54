//! Changes take effect while the bots talk.

use super::*;

fn connections(rig: &Rig, bot: u64) -> u32 {
    rig.stage.stats(bot).identifies + rig.stage.stats(bot).resumes
}

fn sign_off(text: &str) -> Value {
    json!({ "persona": ["builtin", { "path": plugin("examples/sign-off"), "settings": { "text": text } }] })
}

async fn connected(rig: &Rig, key: &str) {
    let series = format!(r#"greenroom_bot_connected{{bot="{key}"}}"#);
    until("the bot has connected", async || rig.process().metric(&series).await == Some(1.0)).await;
}

#[tokio::test]
async fn a_bot_a_channel_and_a_plugin_are_added_while_another_bot_streams() {
    let mut rig = fleet(json!({ "bots": { "bram": null } })).await;
    rig.model.always(held_halfway());
    let asked = rig.say("Ada, go on");
    shows_first_part(&rig).await;
    let channels = json!({ "attic": { "id": ATTIC.to_string() } });
    rig.reconfigure(json!({ "bots": { "bram": bot("bram") }, "channels": channels, "defaults": { "plugins": sign_off("Cheers.") } })).await;
    connected(&rig, "bram").await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: First part. Second part."], "a turn keeps its generation");

    let replies = rig.ask_as(ATTIC, OPERATOR, "Ada and Bram, hi").await;
    assert!(replies.len() == 2 && replies.iter().all(|reply| reply.ends_with("Cheers.")), "{replies:?}");
    assert_eq!(connections(&rig, ADA), 1);
    assert_eq!(rig.process().metric("greenroom_config_generation").await, Some(2.0));
}

#[tokio::test]
async fn a_bad_change_leaves_the_old_generation_running_and_says_why() {
    let rig = plain_fleet().await;
    let good = format!("{:#}", rig.file);
    let with_plugin = good.replacen(r#""allow""#, r#""plugins": {"router": "fleet.yaml"}, "allow""#, 1);
    let bad = [
        (good.replace("\"operators\"", "\"operaters\""), "did you mean `operators`"),
        (String::new(), "empty"),
        (with_plugin, "WebAssembly"),
    ];
    for (errors, (contents, why)) in (1..).zip(bad) {
        let entry = rig.reloading(|rig| rig.save("fleet.yaml", contents)).await;
        assert!(entry["message"].as_str().unwrap().contains(why), "{entry}");
        assert!(rig.process().api("/api/status").await["rejected_reload"].as_str().unwrap().contains(why));
        assert_eq!(rig.process().metric(r#"greenroom_reloads_total{result="error"}"#).await, Some(f64::from(errors)));
        assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    }
    alert(&rig, "rejected").await;
    assert_eq!(rig.reloading(|rig| rig.save("fleet.yaml", good)).await["generation"], 2);
    assert_eq!(rig.process().api("/api/status").await["rejected_reload"], Value::Null);
}

#[tokio::test]
async fn a_persona_file_is_followed_through_a_swapped_symlink() {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": { "persona_file": "current/ada.md" } } })).await;
    for (version, persona) in [("one", "You are calm."), ("two", "You are wild.")] {
        std::fs::create_dir(rig.path(version)).unwrap();
        rig.save(&format!("{version}/ada.md"), persona);
    }
    let point_at = |rig: &Rig, version| {
        std::os::unix::fs::symlink(version, rig.path("next")).unwrap();
        std::fs::rename(rig.path("next"), rig.path("current")).unwrap();
    };
    point_at(&rig, "one");
    rig.start().await;
    let persona_is = async |expected: &str| {
        rig.ask("Ada, hi").await;
        assert!(rig.model.last_request().system().starts_with(expected));
    };
    persona_is("You are calm.").await;
    rig.reloading(|rig| std::fs::write(rig.path("one/ada.md"), "You are terse.").unwrap()).await;
    persona_is("You are terse.").await;
    rig.reloading(|rig| point_at(rig, "two")).await;
    persona_is("You are wild.").await;
}

#[tokio::test]
async fn a_plugin_that_a_rejected_change_named_is_taken_up_when_it_appears_and_when_it_changes() {
    let mut rig = plain_fleet().await;
    let drop_in = |rig: &Rig, name| rig.save("policy.wasm", std::fs::read(plugin(name)).unwrap());
    rig.file["defaults"]["plugins"] =
        json!({ "persona": ["builtin", { "path": "policy.wasm", "settings": { "text": "Cheers." } }] });
    assert_ne!(rig.reloading(|rig| rig.save("fleet.yaml", rig.file.to_string())).await["message"], "reloaded");
    assert_eq!(rig.reloading(|rig| drop_in(rig, "examples/sign-off")).await["message"], "reloaded");
    assert!(rig.ask("Ada, hi").await[0].ends_with("Cheers."));
    assert!(rig.process().metric(r#"greenroom_plugin_call_seconds_count{plugin="policy"}"#).await > Some(0.0));
    rig.reloading(|rig| drop_in(rig, "fixtures/misbehaving-persona")).await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
}

#[tokio::test]
async fn a_new_token_reconnects_that_bot_alone() {
    let rig = plain_fleet().await;
    let renewed = std::fs::read_to_string(rig.path(".env")).unwrap().replace(&token("bram"), "a-renewed-token");
    rig.stage.set_token(BRAM, "a-renewed-token").unwrap();
    rig.reloading(|rig| rig.save(".env", renewed)).await;
    connected(&rig, "bram").await;
    assert_eq!(rig.ask("Bram, hi").await, ["bram: hello"]);
    assert_eq!(connections(&rig, ADA), 1);
}

#[tokio::test]
async fn a_reply_is_finished_through_a_new_login() {
    let mut rig = plain_fleet().await;
    rig.model.always(held_halfway());
    let asked = rig.say("Bram, go on");
    shows_first_part(&rig).await;
    rig.reconfigure(json!({ "bots": { "bram": { "message_content": false } } })).await;
    connected(&rig, "bram").await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["bram: First part. Second part."]);
    assert_eq!([connections(&rig, ADA), connections(&rig, BRAM)], [1, 2]);
}

#[tokio::test]
async fn a_removed_bot_logs_out_and_leaves_the_metrics() {
    let mut rig = plain_fleet().await;
    rig.reconfigure(json!({ "bots": { "bram": null } })).await;
    rig.stage.wait_until(DEADLINE, |stage| !stage.is_connected(BRAM)).await.unwrap();
    let mentions_bram = async || rig.process().get("/metrics").await.1.contains("bram");
    until("Bram's series are gone", async || !mentions_bram().await).await;
    assert_eq!(rig.ask("all bots, hi").await, ["ada: hello"]);
}

#[tokio::test]
async fn access_that_is_revoked_in_mid_turn_is_checked_again() {
    let mut rig = plain_fleet().await;
    rig.model.always([Piece::Gate("never")]);
    let asked = rig.stage.say(LOBBY, MEMBER, "Ada, hi").unwrap();
    rig.model.asked(1).await;
    rig.reconfigure(json!({ "defaults": { "allow": { "users": [] } } })).await;
    rig.rest().await;
    assert_eq!(rig.reason(asked, "ada").await, "access_revoked");
}

#[tokio::test]
async fn sighup_reloads_and_a_key_that_needs_a_restart_says_so() {
    let mut rig = plain_fleet().await;
    assert_eq!(rig.reloading(|rig| rig.process().signal(Signal::HUP)).await["generation"], 2);
    rig.reconfigure(json!({ "data_dir": "elsewhere" })).await;
    rig.process().logged(|entry| entry["message"].as_str().unwrap().contains("`data_dir` needs a restart")).await;
    rig.reconfigure(json!({ "timezone": "Europe/Oslo" })).await;
    assert_eq!(rig.process().api("/api/status").await["needs_restart"], json!(["data_dir"]));
    assert_eq!([connections(&rig, ADA), connections(&rig, BRAM)], [1, 1]);
}
