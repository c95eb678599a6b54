//! What each thing looks like in an answer.

use greenroom_domain::{
    UnixMs,
    ports::{ApiReply, ApiResult},
};
use serde_json::{Value, json};

use crate::{
    documents::Document,
    entry::{Entry, Kind, State},
    people::Acquaintance,
    saving::Outcome,
};

pub fn reply(value: Value) -> ApiResult {
    Ok(ApiReply::Json(value))
}

pub fn items(items: impl IntoIterator<Item = Value>) -> ApiResult {
    reply(json!({ "items": items.into_iter().collect::<Vec<_>>() }))
}

pub fn saved(mut view: Value, outcome: Outcome) -> ApiResult {
    view["outcome"] = json!(outcome);
    reply(view)
}

pub fn deleted() -> ApiResult {
    reply(json!({ "deleted": 1 }))
}

pub fn entry(entry: &Entry) -> Value {
    let Entry { name, text, actor, pinned, origin, .. } = entry;
    let mut view = match entry.kind {
        Kind::Memory => {
            let state = if entry.state == State::Rejected { State::Trashed } else { entry.state };
            json!({
                "type": entry.category, "name": name, "text": text, "pinned": pinned, "state": state, "origin": origin,
            })
        }
        Kind::Journal => json!({ "title": name, "text": text, "actor": actor, "pinned": pinned, "origin": origin }),
        Kind::Fact => json!({ "key": name, "value": text, "note": entry.note }),
        Kind::File | Kind::Knowledge => {
            let content = entry.content.clone().unwrap_or_default();
            json!({
                "name": name, "size": content.size, "sha256": content.sha256, "is_text": entry.parts > 0,
                "trouble": content.trouble, "actor": actor,
            })
        }
    };
    for (field, value) in [
        ("id", json!(entry.id)),
        ("tags", json!(entry.tags)),
        ("about", json!(entry.about)),
        ("bots", json!(entry.bots)),
        ("scope", json!(entry.scope)),
        ("from", json!(entry.from)),
        ("created", time(entry.created)),
        ("updated", time(entry.updated)),
    ] {
        view[field] = value;
    }
    view
}

pub fn document(Document { name, version, text, actor, updated }: &Document) -> Value {
    json!({ "name": name, "version": version, "text": text, "actor": actor, "updated": time(*updated) })
}

pub fn person(Acquaintance { id, name, persona, scope, updated }: &Acquaintance) -> Value {
    json!({ "id": id, "name": name, "persona": persona, "scope": scope, "updated": time(*updated) })
}

pub fn time(time: UnixMs) -> Value {
    json!(jiff::Timestamp::from_millisecond(time).ok().map(|time| time.to_string()))
}

/// To three places, since an `f32` in JSON trails false digits.
pub fn score(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}
