//! `recall` and `knowledge`.

use std::sync::Arc;

use greenroom_domain::{
    Scope,
    ports::{ApiError, ApiRequest, ApiResult},
};
use serde_json::json;

use super::{
    input::{self, Query, named},
    views,
};
use crate::{
    catalog::Filter,
    embedding::{Asker, identity},
    entry::{Kind, State},
    library::Library,
};

pub async fn recall(library: &Arc<Library>, request: &ApiRequest) -> ApiResult {
    let (query, fleet) = (Query::of(request, &["q", "limit", "kind", "bot", "scope"])?, library.backstage.fleet());
    let text = query.text("q").filter(|text| !text.trim().is_empty());
    let (text, limit) = (text.ok_or(ApiError::Invalid("`q` is missing from the query".into()))?, query.limit(10, 100)?);
    let mut filter = Filter::all(&Kind::ALL, &[State::Active]);
    if !query.list("kind").is_empty() {
        filter.kinds = query.list("kind").into_iter().map(|kind| named("kind", kind)).collect::<Result<_, _>>()?;
    }
    if query.text("scope").is_some() {
        let scopes = query.list("scope").into_iter().map(|scope| input::scope(scope, &fleet));
        filter.scopes = Some(scopes.chain([Ok(Scope::Fleet)]).collect::<Result<_, _>>()?);
    }
    filter.bot = input::bots(query.text("bot").map(Into::into).into_iter().collect(), &fleet)?.pop();
    if filter.bot.as_ref().and_then(|bot| fleet.bot(bot)).is_some_and(|bot| !bot.recall.knowledge) {
        filter.kinds.retain(|kind| *kind != Kind::Knowledge);
    }

    library.catch_up().await;
    let (all, embeddings) = library.recall(text, &filter, limit, Asker::Operator).await?;
    let items = all.iter().map(|found| {
        let entry = &found.entry;
        json!({
            "kind": entry.kind, "id": (entry.kind != Kind::Knowledge).then_some(entry.id), "name": entry.name,
            "text": found.text(), "scope": entry.scope, "score": views::score(found.score),
        })
    });
    views::reply(json!({ "embeddings": embeddings, "items": items.collect::<Vec<_>>() }))
}

pub async fn knowledge(library: &Arc<Library>) -> ApiResult {
    let spec = library.backstage.fleet().memory.clone();
    if library.is_offstage() {
        library.read_knowledge(spec.knowledge.as_deref()).await;
    }
    let (model, trouble) = (spec.embeddings.as_ref().map(identity), library.embedding.trouble());
    let catalog = library.catalog.read();
    let files = catalog.registers.knowledge.iter().map(|(name, known)| {
        json!({ "name": name, "size": known.content.size, "chunks": known.parts, "trouble": known.content.trouble })
    });
    let embedded = if catalog.model == model { catalog.embedded() } else { 0 };
    views::reply(json!({
        "folder": spec.knowledge.map(|folder| folder.display().to_string()),
        "trouble": *library.folder.trouble.lock(),
        "files": files.collect::<Vec<_>>(),
        "index": { "entries": catalog.passages(), "embedded": embedded, "model": model, "trouble": trouble },
    }))
}
