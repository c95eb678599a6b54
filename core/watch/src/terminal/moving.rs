//! A session lives on the node that holds its bot. Its reports are sent there, and its cards move with the bot.

use greenroom_domain::{
    BotKey,
    ports::{ApiError, ApiRequest, ApiResult, StoreResult},
};
use greenroom_turn::Peer;
use serde_json::Value;

use super::Terminals;
use crate::{holds, shelf};

/// In the query, so that two nodes which disagree about a bot do not pass a report to and fro.
const FORWARDED: &str = "forwarded";

impl Terminals {
    /// A hook whose fleet has died has left its prompt to the terminal, so its card must decide nothing.
    pub async fn load(&self) -> StoreResult<()> {
        let mut cards = self.cards().await?;
        cards.retain(|(_, bot)| bot.as_ref().is_none_or(|bot| holds(&*self.gallery.backstage, bot)));
        self.sessions.lock().spent_cards.extend(cards.into_iter().map(|(key, _)| key));
        self.stirred.notify_one();
        Ok(())
    }

    pub async fn take_over(&self, bots: &[BotKey]) -> StoreResult<()> {
        let (cards, now) = (self.cards().await?, self.gallery.now());
        let theirs = cards.into_iter().filter_map(|(key, bot)| Some((key, (bot.filter(|it| bots.contains(it))?, now))));
        self.sessions.lock().adopted_cards.extend(theirs);
        self.stirred.notify_one();
        Ok(())
    }

    pub fn let_go(&self) {
        let is_here = |bot: &BotKey| holds(&*self.gallery.backstage, bot);
        self.gallery.change(|floor, now| self.sessions.lock().let_go(is_here, floor, now));
    }

    pub(super) async fn forward(&self, bot: BotKey, request: &ApiRequest) -> ApiResult {
        if request.query.iter().any(|(name, _)| name == FORWARDED) {
            return Err(ApiError::Conflict(format!("{bot} is moving to another node; try again")));
        }
        let request = ApiRequest { query: vec![(FORWARDED.into(), String::new())], ..request.clone() };
        self.gallery.backstage.forward(Peer::HolderOf(bot), request).await
    }

    /// Each key with its card's bot. An older record holds only `true`.
    async fn cards(&self) -> StoreResult<Vec<(String, Option<BotKey>)>> {
        let cards = shelf::read::<Value>(&*self.gallery.backstage, shelf::CARDS).await?;
        Ok(cards.into_iter().map(|(key, bot)| (key, bot.as_str().map(BotKey::from))).collect())
    }
}
