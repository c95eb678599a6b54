//! Others' words on a card: shown as they are, and within a number of UTF-16 units.

use greenroom_output::cut;

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line, with its markdown and mentions made inert. It must not begin a line.
pub fn plain(text: &str, most: usize) -> String {
    let letters: Vec<char> = one_line(text).chars().collect();
    let is_word = |at: usize| letters.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut shown = String::new();
    for (at, c) in letters.iter().enumerate() {
        let is_in_word = at > 0 && is_word(at - 1) && is_word(at + 1);
        if "\\*~|`[<".contains(*c) || (*c == '_' && !is_in_word) {
            shown.push('\\');
        }
        shown.push(*c);
    }
    cut(&shown, most)
}

/// Spells out what would show as nothing, or would reorder the text around it.
pub fn legible(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
    };
    text.chars().fold(String::new(), |mut shown, c| {
        if is_hidden(c) {
            shown.extend(c.escape_unicode())
        } else {
            shown.push(c)
        }
        shown
    })
}

/// So that it cannot close the block of code around it.
pub fn unfenced(text: &str) -> String {
    if text.contains("```") { text.replace('`', "`\u{200b}") } else { text.into() }
}
