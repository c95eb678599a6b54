//! Recognises "stop". It errs towards stopping, but only when the message says nothing else.

use greenroom_domain::BotKey;

use crate::command::{self, Addressee};

const STOP_WORDS: [&str; 2] = ["stop", "❌"];

/// The bots that `text` stops, where none means all. Absent if it is no stop.
pub fn stop_targets<'a>(
    text: &str,
    summons: &[String],
    bots: impl IntoIterator<Item = Addressee<'a>>,
) -> Option<Vec<BotKey>> {
    let command = command::read(text, &STOP_WORDS, summons, bots)?;
    let is_stop = !command.words.is_empty() && command.words.iter().all(|word| STOP_WORDS.contains(&word.as_str()));
    is_stop.then(|| if command.summons_all { Vec::new() } else { command.named })
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{RoleId, UserId};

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
