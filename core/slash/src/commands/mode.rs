//! `/mode`.

use greenroom_config::Setting;
use greenroom_domain::{
    ChannelId,
    spec::{ChannelMode, ChannelSettings, ChannelSpec, Fleet},
};
use serde_json::{Value, json};

use super::{rewriting::change, settings::meant_channel};
use crate::request::{Answer, Request};

/// Each option, with its key in the file.
const WORDS: [(&str, &str); 3] = [("names", "names"), ("narration", "watch.narration"), ("tools", "watch.tools")];
const SWITCHES: [(&str, &str); 2] = [("auto_thread", "auto_thread"), ("thinking", "watch.thinking")];

pub async fn run(request: &Request<'_>) -> Answer {
    let (channel, keys) = (meant_channel(request)?, keys(request)?);
    let current = describe(&request.fleet, channel)?;
    if keys.is_empty() {
        return Ok(current);
    }
    let written = change(request, Setting::Modes { channel, keys }, "").await?;
    Ok(describe(&request.desk.backstage.fleet(), channel)? + &written)
}

/// The file's keys, which judge the values. No value removes one.
fn keys(request: &Request) -> Answer<Vec<(&'static str, Option<Value>)>> {
    let bot = request.named_bot()?.map(|bot| json!(bot.key));
    let mode = request.option("mode").or(bot.as_ref().map(|_| "home"));
    let mut keys = Vec::from_iter(mode.map(|mode| ("mode", Some(json!(mode)))));
    if bot.is_some() || mode.is_some_and(|mode| mode != "home") {
        keys.push(("bot", bot));
    }
    keys.extend(WORDS.into_iter().filter_map(|(option, key)| Some((key, Some(json!(request.option(option)?))))));
    keys.extend(SWITCHES.into_iter().filter_map(|(option, key)| Some((key, Some(json!(request.switch(option)?))))));
    let follow_up = request.option("follow_up");
    keys.extend(follow_up.map(|time| ("follow_up", (!time.eq_ignore_ascii_case("off")).then(|| json!(time)))));
    Ok(keys)
}

/// If it is one that this command sets.
pub fn known_key(wanted: &str) -> Option<&'static str> {
    let keys = WORDS.into_iter().chain(SWITCHES).map(|(_, key)| key);
    keys.chain(["mode", "bot", "follow_up"]).find(|key| *key == wanted)
}

fn describe(fleet: &Fleet, channel: ChannelId) -> Answer {
    let Some(ChannelSpec { mode, settings, .. }) = fleet.channels.iter().find(|it| it.id == channel) else {
        return Err(match fleet.channels.is_empty() {
            true => "the file declares no channel, and the first would shut the bots out of all others; add `channels` by hand",
            false => "that channel is not declared; `/admit channel`, with no bot, declares it",
        }
        .into());
    };
    let mode = match mode {
        ChannelMode::Shared => "shared".into(),
        ChannelMode::Ops => "ops".into(),
        ChannelMode::Voice(room) => if room.private { "private_voice" } else { "voice" }.into(),
        ChannelMode::Home(bots) => {
            format!("home to {}", bots.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", "))
        }
    };
    let ChannelSettings { names_anywhere, follow_up, auto_thread, watch, .. } = settings;
    let names = if *names_anywhere { "anywhere" } else { "addressed" };
    let follow_up = follow_up.map_or_else(|| "off".into(), |time| format!("{time:?}"));
    let [narration, tools] =
        [format!("{:?}", watch.narration), format!("{:?}", watch.tools)].map(|it| it.to_lowercase());
    Ok(format!(
        "<#{channel}> is `{mode}`, with `names: {names}`, `follow_up: {follow_up}`, `auto_thread: {auto_thread}`, \
         `narration: {narration}`, `tools: {tools}` and `thinking: {}`.",
        watch.thinking
    ))
}
