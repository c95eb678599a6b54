//! Recognises "regenerate", "undo" and "new scene".

use greenroom_domain::{BotKey, Errand};

use crate::command::{self, Addressee};

const VERBS: [&str; 4] = ["regenerate", "regen", "undo", "scene"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneCommand {
    pub errand: Errand,
    /// It is written with `!` or `/`, so it cannot be conversation.
    pub is_marked: bool,
    pub named: Vec<BotKey>,
    pub summons_all: bool,
}

pub fn scene_command<'a>(
    text: &str,
    summons: &[String],
    bots: impl IntoIterator<Item = Addressee<'a>>,
) -> Option<SceneCommand> {
    let command = command::read(text, &VERBS, summons, bots)?;
    let is_marked = text
        .split_whitespace()
        .any(|word| word.strip_prefix(['!', '/']).is_some_and(|rest| rest.starts_with(char::is_alphabetic)));
    let errand = match command.words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // "New scene?" is a question.
        _ if !is_marked && text.contains('?') => return None,
        ["regenerate" | "regen"] => Errand::Regenerate,
        ["undo"] => Errand::Undo,
        ["new", "scene"] => Errand::NewScene { greeting: 0 },
        ["new", "scene", number] => {
            Errand::NewScene { greeting: usize::from(number.parse::<u8>().ok()?.checked_sub(1)?) }
        }
        _ => return None,
    };
    Some(SceneCommand { errand, is_marked, named: command.named, summons_all: command.summons_all })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(Errand, bool, usize)> {
        let (key, names) = (BotKey::from("mira"), ["Mira".to_owned()]);
        let command = scene_command(text, &[], [Addressee { key: &key, names: &names, user: None, role: None }])?;
        Some((command.errand, command.is_marked, command.named.len()))
    }

    #[test]
    fn a_command_is_the_whole_message() {
        assert_eq!(read("Regenerate, please!"), Some((Errand::Regenerate, false, 0)));
        assert_eq!(read("Mira !undo"), Some((Errand::Undo, true, 1)));
        assert_eq!(read("/new scene"), Some((Errand::NewScene { greeting: 0 }, true, 0)));
        assert_eq!(read("mira, new scene 3"), Some((Errand::NewScene { greeting: 2 }, false, 1)));
    }

    #[test]
    fn anything_more_is_conversation() {
        for text in
            ["undo the last commit", "Mira, undo?", "`!undo`", "> regenerate", "scene", "new scene 0", "don't undo"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
