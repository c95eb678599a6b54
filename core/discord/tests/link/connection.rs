//! Connecting, resuming and being refused.

use std::time::Duration;

use greenroom_domain::{
    ports::{DiscordEvent::*, *},
    *,
};
use greenroom_stage::{Activity, Failure, Route, Stage, StageError};

use crate::harness::*;

#[tokio::test]
async fn a_connected_bot_knows_itself_and_its_server() {
    let world = World::new().await;
    let link = world.link(ADA);
    assert!(!link.is_connected() && link.account().is_none());
    let _ada = Listener::connected(link.clone()).await;
    assert!(link.is_connected() && link.can_post(ChannelId(LOBBY)));
    assert_eq!(link.account(), Some(Person { id: UserId(ADA), name: "Ada".into(), kind: AccountKind::Bot }));
    assert_eq!(link.managed_role(ServerId(SERVER)).unwrap().0, world.stage.managed_role(SERVER, ADA).unwrap());
    assert_eq!(link.label(ServerId(SERVER), LOBBY).as_deref(), Some("lobby"));
}

#[tokio::test]
async fn a_broken_connection_resumes_with_what_it_missed() {
    type Fault = fn(&Stage) -> Result<(), StageError>;
    let faults: [Fault; 4] = [
        |stage| stage.drop_socket(ADA),
        |stage| stage.close_socket(ADA, 4000),
        |stage| stage.close_socket(ADA, 1001),
        |stage| stage.ask_to_reconnect(ADA),
    ];
    for fault in faults {
        let world = World::new().await;
        let mut ada = world.connect(ADA).await;
        fault(&world.stage).unwrap();
        let missed = [world.say("one"), world.say("two")];
        assert_eq!(ada.event().await, Connected(false));
        assert_eq!([ada.message().await.id, ada.message().await.id], missed);
        assert_eq!(ada.event().await, Connected(true));
        assert_eq!((world.logins(), world.stage.requests(ADA, Route::GatewayBot)), ((1, 1), 1));
    }
}

#[tokio::test]
async fn an_invalid_session_is_replaced() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    world.stage.invalidate_session(ADA, false).unwrap();
    assert_eq!(
        [ada.event().await, ada.event().await, ada.event().await],
        [Connected(false), NewSession, Connected(true)]
    );
    assert_eq!(world.logins(), (2, 0));
    world.sync(&mut ada).await;
}

#[tokio::test]
async fn unanswered_heartbeats_lead_to_a_resume() {
    let world = World::new().await;
    world.stage.set_heartbeat_interval(Duration::from_millis(200));
    let mut ada = world.connect(ADA).await;
    world.stage.ignore_heartbeats(ADA).unwrap();
    assert_eq!([ada.event().await, ada.event().await], [Connected(false), Connected(true)]);
    assert_eq!(world.logins().0, 1);
}

#[tokio::test]
async fn an_outage_at_the_start_is_waited_out() {
    let world = World::new().await;
    world.stage.fail(ADA, Route::GatewayBot, Failure::Status(502), 2).unwrap();
    world.connect(ADA).await;
    assert_eq!(world.stage.requests(ADA, Route::GatewayBot), 3);
}

#[tokio::test]
async fn heartbeats_go_on_while_the_sink_is_stuck_and_nothing_is_lost() {
    let world = World::new().await;
    world.stage.set_heartbeat_interval(Duration::from_millis(200));
    let mut ada = world.connect(ADA).await;
    let said: Vec<_> = (0..400).map(|number| world.say(&number.to_string())).collect();
    let before = world.stage.stats(ADA).heartbeats;
    world.until(|stage| stage.stats(ADA).heartbeats >= before + 5).await;
    for id in said {
        assert_eq!(ada.message().await.id, id);
    }
}

