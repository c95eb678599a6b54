//! `/api/stage`: the operator's side of a rehearsal, for the dashboard's chat pane.

use std::sync::Arc;

use futures::FutureExt;
use greenroom_domain::{
    ChannelId, MessageId,
    ports::{ApiError, ApiMethod::*, ApiReply, ApiRequest},
};
use greenroom_stage::{Form, Message, StageError, TapResponse};
use greenroom_web::StageRoutes;
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::set::{Cast, OPERATOR_NAME, Set};

const MESSAGES_SHOWN: usize = 100;
const ATTACHMENT_BYTES: usize = 16 << 10;

pub struct Pane {
    set: Set,
    /// The last one that a button opened.
    form: Mutex<Option<Form>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Press {
    message: MessageId,
    label: String,
}

type Answer = Result<Value, ApiError>;

impl Pane {
    pub fn routes(set: Set) -> StageRoutes {
        let pane = Arc::new(Self { set, form: None.into() });
        Arc::new(move |request: ApiRequest| {
            let pane = pane.clone();
            async move { pane.answer(&request).await.map(ApiReply::Json) }.boxed()
        })
    }

    async fn answer(&self, request: &ApiRequest) -> Answer {
        let (cast, stage) = (self.set.cast(), &self.set.stage);
        let path: Vec<_> = request.path.iter().skip(1).map(String::as_str).collect();
        match (request.method, &path[..]) {
            (Get, []) => Ok(self.places(&cast)),
            (Get, ["channels", channel]) => {
                let messages = stage.messages(id(channel)?);
                let newest = &messages[messages.len().saturating_sub(MESSAGES_SHOWN)..];
                Ok(json!({ "items": newest.iter().map(|message| show(message, &cast)).collect::<Value>() }))
            }
            (Post, ["channels", channel]) => {
                let Words { text } = body(request)?;
                if text.trim().is_empty() {
                    return Err(ApiError::Invalid("`text` is blank".into()));
                }
                let said = stage.say(id(channel)?, cast.operator, cast.with_mentions(text.trim())).map_err(refused)?;
                Ok(json!({ "message": MessageId(said) }))
            }
            (Post, ["dms", bot]) => {
                let bot = cast.bot_named(bot).ok_or_else(|| ApiError::NotFound("there is no such bot".into()))?;
                Ok(json!({ "channel": ChannelId(self.set.dm_with(bot).map_err(refused)?) }))
            }
            (Post, ["tap"]) => {
                let Press { message, label } = body(request)?;
                Ok(self.describe(stage.tap(message.0, cast.operator, &label).await.map_err(refused)?, &cast))
            }
            (Post, ["form"]) => {
                let (Words { text }, form) = (body(request)?, self.form.lock().clone());
                let form = form.ok_or_else(|| ApiError::Conflict("no form is open; a button opens one".into()))?;
                Ok(self.describe(stage.submit(&form, &[text.as_str()]).await.map_err(refused)?, &cast))
            }
            _ => Err(ApiError::NotFound("there is no such route".into())),
        }
    }

    fn places(&self, cast: &Cast) -> Value {
        let place = |kind: &str, name: &str, id: u64| json!({ "kind": kind, "name": name, "id": ChannelId(id) });
        let mut places = Vec::new();
        for (name, id) in &cast.channels {
            places.push(place("channel", name, *id));
            places.extend(self.set.stage.threads(*id).iter().map(|thread| place("thread", &thread.name, thread.id)));
        }
        let dms = cast.bots.iter().filter_map(|bot| Some((bot, self.set.stage.dm(bot.id, cast.operator)?)));
        places.extend(dms.map(|(bot, id)| place("dm", &bot.name, id)));
        json!({ "places": places })
    }

    fn describe(&self, response: TapResponse, cast: &Cast) -> Value {
        let (answer, form) = match response {
            TapResponse::Whisper(text) => (json!({ "whisper": cast.with_names(&text) }), None),
            TapResponse::Form(form) => (json!({ "form": form.title }), Some(form)),
            _ => (json!({}), None),
        };
        *self.form.lock() = form;
        answer
    }
}

fn show(message: &Message, cast: &Cast) -> Value {
    let bot = cast.bots.iter().find(|bot| bot.id == message.author);
    let buttons = message.buttons.iter().map(
        |button| json!({ "label": button.label, "style": button.style, "disabled": button.disabled || button.id.is_empty() }),
    );
    let files = message.attachments.iter().map(|file| {
        let start = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(ATTACHMENT_BYTES)]);
        json!({ "name": file.filename, "text": start, "is_cut": file.bytes.len() > ATTACHMENT_BYTES })
    });
    json!({
        "id": MessageId(message.id),
        "at": MessageId(message.id).created_at(),
        "bot": bot.map(|bot| &bot.key),
        "author": bot.map_or(OPERATOR_NAME, |bot| bot.name.as_str()),
        "text": cast.with_names(&message.text),
        "buttons": buttons.collect::<Value>(),
        "files": files.collect::<Value>(),
        "reactions": message.reactions.iter().map(|reaction| reaction.emoji.as_str()).collect::<Value>(),
    })
}

fn id(text: &str) -> Result<u64, ApiError> {
    text.parse().map_err(|_| ApiError::Invalid(format!("{text:?} is not a channel's id")))
}

fn body<T: DeserializeOwned>(request: &ApiRequest) -> Result<T, ApiError> {
    serde_json::from_slice(&request.body).map_err(|why| ApiError::Invalid(format!("the body is wrong: {why}")))
}

fn refused(error: StageError) -> ApiError {
    ApiError::Conflict(error.to_string())
}
