//! Avatars, members, and who is behind a webhook's message.

use std::{collections::VecDeque, future::pending, sync::Arc};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::get,
};
use greenroom_domain::{ports::*, *};
use greenroom_stage::Draft;
use parking_lot::Mutex;
use tokio::net::TcpListener;

use crate::harness::*;

#[tokio::test]
async fn a_picture_becomes_the_avatar_and_a_bad_one_is_refused_with_the_cause() {
    let world = World::new().await;
    let (link, png) = (world.link(ADA), b"\x89PNG\r\n\x1a\n\xfb\xff pixels".to_vec());
    let set = async |bytes: &[u8]| link.set_avatar(&Image { media_type: "image/png", bytes: bytes.into() }).await;
    assert_eq!(set(&png).await, Ok(()));
    for (bytes, cause) in [(b"text".to_vec(), "Invalid image data"), (vec![0; 11 << 20], "10 MiB")] {
        assert!(matches!(set(&bytes).await, Err(SendError::Refused(why)) if why.contains(cause)));
    }
    assert_eq!((world.stage.avatar(ADA), world.stage.avatar_changes(ADA)), (Some(png), 1));
}

#[tokio::test]
async fn a_member_has_roles_and_a_nickname_and_a_stranger_is_absent() {
    let world = World::new().await;
    world.stage.add_role(SERVER, 40, "crew").unwrap();
    world.stage.set_roles(SERVER, HANA, &[40]).unwrap();
    world.stage.set_nickname(SERVER, HANA, "Captain").unwrap();
    let link = world.link(ADA);
    let hana = link.member(ServerId(SERVER), UserId(HANA)).await.unwrap().unwrap();
    assert_eq!((hana.person.name.as_str(), hana.roles), ("Captain", vec![RoleId(40)]));
    assert_eq!(link.member(ServerId(SERVER), UserId(99)).await, Ok(None));
}

#[tokio::test]
async fn only_an_applications_webhook_names_an_application() {
    let world = World::new().await;
    world.stage.add_application_webhook(LOBBY, 50, "Proxy", 77).unwrap();
    world.stage.add_webhook(LOBBY, 51, "Proxy").unwrap();
    let mut ada = world.connect(ADA).await;
    for (webhook, application) in [(50, Some(UserId(77))), (51, None)] {
        world.stage.say(LOBBY, webhook, Draft::new("hello").username("Rook")).unwrap();
        let message = ada.message().await;
        let Person { name, kind, .. } = message.author.person;
        assert_eq!((message.application, name.as_str(), kind), (application, "Rook", AccountKind::Webhook));
    }
}

/// Asks a PluralKit that gives these answers in turn, and then none at all. Also returns how many are left.
async fn ask(answers: &[(u16, &'static str)]) -> (Result<Option<(UserId, MessageId)>, SendError>, usize) {
    let left = Arc::new(Mutex::new(VecDeque::from(answers.to_vec())));
    let script = left.clone();
    let answer = async move |headers: HeaderMap| {
        assert!(headers.contains_key("user-agent") && !headers.contains_key("authorization"));
        let next = script.lock().pop_front();
        match next {
            Some((status, body)) => (StatusCode::from_u16(status).unwrap(), body),
            None => pending().await,
        }
    };
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v2", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, Router::new().route("/v2/messages/9", get(answer))).into_future());
    let origin = soon(World::new().await.link(ADA).pluralkit_origin(&url, MessageId(9))).await;
    (origin, left.lock().len())
}

#[tokio::test]
async fn pluralkit_is_asked_without_a_token_a_few_times_and_not_for_long() {
    let found = (200, r#"{"id":"9","original":"8","sender":"3","system":null}"#);
    let (slow, never) = ([(404, ""), (429, ""), found], [(404, ""); 5]);
    let (late, unknown, silent) = tokio::join!(ask(&slow), ask(&never), ask(&[]));
    assert_eq!(late, (Ok(Some((UserId(HANA), MessageId(8)))), 0));
    assert_eq!(unknown, (Ok(None), 1));
    assert!(matches!(silent.0, Err(SendError::Unavailable(why)) if why.contains("in time")));
    for odd in [(200, "<html>"), (200, r#"{"id":"10","original":"8","sender":"3"}"#), (403, "")] {
        let (origin, left) = ask(&[odd, found]).await;
        assert!(matches!(origin, Err(SendError::Refused(why)) if why.contains("reposts.pluralkit_url")) && left == 1);
    }
}
