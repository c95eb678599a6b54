//! Messages as a model is given them to read, and not to answer.

use greenroom_domain::{HistoryRow, spec::Fleet};

use crate::summary::lines;

/// On one line, so that no message can pass for another speaker's.
pub fn line(speaker: &str, text: &str) -> String {
    lines(&format!("{speaker}: {text}")).collect::<Vec<_>>().join(" ")
}

/// A fleet bot goes by its name in the file, and a mention by the person's.
pub fn row(fleet: &Fleet, row: &HistoryRow) -> String {
    let bot = row.answer.as_ref().and_then(|answer| fleet.bot(&answer.bot));
    let text = row.mentions.iter().fold(row.text.as_str().to_owned(), |text, person| {
        let name = format!("@{}", person.name);
        text.replace(&format!("<@{}>", person.id), &name).replace(&format!("<@!{}>", person.id), &name)
    });
    line(bot.map_or(&row.author.person.name, |bot| &bot.name), &text)
}
