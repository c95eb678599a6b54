//! What an operator may set. The crate's documentation describes each key.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};

/// The plugin, as its `settings` configure it.
pub struct Settings {
    pub(crate) guidance: bool,
    pub(crate) clock: bool,
    pub(crate) offer_silence: bool,
    pub(crate) end_at_other_speaker: bool,
    pub(crate) name_the_user: bool,
    pub(crate) mentions: bool,
}

const KEYS: &[&str] = &["guidance", "clock", "offer_silence", "end_at_other_speaker", "name_the_user", "mentions"];

impl Default for Settings {
    fn default() -> Self {
        Self {
            guidance: true,
            clock: true,
            offer_silence: false,
            end_at_other_speaker: true,
            name_the_user: true,
            mentions: true,
        }
    }
}

// Not derived, because a derived error for a wrong value does not name its key.
impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Settings {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map of settings")
    }

    fn visit_map<Map: MapAccess<'de>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let switch = match key.as_str() {
                "guidance" => &mut self.guidance,
                "clock" => &mut self.clock,
                "offer_silence" => &mut self.offer_silence,
                "end_at_other_speaker" => &mut self.end_at_other_speaker,
                "name_the_user" => &mut self.name_the_user,
                "mentions" => &mut self.mentions,
                _ => return Err(Error::unknown_field(&key, KEYS)),
            };
            *switch = map.next_value().map_err(|_| Error::custom(format!("`{key}` must be true or false")))?;
        }
        Ok(self)
    }
}
