//! Work as it happens, shown in Discord: the fleet's own turns, and runs in a terminal.
//!
//! A step is masked and cut into a `Sight`. A `Board` renders a run's sights as messages, a `Show` compares those with
//! what Discord has, and the `Floor` paces all the shows of a channel. None of them does I/O or reads a clock.

mod board;
mod crew;
mod floor;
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
use greenroom_turn::{Approvals, Backstage, Brief, Claim, Feature, Heard, Notice, Watcher};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use crate::{floor::Floor, retry::Retries, roster::Request, terminal::Terminals};

pub struct Watch {
    gallery: Arc<Gallery>,
    retries: Retries,
    terminals: Terminals,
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
        Self { terminals: Terminals::new(gallery.clone(), approvals), gallery, retries }
    }
}

#[async_trait]
impl Feature for Watch {
    fn name(&self) -> &'static str {
        "watch"
    }

    async fn load(&self) -> StoreResult<()> {
        let left = shelf::read(&*self.gallery.backstage, shelf::SHOWS).await?;
        self.gallery.change(|floor, _| floor.inherit(left));
        self.retries.load().await?;
        self.terminals.load().await
    }

    async fn run(self: Arc<Self>) -> String {
        let (never, ..) = tokio::join!(self.gallery.keep_sending(), self.retries.keep(), self.terminals.keep());
        never.to_string()
    }

    async fn command(&self, heard: &Heard<'_>) -> Option<Claim> {
        let (message, request) = (heard.message, Request::parse(&heard.message.text)?);
        let bot = heard.addressed.iter().find(|bot| heard.admitting.contains(bot)).or(heard.admitting.first())?;
        self.gallery.change(|floor, now| {
            let text = floor.roster.answer(request, message.place.channel, now);
            let notice = Notice { reply_to: Some(message.id), ..Notice::new(message.place.channel, text) };
            floor.note(bot, format!("agents/{}", message.id), notice);
        });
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
            (ApiMethod::Post, [route]) if route == terminal::ROUTE => Some(self.terminals.serve(&request.body).await),
            _ => None,
        }
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        let listed = self.gallery.floor.lock().roster.forget(person);
        Ok(listed + self.retries.forget(person).await?)
    }
}
