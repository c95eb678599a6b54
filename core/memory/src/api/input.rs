//! Reads queries, and the fields that all entries share.

use std::str::FromStr;

use greenroom_domain::{
    BotKey, Scope, UnixMs,
    ports::{ApiError, ApiRequest},
    spec::Fleet,
};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    body::{Body, listed},
    entry::Entry,
    limits,
};

pub struct Query<'a>(&'a [(String, String)]);

impl<'a> Query<'a> {
    pub fn of(request: &'a ApiRequest, keys: &[&str]) -> Result<Self, ApiError> {
        match request.query.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, _)) => Err(ApiError::Invalid(format!("unknown query key {key:?}; there are {}", listed(keys)))),
            None => Ok(Self(&request.query)),
        }
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(given, _)| given == key).map(|(_, value)| value.as_str())
    }

    /// Separated by commas, or with the key repeated.
    pub fn list(&self, key: &str) -> Vec<&'a str> {
        let values = self.0.iter().filter(|(given, _)| given == key).flat_map(|(_, value)| value.split(','));
        values.map(str::trim).filter(|value| !value.is_empty()).collect()
    }

    pub fn parsed<T: FromStr>(&self, key: &str, expected: &str) -> Result<Option<T>, ApiError> {
        let parse = |text: &str| text.parse().map_err(|_| ApiError::Invalid(format!("`{key}` takes {expected}")));
        self.text(key).map(parse).transpose()
    }

    pub fn limit(&self, default: usize, most: usize) -> Result<usize, ApiError> {
        let expected = format!("a number from 1 to {most}");
        let limit = Some(self.parsed("limit", &expected)?.unwrap_or(default)).filter(|it| (1..=most).contains(it));
        limit.ok_or_else(|| ApiError::Invalid(format!("`limit` takes {expected}")))
    }

    pub fn scope(&self, fleet: &Fleet) -> Result<Option<Scope>, ApiError> {
        self.text("scope").map(|text| scope(text, fleet)).transpose()
    }
}

/// One of an enum's names.
pub fn named<T: DeserializeOwned>(key: &str, name: &str) -> Result<T, ApiError> {
    serde_json::from_value(name.into()).map_err(|error| ApiError::Invalid(format!("`{key}`: {error}")))
}

pub fn id(text: &str) -> Result<u64, ApiError> {
    text.parse().map_err(|_| ApiError::Invalid(format!("{text:?} is not an id")))
}

pub fn scope(text: &str, fleet: &Fleet) -> Result<Scope, ApiError> {
    if text.chars().count() > limits::LABEL_CHARS {
        return Err(ApiError::TooLarge(format!("`scope` is over the limit of {} characters", limits::LABEL_CHARS)));
    }
    text.parse().or_else(|why| {
        let channel = fleet.channels.iter().find(|channel| channel.name == text.trim_start_matches('#'));
        let channel = channel.ok_or_else(|| ApiError::Invalid(format!("{why}, or a declared channel's name")))?;
        Ok(channel.scope.clone().map_or(Scope::Channel(channel.id), Scope::Named))
    })
}

/// In order, so that equal lists are one audience.
pub fn bots(mut given: Vec<BotKey>, fleet: &Fleet) -> Result<Vec<BotKey>, ApiError> {
    if let Some(unknown) = given.iter().find(|bot| fleet.bot(bot).is_none()) {
        let all: Vec<&str> = fleet.bots.iter().map(|bot| bot.key.as_str()).collect();
        return Err(ApiError::Invalid(format!("there is no bot {:?}; there are {}", unknown.as_str(), listed(&all))));
    }
    given.sort_unstable();
    given.dedup();
    Ok(given)
}

/// An edit that names the `updated` which it began from is refused over any other. `never` is for a new entry.
pub fn ensure_unchanged(body: &mut Body, found: Option<&Entry>) -> Result<(), ApiError> {
    let expected = match body.optional::<Value>("if_updated")? {
        None => return Ok(()),
        Some(given) if given == "never" => None,
        Some(given) => {
            let unreadable = || ApiError::Invalid("`if_updated` takes the `updated` that was read, or `never`".into());
            Some(time(&given).ok_or_else(unreadable)?)
        }
    };
    let why = match found {
        _ if found.map(|entry| entry.updated) == expected => return Ok(()),
        Some(entry) if expected.is_none() => format!("there is such a {} already", entry.kind.noun()),
        Some(entry) => format!("{} {} has changed since it was read", entry.kind.noun(), entry.id),
        None => "it has been deleted since it was read".into(),
    };
    Err(ApiError::Conflict(why))
}

/// Sets each field that the body has. Which it may have was settled when it was parsed.
pub fn apply(mut body: Body, mut entry: Entry, fleet: &Fleet) -> Result<Entry, ApiError> {
    ["name", "title"].into_iter().try_for_each(|field| body.set(field, &mut entry.name))?;
    ["text", "value"].into_iter().try_for_each(|field| body.set(field, &mut entry.text))?;
    body.set("type", &mut entry.category)?;
    body.set("note", &mut entry.note)?;
    body.set("actor", &mut entry.actor)?;
    body.set("tags", &mut entry.tags)?;
    body.set("about", &mut entry.about)?;
    body.set("pinned", &mut entry.pinned)?;
    body.set("origin", &mut entry.origin)?;
    if let Some(given) = body.nullable("bots")? {
        entry.bots = given.map(|given| bots(given, fleet)).transpose()?;
    }
    if let Some(given) = body.optional::<String>("scope")? {
        entry.scope = scope(&given, fleet)?;
    }
    if let Some(given) = body.optional("created")? {
        let unreadable = || ApiError::Invalid("`created` takes a time such as 2026-05-01T20:00:00Z, or a date".into());
        entry.created = time(&given).ok_or_else(unreadable)?;
        entry.updated = if entry.id == 0 { entry.created } else { entry.updated };
    }
    Ok(entry)
}

fn time(given: &Value) -> Option<UnixMs> {
    let time = match given {
        Value::String(text) => text.trim().parse().ok().or_else(|| {
            let civil: DateTime = text.trim().parse().ok()?;
            TimeZone::UTC.to_timestamp(civil).ok()
        }),
        number => Timestamp::from_millisecond(number.as_i64()?).ok(),
    };
    time.map(Timestamp::as_millisecond)
}
