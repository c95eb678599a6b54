//! `memories`.

use std::{collections::BTreeSet, sync::Arc};

use greenroom_domain::{
    BotKey,
    ports::{ApiError, ApiMethod::*, ApiRequest, ApiResult},
};
use serde_json::json;

use super::{
    entries::{add, change, edit, pin, show},
    input::{self, Query},
    lists::list,
    no_route, views,
};
use crate::{
    body::Body,
    catalog::Filter,
    duplicates::Merger,
    entry::{Entry, Kind, State},
    keys,
    library::Library,
};

const KIND: Kind = Kind::Memory;
const FIELDS: [&str; 8] = ["text", "type", "name", "tags", "about", "bots", "scope", "pinned"];

pub async fn serve(library: &Arc<Library>, request: &ApiRequest, path: &[&str]) -> ApiResult {
    match (request.method, path) {
        (Get, []) => list(library, KIND, request).await,
        (Post, []) => add(library, KIND, request, &FIELDS).await,
        (Get, ["duplicates"]) => duplicates(library, request).await,
        (Post, ["merge"]) => merge(library, request).await,
        (Post, ["purge"]) => empty_trash(library).await,
        (Get, [id]) => show(library, KIND, id).await,
        (Patch, [id]) => edit(library, KIND, id, request, &FIELDS).await,
        (Delete, [id]) => change(library, KIND, id, |it| Ok(Entry { state: it.state.trashed(), ..it })).await,
        (Post, [id, "restore"]) => change(library, KIND, id, |it| Ok(Entry { state: it.state.restored(), ..it })).await,
        (Post, [id, "accept"]) => change(library, KIND, id, accept).await,
        (Post, [id, "purge"]) => purge(library, id).await,
        (Post, [id, how @ ("pin" | "unpin")]) => pin(library, KIND, id, *how == "pin").await,
        (Post, [id, how @ ("share" | "unshare")]) => share(library, id, request, *how == "share").await,
        (Get, [id, "history"]) => {
            let memory = library.entry(KIND, input::id(id)?).await?;
            views::items(library.read_all::<Entry>(keys::revisions(&memory)).await?.iter().map(views::entry))
        }
        _ => Err(no_route()),
    }
}

fn accept(memory: Entry) -> Result<Entry, ApiError> {
    match memory.state {
        State::Proposed | State::Active => Ok(Entry { state: State::Active, ..memory }),
        _ => Err(ApiError::Conflict(format!("memory {} is in the trash; restore it first", memory.id))),
    }
}

async fn share(library: &Arc<Library>, id: &str, request: &ApiRequest, adds: bool) -> ApiResult {
    let given = Body::parse(&request.body, &["bots"])?.nullable::<Vec<BotKey>>("bots")?;
    let (given, fleet) = (given.ok_or(ApiError::Invalid("`bots` is missing".into()))?, library.backstage.fleet());
    let share = |memory: Entry| {
        let had = memory.bots.clone();
        let bots = match given {
            None if adds => None,
            None => Some(Vec::new()),
            Some(given) if adds => Some([had.unwrap_or_default(), input::bots(given, &fleet)?].concat()),
            Some(given) => {
                let mut had = had.unwrap_or_else(|| fleet.bots.iter().map(|bot| bot.key.clone()).collect());
                // One that has left the file can still be taken away.
                input::bots(given.iter().filter(|bot| !had.contains(bot)).cloned().collect(), &fleet)?;
                had.retain(|bot| !given.contains(bot));
                Some(had)
            }
        };
        let bots = bots.map(|bots| BTreeSet::from_iter(bots).into_iter().collect());
        Ok(Entry { bots, ..memory })
    };
    change(library, KIND, id, share).await
}

async fn purge(library: &Arc<Library>, id: &str) -> ApiResult {
    let desk = library.desk().await?;
    let memory = desk.entry(KIND, input::id(id)?).await?;
    if !State::IN_TRASH.contains(&memory.state) {
        return Err(ApiError::Conflict(format!("memory {id} is not in the trash")));
    }
    desk.remove(vec![memory]).await?;
    views::reply(json!({ "purged": 1 }))
}

async fn empty_trash(library: &Arc<Library>) -> ApiResult {
    let (desk, trash) = (library.desk().await?, Filter::all(&[KIND], &State::IN_TRASH));
    let ids: Vec<u64> = desk.catalog.read().cards(&trash).map(|(id, _)| id).collect();
    for batch in ids.chunks(240) {
        desk.remove(desk.entries(batch, &trash).await?).await?;
    }
    views::reply(json!({ "purged": ids.len() }))
}

async fn duplicates(library: &Arc<Library>, request: &ApiRequest) -> ApiResult {
    const EXPECTED: &str = "a number from 0 to 1";
    let query = Query::of(request, &["threshold", "limit"])?;
    let (threshold, limit) = (query.parsed("threshold", EXPECTED)?.unwrap_or(0.85), query.limit(50, 500)?);
    if !(0.0..=1.0).contains(&threshold) {
        return Err(ApiError::Invalid(format!("`threshold` takes {EXPECTED}")));
    }
    library.catch_up().await;
    let (pairs, is_complete) = library.duplicates(threshold, limit).await?;
    let items = pairs.iter().map(|pair| {
        let (first, second) = (views::entry(&pair.older), views::entry(&pair.newer));
        json!({ "score": views::score(pair.score), "first": first, "second": second })
    });
    views::reply(json!({ "items": items.collect::<Vec<_>>(), "complete": is_complete }))
}

async fn merge(library: &Arc<Library>, request: &ApiRequest) -> ApiResult {
    let mut body = Body::parse(&request.body, &["ids", "text", "name", "scope"])?;
    let scope = body.optional::<String>("scope")?.map(|scope| input::scope(&scope, &library.backstage.fleet()));
    let (ids, text, name) = (body.required("ids")?, body.optional("text")?, body.optional("name")?);
    let merger = Merger { ids, text, name, scope: scope.transpose()? };
    views::reply(views::entry(&library.desk().await?.merge(merger).await?))
}
