//! Slash commands, typed on the stage.

mod context;
mod registering;
mod settings;

use super::*;

const REFUSED: &str = "only an operator can use this command";

/// Returns once `bot` has the commands, and no other bot does.
pub async fn held_by(rig: &Rig, bot: u64) {
    let is_alone =
        |stage: &greenroom_stage::Stage| BOTS.iter().all(|(_, id)| stage.commands(*id).is_empty() != (*id == bot));
    rig.stage.wait_until(DEADLINE, is_alone).await.unwrap();
}

async fn commanded(patch: Value) -> Rig {
    let rig = fleet(patch).await;
    held_by(&rig, ADA).await;
    rig
}

/// Every answer is checked to be ephemeral, and to ping nobody.
async fn tell_as(rig: &Rig, channel: u64, person: u64, line: &str) -> String {
    let answer = rig.stage.command(channel, person, line).await.unwrap();
    assert!(answer.is_ephemeral && answer.pings == Default::default(), "{answer:?}");
    answer.text
}

pub async fn tell(rig: &Rig, line: &str) -> String {
    tell_as(rig, LOBBY, OPERATOR, line).await
}

async fn offered(rig: &Rig, person: u64, line: &str) -> Vec<String> {
    rig.stage.suggestions(LOBBY, person, line).await.unwrap().into_iter().map(|(_, value)| value).collect()
}

#[track_caller]
pub fn says(answer: String, words: &str) -> String {
    assert!(answer.contains(words), "wanted {words:?} in:\n{answer}");
    answer
}

#[tokio::test]
async fn an_operator_pauses_explains_resumes_and_restarts_the_very_bot_that_has_the_commands() {
    let rig = commanded(json!({})).await;
    assert_eq!(offered(&rig, OPERATOR, "/pause bot:").await, ["ada", "bram"]);
    says(tell(&rig, "/pause Ada").await, "`ada` is paused");
    says(tell(&rig, "/status").await, "`ada`: **paused**");
    assert_eq!(offered(&rig, OPERATOR, "/resume bot:").await, ["ada"]);
    let asked = rig.say("Ada, hi");
    assert_eq!(rig.reason(asked, "ada").await, "paused");
    let why = says(tell(&rig, &format!("/why https://discord.com/channels/{SERVER}/{LOBBY}/{asked}")).await, "paused");
    let from_menu = rig.stage.send_command_on(asked, OPERATOR, "Why?").unwrap();
    assert_eq!(rig.stage.answer_to(from_menu).await.unwrap().text, why);
    says(tell(&rig, "/why that one").await, "Copy Message Link");
    says(tell(&rig, "/pause nobody").await, "there is no bot");

    says(tell(&rig, "/resume ada").await, "is not paused");
    says(tell(&rig, "/restart ada").await, "has restarted, and is connected");
    assert_eq!(rig.stage.stats(ADA).resumes, 1);
    says(tell(&rig, "/status ada").await, "gateway: up");
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    let logs = says(tell(&rig, "/logs level:warn containing:HOLDS lines:1").await, "Resume");
    assert_eq!(logs.lines().count(), 3, "{logs}");
    assert_eq!(rig.stage.messages(LOBBY).len(), 3, "no answer is in the channel");
}

#[tokio::test]
async fn no_control_obeys_or_informs_anyone_but_an_operator() {
    let rig = commanded(json!({})).await;
    let file = std::fs::read(rig.path("fleet.yaml")).unwrap();
    rig.stage.set_nickname(SERVER, MEMBER, "Operator").unwrap();
    let lines = "/status;/why 1;/logs;/pause ada;/resume ada;/restart ada;/presence ada status:idle;\
        /admit person @Stranger;/dismiss channel;/mode mode:ops;/voice status;/voice say ada text:hi;/memory add a;\
        /memory show 1;/memory restore 1;/memory accept 1;/journal add a;/persona show ada;/persona set ada text:a";
    for line in lines.split(';') {
        says(tell_as(&rig, LOBBY, MEMBER, line).await, REFUSED);
    }
    assert_eq!(offered(&rig, MEMBER, "/pause bot:").await, NOTHING);
    assert_eq!(std::fs::read(rig.path("fleet.yaml")).unwrap(), file);
    assert_eq!(rig.process().api("/api/status").await["holds"]["paused"], json!([]));
}

#[tokio::test]
async fn a_command_is_done_once_and_only_if_discord_took_its_deferral() {
    let rig = commanded(json!({})).await;
    rig.stage.fail(ADA, Route::Respond, Failure::LoseResponse, 1).unwrap();
    says(tell(&rig, "/journal add lost").await, "nothing was done");
    rig.stage.fail(ADA, Route::EditAnswer, Failure::Status(502), 1).unwrap();
    rig.stage.duplicate_events(ADA, true).unwrap();
    says(tell(&rig, "/journal add twice").await, "Kept as");
    rig.process().logged(|entry| entry["error"].to_string().contains("40060")).await;
    let journal = rig.process().api("/api/journal").await;
    assert_eq!((&journal["total"], &journal["items"][0]["text"]), (&json!(1), &json!("twice")));
}

#[tokio::test]
async fn voice_is_run_by_command() {
    let mut studio = Studio::prepare(BINARY, json!({ "bots": { "bram": { "voice": false } } })).await;
    studio.start().await;
    held_by(&studio, ADA).await;
    assert_eq!(offered(&studio, OPERATOR, "/voice join bot:").await, ["ada"]);
    assert_eq!(offered(&studio, OPERATOR, "/voice join ada room:bo").await, ["booth"]);
    assert_eq!(offered(&studio, OPERATOR, "/voice use ada name:").await, ["hum", "mock"]);
    let person = studio.enter(HALL, OPERATOR, 1).await;
    says(tell(&studio, "/voice listen hall mode:open_mic").await, "Done");
    says(says(tell(&studio, "/voice status").await, "**hall**: `open_mic`, 1 in it"), "`ada`: joined, encrypted");
    says(tell(&studio, "/voice say ada text:Good day.").await, "Done");
    studio.hears_bot(&person, 1).await;
    says(tell(&studio, "/voice leave ada").await, "Done");
    studio.has_occupants(HALL, &[OPERATOR]).await;
}

#[tokio::test]
async fn a_rehearsal_takes_them_too() {
    let rig = Rig::prepare(BINARY, json!({})).await;
    let (code, shown, complaint) =
        rig.program.output(&["rehearse", "--say", "/pause ada", "--say", "/status ada"]).await;
    assert_eq!(code, 0, "{complaint}");
    says(shown + &complaint, "`ada`: **paused**");
}
