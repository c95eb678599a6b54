//! A JSON object of which only some keys are understood. The values of the others are written back as they came.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Object(BTreeMap<String, Box<RawValue>>);

impl Object {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Absent also if it has another type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    /// Flags wander between booleans, numbers and strings.
    pub fn is_set(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|value| matches!(value.get(), "true" | "1" | "\"true\""))
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.0.extend(to_raw_value(&value).ok().map(|value| (key.into(), value)));
    }

    /// Changes the object under `key`, which begins empty if there is none.
    pub fn within(&mut self, key: &str, change: impl FnOnce(&mut Self)) {
        let mut inner = self.get(key).unwrap_or_default();
        change(&mut inner);
        self.set(key, inner);
    }

    pub fn to_line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}
