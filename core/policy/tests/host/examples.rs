//! The example plugins do what the manual says, after the built-ins.

use greenroom_domain::ports::PluginHost;

use crate::support::*;

#[tokio::test]
async fn quiet_hours_follow_the_fleets_timezone() {
    let chain = [builtin("router", json!({})), example("quiet-hours", json!({"from": "22:00", "to": "07:00"}))];
    let router = host().router(&chain).await.unwrap();
    // One instant, on two clocks.
    let day = router.route(call_at("2026-03-14T15:00[Europe/Oslo]"), request("Ada, hello")).await.unwrap();
    let night = router.route(call_at("2026-03-14T23:00[Asia/Tokyo]"), request("Ada, hello")).await.unwrap();

    assert_eq!(answering(&day), ["ada"]);
    assert_eq!(day[0].plugin.as_deref(), Some("builtin-router"));
    assert!(answering(&night).is_empty());
    assert_eq!(night[0].plugin.as_deref(), Some("quiet-hours"));
    assert_eq!(night[0].detail, "quiet hours, 22:00 to 07:00");
    assert_eq!(night[1..], day[1..]);
}

#[tokio::test]
async fn quiet_hours_refuse_a_time_that_is_none() {
    let errors = host().router(&[example("quiet-hours", json!({"from": "10pm"}))]).await.err().unwrap();
    assert_eq!(
        errors[0].cause,
        "the plugin refuses its settings: `from`: `10pm` is not a time of day; write it like \"22:00\""
    );
}

#[tokio::test]
async fn a_sign_off_ends_the_reply() {
    let chain = [builtin("persona", json!({})), example("sign-off", json!({"text": "Sent from my server"}))];
    let reply = stream(shaper(&host(), "persona", &chain).await, &["Ada: One. ", "Two.", ""]).await.unwrap();
    assert_eq!(reply.concat(), "One. Two.\nSent from my server");
}
