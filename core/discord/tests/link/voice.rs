//! Who is in a voice channel, and a bot's ticket, within a process and across a crash.

use std::time::Duration;

use greenroom_domain::{ports::*, *};
use greenroom_stage::{Draft, Permission};

use crate::harness::*;

const HALL: u64 = 40;
const BOOTH: u64 = 41;
const HOME: ServerId = ServerId(SERVER);

async fn world() -> World {
    let world = World::new().await;
    world.stage.add_voice_channel(SERVER, HALL, "hall").unwrap();
    world.stage.add_voice_channel(SERVER, BOOTH, "booth").unwrap();
    world
}

impl Listener {
    /// Takes events until the link shows what is wanted.
    async fn until(&mut self, holds: impl Fn(&dyn DiscordLink) -> bool) {
        while !holds(&*self.link) {
            self.event().await;
        }
    }

    async fn join(&mut self, channel: u64) -> Result<VoiceTicket, SendError> {
        let link = self.link.clone();
        tokio::select! {
            ticket = link.join_voice(HOME, ChannelId(channel)) => ticket,
            () = self.until(|_| false) => unreachable!(),
        }
    }
}

fn ids(link: &dyn DiscordLink, channel: u64) -> Vec<u64> {
    link.occupants(ChannelId(channel)).iter().map(|author| author.person.id.0).collect()
}

#[tokio::test]
async fn occupants_have_names_roles_and_kinds_whether_they_came_before_or_after() {
    let world = world().await;
    world.stage.add_role(SERVER, 50, "friends").unwrap();
    world.stage.set_roles(SERVER, HANA, &[50]).unwrap();
    world.stage.set_nickname(SERVER, HANA, "Hana").unwrap();
    let hana = world.stage.enter_voice(HALL, HANA).await.unwrap();
    let mut ada = Listener::start(world.link(ADA));
    ada.join(HALL).await.unwrap();

    let occupants = ada.link.occupants(ChannelId(HALL));
    let seen = Vec::from_iter(occupants.iter().map(|it| (&*it.person.name, it.person.kind)));
    assert_eq!(seen, [("Hana", AccountKind::Human), ("Ada", AccountKind::Bot)]);
    assert_eq!(occupants[0].roles, [RoleId(50)]);
    assert_eq!(ada.link.place_of(ChannelId(HALL)).unwrap().server, Some(HOME));
    hana.leave();
    ada.until(|link| ids(link, HALL) == [ADA]).await;
}

#[tokio::test]
async fn after_a_crash_it_resumes_knowing_who_is_there_and_gets_a_fresh_ticket() {
    let world = world().await;
    let mut ada = world.connect(ADA).await;
    let _hana = world.stage.enter_voice(HALL, HANA).await.unwrap();
    let old = ada.join(HALL).await.unwrap();
    world.sync(&mut ada).await;
    let memos = ada.memos.clone();
    memos.until(|slots| slots.values.get("occupancy").is_some_and(|saved| saved.contains("Ada"))).await;
    ada.kill().await;
    world.stage.add_human(6, "ivo").unwrap();
    world.stage.join(SERVER, 6).unwrap();
    let _ivo = world.stage.enter_voice(BOOTH, 6).await.unwrap();

    let mut ada = world.restart(&memos);
    while ada.event().await != DiscordEvent::Connected(true) {}
    assert_eq!((ids(&*ada.link, HALL), ids(&*ada.link, BOOTH), world.logins()), (vec![HANA, ADA], vec![6], (1, 1)));
    assert_eq!(ada.link.voice_ticket(HOME), None);
    assert_ne!(ada.join(HALL).await.unwrap().token, old.token);
}

#[tokio::test]
async fn a_session_from_before_voice_is_not_resumed() {
    let world = world().await;
    let ada = world.connect(ADA).await;
    let memos = ada.memos.clone();
    ada.kill().await;
    memos.skip_the_gap();
    memos.set("session", &memos.get("session").unwrap().replace(r#","voice_states":true"#, ""));
    world.restart(&memos).expect([DiscordEvent::NewSession]).await;
    assert_eq!(world.logins(), (2, 0));
}

#[tokio::test]
async fn the_ticket_follows_a_move_and_ends_with_a_kick() {
    let world = world().await;
    let mut ada = world.connect(ADA).await;
    let first = ada.join(HALL).await.unwrap();
    world.stage.move_in_voice(ADA, BOOTH).unwrap();
    ada.until(|link| link.voice_ticket(HOME).is_some_and(|it| it.channel.0 == BOOTH && it.token != first.token)).await;
    world.stage.kick_from_voice(SERVER, ADA).unwrap();
    ada.until(|link| link.voice_ticket(HOME).is_none()).await;
}

#[tokio::test]
async fn leaving_reaches_discord_even_just_before_the_process_ends() {
    let world = world().await;
    let mut ada = world.connect(ADA).await;
    ada.join(HALL).await.unwrap();
    ada.link.leave_voice(HOME);
    assert_eq!(ada.link.voice_ticket(HOME), None);
    ada.link.suspend().await;
    world.until(|stage| stage.voice_occupants(HALL).is_empty()).await;
}

#[tokio::test]
async fn a_missing_permission_or_channel_is_named() {
    let world = world().await;
    world.stage.deny(HALL, ADA, &[Permission::Connect]).unwrap();
    world.stage.deny(BOOTH, ADA, &[Permission::Speak]).unwrap();
    let mut ada = world.connect(ADA).await;
    for (channel, words) in [(HALL, "lacks Connect there"), (BOOTH, "lacks Speak there")] {
        let outcome = ada.join(channel).await;
        assert!(matches!(&outcome, Err(SendError::Refused(why)) if why.contains(words)), "{outcome:?}");
    }
    assert!(matches!(ada.join(99).await, Err(SendError::Gone(_))));
}

#[tokio::test]
async fn a_voice_message_is_marked_as_recorded() {
    let world = world().await;
    let mut ada = world.connect(ADA).await;
    world.stage.say(LOBBY, HANA, Draft::voice_message(*b"OggS", Duration::from_secs(1))).unwrap();
    let message = ada.message().await;
    assert_eq!((message.medium, message.attachments.len()), (Medium::Recorded, 1));
}
