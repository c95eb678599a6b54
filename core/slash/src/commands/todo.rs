//! `/todo`: the lists in this channel, which are the same cards that bots keep.

use greenroom_domain::{
    ports::ApiMethod::{Patch, Post},
    spec::BotSpec,
};
use serde_json::{Value, json};

use super::UNKNOWN;
use crate::{
    request::{Answer, Request, items},
    suggest::Candidate,
};

const ROUTE: &str = "todos";
/// The fleet has room for only so many, and one more ends the oldest, whoever's it is.
const MOST_LISTS_EACH: usize = 10;

pub async fn run(request: &Request<'_>, verb: &str) -> Answer {
    let change = match verb {
        "show" => {
            let lists: Vec<_> = lists(request).await?.iter().map(|list| describe(request, list)).collect();
            return Ok(if lists.is_empty() { "This channel has no list.".into() } else { lists.join("\n\n") });
        }
        "new" => return post(request).await,
        "add" => json!({ "add": given_items(request)? }),
        "tick" | "untick" | "remove" => json!({ verb: [request.number("item")?] }),
        _ => return Err(UNKNOWN.into()),
    };
    let (list, body) = (meant_list(request).await?, json!({ "by": request.invocation.by, "change": change }));
    Ok(describe(request, &request.send(Patch, &[ROUTE, text(&list["id"])], body).await?))
}

pub async fn list_candidates(request: &Request<'_>) -> Answer<Vec<Candidate>> {
    Ok(lists(request).await?.iter().map(|list| (text(&list["title"]).into(), text(&list["id"]).into())).collect())
}

pub async fn item_candidates(request: &Request<'_>) -> Answer<Vec<Candidate>> {
    let candidate = |item: &Value| (format!("{}. {}", item["number"], text(&item["text"])), item["number"].to_string());
    Ok(items(&meant_list(request).await?).iter().map(candidate).collect())
}

/// A paused bot is made to post nothing.
async fn post(request: &Request<'_>) -> Answer {
    let (named, paused) = (request.named_bot()?, request.control.status().holds.paused);
    let can_post = |bot: &&BotSpec| {
        named.is_none_or(|named| named.key == bot.key) && !paused.contains(&bot.key) && request.is_at_hand(bot)
    };
    let bot = request.known_bots().find(can_post).ok_or("no bot that you may use here can post a list now")?;
    if !request.is_operator() && own_lists(request).await? >= MOST_LISTS_EACH {
        return Err(format!("you have {MOST_LISTS_EACH} lists open already; add to one of those").into());
    }
    let (channel, owner) = (request.invocation.place.channel, request.invocation.by.id());
    let list = json!({ "title": request.required("title")?, "items": given_items(request)? });
    request.send(Post, &[ROUTE], json!({ "bot": bot.key, "channel": channel, "owner": owner, "list": list })).await?;
    Ok(format!("`{}` has posted the list.", bot.key))
}

/// Those that are open, in any channel.
async fn own_lists(request: &Request<'_>) -> Answer<usize> {
    let (open, owner) = (request.get(&["cards"], &[]).await?, json!(request.invocation.by.id()));
    let cards = open["cards"].as_array().into_iter().flatten();
    Ok(cards.filter(|card| card["kind"] == "todo" && card["owner"] == owner).count())
}

/// Newest first, and only those of bots that the person may use.
async fn lists(request: &Request<'_>) -> Answer<Vec<Value>> {
    if request.known_bots().next().is_none() {
        return Err("there is no bot that you may use here".into());
    }
    let all = request.get(&[ROUTE], &[("channel", request.invocation.place.channel.to_string())]).await?;
    Ok(items(&all)
        .iter()
        .filter(|list| request.known_bots().any(|bot| list["bot"] == bot.key.as_str()))
        .cloned()
        .collect())
}

async fn meant_list(request: &Request<'_>) -> Answer<Value> {
    let wanted = request.option("list").map(str::to_lowercase);
    let fits =
        |list: &Value| wanted.as_ref().is_none_or(|it| list["id"] == *it || text(&list["title"]).to_lowercase() == *it);
    lists(request)
        .await?
        .into_iter()
        .find(fits)
        .ok_or_else(|| "this channel has no such list; `/todo new` posts one".into())
}

fn given_items(request: &Request) -> Answer<Vec<String>> {
    Ok(request.required("items")?.split(';').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
}

fn describe(request: &Request, list: &Value) -> String {
    let line = |item: &Value| {
        let mark = if item["is_done"] == true { "☑" } else { "☐" };
        format!("\n{mark} `{}` {}", item["number"], request.field(&item["text"], 200))
    };
    format!("**{}**{}", request.field(&list["title"], 200), items(list).iter().map(line).collect::<String>())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
