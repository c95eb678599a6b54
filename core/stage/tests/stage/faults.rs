//! Injected faults and rate limits, as the client that suffers them sees them.

use std::time::Duration;

use greenroom_stage::{Activity, Failure, RateLimit, Route};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn reconnect_and_invalid_session_say_whether_to_resume() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.request_heartbeat(ADA).unwrap();
    stage.ask_to_reconnect(ADA).unwrap();
    stage.invalidate_session(ADA, true).unwrap();
    assert_has(&ada.drain().await.into(), json!([{ "op": 1 }, { "op": 7 }, { "op": 9, "d": true }]));

    let mut ada = ada.resume(&stage, ADA).await;
    ada.expect([any("RESUMED")]).await;
    stage.invalidate_session(ADA, false).unwrap();
    assert_has(&ada.next().await.unwrap(), json!({ "op": 9, "d": false }));
    assert_has(&ada.resume(&stage, ADA).await.next().await.unwrap(), json!({ "op": 9, "d": false }));
    assert!(!stage.is_connected(ADA));
}

#[tokio::test]
async fn a_zombie_socket_carries_events_but_no_acknowledgements() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.ignore_heartbeats(ADA).unwrap();
    let before = stage.stats(ADA).heartbeats;
    ada.send(json!({ "op": 1, "d": null })).await;
    stage.wait_until(DEADLINE, |stage| stage.stats(ADA).heartbeats > before).await.unwrap();
    stage.say(LOBBY, HANA, "hi").unwrap();
    assert_eq!(ada.next().await.unwrap()["t"], "MESSAGE_CREATE");
    ada.resume(&stage, ADA).await.expect([any("RESUMED")]).await;
}

#[tokio::test]
async fn one_bots_events_can_be_late_reversed_or_doubled() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    let say = |texts: [&str; 2]| texts.map(|text| stage.say(LOBBY, BRAM, text).unwrap());

    stage.hold_events(ADA).unwrap();
    say(["a", "b"]);
    ada.expect([]).await;
    stage.release_events(ADA).unwrap();
    ada.expect_texts(["a", "b"]).await;

    stage.hold_events(ADA).unwrap();
    say(["c", "d"]);
    stage.release_events_reversed(ADA).unwrap();
    stage.duplicate_events(ADA, true).unwrap();
    say(["e", "f"]);
    ada.expect_texts(["d", "c", "e", "e", "f", "f"]).await;
    bram.expect_texts(["a", "b", "c", "d", "e", "f"]).await;
}

#[tokio::test]
async fn failures_come_in_order_for_one_bot_and_route() {
    let stage = world().await;
    let limited = Failure::RateLimited { retry_after: Duration::from_millis(1250), global: true };
    stage.fail(ADA, Route::CreateMessage, Failure::Status(502), 2).unwrap();
    stage.fail(ADA, Route::CreateMessage, limited, 1).unwrap();
    ok(&stage, BRAM, POST_IN_LOBBY, text("other bot")).await;
    get(&stage, ADA, "channels/10").await;

    let post = async || call(&stage, ADA, POST_IN_LOBBY, text("mine")).await;
    assert_eq!([post().await.status, post().await.status], [502, 502]);
    let reply = post().await;
    assert_has(&reply.body, json!({ "retry_after": 1.25, "global": true }));
    assert_eq!(reply.status, 429);
    assert_eq!(["retry-after", "x-ratelimit-scope"].map(|name| &reply.headers[name]), ["2", "global"]);

    stage.fail(ADA, Route::CreateMessage, limited, u32::MAX).unwrap();
    stage.clear_failures(ADA).unwrap();
    assert_eq!(post().await.status, 200);
    assert_eq!(texts(&stage, LOBBY), ["other bot", "mine"]);
    assert_eq!(stage.requests(ADA, Route::CreateMessage), 4);
}

