//! What goes into a request.

use greenroom_domain::{
    ChannelId, MessageId, Nonce, UserId,
    ports::{Content, Post, SendError},
};
use serde_json::{Value, json};

use crate::rest::Call;

const CHANNEL: ChannelId = ChannelId(2);
const MESSAGE: MessageId = MessageId(9);

fn content(pings: impl IntoIterator<Item = u64>) -> Content {
    Content {
        buttons: Vec::new(),
        text: serde_json::from_value(json!("hi")).unwrap(),
        pings: pings.into_iter().map(UserId).collect(),
    }
}

fn body(call: Result<Call, SendError>) -> Value {
    serde_json::from_str(&call.unwrap().body.unwrap()).unwrap()
}

#[test]
fn a_post_is_safe_to_repeat_and_posts_and_edits_ping_only_whom_they_name() {
    let post = Post {
        files: Vec::new(),
        channel: CHANNEL,
        content: content([4, 0, 4]),
        reply_to: None,
        nonce: Nonce::derived_from("x"),
    };
    let sent = body(Call::post(&post, Some(MESSAGE)));
    let allowed = |users: Value| json!({ "parse": [], "users": users, "roles": [], "replied_user": false });
    assert_eq!(sent["allowed_mentions"], allowed(json!(["4"])));
    assert_eq!((&sent["nonce"], &sent["enforce_nonce"]), (&json!(post.nonce.as_str()), &json!(true)));
    assert_eq!(sent.get("components"), None);
    assert_eq!(sent["message_reference"]["fail_if_not_exists"], false);
    assert_eq!(body(Call::edit(CHANNEL, MESSAGE, &content([])))["allowed_mentions"], allowed(json!([])));
    let crowd = body(Call::edit(CHANNEL, MESSAGE, &content(1..500)));
    assert_eq!(crowd["allowed_mentions"]["users"].as_array().unwrap().len(), 100);
}

#[test]
fn an_emoji_stays_one_piece_of_the_path() {
    let check = |emoji, encoded: Option<&str>| {
        let expected = encoded.map(|encoded| format!("/api/v10/channels/2/messages/9/reactions/{encoded}/@me"));
        assert_eq!(Call::react(CHANNEL, MESSAGE, emoji).ok().map(|call| call.path), expected);
    };
    check("👀", Some("%F0%9F%91%80"));
    check("#\u{fe0f}\u{20e3}", Some("%23%EF%B8%8F%E2%83%A3"));
    check("ok:5", Some("ok%3A5"));
    check("<:ok:5>", Some("ok%3A5"));
    check("<a:ok:5>", Some("ok%3A5"));
    check("../x?y", Some("%2E%2E%2Fx%3Fy"));
    check("..", None);
    check(" ", None);
}

#[test]
fn a_title_is_one_line_that_fits() {
    let check =
        |title: &str, fitted: &str| assert_eq!(body(Call::open_thread(CHANNEL, MESSAGE, title))["name"], fitted);
    check(" two\n\nlines ", "two lines");
    check(" \u{200b}\n", "Conversation");
    check(&"é".repeat(100), &"é".repeat(100));
    check(&"é".repeat(101), &("é".repeat(99) + "…"));
    check(&"👀".repeat(60), &("👀".repeat(49) + "…"));
}

#[test]
fn the_id_zero_is_an_error_and_no_panic() {
    assert!(matches!(Call::typing(ChannelId(0)), Err(SendError::Gone(_))));
    assert!(matches!(Call::delete(CHANNEL, MessageId(0)), Err(SendError::Gone(_))));
}
