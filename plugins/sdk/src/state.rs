//! What a plugin keeps between calls.

use serde::{Serialize, de::DeserializeOwned};

use crate::{host, settings::without_position};

/// The small key-value space that this plugin has for one bot. It outlives reloads and restarts.
///
/// A call sees its own writes, and they are kept only if it succeeds. Going over `limits.state` fails the call.
/// A plugin that never uses this type does not import `state`, and its calls cost no access to the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    bot: String,
}

impl State {
    /// The space of the bot with this key. Using it fails the call unless the call is about that bot.
    pub fn of(bot: &str) -> Self {
        Self { bot: bot.to_owned() }
    }

    /// The space of the bot that is answering, for a persona or speech plugin. A router uses
    /// [`Candidate::state`](crate::router::Candidate::state).
    pub fn answering() -> Result<Self, String> {
        match <[String; 1]>::try_from(host::state::bots()) {
            Ok([bot]) => Ok(Self { bot }),
            Err(bots) if bots.is_empty() => Err("there is no state on load; use it in a call".into()),
            Err(_) => Err("this call is about several bots; use each candidate's `state()`".into()),
        }
    }

    /// The key of the bot whose space this is.
    pub fn bot(&self) -> &str {
        &self.bot
    }

    pub fn get(&self, key: &str) -> Option<String> {
        host::state::get(&self.bot, key)
    }

    pub fn set(&self, key: &str, value: &str) {
        host::state::set(&self.bot, key, value);
    }

    pub fn remove(&self, key: &str) {
        host::state::remove(&self.bot, key);
    }

    /// In order.
    pub fn keys(&self) -> Vec<String> {
        host::state::keys(&self.bot)
    }

    /// Fails if the value is not a `T`, as when an earlier version of the plugin wrote it.
    pub fn get_json<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        let value = self.get(key).map(|json| serde_json::from_str(&json)).transpose();
        value.map_err(|error| format!("cannot read `{key}` in the state of {}: {}", self.bot, without_position(&error)))
    }

    /// Fails if JSON cannot hold the value, such as a map whose keys are tuples.
    pub fn set_json<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result<(), String> {
        let json = serde_json::to_string(value)
            .map_err(|error| format!("cannot write `{key}` in the state of {}: {error}", self.bot))?;
        self.set(key, &json);
        Ok(())
    }
}
