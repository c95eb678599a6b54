//! Recognises `/new` and `/enter`, in a message that holds nothing else but the names of bots.

use std::sync::Arc;

use greenroom_domain::{BotKey, UserId, spec::BotSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    New,
    Enter,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    pub verb: Verb,
    pub named: Vec<BotKey>,
    pub mentioned: Vec<UserId>,
}

pub fn read(text: &str, bots: &[Arc<BotSpec>]) -> Option<Command> {
    // A history row lists its attachments so.
    let lines = text.lines().filter(|line| !line.starts_with("[attachment"));
    let mut said: Vec<String> = lines.flat_map(words).collect();
    let (position, verb) =
        said.iter().enumerate().find_map(|(position, word)| match word.strip_prefix(['/', '!'])? {
            "new" => Some((position, Verb::New)),
            "enter" => Some((position, Verb::Enter)),
            _ => None,
        })?;
    said.remove(position);

    let names = || bots.iter().flat_map(|bot| bot.names.iter().map(move |name| (words(name), &bot.key)));
    let (mut rest, mut command) = (&said[..], Command { verb, named: Vec::new(), mentioned: Vec::new() });
    while let Some(word) = rest.first() {
        let mut length = 1;
        if let Some(id) = word.strip_prefix("<@").and_then(|id| id.strip_suffix('>')) {
            command.mentioned.extend(id.trim_start_matches('!').parse().ok().map(UserId));
        } else {
            let matching = names().filter(|(name, _)| !name.is_empty() && rest.starts_with(name));
            let (name, bot) = matching.max_by_key(|(name, _)| name.len())?;
            command.named.push(bot.clone());
            length = name.len();
        }
        rest = &rest[length..];
    }
    Some(command)
}

fn words(text: &str) -> Vec<String> {
    let words = text.split_whitespace().map(|word| word.trim_start_matches('@').trim_end_matches([',', ':', '.', '!']));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{Secret, spec::ModelChoice};

    use super::*;

    fn check(text: &str) -> Option<(Verb, usize, usize)> {
        let model = ModelChoice { model: "coder".into(), settings: Default::default() };
        let mut ada = BotSpec::new("ada", "ADA_TOKEN", Secret::new("token"), model);
        ada.names.push("The Countess".into());
        read(text, &[Arc::new(ada)]).map(|command| (command.verb, command.named.len(), command.mentioned.len()))
    }

    #[test]
    fn a_command_may_name_its_bot() {
        assert_eq!(check("/new"), Some((Verb::New, 0, 0)));
        assert_eq!(check("Ada, !NEW"), Some((Verb::New, 1, 0)));
        assert_eq!(check("/enter the countess"), Some((Verb::Enter, 1, 0)));
        assert_eq!(check("<@7> /enter\n[attachment: a.txt]"), Some((Verb::Enter, 0, 1)));
    }

    #[test]
    fn anything_more_is_a_prompt() {
        for text in
            ["new", "/new scene", "/newer", "`/new`", "> /new", "Ada, add /new", "/new\nand then", "/new /enter"]
        {
            assert_eq!(check(text), None, "{text}");
        }
    }
}
