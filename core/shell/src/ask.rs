//! What a message asks of the shell, and whether its author may ask.

use greenroom_domain::{
    AccountKind, Message,
    spec::{Fleet, Launch, ShellSpec},
};

/// What the guard has left of a secret.
const MASK: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ask {
    Open,
    Close,
    Cancel,
    Command(String),
    Script(String, Vec<String>),
}

impl Ask {
    /// Absent if the message is not for the shell. The error says why it cannot run.
    pub fn read(text: &str, spec: &ShellSpec) -> Option<Result<Self, String>> {
        let line = text.strip_prefix(['!', '/'])?.trim_end();
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_script = spec.scripts.contains_key(name) && text.trim_end() != "!cancel";
        Some(match line.trim_start() {
            _ if !is_script && text.starts_with('/') => return None,
            _ if line.contains(MASK) => Err("it holds a secret, which has been masked. Delete the message, and hand \
                                             secrets over with `shell.pass_env`"
                .into()),
            _ if is_script => split(rest).map(|arguments| Self::Script(name.into(), arguments)),
            "" => Ok(Self::Open),
            "exit" | "q" => Ok(Self::Close),
            "cancel" => Ok(Self::Cancel),
            _ if !spec.commands => Err("`shell.commands` is off, and it names none of `shell.scripts`".into()),
            command => Ok(Self::Command(command.into())),
        })
    }

    /// Absent for what starts no program, and for what the file no longer allows.
    pub fn launch(&self, spec: &ShellSpec, wrap: impl FnOnce(&str) -> String) -> Option<Launch> {
        let (mut launch, arguments) = match self {
            Self::Command(command) if spec.commands => (spec.launch.clone(), vec![wrap(command)]),
            Self::Script(name, arguments) => (spec.scripts.get(name)?.clone(), arguments.clone()),
            _ => return None,
        };
        launch.command.extend(arguments);
        Some(launch)
    }
}

pub fn objection(fleet: &Fleet, message: &Message) -> Option<&'static str> {
    let is_listed = fleet.shell.as_ref().is_some_and(|spec| spec.channels.contains(&message.place.channel));
    match message.author.person.kind {
        _ if !is_listed => Some("this channel is not in `shell.channels`"),
        AccountKind::Human if fleet.is_operator(&message.author) => None,
        AccountKind::Human => Some("its author is not in `operators`"),
        _ => Some("it is a repost, and not its author's own message"),
    }
}

/// At spaces. A word that begins with a quote runs to the next such quote. Nothing else has a meaning.
fn split(mut rest: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    loop {
        rest = rest.trim_start();
        let (word, after) = match rest.chars().next() {
            None => return Ok(words),
            // A phone curls its quotes.
            Some(quote @ ('"' | '\'' | '“' | '‘')) => {
                let closing = [('“', '”'), ('‘', '’')].iter().find(|pair| pair.0 == quote).map_or(quote, |pair| pair.1);
                rest[quote.len_utf8()..].split_once(closing).ok_or("a quote in its arguments is not closed")?
            }
            Some(_) => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        words.push(word.into());
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn read(text: &str, commands: bool) -> Option<Result<Ask, String>> {
        let (launch, scripts) = (Launch::default(), [("deploy".into(), Launch::default())].into());
        let (channels, bot, timeout, output_bytes) = (Vec::new(), None, Duration::ZERO, 0);
        Ask::read(text, &ShellSpec { channels, bot, launch, commands, scripts, timeout, output_bytes })
    }

    #[test]
    fn a_command_begins_the_message() {
        let asks =
            ["!", "! ", "!q", "!exit", "!cancel", "!exit 3", "! ls -l\npwd"].map(|it| read(it, true).unwrap().unwrap());
        let command = |text: &str| Ask::Command(text.into());
        assert_eq!(
            asks,
            [Ask::Open, Ask::Open, Ask::Close, Ask::Close, Ask::Cancel, command("exit 3"), command("ls -l\npwd")]
        );
        assert_eq!(
            ["ls", "run !ls", "> !ls", "/ls", "/", "/q", "/deployed"].map(|it| read(it, true)),
            [const { None }; 7]
        );
    }

    #[test]
    fn only_spaces_and_quotes_mean_anything_in_a_script_s_arguments() {
        let words = ["$(id);", "a b", "", "it's", "c d", "*"].map(String::from).into();
        let script = Some(Ok(Ask::Script("deploy".into(), words)));
        assert_eq!(read("/deploy $(id);  \"a b\" '' it's\n“c d” *", false), script);
        assert_eq!(read("!deploy", false), Some(Ok(Ask::Script("deploy".into(), Vec::new()))));
    }

    #[test]
    fn a_refusal_says_why() {
        for (text, cause) in
            [("!ls", "`shell.commands`"), ("/deploy 'a", "not closed"), ("/deploy [redacted]", "a secret")]
        {
            assert!(read(text, false).unwrap().unwrap_err().contains(cause), "{text}");
        }
    }
}
