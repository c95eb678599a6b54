//! How a feature joins the fleet.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    BotKey, Deed, HistoryText, Outcome, Scopes, TextReply, Turn, TurnKey, UserId,
    ports::{
        ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, DiscordLink, Invocation, Record, StoreResult, Tap,
        TapResponse,
    },
    spec::BotSpec,
};
use serde_json::{Value, json};

use crate::{Backstage, Brief, Claim, Heard, Material, Tool, Watcher, Work};

/// One that is not in use must cost a turn nothing.
#[async_trait]
pub trait Feature: Send + Sync {
    /// Its actor's kind and name, and the first part of its keys on the shelves.
    fn name(&self) -> &'static str;

    /// Reads its stored state: before anything else is asked of it, again after a restore, and when a node joins its
    /// cluster again. Other nodes may be at work meanwhile.
    async fn load(&self) -> StoreResult<()> {
        Ok(())
    }

    /// The prefixes of the shelved records of which it keeps a copy in memory. None may begin with another.
    fn follows(&self) -> &'static [&'static str] {
        &[]
    }

    /// Other nodes have changed such records. It may be dropped at any point, and may run beside another call of itself.
    async fn catch_up(&self) -> StoreResult<()> {
        Ok(())
    }

    /// This node of a cluster has taken these bots, and has yet to connect them or to start their turns. Whatever ran
    /// for them elsewhere has ended, perhaps as in a crash.
    async fn took_over(&self, _bots: &[BotKey]) -> StoreResult<()> {
        Ok(())
    }

    /// Whether moving the bot to another node would end work that is no turn.
    fn is_busy_for(&self, _bot: &BotKey) -> bool {
        false
    }

    /// Answers [`Backstage::ask`], within a minute.
    async fn asked(&self, _question: Value) -> Result<Value, String> {
        Err(format!("`{}` takes no questions", self.name()))
    }

    /// Its actor's work, called for each start. It returns only on failure, with the cause.
    async fn run(self: Arc<Self>) -> String {
        std::future::pending().await
    }

    /// Whether a message is a command of its own. The channel waits for this, so what takes long is done elsewhere.
    /// A crash may bring the same message again. In a cluster it is called on one node, which need not hold the bot.
    async fn command(&self, _heard: &Heard<'_>) -> Option<Claim> {
        None
    }

    /// One of its buttons was used, on a message of `bot`. A response that takes over two seconds is not shown, though
    /// the work goes on.
    async fn tapped(&self, _bot: &BotKey, _tap: &Tap) -> Option<TapResponse> {
        None
    }

    /// Someone has sent a slash command to the bot of `link`, or is typing one. It may not block, and a crash may bring
    /// the same one again.
    fn invoked(&self, _link: &Arc<dyn DiscordLink>, _invocation: &Invocation) {}

    /// Called as a turn begins work.
    fn watch(&self, _brief: &Brief) -> Option<Box<dyn Watcher>> {
        None
    }

    /// Whether it answers this turn in place of the model. The first feature to say so does.
    fn stands_in(&self, _brief: &Brief) -> bool {
        false
    }

    /// The reply, or else how the turn ends without one. Dropping this cancels the work.
    async fn answer(&self, _work: Work<'_>) -> StoreResult<Result<TextReply, Outcome>> {
        Ok(Err(Outcome::Silent(greenroom_domain::Reason::ModelSilent)))
    }

    /// What it can vouch for that was done before this turn.
    fn deeds(&self, _brief: &Brief) -> Vec<Deed> {
        Vec::new()
    }

    /// Called for each reply, with all that it may claim.
    fn reviewer<'a>(&'a self, _work: Work<'a>, _deeds: &[Deed]) -> Option<Box<dyn Reviewer + 'a>> {
        None
    }

    /// Called before a turn reads its history.
    async fn prepare(&self, _brief: &Brief) -> StoreResult<()> {
        Ok(())
    }

    /// Adds to what the model is told, once the history has been read. Each sees what those before it have added.
    async fn contribute(&self, _brief: &Brief, _material: &mut Material) -> StoreResult<()> {
        Ok(())
    }

    /// A record to shelve in the step that settles an answer, so that no crash can come between the two.
    fn settling(&self, _aftermath: &Aftermath) -> Option<(String, Record)> {
        None
    }

    /// An answer has joined the history. It may not block.
    fn settled(&self, _aftermath: &Arc<Aftermath>) {}

    /// A turn has settled, in whatever way. It may not block, and a crash may come first.
    fn ended(&self, _turn: &Turn, _outcome: &Outcome) {}

    /// How many turns do nothing but wait for a person, and will wait on after a restart. A shutdown leaves them.
    fn turns_on_hold(&self) -> usize {
        0
    }

    /// Whether this is such a turn, whose bot can move at no loss.
    fn has_on_hold(&self, _turn: &TurnKey) -> bool {
        false
    }

    /// Whether the turn waits for a person or lately did, and so is taken up again however old its cause is.
    fn has_detained(&self, _turn: &TurnKey) -> bool {
        false
    }

    /// Bots list them under the feature's name.
    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// Absent if the route is not one of its own.
    async fn serve(&self, _request: &ApiRequest) -> Option<ApiResult> {
        None
    }

    /// Removes all that it keeps of one person, and returns how many things that was. The engine has done so already.
    /// In a cluster it is called on one node.
    async fn forget(&self, _person: UserId) -> Result<u64, ApiError> {
        Ok(0)
    }
}

/// Sees a reply after the persona plugins, and before anyone else does.
pub trait Reviewer: Send + Sync {
    /// Takes the next piece, and returns what to add to the reply. It may hold text back until the `last` one.
    fn review(&mut self, piece: &str, last: bool) -> String;

    /// Called before the last piece, if the text only leads up to calls of tools.
    fn precedes_calls(&mut self) {}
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
    /// What its own tools, its members and its agent did.
    pub deeds: Vec<Deed>,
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
