//! Posts, edits, threads and reactions, through faults and refusals.

use std::time::{Duration, Instant};

use futures::future::join_all;
use greenroom_domain::{ports::*, *};
use greenroom_stage::{Activity, Failure, Permission, RateLimit, Route};

use crate::harness::*;

const HERE: ChannelId = ChannelId(LOBBY);

fn refusals(world: &World) -> Vec<u16> {
    let status = |activity| if let Activity::Refused { status, .. } = activity { Some(status) } else { None };
    world.stage.activity().into_iter().filter_map(status).collect()
}

#[tokio::test]
async fn only_the_listed_accounts_are_pinged_by_a_post_or_its_edit() {
    let world = World::new().await;
    world.stage.add_role(SERVER, 20, "crew").unwrap();
    let mut ada = world.connect(ADA).await;
    let content = Content { pings: vec![UserId(BRAM)], ..content("@everyone <@&20> <@3> <@5>") };
    let reply = Post { content: content.clone(), reply_to: Some(world.say("hi")), ..post(LOBBY, "x") };
    let id = ada.link.post(reply.clone()).await.unwrap();
    for _ in 0..2 {
        let pings = world.stage.message(id.0).unwrap().pings;
        assert_eq!((pings.users, pings.roles, pings.everyone), (vec![BRAM], vec![], false));
        ada.link.edit(HERE, id, content.clone()).await.unwrap();
    }
    let (question, echo) = (ada.message().await, ada.message().await);
    assert_eq!((echo.id, echo.nonce.as_deref()), (id, Some(reply.nonce.as_str())));
    assert_eq!(echo.reply_to.unwrap().id, question.id);
}

#[tokio::test]
async fn whatever_is_retried_there_is_one_message() {
    let retry_after = Duration::from_millis(150);
    let limited = |global| Failure::RateLimited { retry_after, global };
    for failure in [Failure::LoseResponse, Failure::Status(502), limited(false), limited(true)] {
        let world = World::new().await;
        world.stage.fail(ADA, Route::CreateMessage, failure, 2).unwrap();
        let (link, start) = (world.link(ADA), Instant::now());
        let id = link.post(post(LOBBY, "once")).await.unwrap();
        assert!(start.elapsed() >= retry_after, "{failure:?} was retried without a wait");
        assert_eq!(world.stage.requests(ADA, Route::CreateMessage), 3);
        assert_eq!(link.post(post(LOBBY, "once")).await, Ok(id));
        assert_eq!(Vec::from_iter(world.stage.messages(LOBBY).iter().map(|message| message.id)), [id.0]);
    }
}

#[tokio::test]
async fn retries_and_waits_are_bounded() {
    let world = World::new().await;
    let (link, id) = (world.link(ADA), world.say("hi"));
    world.stage.fail(ADA, Route::React, Failure::Status(503), 99).unwrap();
    assert!(matches!(link.react(HERE, id, "👀").await, Err(SendError::Unavailable(why)) if why.contains("503")));
    assert_eq!(world.stage.requests(ADA, Route::React), 3);

    let for_an_hour = Failure::RateLimited { retry_after: Duration::from_secs(3600), global: false };
    world.stage.fail(ADA, Route::CreateMessage, for_an_hour, 1).unwrap();
    for text in ["a", "b"] {
        let result = soon(link.post(post(LOBBY, text))).await;
        assert!(matches!(result, Err(SendError::Unavailable(why)) if why.contains("rate limit")));
    }
    assert_eq!(world.stage.requests(ADA, Route::CreateMessage), 1);
}

#[tokio::test]
async fn a_burst_keeps_within_the_advertised_limit() {
    let world = World::new().await;
    world.stage.set_rate_limit(Some(RateLimit { requests: 3, per: Duration::from_millis(200) }));
    let link = world.link(ADA);
    let posted = join_all((0..12).map(|number| link.post(post(LOBBY, &number.to_string())))).await;
    assert!(posted.iter().all(Result::is_ok), "{posted:?}");
    assert_eq!((world.stage.messages(LOBBY).len(), refusals(&world)), (12, vec![]));
}

#[tokio::test]
async fn typing_and_reactions_never_hold_up_a_post() {
    let world = World::new().await;
    let (link, id) = (world.link(ADA), world.say("hi"));
    let limited = Failure::RateLimited { retry_after: Duration::from_secs(3600), global: false };
    world.stage.fail(ADA, Route::Typing, limited, 1).unwrap();
    for _ in 0..2 {
        assert!(matches!(link.typing(HERE).await, Err(SendError::Unavailable(_))));
    }
    assert_eq!(world.stage.requests(ADA, Route::Typing), 1);

    world.stage.hold_responses(ADA, Route::React).unwrap();
    let posting = async {
        world.until(|stage| stage.requests(ADA, Route::React) == 1).await;
        link.post(post(LOBBY, "anyway")).await
    };
    tokio::select! {
        reacted = link.react(HERE, id, "👀") => panic!("{reacted:?}"),
        posted = posting => assert!(posted.is_ok()),
    }
    // The abandoned request has given its place back.
    world.stage.release_responses(ADA, Route::React).unwrap();
    link.react(HERE, id, "👀").await.unwrap();
}

