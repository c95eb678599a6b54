//! `/admit`, `/dismiss` and `/presence`.

use greenroom_config::Setting;
use greenroom_domain::{
    BotKey, ChannelId, UserId,
    spec::{Doing, OnlineStatus, Presence},
};

use super::rewriting::change;
use crate::request::{Answer, Request};

pub async fn person(request: &Request<'_>, is_admitted: bool) -> Answer {
    let (person, (bot, whom)) = (UserId(request.number("person")?), bots(request)?);
    let outcome = format!("<@{person}> is {} {whom}.", if is_admitted { "admitted to" } else { "dismissed from" });
    let caution = if is_admitted { agent_caution(request, bot.as_ref()) } else { String::new() };
    Ok(change(request, Setting::Person { bot, person, is_admitted }, &outcome).await? + &caution)
}

/// "Every bot" is easily given with no thought of the one that is an agent.
fn agent_caution(request: &Request, only: Option<&BotKey>) -> String {
    let meant = request.fleet.bots.iter().filter(|bot| only.is_none_or(|only| bot.key == *only));
    let agents = meant.filter(|bot| request.fleet.agent_of(bot).is_some());
    match agents.map(|bot| format!("`{}`", bot.key)).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => names,
        names => format!("\n⚠️ That lets them give work to a coding agent, which runs commands: {names}."),
    }
}

pub async fn channel(request: &Request<'_>, is_admitted: bool) -> Answer {
    let (channel, (bot, whom)) = (meant_channel(request)?, bots(request)?);
    let label = request.invocation.place.server.and_then(|server| request.link.label(server, channel.0));
    let outcome = format!("<#{channel}> is {} {whom}.", if is_admitted { "open to" } else { "closed to" });
    change(request, Setting::Channel { bot, channel, label: label.unwrap_or_default(), is_admitted }, &outcome).await
}

/// What is not given stays as it is.
pub async fn presence(request: &Request<'_>) -> Answer {
    let bot = request.bot()?;
    let base = if request.switch("clear") == Some(true) { Presence::default() } else { bot.presence.clone() };
    let text = request.option("text").map(|text| request.redactor.mask(text).replace(char::is_control, " "));
    let presence = Presence {
        status: request.choice("status", &OnlineStatus::ALL, OnlineStatus::label)?.unwrap_or(base.status),
        activity: request.choice("activity", &Doing::ALL, Doing::label)?.unwrap_or(base.activity),
        text: text.or(base.text),
    };
    let doing = if presence.activity == Doing::Custom { "saying" } else { presence.activity.label() };
    let doing = presence.text.as_ref().map(|text| format!(", {doing} “{}”", request.quote(text, 300)));
    let outcome = format!("`{}` shows as {}{}.", bot.key, presence.status.label(), doing.unwrap_or_default());
    if request.invocation.options.len() == 1 {
        return Ok(outcome);
    }
    change(request, Setting::Presence { bot: bot.key.clone(), presence }, &outcome).await
}

/// A thread follows its parent.
pub fn meant_channel(request: &Request) -> Answer<ChannelId> {
    let place = &request.invocation.place;
    match request.option("channel") {
        Some(_) => request.number("channel").map(ChannelId),
        None if place.is_dm() => Err("a DM has no settings; use this in a server's channel".into()),
        None => Ok(place.governing_channel()),
    }
}

fn bots(request: &Request) -> Answer<(Option<BotKey>, String)> {
    let bot = request.named_bot()?.map(|bot| bot.key.clone());
    let whom = bot.as_ref().map_or_else(|| "every bot".into(), |bot| format!("`{bot}`"));
    Ok((bot, whom))
}
