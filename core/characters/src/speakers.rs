//! Rows from a chat file all have one author, and a prompt labels its speakers by id.

use greenroom_domain::{FROM_ELSEWHERE, HistoryRow, UserId};
use greenroom_turn::Brief;

/// For this prompt alone, a character's row gets its bot's account, and each other name an id that no account has.
pub fn tell_apart(brief: &Brief, rows: &mut [HistoryRow]) {
    let mut names = Vec::new();
    for HistoryRow { author, answer, .. } in rows.iter_mut().filter(|row| row.author.id() == FROM_ELSEWHERE) {
        let mut bots = brief.others.iter().chain([&brief.bot]);
        let account = answer.as_ref().and_then(|answer| bots.find(|bot| bot.spec.key == answer.bot)?.user);
        author.person.id = account.unwrap_or_else(|| {
            if !names.contains(&author.person.name) {
                names.push(author.person.name.clone());
            }
            UserId(FROM_ELSEWHERE.0 + names.iter().take_while(|name| **name != author.person.name).count() as u64)
        });
    }
}
