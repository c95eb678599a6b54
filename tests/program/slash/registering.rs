//! One bot has the commands, and Discord hears of them only when something changes.

use super::*;

fn registrations(rig: &Rig) -> [usize; 2] {
    [ADA, BRAM].map(|bot| rig.stage.requests(bot, Route::PutCommands))
}

async fn stop(rig: &mut Rig) {
    rig.process().signal(Signal::TERM);
    assert!(rig.take_process().wait().await.success());
}

async fn logged(rig: &Rig, words: &str, bot: &str) {
    rig.process().logged(|entry| entry["message"].to_string().contains(words) && entry["bot"] == bot).await;
}

#[tokio::test]
async fn they_are_registered_once_and_move_with_the_file() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.stage.fail(ADA, Route::PutCommands, Failure::LoseResponse, 1).unwrap();
    rig.start().await;
    logged(&rig, "registered the slash commands", "ada").await;
    rig.reconfigure(json!({ "timezone": "Europe/Oslo" })).await;
    stop(&mut rig).await;
    rig.start().await;
    says(tell(&rig, "/status").await, "Connected: 2 of 2");
    assert_eq!(registrations(&rig), [2, 0], "the one that was lost, and its repeat");

    stop(&mut rig).await;
    merge(&mut rig.file, json!({ "slash": { "bot": "bram" } }));
    rig.save("fleet.yaml", rig.file.to_string());
    rig.start().await;
    held_by(&rig, BRAM).await;
    rig.reconfigure(json!({ "slash": null, "bots": { "bram": null } })).await;
    held_by(&rig, ADA).await;
    rig.reconfigure(json!({ "slash": "off" })).await;
    held_by(&rig, 0).await;
    assert_eq!(registrations(&rig), [5, 2]);
}

#[tokio::test]
async fn another_bot_takes_them_from_one_that_is_parked_and_can_restart_it() {
    let rig = commanded(json!({ "bots": { "ada": { "restart": "never" } } })).await;
    rig.process().kill_actor("gateway", "ada").await;
    held_by(&rig, BRAM).await;
    says(tell(&rig, "/status").await, "`ada`: **parked**");
    says(tell(&rig, "/restart ada").await, "is connected");
    says(tell(&rig, "/status").await, "Connected: 2 of 2");
    assert_eq!(registrations(&rig), [2, 1], "they do not move back");
}

#[tokio::test]
async fn an_applications_other_commands_stay() {
    let mut rig = Rig::prepare(BINARY, json!({ "slash": "off" })).await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let put = client.put(format!("{}/api/v10/applications/{ADA}/commands", rig.stage.api_url()));
    let put = put.header("authorization", format!("Bot {}", token("ada")));
    put.json(&json!([{ "name": "roll", "description": "Dice" }])).send().await.unwrap().error_for_status().unwrap();
    rig.start().await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    assert_eq!(rig.stage.requests(ADA, Route::GetCommands), 0, "off asks Discord nothing");

    rig.reconfigure(json!({ "slash": "on" })).await;
    logged(&rig, "registered the slash commands", "ada").await;
    assert_eq!(rig.stage.commands(ADA)[..2], ["roll", "status"]);
    rig.reconfigure(json!({ "slash": "off" })).await;
    logged(&rig, "removed the slash commands", "ada").await;
    assert_eq!(rig.stage.commands(ADA), ["roll"]);
}
