//! Slash commands.
//!
//! `catalog` lists them, `registry` keeps them under one bot, `serving` meets Discord's deadlines, and `commands` do
//! the work. That happens in this feature's own actor, so a command can restart the very bot that took it.
//! In a cluster, what concerns another node is asked of it through `peers`.

mod catalog;
mod commands;
mod peers;
mod registry;
mod request;
mod serving;
mod suggest;
mod text;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use futures::StreamExt;
use greenroom_domain::ports::{DiscordLink, Invocation, LogLine};
use greenroom_turn::{Backstage, Feature, Peer, on_duty};
use serde_json::Value;
pub use text::CONTINUED;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, mpsc};

const NAME: &str = "slash";
/// For the operators, and as many again for everyone else, who therefore cannot crowd them out.
const MOST_AT_ONCE: usize = 32;

type Job = (Arc<dyn DiscordLink>, Invocation, OwnedSemaphorePermit);

pub struct Slash {
    desk: Desk,
    names: Vec<&'static str>,
    room_for_operators: Arc<Semaphore>,
    room_for_others: Arc<Semaphore>,
    jobs: mpsc::Sender<Job>,
    /// It outlives the actor.
    inbox: Mutex<mpsc::Receiver<Job>>,
}

/// What the commands share.
struct Desk {
    backstage: Arc<dyn Backstage>,
    file: PathBuf,
    logs: fn() -> Vec<LogLine>,
    /// Held from a change of the fleet's files until that has been reloaded.
    rewriting: Mutex<()>,
}

impl Slash {
    /// `file` is the fleet's. `logs` gives the latest lines, oldest first.
    pub fn new(backstage: Arc<dyn Backstage>, file: &Path, logs: fn() -> Vec<LogLine>) -> Self {
        let ((jobs, inbox), room) = (mpsc::channel(2 * MOST_AT_ONCE), || Arc::new(Semaphore::new(MOST_AT_ONCE)));
        Self {
            desk: Desk { backstage, file: file.into(), logs, rewriting: Mutex::default() },
            names: catalog::all().iter().map(|command| command.name).collect(),
            room_for_operators: room(),
            room_for_others: room(),
            jobs,
            inbox: inbox.into(),
        }
    }

    async fn serve_jobs(&self) {
        let (mut inbox, desk) = (self.inbox.lock().await, &self.desk);
        let serve = |(link, invocation, place): Job| async move {
            serving::serve(desk, &link, &invocation).await;
            drop(place);
        };
        futures::stream::poll_fn(|cx| inbox.poll_recv(cx)).for_each_concurrent(None, serve).await;
    }
}

impl Desk {
    fn file_name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[async_trait]
impl Feature for Slash {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn run(self: Arc<Self>) -> String {
        let backstage = &*self.desk.backstage;
        let registering =
            on_duty(backstage, NAME, || backstage.is(&Peer::Lead), || registry::keep_registered(backstage));
        tokio::select! {
            ended = registering => ended.unwrap_or_else(|error| error).to_string(),
            () = self.serve_jobs() => "its inbox closed".into(),
        }
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        peers::answer(&self.desk, question).await.map_err(|why| self.desk.backstage.redactor().mask(&why))
    }

    /// The application's other commands are left to whoever registered them. With no room, Discord tells the person
    /// that the bot did not respond.
    fn invoked(&self, link: &Arc<dyn DiscordLink>, invocation: &Invocation) {
        let (fleet, name) = (self.desk.backstage.fleet(), invocation.command.split(' ').next());
        if fleet.slash.is_none() || !name.is_some_and(|name| self.names.contains(&name)) {
            return;
        }
        let room = if fleet.is_operator(&invocation.by) { &self.room_for_operators } else { &self.room_for_others };
        if let Ok(place) = room.clone().try_acquire_owned() {
            let _ = self.jobs.try_send((link.clone(), invocation.clone(), place));
        }
    }
}
