//! Recognises a voice command, spoken or typed. It is one only when the message says nothing else.

use greenroom_domain::spec::Listening;
use serde::{Deserialize, Serialize};

use super::words::words;

const COURTESIES: [&str; 10] =
    ["please", "hey", "ok", "okay", "now", "and", "can you", "could you", "would you", "lets"];
const CALLS: [&str; 5] = ["call", "room", "channel", "voice", "voice channel"];
const SAY: [&str; 3] = ["say aloud", "say out loud", "say:"];
/// Spares ordinary messages the work.
const LONGEST_COMMAND: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// With no room, the one that the speaker is in.
    Join(Option<String>),
    Leave,
    Say(String),
    /// With no name, what the file says.
    Use(Option<String>),
    /// With no mode, what the file says.
    Listen(Option<Listening>),
    OptOut,
    OptIn,
}

pub struct Vocabulary<'a> {
    /// Of the bots that the message addresses, and the summons.
    pub names: Vec<&'a str>,
    pub rooms: Vec<&'a str>,
    pub backends: Vec<&'a str>,
    /// It is a transcript that addresses a bot, so the name may have come out as any few words.
    pub may_garble_name: bool,
}

pub fn parse(text: &str, vocabulary: &Vocabulary) -> Option<Command> {
    let text = without_mentions(text);
    if text.trim_start().starts_with('>') {
        return None;
    }
    if let Some(command) = say(&text, vocabulary) {
        return Some(command);
    }
    if text.len() > LONGEST_COMMAND || text.contains('`') {
        return None;
    }
    let after_name =
        text.split_once([',', '.']).filter(|(name, _)| vocabulary.may_garble_name && words(name).len() <= 3);
    let mut readings = [Some(text.as_str()), after_name.map(|(_, rest)| rest)].into_iter().flatten();
    readings.find_map(|reading| phrase(&core(reading, vocabulary), vocabulary))
}

fn say(text: &str, vocabulary: &Vocabulary) -> Option<Command> {
    let lower = text.to_ascii_lowercase();
    let (at, verb) = SAY.iter().filter_map(|verb| Some((lower.find(verb)?, verb))).min()?;
    let (before, line) = (&text[..at], text[at + verb.len()..].trim_start_matches([':', ',', ' ']).trim());
    let is_name = vocabulary.may_garble_name && before.trim_end().ends_with(',') && words(before).len() <= 3;
    ((is_name || core(before, vocabulary).is_empty()) && !line.is_empty()).then(|| Command::Say(line.into()))
}

fn phrase(said: &str, vocabulary: &Vocabulary) -> Option<Command> {
    let after = |verbs: &[&str]| verbs.iter().find_map(|verb| said.strip_prefix(verb)?.strip_prefix(' '));
    let among = |known: &[&str], name: &str, suffixes: &[&str]| {
        let bare = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
        let squeezed = |name: &str| without_articles(name).concat();
        let is_it = |known: &&&str| [name, bare].iter().any(|name| squeezed(name) == squeezed(known));
        known.iter().find(is_it).map(|known| (*known).to_owned())
    };
    let mode = after(&["switch to", "go to", "use"]).unwrap_or(said);
    Some(match (said, mode.strip_suffix(" mode").or(after(&["switch to"]))) {
        ("leave" | "disconnect" | "hang up", _) => Command::Leave,
        ("join" | "join me" | "join us" | "come here" | "come to me", _) => Command::Join(None),
        ("stop listening to me" | "voice opt out" | "opt out of voice", _) => Command::OptOut,
        ("voice opt in" | "opt in to voice", _) => Command::OptIn,
        ("start group conversation" | "begin group conversation", _) | (_, Some("group" | "group conversation")) => {
            Command::Listen(Some(Listening::Group))
        }
        ("end group conversation" | "stop group conversation", _) => Command::Listen(None),
        ("use default backend" | "use usual backend", _) => Command::Use(None),
        (_, Some("wake word")) => Command::Listen(Some(Listening::WakeWord)),
        (_, Some("focus")) => Command::Listen(Some(Listening::Focus)),
        (_, Some("open mic" | "open mike")) => Command::Listen(Some(Listening::OpenMic)),
        _ if after(&["leave"]).is_some_and(|place| CALLS.contains(&place)) => Command::Leave,
        _ if after(&["join"]).is_some_and(|place| CALLS.contains(&place)) => Command::Join(None),
        _ => match after(&["join", "come to", "move to", "go to"]) {
            Some(room) => Command::Join(Some(among(&vocabulary.rooms, room, &[" room", " channel"])?)),
            None => {
                let name = after(&["use model", "use voice", "use backend", "use", "switch to"])?;
                Command::Use(Some(among(&vocabulary.backends, name, &[" model", " voice", " backend"])?))
            }
        },
    })
}

