//! Turns `@Name` in a reply into a mention that Discord delivers.

use crate::{
    cast::{Cast, Member},
    name,
    reply::Edit,
};

pub fn edits<'a>(text: &'a str, cast: &'a Cast) -> impl Iterator<Item = Edit> + 'a {
    text.match_indices('@').filter_map(move |(at, _)| {
        // In an e-mail address, a URL or a real mention, or escaped.
        let is_attached = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\<=@".contains(c));
        let (length, id) = named(&text[at + 1..], cast).filter(|_| !is_attached)?;
        Some(Edit { range: at..at + 1 + length, with: format!("<@{id}>") })
    })
}

/// The longest name that starts `text` wins. A shared one means the bot, else the person being answered, else nobody.
fn named(text: &str, cast: &Cast) -> Option<(usize, u64)> {
    let length = |member: &Member| member.spellings().filter_map(|name| whole_name(text, name)).max();
    let longest = cast.everyone().filter_map(length).max()?;
    let namesakes: Vec<&Member> = cast.everyone().filter(|member| length(member) == Some(longest)).collect();
    let bot = namesakes.iter().find(|member| member.is_fleet_bot);
    let speaker = namesakes.iter().find(|member| member.id == Some(cast.scene.speaker.id));
    let only = namesakes.first().filter(|_| namesakes.len() == 1);
    Some((longest, bot.or(speaker).or(only)?.id?))
}

fn whole_name(text: &str, name: &str) -> Option<usize> {
    let rest = name::strip(text, name)?;
    // Chinese and Japanese put no space after a name.
    let in_word = |c: char| c.is_alphanumeric() && c < '\u{3000}';
    let continues = rest.strip_prefix(['.', '-', '/', '_']).unwrap_or(rest).starts_with(in_word);
    let is_broadcast = ["everyone", "here"].iter().any(|word| name.eq_ignore_ascii_case(word));
    (!continues && !is_broadcast).then_some(text.len() - rest.len())
}
