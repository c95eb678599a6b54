//! `GET cards` lists the open cards, and `POST cards/ID/answer` decides one. `POST vetoes` is how the memory reports a write.

use greenroom_domain::{
    BotKey, ChannelId, FROM_ELSEWHERE, UserId,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, LARGEST_RECORD, Record},
};
use greenroom_output::cut;
use greenroom_turn::Notice;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    board::Board,
    card::{Body, Card, Ending, VETO_LASTS, digest},
    look::TITLE,
    text::{legible, plain},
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pick {
    option: usize,
}

impl Board {
    pub async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        match (request.method, &request.path[..]) {
            (ApiMethod::Get, [route]) if route == "cards" => Some(self.list().await),
            (ApiMethod::Post, [route, id, verb]) if route == "cards" && verb == "answer" => {
                Some(self.answer(id, &request.body).await)
            }
            (ApiMethod::Post, [route]) if route == "vetoes" => Some(self.offer_veto(&request.body).await),
            (_, [route, rest @ ..]) if route == "todos" => Some(self.serve_todos(request, rest).await),
            _ => None,
        }
    }

    async fn list(&self) -> ApiResult {
        let mut cards = Vec::new();
        for card in self.select(Card::is_open) {
            if !self.has_outlived_its_turn(&card).await? {
                let Card { id, bot, channel, message, owner, turn, opened, until, body, .. } = card;
                cards.push(json!({
                    "kind": body.kind(), "bot": bot, "channel": channel, "message": message, "owner": owner,
                    "turn": turn, "opened": opened, "expires": until, "id": id, "question": question(&body),
                }));
            }
        }
        Ok(ApiReply::Json(json!({ "cards": cards })))
    }

    /// Whoever reaches the route is an operator, though with no Discord id.
    async fn answer(&self, id: &str, body: &[u8]) -> ApiResult {
        let Pick { option } = serde_json::from_slice(body).map_err(|error| ApiError::Invalid(error.to_string()))?;
        let gone = || ApiError::NotFound("there is no such card".into());
        let card = self.get(id).ok_or_else(gone)?;
        let options = match &card.body {
            Body::Approval { options, .. } => options.len(),
            Body::Choice { options, .. } => options.len(),
            Body::Todo { .. } | Body::Veto { .. } => return Err(ApiError::Invalid("this card asks nothing".into())),
        };
        if option >= options {
            return Err(ApiError::Invalid(format!("`option` takes a number from 0 to {}", options.saturating_sub(1))));
        }
        let is_orphan = self.has_outlived_its_turn(&card).await?;
        let settle = |card: &mut Card| {
            let now = self.backstage.now();
            if is_orphan {
                card.end(Ending::Withdrawn, now);
            }
            card.expire_if_due(now);
            let earlier = card.ending.clone();
            card.end(Ending::Picked { option, by: FROM_ELSEWHERE }, now);
            earlier
        };
        match self.change(id, settle).await?.ok_or_else(gone)?.1 {
            Some(ending) => Err(ApiError::Conflict(format!("this card was settled already: {}", ending.label()))),
            None => Ok(ApiReply::Json(json!({ "answered": id }))),
        }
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

/// Null for a card that asks nothing.
fn question(body: &Body) -> Value {
    match body {
        Body::Approval { title, detail, is_attached, options } => {
            let options: Value =
                options.iter().map(|(label, allows)| json!({ "label": label, "allows": allows })).collect();
            json!({ "title": title, "detail": detail, "is_cut": is_attached, "options": options })
        }
        Body::Choice { question, options } => {
            let options: Value = options.iter().map(|label| json!({ "label": label, "allows": null })).collect();
            json!({ "title": question, "detail": "", "is_cut": false, "options": options })
        }
        Body::Todo { .. } | Body::Veto { .. } => Value::Null,
    }
}
