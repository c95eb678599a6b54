//! Every silence can be explained, with the fleet running or stopped.

use super::{
    control::{printed, reported, says, shut_down},
    *,
};

/// Checks Ada's state, and that the advice for her holds `change`. Returns her entry.
async fn check(rig: &Rig, message: u64, state: &str, change: &str) -> Value {
    let account = reported(rig, &["why", &message.to_string()]).await;
    let ada = account["bots"].as_array().unwrap().iter().find(|entry| entry["bot"] == "ada").unwrap();
    assert!(ada["state"] == state && ada["change"].as_str().unwrap().contains(change), "{account:#}");
    ada.clone()
}

async fn said(rig: &Rig, channel: u64, author: u64, text: &str) -> u64 {
    let message = rig.stage.say(channel, author, text).unwrap();
    rig.rest_after(message).await;
    message
}

#[tokio::test]
async fn each_gate_gives_its_own_reason_and_the_change_with_real_ids_running_or_stopped() {
    let ada = json!({
        "channels": ["lobby"],
        "deny": { "users": [MEMBER.to_string()] },
        "rules": [{ "contains": ["spoiler"], "action": "ignore" }],
    });
    let mut rig = fleet(json!({ "bots": { "ada": ada } })).await;
    let mut asked = Vec::new();
    for (channel, author, text, reason, change) in [
        (LOBBY, STRANGER, "Ada, hi", "not_allowed", format!("add \"{STRANGER}\" to `bots.ada.allow.users`")),
        (LOBBY, MEMBER, "Ada, hi", "denied", format!("take \"{MEMBER}\" out of `bots.ada.deny.users`")),
        (STUDY, OPERATOR, "Ada, hi", "other_channel", "add study to `bots.ada.channels`".into()),
        (ATTIC, OPERATOR, "Ada, hi", "other_channel", format!("declare `NAME: \"{ATTIC}\"` under `channels`")),
        (LOBBY, OUTSIDE_BOT, "Ada, hi", "bots_not_allowed", format!("add \"{OUTSIDE_BOT}\" to `bots.ada.allow.users`")),
        (LOBBY, OPERATOR, "nice weather", "not_addressed", "set `channels.lobby.mode: home` with `bot: ada`".into()),
        (LOBBY, OPERATOR, "Ada, a spoiler", "rule", "`bots.ada.rules`".into()),
    ] {
        asked.push((said(&rig, channel, author, text).await, reason, change));
    }
    for is_running in [true, false] {
        for (message, reason, change) in &asked {
            assert_eq!(check(&rig, *message, "dropped", change).await["reason"], *reason);
        }
        check(&rig, rig.stage.next_id(), "never_seen", "View Channel").await;
        if is_running {
            shut_down(&mut rig).await;
        }
    }
}

#[tokio::test]
async fn a_turns_endings_are_told_apart() {
    let mut rig = plain_fleet().await;
    rig.model.always([Piece::Gate("go"), text("hello")]);
    let answered = rig.say("Ada, hi");
    rig.model.asked(1).await;
    check(&rig, answered, "answering", "action: ignore").await;
    rig.model.open("go");
    rig.rest().await;
    let reply = rig.posted(LOBBY, |post| post.author == ADA).await.id;

    rig.model.always([text("NO_REPLY")]);
    let passed = said(&rig, LOBBY, OPERATOR, "Ada, anything?").await;
    rig.model.always([Piece::Status(400)]);
    let failed = said(&rig, LOBBY, OPERATOR, "Ada, and now?").await;
    rig.model.always([text("hello")]);
    rig.stage.deny_sending(STUDY, ADA).unwrap();
    let refused = said(&rig, STUDY, OPERATOR, "Ada, here?").await;
    printed(&rig, &["pause", "ada"]).await;
    let paused = said(&rig, LOBBY, OPERATOR, "Ada, still?").await;
    rig.crash().await;

    assert_eq!(check(&rig, answered, "answered", "action: ignore").await["replies"], json!([reply.to_string()]));
    check(&rig, passed, "model_silent", "`bots.ada.persona`").await;
    check(&rig, failed, "failed", "`models.mock`").await;
    check(&rig, refused, "send_failed", &format!("channel \"{STUDY}\"")).await;
    check(&rig, paused, "dropped", "greenroom resume ada").await;
    says(&rig, &["why", &passed.to_string()], &["ada: model chose silence", "bram: dropped"]).await;
    says(&rig, &["why", &refused.to_string()], &["ada: send failed"]).await;
    says(&rig, &["why", &reply.to_string()], &["This fleet sent it"]).await;
}

#[tokio::test]
async fn the_rule_that_it_suggests_does_what_it_says() {
    let rig = fleet(json!({ "bots": { "ada": { "rules": [] } } })).await;
    let closure = said(&rig, LOBBY, MEMBER, "Ada, thanks").await;
    let entry = check(&rig, closure, "dropped", "action: answer").await;
    let rule = entry["change"].as_str().unwrap().split('`').nth(1).unwrap();
    let file = rig.file.to_string().replace(r#""rules":[]"#, &format!(r#""rules": [{rule}]"#));
    assert_eq!(rig.reloading(|rig| rig.save("fleet.yaml", file)).await["message"], "reloaded");
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, thanks").await, ["ada: hello"]);
}

#[tokio::test]
async fn it_names_the_plugin_or_the_budget_that_decided() {
    let failing =
        json!({ "path": plugin("fixtures/misbehaving-router"), "settings": { "do": "trap", "when": "banana" } });
    let ada = json!({ "plugins": { "router": ["builtin", failing] }, "budget": { "tokens_per_day": 5000 } });
    let rig = fleet(json!({ "bots": { "ada": ada } })).await;
    let trapped = said(&rig, LOBBY, OPERATOR, "Ada, banana?").await;
    let entry = check(&rig, trapped, "dropped", "`bots.ada.plugins.router`").await;
    assert_eq!(entry["decided_by"], "plugin misbehaving-router");

    rig.model.always([text("hello"), Piece::Usage(4000, 1000)]);
    rig.ask("Ada, hi").await;
    let over = said(&rig, LOBBY, OPERATOR, "Ada, again").await;
    check(&rig, over, "dropped", "raise `bots.ada.budget.tokens_per_day`").await;
}

#[tokio::test]
async fn it_takes_a_link_or_a_pair_and_tells_who_never_saw_it_and_what_may_have_been_pruned() {
    let mut rig = plain_fleet().await;
    let message = said(&rig, LOBBY, OPERATOR, "Ada, hi").await;
    rig.reconfigure(json!({ "bots": { "cleo": bot("cleo") } })).await;
    let whereabouts = format!("from user {OPERATOR}, in channel {LOBBY} (lobby), on server {SERVER}");
    for given in [format!("https://discord.com/channels/{SERVER}/{LOBBY}/{message}"), format!("{LOBBY}-{message}")] {
        says(&rig, &["why", &given], &[&whereabouts, "ada: answered", "bram: dropped", "cleo: never seen"]).await;
    }
    says(&rig, &["why", "175928847299117063"], &["never seen", "older than `retention.decisions`"]).await;
    let (code, _, errors) =
        rig.program.output(&["why", &format!("https://discord.com/channels/{SERVER}/{LOBBY}")]).await;
    assert!(code == 2 && errors.contains("a channel's link"), "{errors}");

    rig.reloading(|rig| rig.save("fleet.yaml", "bots: [")).await;
    says(&rig, &["why", &message.to_string()], &["ada: answered", "file is invalid"]).await;
}
