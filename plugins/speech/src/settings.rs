//! What an operator may set. The crate's documentation describes each key.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, de::Error};

/// The plugin, as its `settings` configure it.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map of settings")]
pub struct Settings {
    #[serde(deserialize_with = "max_chars")]
    pub(crate) max_chars: usize,
    #[serde(deserialize_with = "detail_phrase")]
    pub(crate) detail_phrase: String,
    #[serde(deserialize_with = "rest_phrase")]
    pub(crate) rest_phrase: String,
    #[serde(deserialize_with = "stand_in")]
    pub(crate) stand_in: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_chars: 600,
            detail_phrase: "The details are in the text.".into(),
            rest_phrase: "The rest is in the text.".into(),
            stand_in: "this".into(),
        }
    }
}

// Each key has a reader of its own, because a derived error for a wrong value does not name its key.
fn max_chars<'de, D: Deserializer<'de>>(value: D) -> Result<usize, D::Error> {
    let limit = NonZeroU32::deserialize(value).map(|limit| limit.get() as usize);
    limit.map_err(|_| Error::custom("`max_chars` must be a whole number above 0, such as 600"))
}

fn detail_phrase<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    phrase("detail_phrase", value)
}

fn rest_phrase<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    phrase("rest_phrase", value)
}

fn stand_in<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    phrase("stand_in", value)
}

fn phrase<'de, D: Deserializer<'de>>(key: &str, value: D) -> Result<String, D::Error> {
    match String::deserialize(value) {
        Ok(phrase) if phrase.chars().count() <= 200 => Ok(phrase.split_whitespace().collect::<Vec<_>>().join(" ")),
        _ => Err(Error::custom(format!("`{key}` must be text of at most 200 characters, or \"\" to say nothing"))),
    }
}
