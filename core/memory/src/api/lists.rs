//! Pages of entries. The catalog answers what it can, and only a filter on words reads every record.

use greenroom_domain::{
    UserId,
    ports::{ApiError, ApiRequest, ApiResult},
};
use serde_json::json;

use super::{
    input::{Query, named},
    views,
};
use crate::{
    catalog::Filter,
    entry::{Category, Entry, Kind, State},
    keys,
    library::Library,
    limits::has_label,
};

const KEYS: [&str; 9] = ["limit", "before", "tag", "about", "bot", "scope", "from", "pinned", "q"];

#[derive(Default, PartialEq)]
struct Wording {
    tags: Vec<String>,
    about: Vec<String>,
    actor: Option<String>,
    /// In lower case.
    contains: Option<String>,
}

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
        let collect = |(wording, found): &mut (Wording, Vec<u64>), _: String, entry: Entry| {
            found.extend(wording.fits(&entry).then_some(entry.id));
        };
        let ((_, found), _) = library.scan(keys::ENTRIES, (wording, Vec::new()), collect).await?;
        ids.retain(|id| found.binary_search(id).is_ok());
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

impl Wording {
    fn fits(&self, entry: &Entry) -> bool {
        let texts = [&entry.name, &entry.text, &entry.note];
        self.tags.iter().all(|tag| has_label(&entry.tags, tag))
            && self.about.iter().all(|subject| has_label(&entry.about, subject))
            && self.actor.as_ref().is_none_or(|actor| *actor == entry.actor)
            && self.contains.as_ref().is_none_or(|words| texts.iter().any(|text| text.to_lowercase().contains(words)))
    }
}
