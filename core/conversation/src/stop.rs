//! Recognises "stop". It errs towards stopping, but only when the message says nothing else.

use greenroom_domain::{BotKey, RoleId, UserId};
use unicode_normalization::UnicodeNormalization;

const STOP_WORDS: [&str; 2] = ["stop", "❌"];
const FILLERS: [&str; 4] = ["please", "pls", "plz", "and"];
/// Spares ordinary messages the work. It is room for a dozen mentions.
const LONGEST_STOP: usize = 400;

/// A bot, and the ways to name it.
#[derive(Clone, Copy, Debug)]
pub struct Addressee<'a> {
    pub key: &'a BotKey,
    pub names: &'a [String],
    pub user: Option<UserId>,
    pub role: Option<RoleId>,
}

/// The bots that `text` stops, where none means all. Absent if it is no stop.
pub fn stop_targets<'a>(
    text: &str,
    summons: &[String],
    bots: impl IntoIterator<Item = Addressee<'a>>,
) -> Option<Vec<BotKey>> {
    let is_quoted = text.trim_start().starts_with('>') || text.contains('`');
    if is_quoted || text.len() > LONGEST_STOP {
        return None;
    }
    let said = words(text);
    if !said.iter().any(|word| STOP_WORDS.contains(&word.as_str())) {
        return None;
    }

    let mut phrases: Vec<(Vec<String>, Option<&BotKey>)> = summons.iter().map(|all| (words(all), None)).collect();
    for bot in bots {
        // A mention's brackets and signs are punctuation, which leaves its id.
        let ids = [bot.user.map(|user| user.0), bot.role.map(|role| role.0)].into_iter().flatten();
        let names = bot.names.iter().map(|name| words(name)).chain(ids.map(|id| vec![id.to_string()]));
        phrases.extend(names.filter(|name| !name.is_empty()).map(|name| (name, Some(bot.key))));
    }

    let (mut rest, mut targets, mut summoned, mut stopped) = (said.as_slice(), Vec::new(), false, false);
    while let Some(word) = rest.first() {
        let named = phrases.iter().filter(|(phrase, _)| !phrase.is_empty() && rest.starts_with(phrase));
        let length = match named.max_by_key(|(phrase, _)| phrase.len()) {
            Some((phrase, bot)) => {
                summoned |= bot.is_none();
                targets.extend(bot.cloned());
                phrase.len()
            }
            None if STOP_WORDS.contains(&word.as_str()) => {
                stopped = true;
                1
            }
            None if FILLERS.contains(&word.as_str()) => 1,
            None => return None,
        };
        rest = &rest[length..];
    }
    stopped.then(|| if summoned { Vec::new() } else { targets })
}

fn words(text: &str) -> Vec<String> {
    let folded: String = text.nfkc().flat_map(char::to_lowercase).collect();
    let spaced = folded.replace('❌', " ❌ ");
    spaced.split(|c: char| !c.is_alphanumeric() && c != '❌').filter(|word| !word.is_empty()).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(texts: &[&str], expected: Option<&[&str]>) {
        let (ada, zoe) = (BotKey::from("ada"), BotKey::from("zoe"));
        let (ada_names, zoe_names) = (["ada".into(), "the countess".into()], ["Zoë".into(), "Stop Sign".into()]);
        let bots = [
            Addressee { key: &ada, names: &ada_names, user: Some(UserId(11)), role: Some(RoleId(21)) },
            Addressee { key: &zoe, names: &zoe_names, user: None, role: None },
        ];
        for text in texts {
            let expected = expected.map(|keys| keys.iter().map(|key| BotKey::from(*key)).collect());
            assert_eq!(stop_targets(text, &["all bots".into()], bots), expected, "{text}");
        }
    }

    #[test]
    fn stop_alone_stops_everyone() {
        let texts = ["stop", "STOP", " Stop!!! ", "please stop", "stop, please.", "**stop**", "ｓｔｏｐ", "stop stop"];
        check(&texts, Some(&[]));
        check(&["❌", "❌\u{fe0f}", "all bots, stop", "ada and all bots stop"], Some(&[]));
    }

    #[test]
    fn with_a_name_it_stops_that_bot() {
        let texts = ["Ada, stop", "stop ada", "<@11> stop", "<@!11> please stop", "<@&21> stop", "The Countess: STOP"];
        check(&texts, Some(&["ada"]));
        check(&["ada❌"], Some(&["ada"]));
        check(&["Ada and Zoe\u{308}, stop"], Some(&["ada", "zoe"]));
    }

    #[test]
    fn anything_more_is_conversation() {
        check(&["don't stop", "stop the build", "Ada, when does the bus stop?", "nonstop", "stopped", "Ada"], None);
        check(&["> stop", "`stop`", "<@12> stop", "bram stop", "❌ wrong", "please", "", "Stop Sign?"], None);
    }
}
