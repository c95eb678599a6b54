//! A change of settings is an edit of `fleet.yaml`.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;

fn file(rig: &Rig) -> String {
    fs::read_to_string(rig.path("fleet.yaml")).unwrap()
}

async fn shows_as(rig: &Rig, bot: u64, status: &str, activity: Option<(u64, &str)>) {
    let presence =
        greenroom_stage::Presence { status: status.into(), activity: activity.map(|(kind, text)| (kind, text.into())) };
    rig.stage.wait_until(DEADLINE, |stage| stage.presence(bot) == presence).await.unwrap();
}

#[tokio::test]
async fn admissions_and_modes_are_written_to_the_file_and_are_live_when_answered() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.save("fleet.yaml", format!("# Our fleet.\n{:#}\n# The end.\n", rig.file));
    rig.start().await;
    held_by(&rig, ADA).await;

    let answer =
        says(tell(&rig, "/admit person @Stranger bot:bram").await, "Written to `fleet.yaml`: `bots.bram.allow.users`");
    says(answer, "a list of its own");
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "all bots, hi").await, ["bram: hello"]);
    says(tell(&rig, "/admit person @Stranger bot:bram").await, "is unchanged");
    says(tell(&rig, "/dismiss person @Stranger").await, "It is live");
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "all bots, hi").await, NOTHING);

    says(tell_as(&rig, ATTIC, OPERATOR, "/mode").await, "is not declared");
    says(tell_as(&rig, ATTIC, OPERATOR, "/admit channel").await, "`channels.attic`");
    says(tell(&rig, "/mode bot:bram follow_up:90s channel:#attic").await, "is `home to bram`");
    assert_eq!(rig.ask_as(ATTIC, MEMBER, "what a day").await, ["bram: hello"]);
    says(tell(&rig, "/dismiss channel #attic").await, "would not load");
    says(tell_as(&rig, ATTIC, OPERATOR, "/mode shared follow_up:off").await, "`follow_up: off`");
    says(tell(&rig, "/dismiss channel #attic bot:ada").await, "`bots.ada.channels`");
    assert_eq!(rig.ask_as(ATTIC, MEMBER, "all bots, hi").await, ["bram: hello"]);
    assert!(file(&rig).starts_with("# Our fleet.\n") && file(&rig).ends_with("\n# The end.\n"));
}

#[tokio::test]
async fn a_presence_is_live_at_once_and_outlasts_sessions_and_restarts() {
    let mut rig = commanded(json!({ "bots": { "bram": { "presence": "On call" } } })).await;
    shows_as(&rig, BRAM, "online", Some((4, "On call"))).await;
    says(
        tell(&rig, &format!("/presence ada status:dnd activity:watching text:@everyone {}", token("bram"))).await,
        "It is live",
    );
    assert!(!file(&rig).contains(&token("bram")));
    says(tell(&rig, "/presence ada text:the door").await, "`bots.ada.presence.text`");
    shows_as(&rig, ADA, "dnd", Some((3, "the door"))).await;
    assert_eq!(rig.stage.stats(ADA).identifies, 1);

    rig.stage.expire_session(ADA).unwrap();
    rig.stage.wait_until(DEADLINE, |stage| stage.stats(ADA).identifies == 2).await.unwrap();
    shows_as(&rig, ADA, "dnd", Some((3, "the door"))).await;
    says(tell(&rig, "/presence ada").await, "shows as dnd, watching “the door”");

    rig.process().signal(Signal::TERM);
    rig.take_process().wait().await;
    rig.save("fleet.yaml", file(&rig).replace("On call", "online"));
    rig.start().await;
    shows_as(&rig, BRAM, "online", None).await;
    says(tell(&rig, "/presence ada clear:true").await, "shows as online.");
    shows_as(&rig, ADA, "online", None).await;
}

#[tokio::test]
async fn a_file_that_is_read_only_rejected_or_rolled_back_is_left_alone() {
    let mut rig = commanded(json!({})).await;
    let refused = async |rig: &Rig, cause: &str| {
        let before = file(rig);
        says(says(tell(rig, "/admit person @Stranger").await, "nothing was changed"), cause);
        assert_eq!(file(rig), before);
    };
    fs::set_permissions(rig.path("fleet.yaml"), fs::Permissions::from_mode(0o444)).unwrap();
    refused(&rig, "is read-only").await;
    rig.reloading(|rig| rig.save("fleet.yaml", "bots: [")).await;
    refused(&rig, "were rejected").await;
    rig.reconfigure(json!({ "timezone": "Europe/Oslo" })).await;
    assert_eq!(rig.program.output(&["rollback"]).await.0, 0);
    refused(&rig, "rolled back").await;
    says(tell(&rig, "/persona set ada text:New.").await, "rolled back");
}

#[tokio::test]
async fn admitting_a_person_to_a_coding_agent_says_so() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.file["models"]["coder"] = json!({ "provider": "acp", "command": ["true"] });
    rig.file["bots"]["bram"] = json!({ "token_env": token_env("bram"), "model": "coder" });
    rig.save("fleet.yaml", format!("{:#}", rig.file));
    rig.start().await;
    held_by(&rig, ADA).await;
    assert!(!says(tell(&rig, "/admit person @Stranger bot:ada").await, "It is live").contains("coding agent"));
    says(tell(&rig, "/admit person @Stranger").await, "coding agent, which runs commands: `bram`.");
}
