//! A JSON object from a request or a model, taken apart field by field so that each error names its field.

use greenroom_domain::ports::ApiError;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Room for the longest text with every character escaped.
const MOST_BYTES: usize = 2 << 20;

#[derive(Clone, Default)]
pub struct Body(pub Map<String, Value>);

impl Body {
    pub fn parse(bytes: &[u8], fields: &[&str]) -> Result<Self, ApiError> {
        if bytes.len() > MOST_BYTES {
            return Err(ApiError::TooLarge(format!("the body is over the limit of {} MiB", MOST_BYTES >> 20)));
        }
        let malformed = |error| ApiError::Invalid(format!("the body is not JSON: {error}"));
        Self::of(serde_json::from_slice(bytes).map_err(malformed)?, fields)
    }

    pub fn of(value: Value, fields: &[&str]) -> Result<Self, ApiError> {
        let Value::Object(object) = value else {
            return Err(ApiError::Invalid(format!("give an object, with any of {}", listed(fields))));
        };
        match object.keys().find(|key| !fields.contains(&key.as_str())) {
            Some(key) => Err(ApiError::Invalid(format!("unknown field {key:?}; there are {}", listed(fields)))),
            None => Ok(Self(object)),
        }
    }

    /// Absent if it is left out. The inner one is absent if it is `null`.
    pub fn nullable<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<Option<T>>, ApiError> {
        let value = self.0.remove(field).map(serde_json::from_value).transpose();
        value.map_err(|error| ApiError::Invalid(format!("`{field}`: {error}")))
    }

    pub fn optional<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<T>, ApiError> {
        Ok(self.nullable(field)?.flatten())
    }

    pub fn required<T: DeserializeOwned>(&mut self, field: &str) -> Result<T, ApiError> {
        self.optional(field)?.ok_or_else(|| ApiError::Invalid(format!("`{field}` is missing")))
    }

    /// Leaves `target` as it is if the field is left out.
    pub fn set<T: DeserializeOwned>(&mut self, field: &str, target: &mut T) -> Result<(), ApiError> {
        if let Some(value) = self.optional(field)? {
            *target = value;
        }
        Ok(())
    }
}

pub fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<String> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