#[tokio::test]
async fn a_lost_response_leaves_the_post_standing() {
    let stage = world().await;
    stage.fail(ADA, Route::CreateMessage, Failure::LoseResponse, 1).unwrap();
    let body = json!({ "content": "once", "nonce": 7, "enforce_nonce": true });
    let lost = request(&stage, ADA, POST_IN_LOBBY).json(&body).send().await.unwrap_err();
    assert!(!lost.is_timeout());
    let stored = stage.messages(LOBBY).remove(0);
    assert_eq!(id(&ok(&stage, ADA, POST_IN_LOBBY, body).await), stored.id);
    assert_eq!((texts(&stage, LOBBY), stored.nonce()), (vec!["once".into()], Some("7".into())));
}

#[tokio::test]
async fn the_echo_beats_a_held_response() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.hold_responses(ADA, Route::CreateMessage).unwrap();
    let response = tokio::spawn(send(request(&stage, ADA, POST_IN_LOBBY).json(&text("hi"))));
    let held = Activity::ResponseHeld { bot: ADA, route: Route::CreateMessage };
    stage.wait_until(DEADLINE, |stage| stage.activity().contains(&held)).await.unwrap();
    ada.expect_texts(["hi"]).await;
    get(&stage, ADA, "channels/10").await;
    assert!(!response.is_finished());
    stage.release_responses(ADA, Route::CreateMessage).unwrap();
    assert_eq!(response.await.unwrap().body["content"], "hi");
}

#[tokio::test]
async fn a_bucket_is_per_bot_route_and_channel_and_refills() {
    let stage = world().await;
    let post = async |bot, line| {
        let reply = call(&stage, bot, line, text("hi")).await;
        (reply.status, reply.headers.get("x-ratelimit-remaining").map(|it| it.to_str().unwrap().parse().unwrap()))
    };
    assert_eq!(post(ADA, POST_IN_LOBBY).await, (200, None));
    let per = Duration::from_secs(3600);
    stage.set_rate_limit(Some(RateLimit { requests: 2, per }));
    assert_eq!(post(ADA, POST_IN_LOBBY).await, (200, Some(1)));
    assert_eq!(post(ADA, POST_IN_LOBBY).await, (200, Some(0)));
    assert_eq!(post(ADA, POST_IN_LOBBY).await, (429, Some(0)));
    assert_eq!(post(BRAM, POST_IN_LOBBY).await, (200, Some(1)));
    assert_eq!(post(ADA, "POST channels/12/messages").await, (200, Some(1)));
    assert_eq!(post(ADA, "POST channels/10/typing").await, (204, Some(1)));
    tokio::time::pause();
    tokio::time::advance(per).await;
    tokio::time::resume();
    assert_eq!(post(ADA, POST_IN_LOBBY).await, (200, Some(1)));
}

#[tokio::test]
async fn a_deaf_session_stays_deaf_when_resumed_and_a_new_one_hears() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.deafen(ADA).unwrap();
    stage.say(LOBBY, HANA, "one").unwrap();
    ada.expect([]).await;
    let mut resumed = ada.resume(&stage, ADA).await;
    resumed.expect([any("RESUMED")]).await;
    let mut fresh = Client::log_in(&stage, ADA).await;
    stage.say(LOBBY, HANA, "two").unwrap();
    resumed.expect([]).await;
    fresh.expect_texts(["two"]).await;
}

#[tokio::test]
async fn an_expired_session_cannot_be_resumed() {
    for (away, ending) in [(true, None), (false, Some(4009))] {
        let stage = world().await;
        let mut ada = Client::log_in(&stage, ADA).await;
        if away {
            stage.drop_socket(ADA).unwrap();
        }
        stage.expire_session(ADA).unwrap();
        assert_eq!(ada.ending().await, ending);
        assert_has(&ada.resume(&stage, ADA).await.next().await.unwrap(), json!({ "op": 9, "d": false }));
    }
}

#[tokio::test]
async fn session_starts_count_down_and_refill() {
    let stage = world().await;
    let remaining = async || get(&stage, ADA, "gateway/bot").await["session_start_limit"]["remaining"].clone();
    Client::log_in(&stage, ADA).await;
    assert_eq!(remaining().await, 999);
    stage.reset_session_starts_after(ADA, Duration::ZERO).unwrap();
    assert_eq!(remaining().await, 1000);
}
