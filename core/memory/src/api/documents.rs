//! `documents`.

use std::sync::Arc;

use greenroom_domain::ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult};
use serde_json::{Value, json};

use super::{input::Query, no_route, views};
use crate::{body::Body, documents::Document, keys, library::Library, limits};

pub async fn serve(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    if (request.method, path) == (Get, &[]) {
        return list(library, request).await;
    }
    let name = limits::line("name", &path.join("/"), limits::NAME_CHARS, &library.redactor())?;
    if name.contains('\\') || name.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
        return Err(ApiError::Invalid(format!("{name:?} cannot be a document's name")));
    }
    match request.method {
        Get => show(library, request, &name).await,
        Put => {
            let mut body = Body::parse(&request.body, &["text", "actor", "if_version"])?;
            let (text, actor) = (body.required::<String>("text")?, body.optional::<String>("actor")?);
            let (desk, if_version) = (library.desk().await?, body.optional("if_version")?);
            let (document, outcome) = desk.save_document(&name, &text, &actor.unwrap_or_default(), if_version).await?;
            views::saved(views::document(&document), outcome)
        }
        Delete => library.desk().await?.remove_document(&name).await.and_then(|()| views::deleted()),
        Post | Patch => Err(no_route()),
    }
}

async fn list(library: &Library, request: &ApiRequest) -> ApiResult {
    let prefix = keys::document(Query::of(request, &["prefix"])?.text("prefix").unwrap_or_default());
    let summarise = |items: &mut Vec<Value>, _: String, Document { name, version, text, actor, updated }: Document| {
        let updated = views::time(updated);
        items.push(json!({ "name": name, "version": version, "size": text.len(), "actor": actor, "updated": updated }));
    };
    views::items(library.scan(&prefix, Vec::new(), summarise).await?.0)
}

async fn show(library: &Library, request: &ApiRequest, name: &str) -> ApiResult {
    let query = Query::of(request, &["version", "history"])?;
    if query.parsed("history", "`true` or `false`")? == Some(true) {
        return views::items(library.versions(name).await?.iter().map(views::document));
    }
    let present = library.document(name).await?;
    let Some(version) = query.parsed::<u32>("version", "a number")?.filter(|it| *it != present.version) else {
        return views::reply(views::document(&present));
    };
    let missing = || ApiError::NotFound(format!("version {version} of {name} is not kept"));
    views::reply(views::document(&library.read(keys::version(name, version)).await?.ok_or_else(missing)?))
}
