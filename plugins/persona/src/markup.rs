//! Turns Discord's `<...>` markup into what a person sees on screen.

use greenroom_plugin::Moment;

use crate::{calendar, cast::Cast, code::Code, name};

pub fn resolve(text: &str, cast: &Cast, now: &Moment) -> String {
    let code = Code::find(text);
    let mut pieces = text.split('<');
    let mut resolved = pieces.next().unwrap_or_default().to_owned();
    let mut at = resolved.len();
    for piece in pieces {
        let tag = piece.split_once('>').filter(|_| !code.contains(at));
        match tag.and_then(|(tag, rest)| Some((shown(tag, cast, now)?, rest))) {
            Some((shown, rest)) => resolved.extend([&shown, rest]),
            None => resolved.extend(["<", piece]),
        }
        at += 1 + piece.len();
    }
    resolved
}

fn shown(tag: &str, cast: &Cast, now: &Moment) -> Option<String> {
    let label = |id: u64| cast.scene.labels.iter().find(|label| label.id == id).map(|label| name::safe(&label.name));
    if let Some(id) = tag.strip_prefix("@&") {
        let id = id.parse().ok()?;
        let bot = cast.scene.others.iter().chain([&cast.scene.bot]).find(|bot| bot.role == Some(id));
        let name = bot.map(|bot| bot.name.clone()).or_else(|| label(id));
        return Some(format!("@{}", name.as_deref().unwrap_or("unknown-role")));
    }
    if let Some(id) = tag.strip_prefix("@!").or_else(|| tag.strip_prefix('@')) {
        return Some(format!("@{}", cast.by_id(id.parse().ok()?).map_or("someone", |member| &member.label)));
    }
    if let Some(id) = tag.strip_prefix('#') {
        let id = id.parse().ok()?;
        let place = &cast.scene.place;
        let name = label(id).or_else(|| place.name.clone().filter(|_| place.parent.unwrap_or(place.channel) == id));
        return Some(format!("#{}", name.as_deref().unwrap_or("unknown-channel")));
    }
    if let Some(time) = tag.strip_prefix("t:") {
        let (seconds, style) = time.split_once(':').unwrap_or((time, "f"));
        return calendar::timestamp(seconds.parse().ok()?, now).filter(|_| style.len() == 1);
    }
    let (name, _) = tag.rsplit_once(':').filter(|(_, id)| id.parse::<u64>().is_ok())?;
    match name.strip_prefix("a:").or_else(|| name.strip_prefix(':')) {
        Some(emoji) => Some(format!(":{emoji}:")),
        None => name.starts_with('/').then(|| name.to_owned()),
    }
}
