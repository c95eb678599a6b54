//! A session across processes, and the ways to end or replace one.

use greenroom_domain::{
    ports::{DiscordEvent::*, *},
    *,
};
use greenroom_stage::Activity;

use crate::harness::*;

#[tokio::test]
async fn a_killed_process_resumes_knowing_its_account_and_servers() {
    let world = World::new().await;
    world.stage.add_text_channel(SERVER, 20, "hidden").unwrap();
    world.stage.hide(20, ADA).unwrap();
    world.stage.add_thread(LOBBY, 30, "talk", HANA).unwrap();
    let mut ada = world.connect(ADA).await;
    let (memos, account) = (ada.memos.clone(), ada.link.account());
    let unsaved = world.say("taken, but not yet saved as such");
    ada.message().await;
    ada.kill().await;
    let missed = MessageId(world.stage.say(30, HANA, "while away").unwrap());

    let mut ada = world.restart(&memos);
    assert_eq!(ada.message().await.id, unsaved);
    let message = ada.message().await;
    assert_eq!((message.id, message.place.parent), (missed, Some(ChannelId(LOBBY))));
    ada.expect([Connected(true)]).await;
    assert_eq!((world.logins(), ada.link.account(), ada.link.servers()), ((1, 1), account, vec![ServerId(SERVER)]));
    assert_eq!([LOBBY, 20, 30].map(|channel| ada.link.can_post(ChannelId(channel))), [true, false, true]);
}

#[tokio::test]
async fn suspending_saves_just_what_the_sink_has_taken() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let memos = ada.memos.clone();
    world.stage.add_text_channel(SERVER, 20, "new").unwrap();
    world.sync(&mut ada).await;
    let [_, stuck] = ["taken", "stuck in the sink"].map(|text| world.say(text));
    let before = world.stage.stats(ADA).heartbeats;
    world.stage.request_heartbeat(ADA).unwrap();
    world.until(|stage| stage.stats(ADA).heartbeats > before).await;
    ada.link.suspend().await;
    world.until(|stage| stage.activity().contains(&Activity::Disconnected { bot: ADA, code: Some(4000) })).await;
    ada.kill().await;

    let mut ada = world.restart(&memos);
    assert_eq!(ada.message().await.id, stuck);
    assert_eq!((world.logins(), ada.link.label(ServerId(SERVER), 20).as_deref()), ((1, 1), Some("new")));
}

#[tokio::test]
async fn messages_are_saved_together_and_without_the_directory() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    assert_eq!(ada.memos.0.borrow().writes, ["identifies", "directory", "session"]);
    for _ in 0..20 {
        world.sync(&mut ada).await;
    }
    ada.memos.until(|slots| slots.values["session"].contains(r#""sequence":22"#)).await;
    ada.link.suspend().await;
    let writes = ada.memos.0.borrow().writes.split_at(3).1.to_vec();
    assert!(writes.len() < 20 && writes.iter().all(|slot| *slot == "session"), "{writes:?}");
}

#[tokio::test]
async fn a_session_that_cannot_be_taken_over_is_replaced() {
    type Spoil = fn(&World, &Memos);
    let cases: [(Spoil, u32); 6] = [
        (|_, memos| memos.set("occupancy", "null"), 0),
        (|world, _| world.stage.expire_session(ADA).unwrap(), 1),
        (|_, memos| memos.set("session", "{"), 0),
        (|_, memos| memos.set("directory", "[]"), 0),
        (
            |_, memos| {
                memos.set("directory", &memos.get("directory").unwrap().replace(r#""session":""#, r#""session":"x"#))
            },
            0,
        ),
        (|_, memos| memos.set("session", &memos.get("session").unwrap().replace("true", "false")), 0),
    ];
    for (spoil, resumes) in cases {
        let world = World::new().await;
        let ada = world.connect(ADA).await;
        let memos = ada.memos.clone();
        ada.kill().await;
        memos.set("identifies", "unreadable");
        spoil(&world, &memos);
        world.restart(&memos).expect([NewSession, Connected(true)]).await;
        assert_eq!(world.logins(), (2, resumes));
    }
}

#[tokio::test]
async fn renewing_cures_a_deaf_session() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let (heard, saved) = (ada.link.last_event_at(), ada.memos.get("session"));
    world.stage.deafen(ADA).unwrap();
    world.say("unheard");
    for beats in 1..=20 {
        world.stage.request_heartbeat(ADA).unwrap();
        world.until(|stage| stage.stats(ADA).heartbeats >= beats).await;
    }
    assert_eq!(ada.link.last_event_at(), heard);

    ada.memos.skip_the_gap();
    ada.link.renew();
    ada.expect([Connected(false), NewSession, Connected(true)]).await;
    let id = world.say("heard");
    assert_eq!((ada.message().await.id, world.logins()), (id, (2, 0)));
    assert!(ada.link.last_event_at() >= id.created_at() && ada.memos.get("session") != saved);
}

/// Reads the lobby's history when it hears of a new session, and never finishes.
struct Backfiller(std::sync::Arc<dyn DiscordLink>, tokio::sync::mpsc::Sender<usize>);

#[async_trait::async_trait]
impl EventSink for Backfiller {
    async fn accept(&self, event: DiscordEvent) {
        assert_eq!(event, NewSession);
        let lobby = self.0.channels_of(self.0.servers()[0]).await.unwrap()[0].place;
        self.1.send(self.0.messages_after(lobby, MessageId(0)).await.unwrap().len()).await.unwrap();
        std::future::pending().await
    }

    async fn recall(&self, _: &'static str) -> Result<Option<String>, StoreError> {
        Ok(None)
    }

    async fn remember(&self, slot: &'static str, value: Option<String>) -> Result<(), StoreError> {
        assert!(slot == "identifies" || value.is_none(), "{slot} was saved");
        Ok(())
    }
}

#[tokio::test]
async fn while_the_sink_reads_history_the_session_lives_but_is_neither_connected_nor_saved() {
    let world = World::new().await;
    world.stage.set_heartbeat_interval(std::time::Duration::from_millis(200));
    world.say("missed");
    let (link, (sender, mut read)) = (world.link(ADA), tokio::sync::mpsc::channel(1));
    let sink = Backfiller(link.clone(), sender);
    let watch = async {
        assert_eq!(soon(read.recv()).await, Some(1));
        for _ in 0..400 {
            world.say("more");
        }
        let before = world.stage.stats(ADA).heartbeats;
        world.until(|stage| stage.stats(ADA).heartbeats >= before + 5).await;
        assert_eq!((link.is_connected(), world.logins().0), (false, 1));
        link.suspend().await;
    };
    tokio::select! {
        refusal = link.listen(&sink) => panic!("{refusal}"),
        () = watch => {}
    }
}
