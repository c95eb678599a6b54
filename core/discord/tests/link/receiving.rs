//! Messages and the places that they are in.

use greenroom_domain::{ports::*, *};
use greenroom_stage::{Draft, Failure, Route};

use crate::harness::*;

fn place(channel: u64) -> Place {
    Place { channel: ChannelId(channel), parent: None, server: Some(ServerId(SERVER)), thread_owner: None }
}

fn hanas_thread(thread: u64, parent: u64) -> Place {
    Place { parent: Some(ChannelId(parent)), thread_owner: Some(UserId(HANA)), ..place(thread) }
}

#[tokio::test]
async fn a_message_arrives_whole_and_again_when_edited() {
    let world = World::new().await;
    world.stage.add_role(SERVER, 20, "crew").unwrap();
    world.stage.set_roles(SERVER, HANA, &[20]).unwrap();
    world.stage.set_nickname(SERVER, HANA, "Boss").unwrap();
    let mut ada = world.connect(ADA).await;
    let draft = Draft::new("<@4> look").attachment("a.png").embed("T", "D").nonce("n1");
    let id = world.stage.say(LOBBY, HANA, draft).unwrap();

    let person = Person { id: UserId(HANA), name: "Boss".into(), kind: AccountKind::Human };
    let message = ada.message().await;
    let url = message.attachments[0].url.clone();
    let expected = Message {
        attachments: vec![Attachment { name: "a.png".into(), url, bytes: 1, media_type: None }],
        embeds: vec!["T\nD".into()],
        mentions: vec![ada.link.account().unwrap()],
        nonce: Some("n1".into()),
        ..Message::plain(MessageId(id), place(LOBBY), Author { person, roles: vec![RoleId(20)] }, "<@4> look")
    };
    assert_eq!(message, expected);
    world.stage.edit(id, "never mind").unwrap();
    let edited = ada.message().await;
    assert!(edited.id.0 == id && edited.text == "never mind" && edited.edited_at.is_some());
}

#[tokio::test]
async fn replies_forwards_webhooks_and_system_messages_are_told_apart() {
    let world = World::new().await;
    world.stage.add_webhook(LOBBY, 21, "hana").unwrap();
    let earlier = world.stage.say(LOBBY, BRAM, "earlier").unwrap();
    let mut ada = world.connect(ADA).await;
    let mut hear = async |author, draft: Draft| {
        world.stage.say(LOBBY, author, draft).unwrap();
        ada.message().await
    };
    let reply = hear(HANA, Draft::new("why?").quiet_reply_to(earlier)).await;
    let replied = reply.reply_to.unwrap();
    assert_eq!((replied.id.0, replied.author.kind, &*replied.text), (earlier, AccountKind::Bot, "earlier"));
    let forward = hear(HANA, Draft::forward(earlier)).await;
    assert_eq!((forward.forwards, forward.reply_to), (vec!["earlier".into()], None));
    assert_eq!(hear(21, Draft::new("hi")).await.author.person.kind, AccountKind::Webhook);
    assert!(hear(HANA, Draft::new("").system(7)).await.system);

    world.stage.delete(earlier).unwrap();
    world.stage.edit(reply.id.0, "why though?").unwrap();
    assert_eq!(ada.message().await.reply_to, None);
}

#[tokio::test]
async fn deletions_arrive_singly_and_in_bulk() {
    let world = World::new().await;
    let ids = ["a", "b", "c"].map(|text| world.say(text));
    let mut ada = world.connect(ADA).await;
    for batch in [&ids[..1], &ids[1..]] {
        world.stage.delete_all(&Vec::from_iter(batch.iter().map(|id| id.0))).unwrap();
        assert_eq!(ada.event().await, DiscordEvent::Deleted { place: place(LOBBY), messages: batch.to_vec() });
    }
}

#[tokio::test]
async fn threads_and_forum_posts_name_their_parent_and_owner_with_no_request() {
    let world = World::new().await;
    world.stage.add_forum(SERVER, 22, "help").unwrap();
    world.stage.add_thread(LOBBY, 30, "from before", HANA).unwrap();
    let mut ada = world.connect(ADA).await;
    world.stage.say(30, HANA, "hi").unwrap();
    assert_eq!(ada.message().await.place, hanas_thread(30, LOBBY));
    let forum_post = world.stage.add_forum_post(22, HANA, "Stuck", "help me").unwrap();
    assert_eq!(ada.message().await.place, hanas_thread(forum_post, 22));
    assert!(ada.link.can_post(ChannelId(forum_post)) && !ada.link.can_post(ChannelId(22)));
    assert_eq!(world.stage.requests(ADA, Route::GetChannel), 0);
}

