//! `facts`.

use std::sync::Arc;

use greenroom_domain::{
    Scope,
    ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult},
};

use super::{
    input::{self, Query},
    lists::list,
    no_route, views,
};
use crate::{
    body::Body,
    entry::{Entry, Kind},
    library::Library,
};

pub async fn serve(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    let key = match (request.method, path) {
        (Get, []) => return list(library, Kind::Fact, request).await,
        (Get | Put | Delete, [_, ..]) => path.join("/"),
        _ => return Err(no_route()),
    };
    let fleet = library.backstage.fleet();
    let scope = Query::of(request, &["scope"])?.scope(&fleet)?.unwrap_or(Scope::Fleet);
    if request.method == Get {
        return views::reply(views::entry(&existing(library, &key, &scope).await?));
    }
    let desk = library.desk().await?;
    if request.method == Delete {
        desk.remove(vec![existing(library, &key, &scope).await?]).await?;
        return views::deleted();
    }
    let old = desk.called_in(Kind::Fact, &key, Some(&scope)).await?;
    let mut body = Body::parse(&request.body, &["value", "note", "tags", "about", "bots", "if_updated"])?;
    input::ensure_unchanged(&mut body, old.as_ref())?;
    let base =
        old.clone().unwrap_or_else(|| Entry { name: key, ..Entry::new(Kind::Fact, scope, desk.backstage.now()) });
    let mut new = input::apply(body, base, &fleet)?;
    // The value is now the operator's, and no bot may set it again.
    if old.as_ref().is_some_and(|old| old.text != new.text) {
        new.from = None;
    }
    let (fact, outcome) = desk.save(old, new, None).await?;
    views::saved(views::entry(&fact), outcome)
}

/// Only operators come this way, so the error may name other scopes.
async fn existing(library: &Library, key: &str, scope: &Scope) -> Result<Entry, ApiError> {
    if let Some(fact) = library.called_in(Kind::Fact, key, Some(scope)).await? {
        return Ok(fact);
    }
    let elsewhere = library.called_in(Kind::Fact, key, None).await?;
    let hint = elsewhere.map_or_else(String::new, |fact| format!(", but there is one in the scope {}", fact.scope));
    Err(ApiError::NotFound(format!("there is no fact {key:?} in {scope}{hint}")))
}
