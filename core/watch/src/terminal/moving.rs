//! A session lives on the node that holds its bot. Its reports are sent there, and its cards move with the bot.

use greenroom_domain::{
    BotKey,
    ports::{ApiError, ApiRequest, ApiResult, StoreResult},
};
use greenroom_output::Redactor;
use greenroom_turn::Peer;
use serde_json::Value;

use super::Terminals;
use crate::{holds, shelf, sight::LARGEST_COMPARED};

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
        // It passes through the database.
        let mut report = serde_json::from_slice(&request.body).map_err(|error| ApiError::Invalid(error.to_string()))?;
        mask(&mut report, &self.gallery.backstage.redactor());
        let (query, body) = (vec![(FORWARDED.into(), String::new())], report.to_string().into());
        let request = ApiRequest { method: request.method, path: request.path.clone(), query, body };
        self.gallery.backstage.forward(Peer::HolderOf(bot), request).await
    }

    /// Each key with its card's bot. An older record holds only `true`.
    pub async fn cards(&self) -> StoreResult<Vec<(String, Option<BotKey>)>> {
        let cards = shelf::read::<Value>(&*self.gallery.backstage, shelf::CARDS).await?;
        Ok(cards.into_iter().map(|(key, bot)| (key, bot.as_str().map(BotKey::from))).collect())
    }
}

fn mask(value: &mut Value, redactor: &Redactor) {
    match value {
        Value::String(text) => {
            // One that its sender may have cut must stay too long to be shown to its end.
            let least = if text.len() > LARGEST_COMPARED { text.len() } else { 0 };
            *text = redactor.mask(text);
            text.push_str(&" ".repeat(least.saturating_sub(text.len())));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, redactor)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, redactor)),
        _ => {}
    }
}
