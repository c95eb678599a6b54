//! Work as it happens, shown in Discord: the fleet's own turns, and runs in a terminal.
//!
//! A step is masked and cut into a `Sight`. A `Board` renders a run's sights as messages, a `Show` compares those with
//! what Discord has, and the `Floor` paces all the shows of a channel. None of them does I/O or reads a clock.

mod board;
mod crew;
mod floor;
mod nodes;
mod pages;
mod retry;
mod roster;
mod sending;
mod shelf;
mod show;
mod sight;
pub mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod turns;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{
    BotKey, Outcome, Reason, Turn, UserId, Verdict,
    ports::{ApiError, ApiMethod, ApiRequest, ApiResult, StoreResult, Tap, TapResponse},
};
use greenroom_turn::{Approvals, Backstage, Brief, Claim, Feature, Heard, Peer, Watcher};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    sync::{self, Notify, mpsc},
    time::Instant,
};

use crate::{floor::Floor, nodes::Inquiry, retry::Retries, roster::Request, terminal::Terminals};

const NAME: &str = "watch";
/// Any more get no answer.
const MOST_INQUIRIES: usize = 16;

pub struct Watch {
    gallery: Arc<Gallery>,
    retries: Retries,
    terminals: Terminals,
    inquiries: mpsc::Sender<Inquiry>,
    inbox: sync::Mutex<mpsc::Receiver<Inquiry>>,
}

/// What those who report steps share with the actor that sends.
struct Gallery {
    backstage: Arc<dyn Backstage>,
    floor: Mutex<Floor>,
    stirred: Notify,
    built: Instant,
}

impl Gallery {
    /// Not the wall clock, whose steps would hold edits back.
    fn now(&self) -> Duration {
        self.built.elapsed()
    }

    fn change<T>(&self, change: impl FnOnce(&mut Floor, Duration) -> T) -> T {
        let result = change(&mut self.floor.lock(), self.now());
        self.stirred.notify_one();
        result
    }
}

impl Watch {
    pub fn new(backstage: Arc<dyn Backstage>, approvals: Arc<dyn Approvals>) -> Self {
        let retries = Retries::new(backstage.clone());
        let gallery =
            Arc::new(Gallery { backstage, floor: Mutex::default(), stirred: Notify::new(), built: Instant::now() });
        let (terminals, (inquiries, inbox)) =
            (Terminals::new(gallery.clone(), approvals), mpsc::channel(MOST_INQUIRIES));
        Self { gallery, retries, terminals, inquiries, inbox: inbox.into() }
    }
}

#[async_trait]
impl Feature for Watch {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn load(&self) -> StoreResult<()> {
        // After a lost lease, other nodes have seen to these.
        self.let_go();
        self.retries.clear();
        self.inherit(&|bot| self.holds(bot)).await?;
        self.terminals.load().await
    }

    async fn took_over(&self, bots: &[BotKey]) -> StoreResult<()> {
        self.inherit(&|bot| bots.contains(bot)).await?;
        self.terminals.take_over(bots).await
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        let question = serde_json::from_value(question).map_err(|error| error.to_string())?;
        self.answer_node(question).await.map_err(|error| error.to_string())
    }

    async fn run(self: Arc<Self>) -> String {
        let (never, ..) = tokio::join!(
            self.gallery.keep_sending(),
            self.retries.keep(),
            self.terminals.keep(),
            self.keep_handing_over(),
            self.keep_surveying(),
        );
        never.to_string()
    }

    async fn command(&self, heard: &Heard<'_>) -> Option<Claim> {
        let (message, request) = (heard.message, Request::parse(&heard.message.text)?);
        let bot = heard.addressed.iter().find(|bot| heard.admitting.contains(bot)).or(heard.admitting.first())?;
        let inquiry = Inquiry { request, bot: bot.clone(), channel: message.place.channel, message: message.id };
        match self.gallery.backstage.node() {
            Some(_) => _ = self.inquiries.try_send(inquiry),
            None => self.report(inquiry, None),
        }
        Some(Claim::Obeyed(Verdict::silent(Reason::Command).with_detail("!agents")))
    }

    async fn tapped(&self, bot: &BotKey, tap: &Tap) -> Option<TapResponse> {
        self.retries.tapped(bot, tap)
    }

    fn watch(&self, brief: &Brief) -> Option<Box<dyn Watcher>> {
        turns::follow(&self.gallery, brief)
    }

    fn ended(&self, turn: &Turn, outcome: &Outcome) {
        if let Outcome::Failed { reason, .. } = outcome {
            self.retries.offer(turn, *reason);
        }
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        match (request.method, &request.path[..]) {
            (ApiMethod::Post, [route]) if route == terminal::ROUTE => Some(self.terminals.serve(request).await),
            _ => None,
        }
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.forget_everywhere(person).await?)
    }
}

fn holds(backstage: &dyn Backstage, bot: &BotKey) -> bool {
    backstage.is(&Peer::HolderOf(bot.clone()))
}
