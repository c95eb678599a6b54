//! What the nodes of a cluster ask of each other, and what a node does as bots come and go. A bot's shows, offers and
//! terminal sessions are in the RAM of the node that holds it.

use std::{convert::Infallible, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    BotKey, ChannelId, MessageId, UserId,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::Notice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    NAME, Watch, holds,
    roster::{Request, Survey},
    shelf,
    show::{Footprint, Show},
};

const SWEEP_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Survey(Request, ChannelId),
    /// The shows of bots that have left the asker, by their keys.
    Inherit(Vec<(String, Footprint)>),
    Forget(UserId),
    /// Those in its file.
    Bots,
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
            Question::Bots => json!(self.bots()),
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
        let (mut changes, mut swept_for) = (backstage.changes().chain(futures::stream::pending()), None);
        loop {
            let shows = self.let_go();
            for (key, footprint) in &shows {
                let _ = shelf::write(backstage, shelf::SHOWS, key, Some(footprint)).await;
            }
            if !shows.is_empty() {
                backstage.ask_others(NAME, json!(Question::Inherit(shows))).await;
                swept_for = None;
            }
            // One machine holds a removed bot's records in RAM, and so comes to the end of them by itself.
            let bots = backstage.node().map(|_| self.bots());
            if bots != swept_for && self.sweep_strays().await == Some(()) {
                swept_for.clone_from(&bots);
            }
            tokio::select! {
                _ = changes.next() => {}
                () = sleep(SWEEP_AGAIN_AFTER), if bots != swept_for => {}
            }
        }
    }

    /// Removes the records of bots that no node's file has. Absent if that must be tried again.
    async fn sweep_strays(&self) -> Option<()> {
        let (backstage, ours) = (&*self.gallery.backstage, self.bots());
        let shows = shelf::read::<Footprint>(backstage, shelf::SHOWS).await.ok()?;
        let cards = self.terminals.cards().await.ok()?;
        let shows = shows.into_iter().map(|(key, it)| (format!("{}{key}", shelf::SHOWS), it.bot));
        let cards = cards.into_iter().filter_map(|(key, bot)| Some((format!("{}{key}", shelf::CARDS), bot?)));
        let mut strays: Vec<_> = shows.chain(cards).filter(|(_, bot)| !ours.contains(bot)).collect();
        if strays.is_empty() {
            return Some(());
        }
        for (_, answer) in backstage.ask_others(NAME, json!(Question::Bots)).await {
            let theirs: Vec<BotKey> = serde_json::from_value(answer.ok()?).ok()?;
            strays.retain(|(_, bot)| !theirs.contains(bot));
        }
        let keys: Vec<_> = strays.into_iter().map(|(key, _)| key).collect();
        backstage.shelf().remove(&keys).await.ok()
    }

    fn bots(&self) -> Vec<BotKey> {
        self.gallery.backstage.fleet().bots.iter().map(|bot| bot.key.clone()).collect()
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