#[tokio::test]
async fn a_dropped_listen_resumes_and_loses_nothing() {
    let world = World::new().await;
    let ada = world.connect(ADA).await;
    let link = ada.link.clone();
    let [first, second] = ["taken", "stuck in the sink"].map(|text| world.say(text));
    // The answer to this proves that both have been read.
    let before = world.stage.stats(ADA).heartbeats;
    world.stage.request_heartbeat(ADA).unwrap();
    world.until(|stage| stage.stats(ADA).heartbeats > before).await;

    assert!(matches!(ada.kill().await, Some(DiscordEvent::Message(message)) if message.id == first));
    assert!(!link.is_connected());
    world.until(|stage| !stage.is_connected(ADA)).await;
    let third = world.say("while away");

    let mut ada = Listener::start(link);
    assert_eq!(ada.event().await, Connected(false));
    assert_eq!([ada.message().await.id, ada.message().await.id], [second, third]);
    assert_eq!(ada.event().await, Connected(true));
    assert_eq!(world.logins(), (1, 1));
}

#[tokio::test]
async fn a_second_listen_takes_over_once_the_first_is_dropped() {
    let world = World::new().await;
    let first = world.connect(ADA).await;
    let mut second = Listener::start(first.link.clone());
    tokio::task::yield_now().await;
    first.kill().await;
    world.sync(&mut second).await;
    assert_eq!(world.logins(), (1, 1));
}

#[tokio::test]
async fn logging_out_ends_the_session() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let link = ada.link.clone();
    link.log_out().await;
    assert_eq!(ada.event().await, Connected(false));
    let goodbye = |activity: &Activity| matches!(activity, Activity::Disconnected { bot: ADA, code: Some(1000) });
    world.until(|stage| stage.activity().iter().any(goodbye)).await;
    assert_eq!(ada.memos.get("session"), None);
    ada.kill().await;
    link.log_out().await;
    Listener::connected(link).await;
    assert_eq!(world.logins(), (2, 0));
}

#[tokio::test]
async fn a_missing_intent_refuses_that_bot_alone_and_names_the_setting() {
    let world = World::new().await;
    let mut bram = world.connect(BRAM).await;
    world.stage.grant_message_content(ADA, false).unwrap();
    let link = world.link(ADA);
    let why = Listener::start(link.clone()).refusal().await;
    assert!(why.contains("Message Content Intent") && why.contains("BOT_TOKEN"), "{why}");
    assert_eq!(world.logins(), (1, 0));
    world.sync(&mut bram).await;

    world.stage.grant_message_content(ADA, true).unwrap();
    Listener::connected(link).await;
}

#[tokio::test]
async fn a_bad_token_is_named_by_its_variable_and_sent_once() {
    let world = World::new().await;
    let link = world.link(999);
    for _ in 0..2 {
        let why = Listener::start(link.clone()).refusal().await;
        assert!(why.contains("BOT_TOKEN") && !why.contains(TOKEN), "{why}");
        assert_eq!(link.post(post(LOBBY, "hi")).await, Err(SendError::Refused(why)));
    }
    let refusals = world.stage.activity().into_iter().filter(|it| matches!(it, Activity::Refused { status: 401, .. }));
    assert_eq!(refusals.count(), 1);
}

#[tokio::test]
async fn a_token_rejected_on_either_side_ends_both() {
    let world = World::new().await;
    let ada = world.connect(ADA).await;
    world.stage.fail(ADA, Route::Typing, Failure::Status(401), 1).unwrap();
    assert!(matches!(ada.link.typing(ChannelId(LOBBY)).await, Err(SendError::Refused(_))));
    assert!(ada.refusal().await.contains("BOT_TOKEN"));

    let mut bram = world.connect(BRAM).await;
    let link = bram.link.clone();
    world.stage.close_socket(BRAM, 4004).unwrap();
    assert_eq!(bram.event().await, Connected(false));
    assert!(bram.refusal().await.contains("BOT_TOKEN"));
    assert!(matches!(link.post(post(LOBBY, "hi")).await, Err(SendError::Refused(_))));
    assert_eq!(world.stage.requests(BRAM, Route::CreateMessage), 0);
}

#[tokio::test]
async fn the_api_url_may_end_in_a_slash_but_must_be_a_url() {
    let world = World::new().await;
    Listener::connected(world.discord.link(login(world.stage.api_url() + "/", ADA))).await;
    let why = Listener::start(world.discord.link(login("not a url".into(), ADA))).refusal().await;
    assert!(why.contains("discord.api_url"), "{why}");
}
