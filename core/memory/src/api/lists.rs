//! Pages of entries. The catalog answers what it can, and only a filter on words reads the records.

use greenroom_domain::{
    UserId,
    ports::{ApiError, ApiRequest, ApiResult},
};
use serde_json::json;

use super::{
    input::{Query, named},
    views,
    wording::Wording,
};
use crate::{
    catalog::Filter,
    entry::{Category, Kind, State},
    library::Library,
};

const KEYS: [&str; 9] = ["limit", "before", "tag", "about", "bot", "scope", "from", "pinned", "q"];

pub async fn list(library: &Library, kind: Kind, request: &ApiRequest) -> ApiResult {
    let own_keys: &[&str] = match kind {
        Kind::Memory => &["type", "state"],
        Kind::Journal | Kind::File => &["actor"],
        Kind::Fact | Kind::Knowledge => &[],
    };
    let query = Query::of(request, &[&KEYS[..], own_keys].concat())?;
    let (limit, before) = (query.limit(50, 500)?, query.parsed::<u64>("before", "an id")?);
    let filter = Filter {
        scopes: query.scope(&library.backstage.fleet())?.map(|scope| vec![scope]),
        bot: query.text("bot").map(Into::into),
        ..Filter::all(&[kind], states(query.text("state"))?)
    };
    let category: Option<Category> = query.text("type").map(|name| named("type", name)).transpose()?;
    let from = query.parsed("from", "a user id")?.map(UserId);
    let pinned: Option<bool> = query.parsed("pinned", "`true` or `false`")?;

    let mut ids: Vec<u64> = {
        let catalog = library.catalog.read();
        let cards = catalog.cards(&filter).filter(|(id, card)| {
            category.is_none_or(|category| category == card.category)
                && from.is_none_or(|from| Some(from) == card.from)
                && pinned.is_none_or(|pinned| pinned == catalog.registers.pinned.contains(id))
        });
        cards.map(|(id, _)| id).collect()
    };
    let labels = |key: &str| -> Vec<String> { query.list(key).into_iter().map(Into::into).collect() };
    let (actor, contains) = (query.text("actor").map(Into::into), query.text("q").map(str::to_lowercase));
    let wording = Wording { tags: labels("tag"), about: labels("about"), actor, contains };
    if wording != Wording::default() && !ids.is_empty() {
        ids = wording.sift(library, ids, &filter).await?;
    }

    let rest = &ids[ids.partition_point(|id| before.is_some_and(|before| *id >= before))..];
    let page = &rest[..rest.len().min(limit)];
    let items: Vec<_> = library.entries(page, &filter).await?.iter().map(views::entry).collect();
    views::reply(json!({ "items": items, "total": ids.len(), "next": page.last().filter(|_| rest.len() > limit) }))
}

fn states(name: Option<&str>) -> Result<&'static [State], ApiError> {
    match name {
        None | Some("active") => Ok(&[State::Active]),
        Some("proposed") => Ok(&[State::Proposed]),
        Some("trashed") => Ok(&State::IN_TRASH),
        Some("all") => Ok(&State::ALL),
        Some(_) => Err(ApiError::Invalid("`state` takes `active`, `proposed`, `trashed` or `all`".into())),
    }
}
