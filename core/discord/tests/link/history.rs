//! Finding and reading what was missed, and fetching files.

use greenroom_domain::{ports::*, *};
use greenroom_stage::{Draft, Failure, Permission, Route};

use crate::harness::*;

fn channel(id: u64) -> Place {
    Place { channel: ChannelId(id), parent: None, server: Some(ServerId(SERVER)), thread_owner: None }
}

fn thread(id: u64, parent: u64) -> Place {
    Place { parent: Some(ChannelId(parent)), thread_owner: Some(UserId(HANA)), ..channel(id) }
}

fn latest(place: Place, message: Option<u64>) -> Latest {
    Latest { place, message: message.map(MessageId) }
}

#[tokio::test]
async fn channels_forums_active_threads_and_dms_come_with_their_last_message() {
    let world = World::new().await;
    let (stage, link) = (&world.stage, world.link(ADA));
    stage.add_forum(SERVER, 20, "forum").unwrap();
    stage.add_text_channel(SERVER, 21, "hidden").unwrap();
    stage.hide(21, ADA).unwrap();
    stage.add_thread(LOBBY, 30, "old", HANA).unwrap();
    stage.archive_thread(30, false).unwrap();
    let (said, post) = (world.say("hi").0, stage.add_forum_post(20, HANA, "Help", "please").unwrap());
    let expected = [
        latest(channel(LOBBY), Some(said)),
        latest(channel(20), None),
        latest(channel(21), None),
        latest(thread(post, 20), Some(post)),
    ];
    assert_eq!(link.channels_of(ServerId(SERVER)).await.unwrap(), expected);
    assert!(matches!(link.channels_of(ServerId(99)).await, Err(SendError::Gone(_))));

    stage.add_dm(40, ADA, HANA).unwrap();
    let whispered = stage.say(40, HANA, "psst").unwrap();
    let dm = link.dm_with(UserId(HANA)).await.unwrap();
    assert_eq!(dm, latest(Place { server: None, ..channel(40) }, Some(whispered)));
    assert_eq!(link.messages_after(dm.place, MessageId(0)).await.unwrap()[0].text, "psst");
}

#[tokio::test]
async fn archived_threads_are_paged_back_to_the_time_asked() {
    let world = World::new().await;
    let (stage, link) = (&world.stage, world.link(ADA));
    let archive =
        |id| stage.add_thread(LOBBY, id, "talk", HANA).and_then(|()| stage.archive_thread(id, false)).unwrap();
    let now = || MessageId(stage.next_id()).created_at();
    (100..250).for_each(archive);
    let earlier = now();
    let since = poll(|| Some(now()).filter(|now| *now > earlier)).await;
    (250..400).for_each(archive);
    let expected = Vec::from_iter((250..400).rev().map(|id| latest(thread(id, LOBBY), None)));
    assert_eq!(link.archived_threads(channel(LOBBY), since).await.unwrap(), expected);
    assert_eq!(stage.requests(ADA, Route::ArchivedThreads), 2);
    assert_eq!(link.archived_threads(channel(LOBBY), 0).await.unwrap().len(), 300);
}

#[tokio::test]
async fn history_reads_as_the_gateway_did_with_one_lookup_for_each_author() {
    let world = World::new().await;
    world.stage.add_role(SERVER, 20, "crew").unwrap();
    world.stage.set_roles(SERVER, HANA, &[20]).unwrap();
    world.stage.set_nickname(SERVER, HANA, "Boss").unwrap();
    world.stage.add_webhook(LOBBY, 21, "hook").unwrap();
    let mut ada = world.connect(ADA).await;
    let (mut live, mut read) = (Vec::new(), Vec::<Message>::new());
    for number in 0..230 {
        world.stage.say(LOBBY, [HANA, BRAM, 21][number % 3], number.to_string()).unwrap();
        live.push(ada.message().await);
    }
    for length in [100, 100, 30, 0] {
        let page = ada.link.messages_after(channel(LOBBY), read.last().map_or(MessageId(0), |it| it.id)).await.unwrap();
        assert_eq!(page.len(), length);
        read.extend(page);
    }
    assert_eq!((read, world.stage.requests(ADA, Route::GetMember)), (live, 2));
}

#[tokio::test]
async fn only_an_author_who_has_left_goes_without_roles() {
    let world = World::new().await;
    let link = world.link(ADA);
    world.say("bye");
    world.stage.leave(SERVER, HANA).unwrap();
    world.stage.fail(ADA, Route::GetMember, Failure::Status(400), 1).unwrap();
    assert!(link.messages_after(channel(LOBBY), MessageId(0)).await.is_err());
    assert_eq!(link.messages_after(channel(LOBBY), MessageId(0)).await.unwrap()[0].author.roles, []);
}

#[tokio::test]
async fn history_that_the_bot_may_not_read_is_not_asked_for() {
    let world = World::new().await;
    world.stage.deny(LOBBY, ADA, &[Permission::ReadHistory]).unwrap();
    let ada = world.connect(ADA).await;
    let why = ada.link.messages_after(channel(LOBBY), MessageId(0)).await.unwrap_err().to_string();
    assert!(why.contains("lacks Read Message History"), "{why}");
    assert!(ada.link.archived_threads(channel(LOBBY), 0).await.is_err());
    assert_eq!([Route::GetMessages, Route::ArchivedThreads].map(|route| world.stage.requests(ADA, route)), [0, 0]);
}

#[tokio::test]
async fn a_file_is_described_also_in_a_reply_and_fetched_up_to_the_limit() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let id = world.stage.say(LOBBY, HANA, Draft::new("").file("a.png", "image/png", [1, 2, 255])).unwrap();
    world.stage.say(LOBBY, HANA, Draft::new("this").reply_to(id)).unwrap();
    let files = ada.message().await.attachments;
    assert_eq!(ada.message().await.reply_to.unwrap().attachments, files);
    assert_eq!((files[0].bytes, files[0].media_type.as_deref()), (3, Some("image/png")));

    let url = files[0].url.as_deref().unwrap();
    assert_eq!(ada.link.download(url, 3).await, Ok(vec![1, 2, 255]));
    assert!(
        matches!(ada.link.download(url, 2).await, Err(SendError::Refused(why)) if why.contains("limit of 2 bytes"))
    );
    let elsewhere = World::new().await;
    assert!(
        matches!(elsewhere.link(ADA).download(url, 3).await, Err(SendError::Refused(why)) if why.contains("file hosts"))
    );
    world.stage.delete(id).unwrap();
    assert!(matches!(ada.link.download(url, 3).await, Err(SendError::Gone(_))));
}
