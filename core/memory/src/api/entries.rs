//! What memories, the journal and files have in common, and the routes of the journal.

use std::sync::Arc;

use greenroom_domain::{
    Scope,
    ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult},
};

use super::{input, lists::list, no_route, views};
use crate::{
    body::Body,
    entry::{Entry, Kind},
    library::Library,
};

const JOURNAL_FIELDS: [&str; 8] = ["text", "title", "actor", "tags", "about", "bots", "scope", "pinned"];

pub async fn journal(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    let kind = Kind::Journal;
    match (request.method, path) {
        (Get, []) => list(library, kind, request).await,
        (Post, []) => add(library, kind, request, &JOURNAL_FIELDS).await,
        (Get, [id]) => show(library, kind, id).await,
        (Patch, [id]) => edit(library, kind, id, request, &JOURNAL_FIELDS).await,
        (Post, [id, how @ ("pin" | "unpin")]) => pin(library, kind, id, *how == "pin").await,
        (Delete, [id]) => delete(library, kind, id).await,
        _ => Err(no_route()),
    }
}

pub async fn show(library: &Library, kind: Kind, id: &str) -> ApiResult {
    views::reply(views::entry(&library.entry(kind, input::id(id)?).await?))
}

pub async fn add(library: &Arc<Library>, kind: Kind, request: &ApiRequest, fields: &[&str]) -> ApiResult {
    let body = Body::parse(&request.body, &[fields, &["created", "origin"]].concat())?;
    let desk = library.desk().await?;
    let old = match body.0.get("origin").and_then(|origin| origin.as_str()) {
        Some(origin) => desk.called_in(kind, origin, None).await?,
        None => None,
    };
    let base = old.clone().unwrap_or_else(|| Entry::new(kind, Scope::Fleet, desk.backstage.now()));
    let new = input::apply(body, base, &desk.backstage.fleet())?;
    let (entry, outcome) = desk.save(old, new, None).await?;
    views::saved(views::entry(&entry), outcome)
}

pub async fn edit(library: &Arc<Library>, kind: Kind, id: &str, request: &ApiRequest, fields: &[&str]) -> ApiResult {
    let mut body = Body::parse(&request.body, &[fields, &["if_updated"]].concat())?;
    let apply = |entry: Entry| {
        input::ensure_unchanged(&mut body, Some(&entry))?;
        input::apply(body, entry, &library.backstage.fleet())
    };
    change(library, kind, id, apply).await
}

pub async fn pin(library: &Arc<Library>, kind: Kind, id: &str, pinned: bool) -> ApiResult {
    change(library, kind, id, |entry| Ok(Entry { pinned, ..entry })).await
}

pub async fn change(
    library: &Arc<Library>,
    kind: Kind,
    id: &str,
    change: impl FnOnce(Entry) -> Result<Entry, ApiError> + Send,
) -> ApiResult {
    let desk = library.desk().await?;
    let old = desk.entry(kind, input::id(id)?).await?;
    let new = change(old.clone())?;
    if kind == Kind::File
        && let Some(rival) = desk.called_in(kind, &new.name, Some(&new.scope)).await?.filter(|it| it.id != old.id)
    {
        return Err(ApiError::Conflict(format!("file {} in {} has that name already", rival.id, rival.scope)));
    }
    views::reply(views::entry(&desk.save(Some(old), new, None).await?.0))
}

pub async fn delete(library: &Arc<Library>, kind: Kind, id: &str) -> ApiResult {
    let desk = library.desk().await?;
    desk.remove(vec![desk.entry(kind, input::id(id)?).await?]).await?;
    views::deleted()
}
