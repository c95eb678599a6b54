//! A stage with one server, a human and two bots, and a listener whose sink the test controls.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_discord::Discord;
use greenroom_domain::{ports::*, *};
use greenroom_stage::{Bot, Stage};
use tokio::{
    sync::{mpsc, watch},
    task::JoinHandle,
};

use crate::logs;

pub const SERVER: u64 = 1;
pub const LOBBY: u64 = 2;
pub const HANA: u64 = 3;
pub const ADA: u64 = 4;
pub const BRAM: u64 = 5;
/// Every token starts with this.
pub const TOKEN: &str = "s3cret-token";
pub const DEADLINE: Duration = Duration::from_secs(60);

pub struct World {
    pub stage: Stage,
    pub discord: Discord,
}

impl World {
    pub async fn new() -> Self {
        logs::capture();
        let stage = Stage::start().await.unwrap();
        stage.add_server(SERVER, "Home").unwrap();
        stage.add_text_channel(SERVER, LOBBY, "lobby").unwrap();
        stage.add_human(HANA, "hana").unwrap();
        for (bot, name) in [(ADA, "Ada"), (BRAM, "Bram")] {
            stage.add_bot(Bot::new(bot, name, format!("{TOKEN}-{bot}"))).unwrap();
        }
        [HANA, ADA, BRAM].into_iter().for_each(|member| stage.join(SERVER, member).unwrap());
        Self { stage, discord: Discord::new().unwrap() }
    }

    pub fn link(&self, bot: u64) -> Arc<dyn DiscordLink> {
        self.discord.link(login(self.stage.api_url(), bot))
    }

    pub async fn connect(&self, bot: u64) -> Listener {
        Listener::connected(self.link(bot)).await
    }

    pub fn say(&self, text: &str) -> MessageId {
        MessageId(self.stage.say(LOBBY, HANA, text).unwrap())
    }

    pub async fn until(&self, holds: impl FnMut(&Stage) -> bool) {
        self.stage.wait_until(DEADLINE, holds).await.unwrap();
    }

    /// Returns once the listener has taken every event so far.
    pub async fn sync(&self, listener: &mut Listener) {
        let marker = self.say("marker");
        while listener.message().await.id != marker {}
    }

    /// A new process, with Ada's memos from the last.
    pub fn restart(&self, memos: &Memos) -> Listener {
        Listener::with(Discord::new().unwrap().link(login(self.stage.api_url(), ADA)), memos)
    }

    /// How many IDENTIFYs and RESUMEs Ada has sent.
    pub fn logins(&self) -> (u32, u32) {
        let stats = self.stage.stats(ADA);
        (stats.identifies, stats.resumes)
    }
}

/// In every test, all that the stage sent was understood and no token was logged.
impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            for words in ["could not be parsed", "odd field", TOKEN] {
                assert_eq!(logs::lines_with(words), [""; 0]);
            }
        }
    }
}

pub fn login(api_url: String, bot: u64) -> Login {
    Login {
        api_url,
        token_env: "BOT_TOKEN".into(),
        token: Secret::new(format!("{TOKEN}-{bot}")),
        message_content: true,
    }
}

pub fn content(text: &str) -> Content {
    Content { buttons: Vec::new(), text: serde_json::from_value(text.into()).unwrap(), pings: Vec::new() }
}

pub fn post(channel: u64, text: &str) -> Post {
    Post {
        files: Vec::new(),
        channel: ChannelId(channel),
        content: content(text),
        reply_to: None,
        nonce: Nonce::derived_from(text),
    }
}

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.expect("it never happened")
}

/// For what announces no change.
pub async fn poll<T>(mut find: impl FnMut() -> Option<T>) -> T {
    let mut ticks = tokio::time::interval(Duration::from_millis(5));
    soon(async {
        loop {
            ticks.tick().await;
            if let Some(found) = find() {
                return found;
            }
        }
    })
    .await
}

/// Its sink holds one event, and is stuck on the next until the test reads.
pub struct Listener {
    pub link: Arc<dyn DiscordLink>,
    pub memos: Memos,
    events: mpsc::Receiver<DiscordEvent>,
    task: JoinHandle<Refusal>,
}

/// What outlasts a process.
#[derive(Clone, Default)]
pub struct Memos(pub watch::Sender<Slots>);

#[derive(Clone, Default)]
pub struct Slots {
    pub values: HashMap<&'static str, String>,
    pub writes: Vec<&'static str>,
    pub full: bool,
}

impl Memos {
    pub fn get(&self, slot: &str) -> Option<String> {
        self.0.borrow().values.get(slot).cloned()
    }

    pub fn set(&self, slot: &'static str, value: &str) {
        self.0.send_modify(|slots| drop(slots.values.insert(slot, value.into())));
    }

    /// As if the last IDENTIFY were a day ago.
    pub fn skip_the_gap(&self) {
        self.set("identifies", "[]");
    }

    pub async fn until(&self, holds: impl FnMut(&Slots) -> bool) {
        soon(self.0.subscribe().wait_for(holds)).await.unwrap();
    }
}

struct Sink(mpsc::Sender<DiscordEvent>, Memos);

#[async_trait]
impl EventSink for Sink {
    async fn accept(&self, event: DiscordEvent) {
        let _ = self.0.send(event).await;
    }

    async fn recall(&self, slot: &'static str) -> Result<Option<String>, StoreError> {
        Ok(self.1.get(slot))
    }

    async fn remember(&self, slot: &'static str, value: Option<String>) -> Result<(), StoreError> {
        self.1.0.send_modify(|slots| slots.writes.push(slot));
        if self.1.0.borrow().full {
            return Err(StoreError::Unavailable("the disk is full".into()));
        }
        match value {
            Some(value) => self.1.set(slot, &value),
            None => self.1.0.send_modify(|slots| drop(slots.values.remove(slot))),
        }
        Ok(())
    }
}

impl Listener {
    pub fn start(link: Arc<dyn DiscordLink>) -> Self {
        Self::with(link, &Memos::default())
    }

    pub fn with(link: Arc<dyn DiscordLink>, memos: &Memos) -> Self {
        let (sender, events) = mpsc::channel(1);
        let sink = Sink(sender, memos.clone());
        let listening = link.clone();
        Self { link, memos: memos.clone(), events, task: tokio::spawn(async move { listening.listen(&sink).await }) }
    }

    pub async fn connected(link: Arc<dyn DiscordLink>) -> Self {
        let mut listener = Self::start(link);
        listener.expect([DiscordEvent::NewSession, DiscordEvent::Connected(true)]).await;
        listener
    }

    pub async fn expect<const N: usize>(&mut self, events: [DiscordEvent; N]) {
        for expected in events {
            assert_eq!(self.event().await, expected);
        }
    }

    pub async fn event(&mut self) -> DiscordEvent {
        soon(self.events.recv()).await.expect("listen has ended")
    }

    pub async fn message(&mut self) -> Message {
        loop {
            if let DiscordEvent::Message(message) = self.event().await {
                return *message;
            }
        }
    }

    /// Drops `listen`, and returns what its sink had finished taking.
    pub async fn kill(mut self) -> Option<DiscordEvent> {
        self.task.abort();
        assert!(self.task.await.unwrap_err().is_cancelled());
        self.events.recv().await
    }

    pub async fn refusal(self) -> String {
        drop(self.events);
        soon(self.task).await.unwrap().0
    }
}
