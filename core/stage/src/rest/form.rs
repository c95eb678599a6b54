//! The fields of a request body, checked as Discord checks them.

use serde_json::Value;

use super::refusal::Refusal;
use crate::world::{Allowed, AllowedPings};

const CONTENT_LIMIT: usize = 2000;
const NONCE_LIMIT: usize = 25;
const EMBED_LIMIT: usize = 10;
const EMBED_TEXT_LIMIT: usize = 6000;
const MENTION_LIST_LIMIT: usize = 100;

pub type Checked<T> = Result<T, Refusal>;

pub fn parse_id(field: &str, text: &str) -> Checked<u64> {
    text.parse().map_err(|_| Refusal::invalid(field, "NUMBER_TYPE_COERCE", "Value is not snowflake."))
}

/// A string or a number.
pub fn id(field: &str, value: &Value) -> Checked<u64> {
    value.as_u64().map_or_else(|| parse_id(field, value.as_str().unwrap_or_default()), Ok)
}

pub fn text<'a>(field: &str, value: &'a Value, limit: usize) -> Checked<&'a str> {
    let text = match value {
        Value::Null => "",
        Value::String(text) => text,
        _ => return Err(Refusal::invalid(field, "BASE_TYPE_STRING", "Must be a string.")),
    };
    at_most(field, text.chars().count(), limit)?;
    Ok(text.trim())
}

pub fn content(body: &Value) -> Checked<String> {
    text("content", &body["content"], CONTENT_LIMIT).map(str::to_owned)
}

pub fn nonce(body: &Value) -> Checked<Option<Value>> {
    match &body["nonce"] {
        Value::Null => Ok(None),
        number if number.is_i64() || number.is_u64() => Ok(Some(number.clone())),
        Value::String(text) if text.chars().count() <= NONCE_LIMIT => Ok(Some(text.as_str().into())),
        Value::String(_) => {
            Err(Refusal::invalid("nonce", "NONCE_TYPE_TOO_LONG", "Must be 25 or fewer characters long."))
        }
        _ => Err(Refusal::invalid("nonce", "NONCE_TYPE_INVALID", "Must be a string or an integer.")),
    }
}

pub fn embeds(body: &Value) -> Checked<Vec<Value>> {
    let embeds = list("embeds", &body["embeds"], EMBED_LIMIT)?;
    Refusal::invalid("embeds", "MODEL_TYPE_CONVERT", "Must be objects.").unless(embeds.iter().all(Value::is_object))?;
    let texts = embeds.iter().flat_map(|embed| {
        let fields = embed["fields"].as_array().into_iter().flatten().flat_map(|it| [&it["name"], &it["value"]]);
        fields.chain([&embed["title"], &embed["description"], &embed["footer"]["text"], &embed["author"]["name"]])
    });
    at_most("embeds", texts.filter_map(Value::as_str).map(|text| text.chars().count()).sum(), EMBED_TEXT_LIMIT)?;
    Ok(embeds.to_vec())
}

/// Without `allowed_mentions` everything pings; with it, only what it lists.
pub fn allowed_pings(body: &Value) -> Checked<AllowedPings> {
    const FIELD: &str = "allowed_mentions";
    let rules = &body[FIELD];
    if rules.is_null() {
        return Ok(AllowedPings::all_in_text(true));
    }
    Refusal::invalid(FIELD, "MODEL_TYPE_CONVERT", "Must be an object.").unless(rules.is_object())?;
    let parse = list(FIELD, &rules["parse"], MENTION_LIST_LIMIT)?;
    let known = parse.iter().all(|kind| matches!(kind.as_str(), Some("users" | "roles" | "everyone")));
    Refusal::invalid(FIELD, "BASE_TYPE_CHOICES", "parse takes users, roles and everyone.").unless(known)?;
    let allowed = |kind: &str| match (parse.contains(&kind.into()), list(FIELD, &rules[kind], MENTION_LIST_LIMIT)?) {
        (true, []) => Ok(Allowed::All),
        (true, _) => {
            let message = format!("parse:[\"{kind}\"] and {kind}: [ids...] are mutually exclusive.");
            Err(Refusal::invalid(FIELD, "MESSAGE_ALLOWED_MENTIONS_PARSE_EXCLUSIVE", &message))
        }
        (false, ids) => ids.iter().map(|value| id(FIELD, value)).collect::<Checked<_>>().map(Allowed::Only),
    };
    Ok(AllowedPings {
        users: allowed("users")?,
        roles: allowed("roles")?,
        everyone: parse.contains(&"everyone".into()),
        replied_user: rules["replied_user"] == true,
    })
}

pub fn list<'a>(field: &str, value: &'a Value, limit: usize) -> Checked<&'a [Value]> {
    match value {
        Value::Null => Ok(&[]),
        Value::Array(items) => at_most(field, items.len(), limit).map(|()| items.as_slice()),
        _ => Err(Refusal::invalid(field, "LIST_TYPE_CONVERT", "Must be a list.")),
    }
}

fn at_most(field: &str, length: usize, limit: usize) -> Checked<()> {
    Refusal::invalid(field, "BASE_TYPE_MAX_LENGTH", &format!("Must be {limit} or fewer in length."))
        .unless(length <= limit)
}
