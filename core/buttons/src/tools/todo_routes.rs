//! `todos`: the lists that the tools keep, for people who read or change them by a command.

use greenroom_domain::{
    Author, BotKey, ChannelId, UserId,
    ports::{ApiError, ApiMethod::*, ApiReply, ApiRequest, ApiResult},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::todo::{NewList, Update};
use crate::{
    board::Board,
    card::{Body, Card, LIST_LASTS, digest},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Posting {
    bot: BotKey,
    channel: ChannelId,
    owner: Option<UserId>,
    list: NewList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Editing {
    /// Who must be able to use the card. Absent: an operator.
    by: Option<Author>,
    change: Update,
}

impl Board {
    pub async fn serve_todos(&self, request: &ApiRequest, path: &[String]) -> ApiResult {
        let answer = match (request.method, path, &request.query[..]) {
            (Get, [], []) => self.todos(None),
            (Get, [], [(key, id)]) if key == "channel" => {
                let id = id.parse().map_err(|_| ApiError::Invalid("`channel` takes a channel's id".into()))?;
                self.todos(Some(ChannelId(id)))
            }
            (Post, [], []) => self.post_list(read(request)?).await?,
            (Patch, [id], []) => self.edit_list(id, read(request)?).await?,
            (_, _, [_, ..]) => return Err(ApiError::Invalid("the only query is `channel`, for the list".into())),
            _ => return Err(ApiError::NotFound("there is no such route".into())),
        };
        Ok(ApiReply::Json(answer))
    }

    /// Newest first.
    fn todos(&self, channel: Option<ChannelId>) -> Value {
        let lists = self.select(|card| card.is_open() && channel.is_none_or(|channel| card.channel == channel));
        json!({ "items": lists.iter().rev().filter_map(view).collect::<Value>() })
    }

    async fn post_list(&self, Posting { bot, channel, owner, list }: Posting) -> Result<Value, ApiError> {
        if self.backstage.fleet().bot(&bot).is_none() {
            return Err(ApiError::Invalid(format!("the fleet has no bot `{bot}`")));
        }
        let body = list.into_body(&self.backstage.redactor()).map_err(ApiError::Invalid)?;
        let id = digest(&format!("todo/{}", self.backstage.mint()));
        let card = Card { owner, ..Card::new(id, bot, channel, body, self.backstage.now(), LIST_LASTS) };
        let shown = view(&card).into();
        self.show(card, None).await.map(|()| shown).map_err(ApiError::Conflict)
    }

    async fn edit_list(&self, id: &str, Editing { by, change }: Editing) -> Result<Value, ApiError> {
        let gone = || ApiError::NotFound("there is no such list".into());
        let card = self.get(id).filter(|card| card.is_open() && view(card).is_some()).ok_or_else(gone)?;
        if by.is_some_and(|by| !card.admits(&self.backstage.fleet(), &by)) {
            return Err(ApiError::Conflict("only the list's owner or an operator can change it".into()));
        }
        let changed = self.change_list(id, change, &self.backstage.redactor()).await.map_err(ApiError::Invalid)?;
        changed.as_ref().and_then(view).ok_or_else(gone)
    }
}

/// Absent for a card that is no list.
fn view(Card { id, bot, channel, owner, body, .. }: &Card) -> Option<Value> {
    let Body::Todo { title, items, .. } = body else { return None };
    Some(json!({ "id": id, "bot": bot, "channel": channel, "owner": owner, "title": title, "items": items }))
}

fn read<T: DeserializeOwned>(request: &ApiRequest) -> Result<T, ApiError> {
    serde_json::from_slice(&request.body).map_err(|why| ApiError::Invalid(format!("the body is wrong: {why}")))
}