/// Without articles, and without the names and courtesies at either end.
fn core(text: &str, vocabulary: &Vocabulary) -> String {
    let padding: Vec<_> = vocabulary.names.iter().chain(&COURTESIES).map(|phrase| without_articles(phrase)).collect();
    let said = without_articles(text);
    let mut rest = said.as_slice();
    let shorten = |rest: &[String]| {
        let phrases = padding.iter().filter(|phrase| !phrase.is_empty());
        let at_start = phrases.clone().filter(|phrase| rest.starts_with(phrase)).map(Vec::len).max();
        let at_end = || phrases.filter(|phrase| rest.ends_with(phrase)).map(Vec::len).max();
        at_start.map(|length| length..rest.len()).or_else(|| Some(0..rest.len() - at_end()?))
    };
    while let Some(shorter) = shorten(rest) {
        rest = &rest[shorter];
    }
    rest.join(" ")
}

fn without_articles(text: &str) -> Vec<String> {
    words(text).into_iter().filter(|word| !matches!(word.as_str(), "the" | "a" | "this" | "your")).collect()
}

fn without_mentions(text: &str) -> String {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<@").and_then(|mention| mention.split_once('>')) {
        rest = after.trim_start();
    }
    rest.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(texts: &[&str], expected: Option<Command>) {
        let (names, rooms, backends) = (vec!["Ada", "all bots"], vec!["hall", "war-room"], vec!["kokoro", "tiny"]);
        let vocabulary = Vocabulary { names, rooms, backends, may_garble_name: true };
        texts.iter().for_each(|text| assert_eq!(parse(text, &vocabulary), expected, "{text}"));
    }

    #[test]
    fn moves() {
        check(
            &["Ada, leave.", "<@11> leave the call please", "all bots leave", "Pay it, hang up"],
            Some(Command::Leave),
        );
        check(&["Ada join us", "Hey Ada, could you come here?", "join voice, Ada"], Some(Command::Join(None)));
        check(&["Ada, come to the hall", "ada join hall channel"], Some(Command::Join(Some("hall".into()))));
        check(&["Ada, move to the war room."], Some(Command::Join(Some("war-room".into()))));
    }

    #[test]
    fn modes_backends_and_privacy() {
        check(&["Let's start a group conversation.", "group mode"], Some(Command::Listen(Some(Listening::Group))));
        check(&["End the group conversation."], Some(Command::Listen(None)));
        check(&["Switch to open mic", "Ada, open-mic mode"], Some(Command::Listen(Some(Listening::OpenMic))));
        check(&["Ada, use Kokoro.", "Ada, use the kokoro voice"], Some(Command::Use(Some("kokoro".into()))));
        check(&["Ada, use your default backend"], Some(Command::Use(None)));
        check(&["Stop listening to me, please.", "voice opt-out"], Some(Command::OptOut));
    }

    #[test]
    fn say_keeps_its_line_as_written() {
        let texts = ["Ada, say aloud: Ünder way, say: go!", "<@11> say: Ünder way, say: go!"];
        check(&texts, Some(Command::Say("Ünder way, say: go!".into())));
    }

    #[test]
    fn anything_more_is_conversation() {
        check(
            &["Ada, should I leave?", "Ada, leave it to me", "Ada, go to bed", "Ada, use a spoon", "Ada, focus"],
            None,
        );
        check(
            &["Ada, say hello", "Ada, what did he say: yes or no?", "> leave", "`leave`", "Ada", "", "say aloud"],
            None,
        );
    }
}