#[tokio::test]
async fn a_reply_that_cannot_be_one_is_posted_plainly() {
    let world = World::new().await;
    let reply = |text, to| Post { reply_to: Some(to), ..post(LOBBY, text) };
    let (gone, question) = (world.say("oops"), world.say("hi"));
    world.stage.delete(gone.0).unwrap();
    world.link(ADA).post(reply("to a deleted message", gone)).await.unwrap();

    world.stage.deny(LOBBY, ADA, &[Permission::ReadHistory]).unwrap();
    world.link(ADA).post(reply("not knowing", question)).await.unwrap();
    assert_eq!(refusals(&world).len(), 1);
    world.connect(ADA).await.link.post(reply("knowing", question)).await.unwrap();
    assert_eq!((world.stage.messages(LOBBY).len(), refusals(&world).len()), (4, 1));
}

#[tokio::test]
async fn a_refusal_names_the_missing_permission() {
    async fn check(
        denied: Permission,
        name: &str,
        act: impl AsyncFn(&dyn DiscordLink, MessageId) -> Option<SendError>,
    ) {
        let world = World::new().await;
        world.stage.add_thread(LOBBY, 30, "aside", HANA).unwrap();
        let id = world.say("hi");
        let mut ada = world.connect(ADA).await;
        world.stage.deny(LOBBY, ADA, &[denied]).unwrap();
        world.stage.add_dm(40, ADA, HANA).unwrap();
        world.stage.say(40, HANA, "that is in force now").unwrap();
        ada.message().await;
        let error = act(&*ada.link, id).await;
        let named = matches!(&error, Some(SendError::Refused(why)) if why.contains(&format!("lacks {name} there")));
        assert!(named, "{error:?}");
    }
    check(Permission::View, "View Channel", async |link, _| link.post(post(LOBBY, "x")).await.err()).await;
    check(Permission::Send, "Send Messages", async |link, _| link.post(post(LOBBY, "x")).await.err()).await;
    check(Permission::SendInThreads, "Send Messages in Threads", async |link, _| link.post(post(30, "x")).await.err())
        .await;
    check(Permission::React, "Add Reactions", async |link, id| link.react(HERE, id, "👀").await.err()).await;
    check(Permission::CreateThreads, "Create Public Threads", async |link, id| {
        link.open_thread(HERE, id, "t").await.err()
    })
    .await;
}

#[tokio::test]
async fn what_is_gone_says_so_except_to_a_delete() {
    let world = World::new().await;
    let link = world.link(ADA);
    let id = link.post(post(LOBBY, "soon gone")).await.unwrap();
    assert_eq!([link.delete(HERE, id).await, link.delete(HERE, id).await], [Ok(()), Ok(())]);
    assert_eq!(world.stage.messages(LOBBY).len(), 0);
    assert!(matches!(link.edit(HERE, id, content("x")).await, Err(SendError::Gone(_))));
    assert!(matches!(link.post(post(999, "x")).await, Err(SendError::Gone(_))));
    let too_long = link.post(post(LOBBY, &"x".repeat(2001))).await;
    assert!(matches!(&too_long, Err(SendError::Refused(why)) if why.contains("2000")), "{too_long:?}");
}

#[tokio::test]
async fn two_bots_open_one_thread_and_both_can_post_in_it_at_once() {
    let world = World::new().await;
    let (ada, bram) = (world.connect(ADA).await, world.connect(BRAM).await);
    [ADA, BRAM].into_iter().for_each(|bot| world.stage.hold_events(bot).unwrap());
    let (id, title) = (world.say("<@4> <@5> hi"), "long\ntitle ".repeat(30));
    for opened in join_all([&ada, &bram].map(|bot| bot.link.open_thread(HERE, id, &title))).await {
        opened.unwrap();
    }
    for bot in [&ada, &bram] {
        assert!(bot.link.can_post(ChannelId(id.0)));
        bot.link.post(post(id.0, "here")).await.unwrap();
    }
    assert_eq!((world.stage.threads(LOBBY).len(), world.stage.messages(id.0).len()), (1, 2));
}

#[tokio::test]
async fn reactions_come_and_go() {
    let world = World::new().await;
    let (link, id) = (world.link(ADA), world.say("hi"));
    let shown = || Vec::from_iter(world.stage.message(id.0).unwrap().reactions.into_iter().map(|it| it.emoji));
    for emoji in ["👀", "#\u{fe0f}\u{20e3}"] {
        link.react(HERE, id, emoji).await.unwrap();
        assert_eq!(shown(), [emoji]);
        link.unreact(HERE, id, emoji).await.unwrap();
        assert_eq!(shown(), [""; 0]);
    }
}
