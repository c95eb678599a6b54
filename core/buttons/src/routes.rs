//! `GET cards` lists the open cards. `POST vetoes` is how the memory reports a write.

use greenroom_domain::{
    BotKey, ChannelId, UserId,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, LARGEST_RECORD, Record},
};
use greenroom_turn::Notice;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    board::Board,
    card::{Body, Card, VETO_LASTS, digest},
    look::TITLE,
    text::{cut, legible, plain},
};

/// Enough to know the write by.
const PREVIEW: usize = 400;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Write {
    key: String,
    bot: BotKey,
    channel: ChannelId,
    owner: Option<UserId>,
    title: String,
    detail: String,
    /// The body of the `POST undo` that takes it back.
    undo: Option<Value>,
}

impl Board {
    pub async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        match (request.method, &request.path[..]) {
            (ApiMethod::Get, [route]) if route == "cards" => Some(self.list().await),
            (ApiMethod::Post, [route]) if route == "vetoes" => Some(self.offer_veto(&request.body).await),
            _ => None,
        }
    }

    async fn list(&self) -> ApiResult {
        let mut cards = Vec::new();
        for card in self.select(Card::is_open) {
            if !self.has_outlived_its_turn(&card).await? {
                let Card { bot, channel, message, owner, turn, opened, until, body, .. } = card;
                cards.push(json!({
                    "kind": body.kind(), "bot": bot, "channel": channel, "message": message, "owner": owner,
                    "turn": turn, "opened": opened, "expires": until,
                }));
            }
        }
        Ok(ApiReply::Json(json!({ "cards": cards })))
    }

    async fn offer_veto(&self, body: &[u8]) -> ApiResult {
        let Write { key, bot, channel, owner, title, detail, undo } =
            serde_json::from_slice(body).map_err(|error| ApiError::Invalid(error.to_string()))?;
        let redactor = self.backstage.redactor();
        let (title, detail) = (cut(&redactor.mask(&title), TITLE), cut(&legible(&redactor.mask(&detail)), PREVIEW));
        let undo = undo.as_ref().map(Record::of).transpose()?.filter(|undo| undo.0.get().len() <= LARGEST_RECORD);
        let id = digest(&format!("veto/{key}"));
        let shown = if undo.is_some() {
            let card = Card::new(id, bot, channel, Body::Veto { title, detail }, self.backstage.now(), VETO_LASTS);
            self.show(Card { owner, ..card }, undo).await
        } else {
            let text = format!(
                "📝 {}\n-# What it replaced could not be kept, so this cannot be undone.",
                plain(&title, TITLE)
            );
            self.backstage.post(&bot, &id, Notice::new(channel, text)).await.map(drop).map_err(|why| why.to_string())
        };
        shown.map(|()| ApiReply::Json(json!({}))).map_err(ApiError::Conflict)
    }
}
