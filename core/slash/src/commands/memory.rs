//! `/memory` and `/journal`. An operator sees every scope. Anyone else sees what a bot that they may use could tell
//! them here, and can only take back what was learned from them.

use std::cmp::Reverse;

use greenroom_domain::{
    BotKey, Scope, Scopes,
    ports::{ApiError, ApiMethod::*},
};
use serde_json::{Value, json};

use super::UNKNOWN;
use crate::request::{Answer, Request, items};

const LISTED: usize = 10;
const EXCERPT: usize = 300;

type Query = Vec<(&'static str, String)>;

/// What a reader is confined to. For an operator that is at most a bot.
struct View {
    bot: Option<BotKey>,
    scopes: Option<Vec<Scope>>,
}

pub async fn memory(request: &Request<'_>, verb: &str) -> Answer {
    match verb {
        "search" => search(request).await,
        "list" => {
            let state = request.option("state").filter(|state| *state != "active");
            if state.is_some() && !request.is_operator() {
                return Err("only an operator can list those".into());
            }
            let mine =
                request.switch("mine").filter(|mine| *mine).map(|_| ("from", request.invocation.by.id().to_string()));
            newest(request, "memories", state.map(|state| ("state", state.into())).into_iter().chain(mine).collect())
                .await
        }
        "show" => {
            let memory = request.get(&["memories", request.required("id")?], &[]).await?;
            let (state, text) = (request.field(&memory["state"], 20), memory["text"].as_str().unwrap_or_default());
            Ok(format!("{}, {state}\n{}", heading(request, &memory), request.block(text)))
        }
        "add" => add(request, "memories", json!({})).await,
        "forget" => forget(request).await,
        "restore" | "accept" => {
            let memory = request.send(Post, &["memories", request.required("id")?, verb], json!({})).await?;
            Ok(format!("Memory {} is {}.", memory["id"], request.field(&memory["state"], 20)))
        }
        _ => Err(UNKNOWN.into()),
    }
}

pub async fn journal(request: &Request<'_>, verb: &str) -> Answer {
    match verb {
        "read" => {
            newest(request, "journal", Vec::from_iter(request.option("containing").map(|it| ("q", it.into())))).await
        }
        "add" => {
            let entry = json!({ "title": request.option("title").unwrap_or_default(), "actor": request.actor() });
            add(request, "journal", entry).await
        }
        _ => Err(UNKNOWN.into()),
    }
}

async fn search(request: &Request<'_>) -> Answer {
    let View { bot, scopes } = view(request)?;
    let mut query =
        vec![("q", request.required("query")?.into()), ("kind", "memory".into()), ("limit", LISTED.to_string())];
    query.extend(bot.map(|bot| ("bot", bot.to_string())));
    query.extend(scopes.iter().flatten().map(|scope| ("scope", scope.to_string())));
    Ok(listing(request, items(&request.get(&["recall"], &query).await?)))
}

/// A list takes one scope at a time.
async fn newest(request: &Request<'_>, route: &str, mut query: Query) -> Answer {
    let View { bot, scopes } = view(request)?;
    query.extend(bot.map(|bot| ("bot", bot.to_string())).into_iter().chain([("limit", LISTED.to_string())]));
    let narrowed = |scope: Scope| [&query[..], &[("scope", scope.to_string())]].concat();
    let queries: Vec<Query> = scopes.map_or_else(|| vec![query.clone()], |it| it.into_iter().map(narrowed).collect());
    let mut entries = Vec::new();
    for query in queries {
        entries.extend_from_slice(items(&request.get(&[route], &query).await?));
    }
    entries.sort_by_key(|entry| Reverse(entry["id"].as_u64()));
    entries.truncate(LISTED);
    Ok(listing(request, &entries))
}

async fn add(request: &Request<'_>, route: &str, mut entry: Value) -> Answer {
    let scope = if request.switch("everywhere") == Some(true) { Scope::Fleet } else { scopes(request).own };
    (entry["text"], entry["scope"]) = (request.required("text")?.into(), json!(scope));
    Ok(format!("Kept as {}.", heading(request, &request.send(Post, &[route], entry).await?)))
}

/// What is not theirs reads exactly as what does not exist.
async fn forget(request: &Request<'_>) -> Answer {
    let id = request.number("id")?;
    let path = ["memories", &id.to_string()];
    if !request.is_operator() {
        view(request)?;
        let is_theirs = match request.get(&path, &[]).await {
            Err(ApiError::NotFound(_)) => false,
            found => found?["from"]["user"] == json!(request.invocation.by.id()),
        };
        if !is_theirs {
            return Err(format!("no memory {id} was learned from you").into());
        }
    }
    request.send(Delete, &path, json!({})).await?;
    Ok(format!("Memory {id} is in the trash, where no bot reads it."))
}

fn view(request: &Request) -> Answer<View> {
    let named = request.named_bot()?;
    if request.is_operator() {
        return Ok(View { bot: named.map(|bot| bot.key.clone()), scopes: None });
    }
    let bot = request.known_bots().find(|bot| bot.recall.entries > 0 && named.is_none_or(|named| named.key == bot.key));
    let bot = bot.ok_or("no bot that you may use here recalls anything")?;
    Ok(View { bot: Some(bot.key.clone()), scopes: Some(scopes(request).readable) })
}

fn scopes(request: &Request) -> Scopes {
    let place = &request.invocation.place;
    Scopes::at(&request.fleet, place, request.link.openness(place), request.invocation.by.id())
}

fn listing(request: &Request, entries: &[Value]) -> String {
    let line = |entry: &Value| {
        let title = ["name", "title"].map(|field| request.field(&entry[field], 80)).concat();
        let title = if title.is_empty() { title } else { format!("**{title}** ") };
        format!("- {}: {title}{}", heading(request, entry), request.field(&entry["text"], EXCERPT))
    };
    if entries.is_empty() {
        "Nothing was found.".into()
    } else {
        entries.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn heading(request: &Request, entry: &Value) -> String {
    let scope = entry["scope"].as_str().filter(|_| request.is_operator());
    format!("`{}`{}", entry["id"], scope.map(|scope| format!(" in {}", request.quote(scope, 120))).unwrap_or_default())
}
