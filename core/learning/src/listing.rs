//! Reads a model's list of what is worth keeping. Small models add bullets, bold type and chatter, which is let pass.

use crate::summary::lines;

const MOST_ITEMS: usize = 6;
/// In characters. Anything longer is no single fact.
const LONGEST_ITEM: usize = 400;
const NOTHING: [&str; 8] = ["none", "nothing", "n/a", "unknown", "no facts", "no new facts", "nothing new", "the fact"];

/// Each fact, with whether it is for the profile.
pub fn read(answer: &str) -> Vec<(&str, bool)> {
    let (mut items, mut heading) = (Vec::<(&str, bool)>::new(), None);
    for line in lines(answer) {
        let (bare, is_listed) = without_bullet(line);
        let (label, rest) = bare.split_once([':', '：']).unwrap_or((bare, ""));
        let item = match kind(label) {
            Some(is_profile) if undressed(rest).is_empty() => {
                heading = Some(is_profile);
                continue;
            }
            Some(is_profile) => Some((undressed(rest), is_profile)),
            None => heading.filter(|_| is_listed).map(|is_profile| (undressed(bare), is_profile)),
        };
        heading = heading.filter(|_| is_listed);
        let is_new = |text: &str| items.iter().all(|(other, _)| !other.eq_ignore_ascii_case(text));
        let item = item.filter(|(text, _)| is_fact(text) && is_new(text));
        items.extend(item);
    }
    items.truncate(MOST_ITEMS);
    items
}

fn kind(label: &str) -> Option<bool> {
    match label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str() {
        "profile" | "profile fact" | "profile facts" => Some(true),
        "discovery" | "discoveries" => Some(false),
        _ => None,
    }
}

fn without_bullet(line: &str) -> (&str, bool) {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')']);
    match line.strip_prefix(['-', '*', '•']).or(numbered).filter(|rest| rest.starts_with(' ')) {
        Some(rest) => (rest.trim_start(), true),
        None => (line, false),
    }
}

fn undressed(text: &str) -> &str {
    text.trim_matches(|c: char| c == '*' || c.is_whitespace())
}

fn is_fact(text: &str) -> bool {
    let words = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    !words.is_empty() && !NOTHING.contains(&words.as_str()) && text.chars().count() <= LONGEST_ITEM
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_spelling_reads_the_same() {
        for answer in [
            "PROFILE: Sam likes tea.\nDISCOVERY: Tea is at 5:30.",
            "Sure! Here they are:\r\n\r\n1. **Profile:** Sam likes tea.\r\n2) **Discovery**: Tea is at 5:30.\r\nAnything else?",
            "## Profile facts\n- Sam likes tea.\n- sam likes tea.\n\nDiscoveries:\n* Tea is at 5:30.\nAlso:\n- stray",
            "```\n- profile : Sam likes tea.\nPROFILE: none.\nPROFILE: <the fact>\n[DISCOVERY]: Tea is at 5:30.\n```",
        ] {
            assert_eq!(read(answer), [("Sam likes tea.", true), ("Tea is at 5:30.", false)], "{answer}");
        }
    }

    #[test]
    fn chatter_is_no_fact_and_a_list_is_bounded() {
        for answer in ["", "NONE", "Hello, Sam: how are you?", "- a point", "Profile:\n- N/A\nDISCOVERY: …"] {
            assert_eq!(read(answer), [], "{answer}");
        }
        assert_eq!(read(&format!("PROFILE: {}", "long ".repeat(100))), []);
        assert_eq!(read(&(0..50).map(|n| format!("DISCOVERY: fact {n}\n")).collect::<String>()).len(), MOST_ITEMS);
    }
}
