//! Reads and checks the fields of a request, whichever way it came.

use greenroom_domain::ports::ApiError;
use greenroom_output::Redactor;
use serde_json::{Map, Value};

use crate::{
    claim::{self, Mode},
    secrets::holds_secret,
    verbs::Verb,
};

pub const TEXT_CHARS: usize = 4000;
pub const PROOF_CHARS: usize = 2000;
const LINE_CHARS: usize = 200;
const LONGEST_TTL: u128 = 7 * 24 * 3_600_000;

#[derive(Clone, Debug, Default)]
pub struct Order {
    pub id: Option<u64>,
    pub task: Option<String>,
    pub scope: Option<String>,
    pub mode: Option<Mode>,
    pub ttl: Option<i64>,
    pub text: String,
    pub proof: String,
    pub to: String,
    pub within: Option<u64>,
    pub state: Option<String>,
    pub owner: Option<String>,
    pub limit: Option<u64>,
    pub before: Option<u64>,
}

impl Order {
    /// No error quotes a value, and none quotes a key that holds a secret.
    pub fn read(verb: &Verb, fields: Value, redactor: &Redactor) -> Result<Self, ApiError> {
        let Value::Object(mut fields) = fields else { return Err(invalid("the fields must be one JSON object")) };
        fields.retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        if let Some(key) = fields.keys().find(|key| verb.fields().all(|known| known != *key)) {
            let shown = if key.len() > 40 || holds_secret(key, redactor) { "…" } else { key };
            let known = verb.fields().collect::<Vec<_>>().join(", ");
            return Err(invalid(format!("{} has no field {shown:?}; it takes {known}", verb.name)));
        }
        if let Some(missing) = verb.required.iter().find(|key| !fields.contains_key(**key)) {
            return Err(invalid(format!("{} needs `{missing}`", verb.name)));
        }
        let given = Given(fields, redactor);
        let line = |key| given.text(key, LINE_CHARS);
        Ok(Self {
            id: given.number("id")?,
            task: line("task")?.map(|task| task.split_whitespace().collect::<Vec<_>>().join(" ")),
            scope: line("scope")?.map(|scope| claim::normal(&scope)).transpose().map_err(invalid)?,
            mode: line("mode")?.map(mode).transpose()?,
            ttl: line("ttl")?.map(ttl).transpose()?,
            text: given.text("text", TEXT_CHARS)?.unwrap_or_default(),
            proof: given.text("proof", PROOF_CHARS)?.unwrap_or_default(),
            to: line("to")?.unwrap_or_default(),
            within: given.number("within")?,
            state: line("state")?,
            owner: line("owner")?,
            limit: given.number("limit")?,
            before: given.number("before")?,
        })
    }
}

struct Given<'a>(Map<String, Value>, &'a Redactor);

impl Given<'_> {
    fn text(&self, key: &str, most: usize) -> Result<Option<String>, ApiError> {
        let Some(value) = self.0.get(key) else { return Ok(None) };
        let text = value.as_str().ok_or_else(|| invalid(format!("`{key}` takes text")))?.trim();
        if text.chars().count() > most {
            return Err(ApiError::TooLarge(format!("`{key}` is over the limit of {most} characters")));
        }
        if holds_secret(text, self.1) {
            return Err(invalid(format!("`{key}` holds a secret, so nothing was written; say where it is kept")));
        }
        Ok(Some(text.into()))
    }

    /// Queries and small models give numbers as text.
    fn number(&self, key: &str) -> Result<Option<u64>, ApiError> {
        let read = |value: &Value| value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
        self.0.get(key).map(|value| read(value).ok_or_else(|| invalid(format!("`{key}` takes a number")))).transpose()
    }
}

fn mode(name: String) -> Result<Mode, ApiError> {
    serde_json::from_value(name.into()).map_err(|_| invalid("`mode` takes `exclusive` or `shared`"))
}

fn ttl(text: String) -> Result<i64, ApiError> {
    let millis = humantime::parse_duration(&text).map_or(0, |ttl| ttl.as_millis());
    let is_fit = (1000..=LONGEST_TTL).contains(&millis);
    is_fit.then_some(millis as i64).ok_or_else(|| invalid("`ttl` takes a time from 1s to 7d, such as `30m`"))
}

pub fn invalid(why: impl Into<String>) -> ApiError {
    ApiError::Invalid(why.into())
}

pub fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
