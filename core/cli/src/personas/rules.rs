//! Which text a request means, whether a change to it is allowed, and how it is described.

use greenroom_domain::{ports::ApiError, spec::Fleet};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{PERSONA, source::Source};

/// What a document holds, and so what can have a history.
const LARGEST_TEXT: usize = 256 << 10;

pub fn admit(source: &Source, found: &str, text: &str, if_sha256: Option<String>) -> Result<(), ApiError> {
    let called = format!("{}'s {}", source.bot, source.name);
    match source.why_read_only() {
        Some(why) => Err(ApiError::Conflict(why)),
        None if text.is_empty() => Err(ApiError::Invalid(format!("{called} cannot be empty"))),
        None if text.len().max(found.len()) > LARGEST_TEXT => {
            Err(ApiError::TooLarge(format!("over {} KiB, {called} can only be edited in its file", LARGEST_TEXT >> 10)))
        }
        None if if_sha256.is_some_and(|expected| expected != sha256(found)) => {
            Err(ApiError::Conflict(format!("{called} has changed since it was read")))
        }
        None => Ok(()),
    }
}

pub fn sources(fleet: &Fleet, bot: &str) -> Result<Vec<Source>, ApiError> {
    let spec = fleet.bot(&bot.into()).ok_or_else(|| ApiError::NotFound(format!("the fleet has no bot `{bot}`")))?;
    Ok(Source::all_of(spec))
}

pub fn pick(fleet: &Fleet, bot: &str, file: &[String]) -> Result<Source, ApiError> {
    let (sources, wanted) = (sources(fleet, bot)?, if file.is_empty() { PERSONA.into() } else { file.join("/") });
    Source::find(&sources, &wanted).cloned().ok_or_else(|| {
        let names = sources.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        ApiError::NotFound(format!("{bot} has no `{wanted}`, only: {names}; a further file goes under `context_files`"))
    })
}

pub fn list(sources: impl Iterator<Item = Source>) -> Value {
    json!({ "items": sources.map(|source| heading(&source, &source.loaded)).collect::<Value>() })
}

fn heading(Source { bot, name, kind, path, .. }: &Source, text: &str) -> Value {
    let path = path.as_ref().map(|path| path.to_string_lossy());
    json!({ "bot": bot, "file": name, "kind": kind, "path": path, "size": text.len() })
}

pub fn describe(fleet: &Fleet, source: &Source, text: &str) -> Value {
    let uses_it = |other: &Source| other.bot != source.bot && other.path.is_some() && other.path == source.path;
    let others = fleet.bots.iter().filter(|bot| Source::all_of(bot).iter().any(uses_it));
    let mut described = heading(source, text);
    described["shared_with"] = others.map(|bot| bot.key.as_str()).collect();
    described["read_only"] = source.why_read_only().into();
    described["sha256"] = sha256(text).into();
    described["text"] = text.into();
    described
}

pub fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
