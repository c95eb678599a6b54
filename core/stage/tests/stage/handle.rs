//! The Rust handle: its errors, its waits and its lifetime.

use std::time::Duration;

use greenroom_stage::{Activity, Bot, Draft, Failure, Route, StageError};

use crate::support::*;

#[tokio::test]
async fn a_mistake_names_its_cause_and_changes_nothing() {
    #[track_caller]
    fn check<T: std::fmt::Debug>(result: Result<T, StageError>, cause: &str) {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let stage = world().await;
    stage.add_human(23, "outsider").unwrap();
    stage.add_webhook(STUDY, 24, "hook").unwrap();
    let elsewhere = stage.say(STUDY, HANA, "hi").unwrap();
    let before = stage.activity();

    check(stage.add_human(0, "zero"), "zero or already in use");
    check(stage.add_forum(SERVER, LOBBY, "again"), "zero or already in use");
    check(stage.add_bot(Bot::new(25, "Twin", token(ADA))), "another bot's");
    check(stage.add_text_channel(9, 14, "lost"), "no server 9");
    check(stage.add_thread(DM, 40, "aside", HANA), "cannot hold a thread");
    check(stage.set_roles(SERVER, HANA, &[9]), "role 9");
    check(stage.hide(LOBBY, 23), "member or role 23");
    check(stage.say(LOBBY, 23, "hi"), "call `join`");
    check(stage.say(LOBBY, 24, "hi"), "does not belong");
    check(stage.say(DM, ADA, "hi"), "does not belong");
    check(stage.say(FORUM, HANA, "hi"), "add_forum_post");
    check(stage.say(LOBBY, ADA, "a".repeat(2001)), "2000 characters");
    check(stage.say(LOBBY, HANA, Draft::new("hi").reply_to(elsewhere)), "not in channel 10");
    check(stage.add_forum_post(FORUM, HANA, "Title", Draft::forward(9)), "no message 9");
    check(stage.delete_all(&[elsewhere, u64::MAX]), "no message");
    check(stage.drop_socket(ADA), "not connected");
    check(stage.fail(ADA, Route::Typing, Failure::Status(200), 1), "400 to 599");
    assert_eq!(stage.activity(), before);
}

#[tokio::test(start_paused = true)]
async fn a_wait_looks_once_per_change_and_its_timeout_quotes_the_log() {
    let stage = world().await;
    let mut looks = 0;
    let never = stage.wait_until(Duration::from_secs(3600), |_| {
        looks += 1;
        false
    });
    let (outcome, _) = tokio::join!(biased; never, async { stage.say(LOBBY, HANA, "the last word") });
    assert!(outcome.unwrap_err().to_string().contains("the last word"));
    assert_eq!(looks, 2);
}

#[tokio::test]
async fn a_subscriber_hears_what_follows() {
    let stage = world().await;
    stage.say(LOBBY, HANA, "earlier").unwrap();
    let mut activity = stage.subscribe();
    Client::log_in(&stage, ADA).await.close(1000).await;
    assert_eq!(activity.try_recv(), Ok(Activity::Connected { bot: ADA, resumed: false }));
    assert_eq!(activity.try_recv(), Ok(Activity::Disconnected { bot: ADA, code: Some(1000) }));
}

#[tokio::test]
async fn a_client_that_never_reads_loses_its_socket() {
    let stage = world().await;
    let message = stage.say(LOBBY, HANA, "hi").unwrap();
    let _ada = Client::log_in(&stage, ADA).await;
    stage.duplicate_events(ADA, true).unwrap();
    (0..6000).for_each(|_| stage.edit(message, "hi").unwrap());
    assert!(!stage.is_connected(ADA));
    assert_eq!(stage.message(message).unwrap().revisions.len(), 1000);
}

#[tokio::test]
async fn the_stage_stops_with_its_last_handle() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    let last = stage.clone();
    drop(stage);
    ada.expect([]).await;
    drop(last);
    assert_eq!(ada.ending().await, None);
}
