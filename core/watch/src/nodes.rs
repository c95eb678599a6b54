//! What the nodes of a cluster ask of each other, and what a node does as bots come and go. A bot's shows, offers and
//! terminal sessions are in the RAM of the node that holds it.

use std::convert::Infallible;

use futures::StreamExt;
use greenroom_domain::{
    BotKey, ChannelId, MessageId, UserId,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::Notice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    NAME, Watch, holds,
    roster::{Request, Survey},
    shelf,
    show::{Footprint, Show},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Survey(Request, ChannelId),
    /// The shows of bots that have left the asker, by their keys.
    Inherit(Vec<(String, Footprint)>),
    Forget(UserId),
}

/// An `!agents` whose answer needs every node's roster.
pub struct Inquiry {
    pub request: Request,
    pub bot: BotKey,
    pub channel: ChannelId,
    pub message: MessageId,
}

impl Watch {
    pub(crate) async fn answer_node(&self, question: Question) -> StoreResult<Value> {
        Ok(match question {
            Question::Survey(request, channel) => json!(self.survey(request, channel)),
            Question::Inherit(shows) => {
                let ours = shows.into_iter().filter(|(_, footprint)| self.holds(&footprint.bot));
                let ours: Vec<_> = ours.map(|(key, footprint)| (key, Show::new(footprint, None, None))).collect();
                self.gallery.change(|floor, _| floor.shows.extend(ours));
                Value::Null
            }
            Question::Forget(person) => self.forget_here(person).await?.into(),
        })
    }

    /// Takes on what was left on the shelves for these bots.
    pub(crate) async fn inherit(&self, is_meant: &(dyn Fn(&BotKey) -> bool + Sync)) -> StoreResult<()> {
        let mut left = shelf::read::<Footprint>(&*self.gallery.backstage, shelf::SHOWS).await?;
        left.retain(|(_, footprint)| is_meant(&footprint.bot));
        self.gallery.change(|floor, _| floor.inherit(left));
        self.retries.inherit(is_meant).await
    }

    /// Gives what the shows of bots that are no longer here should come to.
    pub(crate) fn let_go(&self) -> Vec<(String, Footprint)> {
        self.terminals.let_go();
        self.gallery.change(|floor, now| {
            let gone = floor.shows.extract_if(.., |_, show| !self.holds(&show.footprint.bot));
            gone.map(|(key, show)| (key, show.into_legacy(now))).collect()
        })
    }

    /// A show is shelved for a holder that is yet to come, and sent for one that has read the shelves already.
    pub(crate) async fn keep_handing_over(&self) -> Infallible {
        let backstage = &*self.gallery.backstage;
        let mut changes = backstage.changes().chain(futures::stream::pending());
        loop {
            let shows = self.let_go();
            for (key, footprint) in &shows {
                let _ = shelf::write(backstage, shelf::SHOWS, key, Some(footprint)).await;
            }
            if !shows.is_empty() {
                backstage.ask_others(NAME, json!(Question::Inherit(shows))).await;
            }
            changes.next().await;
        }
    }

    pub(crate) async fn keep_surveying(&self) -> Infallible {
        let mut inbox = self.inbox.lock().await;
        while let Some(inquiry) = inbox.recv().await {
            let question = json!(Question::Survey(inquiry.request, inquiry.channel));
            let answers = self.gallery.backstage.ask_others(NAME, question).await;
            self.report(inquiry, answers.into_iter().filter_map(|(_, it)| serde_json::from_value(it.ok()?).ok()));
        }
        std::future::pending().await
    }

    pub(crate) fn report(&self, inquiry: Inquiry, elsewhere: impl IntoIterator<Item = Survey>) {
        let Inquiry { request, bot, channel, message } = inquiry;
        let text = elsewhere.into_iter().fold(self.survey(request, channel), Survey::merged).words(request);
        let notice = Notice { reply_to: Some(message), ..Notice::new(channel, text) };
        self.gallery.change(|floor, _| floor.note(&bot, format!("agents/{message}"), notice));
    }

    /// The shelves come last, for the offers of bots that no node holds.
    pub(crate) async fn forget_everywhere(&self, person: UserId) -> StoreResult<u64> {
        let mut count = self.forget_here(person).await?;
        for (node, answer) in self.gallery.backstage.ask_others(NAME, json!(Question::Forget(person))).await {
            let unsure = |why| StoreError::Unavailable(format!("the node {node} did not confirm it: {why}; try again"));
            count += answer.map_err(unsure)?.as_u64().unwrap_or(0);
        }
        Ok(count + self.retries.forget_shelved(person).await?)
    }

    async fn forget_here(&self, person: UserId) -> StoreResult<u64> {
        let listed = self.gallery.floor.lock().roster.forget(person);
        Ok(listed + self.retries.forget(person).await?)
    }

    fn survey(&self, request: Request, channel: ChannelId) -> Survey {
        self.gallery.floor.lock().roster.survey(request, channel, self.gallery.now())
    }

    pub(crate) fn holds(&self, bot: &BotKey) -> bool {
        holds(&*self.gallery.backstage, bot)
    }
}
