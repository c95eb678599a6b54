//! Reads a message that is nothing but a command and the names of bots.

use greenroom_domain::{BotKey, RoleId, UserId};
use unicode_normalization::UnicodeNormalization;

const FILLERS: [&str; 4] = ["please", "pls", "plz", "and"];
/// Spares ordinary messages the work. It is room for a dozen mentions.
const LONGEST_COMMAND: usize = 400;

/// A bot, and the ways to name it.
#[derive(Clone, Copy, Debug)]
pub struct Addressee<'a> {
    pub key: &'a BotKey,
    pub names: &'a [String],
    pub user: Option<UserId>,
    pub role: Option<RoleId>,
}

pub(crate) struct Command {
    /// All but the names and the fillers.
    pub words: Vec<String>,
    pub named: Vec<BotKey>,
    pub summons_all: bool,
}

/// Absent if the text is quoted, is long, or has none of `verbs`.
pub(crate) fn read<'a>(
    text: &str,
    verbs: &[&str],
    summons: &[String],
    bots: impl IntoIterator<Item = Addressee<'a>>,
) -> Option<Command> {
    let is_quoted = text.trim_start().starts_with('>') || text.contains('`');
    if is_quoted || text.len() > LONGEST_COMMAND {
        return None;
    }
    let said = words(text);
    if !said.iter().any(|word| verbs.contains(&word.as_str())) {
        return None;
    }

    let mut phrases: Vec<(Vec<String>, Option<&BotKey>)> = summons.iter().map(|all| (words(all), None)).collect();
    for bot in bots {
        // A mention's brackets and signs are punctuation, which leaves its id.
        let ids = [bot.user.map(|user| user.0), bot.role.map(|role| role.0)].into_iter().flatten();
        let names = bot.names.iter().map(|name| words(name)).chain(ids.map(|id| vec![id.to_string()]));
        phrases.extend(names.map(|name| (name, Some(bot.key))));
    }

    let (mut rest, mut command) = (&said[..], Command { words: Vec::new(), named: Vec::new(), summons_all: false });
    while let Some(word) = rest.first() {
        let named = phrases.iter().filter(|(phrase, _)| !phrase.is_empty() && rest.starts_with(phrase));
        let length = match named.max_by_key(|(phrase, _)| phrase.len()) {
            Some((phrase, bot)) => {
                command.summons_all |= bot.is_none();
                command.named.extend(bot.cloned());
                phrase.len()
            }
            None => {
                command.words.extend((!FILLERS.contains(&word.as_str())).then(|| word.clone()));
                1
            }
        };
        rest = &rest[length..];
    }
    Some(command)
}

fn words(text: &str) -> Vec<String> {
    let folded: String = text.nfkc().flat_map(char::to_lowercase).collect();
    let spaced = folded.replace('❌', " ❌ ");
    spaced.split(|c: char| !c.is_alphanumeric() && c != '❌').filter(|word| !word.is_empty()).map(Into::into).collect()
}