/// Returns the messages in a thread that was archived before Ada came.
fn archived_thread(world: &World) -> [u64; 2] {
    world.stage.add_thread(LOBBY, 30, "old", HANA).unwrap();
    let ids = ["a", "b"].map(|text| world.stage.say(30, HANA, text).unwrap());
    world.stage.archive_thread(30, false).unwrap();
    ids
}

#[tokio::test]
async fn an_archived_thread_is_fetched_once() {
    let world = World::new().await;
    let ids = archived_thread(&world);
    let mut ada = world.connect(ADA).await;
    for id in ids {
        world.stage.delete(id).unwrap();
        let expected = DiscordEvent::Deleted { place: hanas_thread(30, LOBBY), messages: vec![MessageId(id)] };
        assert_eq!(ada.event().await, expected);
    }
    assert_eq!(world.stage.requests(ADA, Route::GetChannel), 1);
}

#[tokio::test]
async fn a_channel_that_cannot_be_fetched_does_not_lose_its_event() {
    let world = World::new().await;
    let [id, _] = archived_thread(&world);
    let mut ada = world.connect(ADA).await;
    world.stage.fail(ADA, Route::GetChannel, Failure::Status(403), 9).unwrap();
    world.stage.delete(id).unwrap();
    assert_eq!(ada.event().await, DiscordEvent::Deleted { place: place(30), messages: vec![MessageId(id)] });
}

#[tokio::test]
async fn a_dm_has_no_server_and_can_be_answered() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    world.stage.add_dm(40, ADA, HANA).unwrap();
    world.stage.say(40, HANA, "psst").unwrap();
    let message = ada.message().await;
    assert_eq!(message.place, Place { server: None, ..place(40) });
    assert!(!ada.link.can_see(&message.place));
    ada.link.post(post(40, "yes?")).await.unwrap();
    assert_eq!(world.stage.requests(ADA, Route::GetChannel), 0);
}

#[tokio::test]
async fn sight_follows_overwrites_roles_and_membership() {
    let world = World::new().await;
    let stage = &world.stage;
    let (mut ada, mut bram) = (world.connect(ADA).await, world.connect(BRAM).await);
    stage.add_text_channel(SERVER, 23, "backstage").unwrap();
    stage.add_thread(23, 30, "aside", HANA).unwrap();
    stage.add_role(SERVER, 20, "crew").unwrap();
    let sees = async |bot: &mut Listener| {
        world.sync(bot).await;
        [place(23), hanas_thread(30, 23)].map(|place| bot.link.can_see(&place))
    };
    stage.hide(23, ADA).unwrap();
    assert_eq!((sees(&mut ada).await, sees(&mut bram).await), ([false; 2], [true; 2]));
    stage.hide(23, 20).unwrap();
    stage.set_roles(SERVER, BRAM, &[20]).unwrap();
    assert_eq!(sees(&mut bram).await, [false; 2]);

    stage.add_dm(40, ADA, HANA).unwrap();
    stage.leave(SERVER, ADA).unwrap();
    let farewell = stage.say(40, HANA, "bye").unwrap();
    while ada.message().await.id.0 != farewell {}
    assert!(!ada.link.can_see(&place(LOBBY)));
}

#[tokio::test]
async fn without_the_intent_copies_are_blanked_unless_they_mention_the_bot() {
    let world = World::new().await;
    world.stage.grant_message_content(ADA, false).unwrap();
    let login = Login { message_content: false, ..login(world.stage.api_url(), ADA) };
    let mut ada = Listener::connected(world.discord.link(login)).await;
    let plain = world.stage.say(LOBBY, HANA, Draft::new("hi").attachment("a.png")).unwrap();
    world.stage.say(LOBBY, HANA, Draft::forward(plain)).unwrap();
    world.say("<@4> hi");
    for blanked in [true, true, false] {
        assert_eq!(ada.message().await.is_blanked(), blanked);
    }
}
