//! `files`.

use std::sync::Arc;

use greenroom_domain::{
    Scope,
    ports::{ApiError, ApiMethod::*, ApiReply, ApiRequest, ApiResult},
};
use serde_json::json;

use super::{
    entries::{delete, edit, show},
    input::{self, Query},
    lists::list,
    no_route, views,
};
use crate::{
    body::Body,
    entry::{Entry, Kind},
    library::Library,
};

const KIND: Kind = Kind::File;
const FIELDS: [&str; 6] = ["name", "actor", "tags", "about", "bots", "scope"];

pub async fn serve(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    match (request.method, path) {
        (Get, []) => list(library, KIND, request).await,
        (Post, []) => upload(library, request).await,
        (Get, [id]) => show(library, KIND, id).await,
        (Patch, [id]) => edit(library, KIND, id, request, &FIELDS).await,
        (Delete, [id]) => delete(library, KIND, id).await,
        (Get, [id, "content"]) => {
            // So that the content is not replaced halfway.
            let desk = library.desk().await?;
            let file = desk.entry(KIND, input::id(id)?).await?;
            Ok(ApiReply::File { bytes: desk.content(&file).await?, name: file.name })
        }
        _ => Err(no_route()),
    }
}

async fn upload(library: &Arc<Library>, request: &ApiRequest) -> ApiResult {
    let fields = [&FIELDS[..], &["if_updated"]].concat();
    let (query, fleet) = (Query::of(request, &fields)?, library.backstage.fleet());
    let name = query.text("name").ok_or_else(|| ApiError::Invalid("`name` is missing from the query".into()))?;
    let scope = query.scope(&fleet)?.unwrap_or(Scope::Fleet);
    let mut body = Body::default();
    for field in fields {
        let is_list = matches!(field, "tags" | "about" | "bots");
        let value = query.text(field).map(|text| if is_list { json!(query.list(field)) } else { json!(text) });
        body.0.extend(value.map(|value| (field.into(), value)));
    }
    let upload = library.prepare_upload(name, &request.body).await?;
    let desk = library.desk().await?;
    let old = desk.called_in(KIND, name, Some(&scope)).await?;
    input::ensure_unchanged(&mut body, old.as_ref())?;
    let base = old.clone().unwrap_or_else(|| Entry::new(KIND, scope, desk.backstage.now()));
    let new = input::apply(body, Entry { from: None, ..base }, &fleet)?;
    let (file, outcome) = desk.save_file(old, new, upload).await?;
    views::saved(views::entry(&file), outcome)
}
