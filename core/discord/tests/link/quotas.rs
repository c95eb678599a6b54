//! Discord's budgets of logins and of invalid requests.

use std::time::Duration;

use greenroom_domain::{
    ports::{DiscordEvent::*, *},
    *,
};
use greenroom_stage::{Failure, Route};

use crate::harness::*;

/// Kills the process and its session, and starts the next.
async fn crash(world: &World, ada: Listener) -> Listener {
    let memos = ada.memos.clone();
    ada.kill().await;
    world.stage.expire_session(ADA).unwrap();
    world.restart(&memos)
}

#[tokio::test]
async fn a_restart_keeps_the_gap_between_logins_and_another_token_does_not_wait() {
    let world = World::new().await;
    let mut ada = crash(&world, world.connect(ADA).await).await;
    assert!(poll(|| ada.link.held_back()).await.contains("5 s apart"));
    world.connect(BRAM).await;
    assert_eq!(world.stage.requests(BRAM, Route::GatewayBot), 1);
    ada.expect([NewSession, Connected(true)]).await;
    let sent: Vec<UnixMs> = serde_json::from_str(&ada.memos.get("identifies").unwrap()).unwrap();
    assert!(sent.len() == 2 && sent[1] - sent[0] >= 5000 && ada.link.held_back().is_none(), "{sent:?}");
}

#[tokio::test]
async fn with_five_logins_left_a_crash_loop_stops_before_zero_and_goes_on_after_the_refill() {
    let world = World::new().await;
    world.stage.set_session_starts(ADA, 5).unwrap();
    let mut ada = crash(&world, world.connect(ADA).await).await;
    assert!(poll(|| ada.link.held_back()).await.contains("600 s apart"));
    ada.memos.skip_the_gap();
    ada = crash(&world, ada).await;
    ada.expect([NewSession, Connected(true)]).await;
    for _ in 0..5 {
        ada.memos.skip_the_gap();
        ada = crash(&world, ada).await;
        assert!(poll(|| ada.link.held_back()).await.contains("only 3 of the 1000 logins"));
    }
    assert_eq!(world.logins().0, 2);
    world.stage.reset_session_starts_after(ADA, Duration::ZERO).unwrap();
    ada.expect([NewSession, Connected(true)]).await;
}

#[tokio::test]
async fn a_resume_needs_no_budget() {
    let world = World::new().await;
    let ada = world.connect(ADA).await;
    let memos = ada.memos.clone();
    ada.kill().await;
    world.stage.set_session_starts(ADA, 0).unwrap();
    world.restart(&memos).expect([Connected(true)]).await;
}

#[tokio::test]
async fn a_login_that_cannot_be_counted_is_not_made() {
    let (world, memos) = (World::new().await, Memos::default());
    memos.0.send_modify(|slots| slots.full = true);
    let mut ada = world.restart(&memos);
    memos.until(|slots| slots.writes.len() >= 2).await;
    assert_eq!(world.logins(), (0, 0));
    memos.0.send_modify(|slots| slots.full = false);
    ada.expect([NewSession, Connected(true)]).await;
}

#[tokio::test]
async fn refusals_shed_that_bots_typing_and_nothing_else() {
    let world = World::new().await;
    let (ada, bram) = (world.link(ADA), world.link(BRAM));
    world.stage.fail(ADA, Route::Typing, Failure::Status(403), 1000).unwrap();
    type_until_shed(&*ada).await;
    assert_eq!(world.stage.requests(ADA, Route::Typing), 100);
    ada.post(post(LOBBY, "still here")).await.unwrap();
    bram.typing(ChannelId(LOBBY)).await.unwrap();
}

async fn type_until_shed(link: &dyn DiscordLink) {
    let mut ticks = tokio::time::interval(Duration::from_millis(20));
    soon(async {
        while !link.typing(ChannelId(LOBBY)).await.unwrap_err().to_string().contains("invalid requests") {
            ticks.tick().await;
        }
    })
    .await;
}
