//! How a feature joins the fleet, and what it may ask of it.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{
    BotKey, ChannelId, HistoryText, Scopes, Turn, UnixMs, UserId,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, DiscordLink, Epoch, Record, Storage, StoreResult},
    spec::{BotSpec, Fleet},
};
use serde_json::json;

use crate::{Brief, Material, Tool};

/// One that is not in use must cost a turn nothing.
#[async_trait]
pub trait Feature: Send + Sync {
    /// Its actor's kind and name, and the first part of its keys on the shelves.
    fn name(&self) -> &'static str;

    /// Reads its stored state: before anything else is asked of it, and again after a restore.
    async fn load(&self) -> StoreResult<()> {
        Ok(())
    }

    /// Its actor's work, called for each start. It returns only on failure, with the cause.
    async fn run(self: Arc<Self>) -> String;

    /// Called before a turn reads its history.
    async fn prepare(&self, _brief: &Brief) -> StoreResult<()> {
        Ok(())
    }

    /// As [`crate::ContextSource`], once the history has been read.
    async fn contribute(&self, _brief: &Brief, _material: &mut Material) -> StoreResult<()> {
        Ok(())
    }

    /// A record to shelve in the step that settles an answer, so that no crash can come between the two.
    fn settling(&self, _aftermath: &Aftermath) -> Option<(String, Record)> {
        None
    }

    /// An answer has joined the history. It may not block.
    fn settled(&self, _aftermath: &Arc<Aftermath>) {}

    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// Absent if the route is not one of its own.
    async fn serve(&self, _request: &ApiRequest) -> Option<ApiResult> {
        None
    }

    /// Removes all that it keeps of one person, and returns how many things that was. The engine has done so already.
    async fn forget(&self, _person: UserId) -> Result<u64, ApiError> {
        Ok(0)
    }
}

/// A turn that has answered, or has begun a new scene.
#[derive(Debug)]
pub struct Aftermath {
    pub turn: Turn,
    pub bot: Arc<BotSpec>,
    pub scopes: Scopes,
    pub reply: HistoryText,
    /// What the model marked in its reply as worth keeping.
    pub asides: Vec<greenroom_output::Aside>,
}

#[async_trait]
pub trait Backstage: Send + Sync {
    /// The newest generation's.
    fn fleet(&self) -> Arc<Fleet>;

    fn store(&self) -> &Arc<dyn Storage>;

    fn epoch(&self) -> Epoch;

    fn now(&self) -> UnixMs;

    /// An item after each reload, and each time that a bot connects or disconnects. Several may come as one.
    fn changes(&self) -> BoxStream<'static, ()>;

    /// Absent for a bot that is parked or no longer in the file.
    fn link(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>>;

    /// Alerts the operators on a change of state. No `trouble` means that `subject` is well.
    fn observe(&self, subject: &str, trouble: Option<String>);

    /// By the bot's first model.
    fn count_tokens(&self, bot: &BotKey, text: &str) -> usize;

    /// Asks a bot's models something whose answer is not posted, within their limits and the budgets. The answer is
    /// cleaned and masked, and is empty if the model chose silence.
    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String>;
}

#[derive(Clone, Debug)]
pub struct Pondering {
    pub bot: BotKey,
    /// Whose place in the model's queue it takes.
    pub channel: ChannelId,
    /// Whose budget pays.
    pub payer: UserId,
    pub system: String,
    /// Cut in the middle if it does not fit.
    pub text: String,
    pub max_tokens: usize,
}

/// The store of a fleet that is not running.
pub struct Offstage {
    pub fleet: Arc<Fleet>,
    pub store: Arc<dyn Storage>,
    pub epoch: Epoch,
    pub clock: fn() -> UnixMs,
}

#[async_trait]
impl Backstage for Offstage {
    fn fleet(&self) -> Arc<Fleet> {
        self.fleet.clone()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        &self.store
    }

    fn epoch(&self) -> Epoch {
        self.epoch
    }

    fn now(&self) -> UnixMs {
        (self.clock)()
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        futures::stream::pending().boxed()
    }

    fn link(&self, _: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        None
    }

    fn observe(&self, _: &str, _: Option<String>) {}

    fn count_tokens(&self, _: &BotKey, text: &str) -> usize {
        text.len().div_ceil(3)
    }

    async fn ponder(&self, _: Pondering) -> Result<HistoryText, String> {
        Err("the fleet is not running".into())
    }
}

/// Hands a request to the feature whose route it is. `POST forget/USER` goes to the engine and then to them all.
pub async fn serve(backstage: &dyn Backstage, features: &[Arc<dyn Feature>], request: &ApiRequest) -> ApiResult {
    if let (ApiMethod::Post, [route, person]) = (request.method, &request.path[..])
        && route == "forget"
    {
        let person = person.parse().map_err(|_| ApiError::Invalid(format!("{person:?} is not a user id")))?;
        let mut removed =
            json!({ "conversations": backstage.store().forget(backstage.epoch(), UserId(person)).await? });
        for feature in features {
            removed[feature.name()] = feature.forget(UserId(person)).await?.into();
        }
        return Ok(ApiReply::Json(json!({ "removed": removed })));
    }
    for feature in features {
        if let Some(result) = feature.serve(request).await {
            return result;
        }
    }
    Err(ApiError::NotFound("there is no such route".into()))
}
