//! Who can read a place, as that changes and across processes.

use greenroom_domain::{
    Openness::*,
    ports::{DiscordEvent::*, *},
    *,
};

use crate::harness::*;

const THREAD: u64 = 30;
const PRIVATE_THREAD: u64 = 31;
const UNHEARD_OF_THREAD: u64 = 32;

fn audience(link: &dyn DiscordLink, channel: u64) -> (Openness, bool) {
    let parent = (channel >= THREAD).then_some(ChannelId(LOBBY));
    let place = Place { channel: ChannelId(channel), parent, server: Some(ServerId(SERVER)), thread_owner: None };
    (link.openness(&place), link.is_age_restricted(&place))
}

#[tokio::test]
async fn openness_and_age_follow_changes_and_threads_follow_their_parent() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let link = ada.link.clone();
    let all = || [LOBBY, THREAD, PRIVATE_THREAD, UNHEARD_OF_THREAD].map(|channel| audience(&*link, channel));
    world.stage.add_thread(LOBBY, THREAD, "talk", HANA).unwrap();
    world.stage.add_private_thread(LOBBY, PRIVATE_THREAD, "aside", HANA, &[ADA]).unwrap();
    world.sync(&mut ada).await;
    assert_eq!(all(), [Public, Public, Closed, Closed].map(|openness| (openness, false)));

    world.stage.set_age_restricted(LOBBY, true).unwrap();
    world.sync(&mut ada).await;
    assert_eq!(all(), [Restricted, Restricted, Closed, Closed].map(|openness| (openness, true)));

    world.stage.set_age_restricted(LOBBY, false).unwrap();
    world.stage.hide(LOBBY, BRAM).unwrap();
    world.sync(&mut ada).await;
    assert_eq!(all(), [Restricted, Restricted, Closed, Closed].map(|openness| (openness, false)));

    let dm = Place { channel: ChannelId(LOBBY), parent: None, server: None, thread_owner: None };
    assert_eq!(
        (link.openness(&dm), link.is_age_restricted(&dm), audience(&*link, 9)),
        (Closed, false, (Closed, false))
    );
}

#[tokio::test]
async fn a_new_process_that_resumes_knows_what_changed_before_and_meanwhile() {
    let world = World::new().await;
    (20..24).for_each(|channel| world.stage.add_text_channel(SERVER, channel, "room").unwrap());
    world.stage.add_private_thread(LOBBY, PRIVATE_THREAD, "aside", HANA, &[ADA]).unwrap();
    world.stage.hide(20, BRAM).unwrap();
    world.stage.set_age_restricted(21, true).unwrap();
    let ada = world.connect(ADA).await;
    let (memos, link) = (ada.memos.clone(), ada.link.clone());
    ada.kill().await;
    assert_eq!(audience(&*link, LOBBY), (Restricted, false), "it cannot know what has changed since");
    world.stage.restrict(22, &[ADA, HANA]).unwrap();
    world.stage.set_age_restricted(23, true).unwrap();

    let mut ada = world.restart(&memos);
    ada.expect([Connected(true)]).await;
    assert_eq!(world.logins(), (1, 1));
    assert_eq!(
        [LOBBY, 20, 21, 22, 23, PRIVATE_THREAD].map(|channel| audience(&*ada.link, channel)),
        [
            (Public, false),
            (Restricted, false),
            (Restricted, true),
            (Restricted, false),
            (Restricted, true),
            (Closed, false)
        ]
    );
}

#[tokio::test]
async fn a_saved_directory_that_says_nothing_of_audiences_is_not_taken_over() {
    let world = World::new().await;
    world.stage.hide(LOBBY, BRAM).unwrap();
    let ada = world.connect(ADA).await;
    let memos = ada.memos.clone();
    ada.kill().await;
    memos.skip_the_gap();
    memos.set("directory", &memos.get("directory").unwrap().replace("audience", "unknown"));
    let mut ada = world.restart(&memos);
    ada.expect([NewSession, Connected(true)]).await;
    assert_eq!(audience(&*ada.link, LOBBY), (Restricted, false));
}
