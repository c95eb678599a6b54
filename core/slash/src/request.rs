//! One use of a command: who gave it, with which options, and the ways to the fleet.

use std::sync::Arc;

use greenroom_conversation::may_use;
use greenroom_domain::{
    BotKey,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, Control, ControlError, DiscordLink, Invocation, StoreError},
    spec::{BotSpec, Fleet},
};
use greenroom_output::Redactor;
use serde_json::Value;

use crate::{Desk, text};

/// What to tell the person, in Discord's markdown, or why it was not done.
pub type Answer<T = String> = Result<T, Refusal>;

pub enum Refusal {
    /// Plain text, for whoever asked.
    Because(String),
    /// Its cause may name a path, and so is for operators alone.
    Store(StoreError),
}

pub struct Request<'a> {
    pub desk: &'a Desk,
    pub invocation: &'a Invocation,
    /// Of the bot that has the commands.
    pub link: &'a Arc<dyn DiscordLink>,
    pub fleet: Arc<Fleet>,
    pub redactor: Redactor,
    pub control: Arc<dyn Control>,
}

impl Request<'_> {
    pub fn is_operator(&self) -> bool {
        self.fleet.is_operator(&self.invocation.by)
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.invocation.options.get(name).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    pub fn required(&self, name: &str) -> Answer<&str> {
        self.option(name).ok_or_else(|| format!("`{name}` is missing").into())
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.option(name)?.parse().ok()
    }

    /// A count or an id.
    pub fn number(&self, name: &str) -> Answer<u64> {
        self.required(name)?.parse().map_err(|_| format!("`{name}` takes a number").into())
    }

    /// One of `all`, by its label.
    pub fn choice<T: Copy>(&self, name: &str, all: &[T], label: fn(T) -> &'static str) -> Answer<Option<T>> {
        let find = |word: &str| {
            all.iter().copied().find(|it| label(*it) == word).ok_or(format!("`{name}` has no such choice"))
        };
        Ok(self.option(name).map(find).transpose()?)
    }

    /// The bot that the option names. To all but operators, one that they may not use here does not exist.
    pub fn named_bot(&self) -> Answer<Option<&BotSpec>> {
        // A blank one must not pass for none, which may mean every bot.
        let Some(name) = self.invocation.options.get("bot").map(|name| name.trim()) else { return Ok(None) };
        let folded = name.to_lowercase();
        let is_called = |bot: &&BotSpec| bot.names.iter().any(|it| it.to_lowercase() == folded);
        let found =
            self.known_bots().find(|bot| bot.key.as_str() == name).or_else(|| self.known_bots().find(is_called));
        found.map(Some).ok_or_else(|| format!("there is no bot {name:?} for you here").into())
    }

    pub fn bot(&self) -> Answer<&BotSpec> {
        self.named_bot()?.ok_or_else(|| "`bot` is missing".into())
    }

    pub fn bot_key(&self) -> Answer<BotKey> {
        self.bot().map(|bot| bot.key.clone())
    }

    pub fn known_bots(&self) -> impl Iterator<Item = &BotSpec> {
        self.fleet.bots.iter().map(Arc::as_ref).filter(|bot| self.is_operator() || self.is_at_hand(bot))
    }

    /// Whether the person could talk to this bot here.
    pub fn is_at_hand(&self, bot: &BotSpec) -> bool {
        let Invocation { place, by, .. } = self.invocation;
        let is_here = |link: Arc<dyn DiscordLink>| {
            let sees = if place.is_dm() { Arc::ptr_eq(&link, self.link) } else { link.can_see(place) };
            sees && (!bot.adult || link.is_age_restricted(place))
        };
        may_use(&self.fleet, bot, place, by) && self.desk.backstage.link(&bot.key).is_some_and(is_here)
    }

    /// Someone else's words, masked, on one line of at most `most` characters, and with no effect as markdown.
    pub fn quote(&self, words: &str, most: usize) -> String {
        text::plain(&self.redactor.mask(words), most)
    }

    pub fn field(&self, value: &Value, most: usize) -> String {
        self.quote(value.as_str().unwrap_or_default(), most)
    }

    /// Masked, and shown as it is.
    pub fn block(&self, words: &str) -> String {
        text::block(&self.redactor.mask(words))
    }

    /// Who is on record for a write.
    pub fn actor(&self) -> String {
        format!("operator {}", self.invocation.by.id())
    }

    pub async fn get(&self, path: &[&str], query: &[(&str, String)]) -> Result<Value, ApiError> {
        let query = query.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
        self.serve(ApiMethod::Get, path, query, Vec::new()).await
    }

    pub async fn send(&self, method: ApiMethod, path: &[&str], body: Value) -> Result<Value, ApiError> {
        self.serve(method, path, Vec::new(), body.to_string().into_bytes()).await
    }

    async fn serve(
        &self,
        method: ApiMethod,
        path: &[&str],
        query: Vec<(String, String)>,
        body: Vec<u8>,
    ) -> Result<Value, ApiError> {
        let path = path.iter().map(|segment| (*segment).to_owned()).collect();
        match self.control.serve(ApiRequest { method, path, query, body }).await? {
            ApiReply::Json(json) => Ok(json),
            ApiReply::File { .. } => Err(ApiError::Invalid("a file cannot be shown here".into())),
        }
    }
}

/// The `items` of a route's answer, or of one of those.
pub fn items(answer: &Value) -> &[Value] {
    answer["items"].as_array().map_or(&[], Vec::as_slice)
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self::Because(why)
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Because(why.into())
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Store(error) => Self::Store(error),
            other => Self::Because(other.to_string()),
        }
    }
}

impl From<ControlError> for Refusal {
    fn from(error: ControlError) -> Self {
        Self::Because(error.to_string())
    }
}
