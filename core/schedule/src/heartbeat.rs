//! A heartbeat's prompt, and the silence that follows when all is well.

use greenroom_turn::Reviewer;

const TOKEN: &str = "HEARTBEAT_OK";
const USUAL: &str = "This is a regular check, and nobody is waiting for an answer. With the tools that you have, look \
                     for anything that needs attention. Do not make up or repeat old tasks.";
/// More than this beside the token is a report.
const FEW_WORDS: usize = 25;
const FEW_CHARS: usize = 200;
/// They announce something that is not well.
const RESERVATIONS: [&str; 8] = ["but", "however", "except", "although", "though", "otherwise", "apart", "instead"];
const DENIALS: [&str; 4] = ["not", "cannot", "never", "unable"];

pub fn prompt(own: Option<&str>) -> String {
    match own.unwrap_or(USUAL) {
        prompt if prompt.contains(TOKEN) => prompt.into(),
        prompt => format!("{prompt}\n\nIf nothing needs attention, answer {TOKEN} and nothing else."),
    }
}

/// Holds the whole reply, since the token may come last.
#[derive(Default)]
pub struct Hush(String);

impl Reviewer for Hush {
    fn review(&mut self, piece: &str, last: bool) -> String {
        self.0.push_str(piece);
        if last { hushed(&std::mem::take(&mut self.0)) } else { String::new() }
    }
}

/// The bare token, which the engine does not post, or else the report. In doubt it is a report.
fn hushed(reply: &str) -> String {
    let reply = reply.replace("HEARTBEAT\\_OK", TOKEN);
    let Some(at) = reply.to_ascii_uppercase().find(TOKEN) else { return reply };
    let (before, after) = (&reply[..at], &reply[at + TOKEN.len()..]);
    let clause = before.rsplit(['.', '!', '?', ';', ':', ',', '\n']).next().unwrap_or(before);
    if words(clause).any(|word| DENIALS.contains(&&*word) || word.ends_with("n't")) {
        return reply;
    }
    let rest: Vec<_> = words(before).chain(words(after)).collect();
    let is_brief = rest.len() <= FEW_WORDS && rest.iter().map(|word| word.chars().count()).sum::<usize>() <= FEW_CHARS;
    if is_brief && !rest.iter().any(|word| RESERVATIONS.contains(&&**word)) {
        return TOKEN.into();
    }
    let dress = |c: char| "*_`".contains(c);
    match (words(before).next(), words(after).next()) {
        (None, _) => after.trim_start_matches(|c: char| dress(c) || ".,:!".contains(c)).trim().into(),
        (_, None) => before.trim_end_matches(dress).trim().into(),
        _ => reply.clone(),
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    words.filter(|word| word.contains(char::is_alphanumeric)).map(|word| word.to_lowercase().replace('’', "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(reply: &str) -> String {
        let mut hush = Hush::default();
        reply.split_inclusive(' ').for_each(|piece| assert_eq!(hush.review(piece, false), ""));
        hush.review("", true)
    }

    #[test]
    fn the_token_among_a_few_words_is_silence() {
        for reply in [
            "All quiet. HEARTBEAT_OK",
            "**HEARTBEAT\\_OK** — nothing needs attention right now.",
            "I looked at the queue and did not find anything, so: `heartbeat_ok`.",
            "Alles läuft. HEARTBEAT_OK ✅",
        ] {
            assert_eq!(shown(reply), TOKEN, "{reply}");
        }
    }

    #[test]
    fn a_report_is_posted_whatever_token_it_has() {
        for reply in ["The disk is full.", "Not HEARTBEAT_OK: the disk is full.", "I can’t say HEARTBEAT_OK today."] {
            assert_eq!(shown(reply), reply);
        }
        assert_eq!(shown("HEARTBEAT_OK, but the disk is full."), "but the disk is full.");
        let long = "The backup of the third server has failed again. ".repeat(3);
        assert_eq!(shown(&format!("{long}\n\n**HEARTBEAT_OK**")), long.trim());
    }

    #[test]
    fn every_prompt_tells_of_the_token_once() {
        for own in [None, Some("Check the disk."), Some("Say HEARTBEAT_OK if the disk has room.")] {
            assert_eq!(prompt(own).matches(TOKEN).count(), 1);
        }
    }
}
