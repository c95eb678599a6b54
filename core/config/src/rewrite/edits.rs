//! The ways in which a persona could be put into a YAML text. Whether one means what it should is the caller's to test.

use std::ops::Range;

use crate::yaml::{Entry, Span, Value};

pub const BREAKS: [char; 2] = ['\r', '\n'];

/// Copies of `source` in which the map that has `keys` gets `persona`, the best first.
pub fn propose(source: &str, keys: &[Entry], persona: &str) -> Vec<String> {
    let newline = ["\r\n", "\r"].into_iter().find(|it| source.contains(it)).unwrap_or("\n");
    let splice = |range: Range<usize>, new: String| {
        [&source[..range.start], &new.replace('\n', newline), &source[range.end..]].concat()
    };
    let mut proposed = Vec::new();
    if let Some(entry) = keys.iter().find(|entry| entry.key == "persona")
        && let Some(Old { range, rest, is_block }) = old_value(source, entry)
    {
        let space = if source[..range.start].ends_with(':') { " " } else { "" };
        // Double quotes stay, so that a file in JSON remains JSON.
        let keeps_quotes = source[range.start..].starts_with('"');
        let spellings = spellings(persona, entry.key_span.column, is_block).skip(keeps_quotes.into());
        proposed.extend(spellings.map(|(head, body)| splice(range.clone(), format!("{space}{head}{rest}{body}"))));
    }
    if let Some((first, at)) = keys.first().and_then(|first| Some((first.key_span, offset(source, first.key_span)?))) {
        let opens_line = source[..at].rsplit(BREAKS).next().is_some_and(|line| !line.contains(['{', ',']));
        let own_line = format!("\n{}", " ".repeat(first.column));
        for gap in opens_line.then_some(own_line.as_str()).into_iter().chain([", "]) {
            let spellings = spellings(persona, first.column, false);
            proposed.extend(spellings.map(|(head, body)| splice(at..at, format!("persona: {head}{body}{gap}"))));
        }
    }
    proposed
}

/// Bare, and then in quotes. Each is what follows the key on its line, and the lines under that.
fn spellings(text: &str, key_column: usize, likes_block: bool) -> impl Iterator<Item = (String, String)> {
    let indent = " ".repeat(key_column + 2);
    let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") };
    let bare = match likes_block || text.contains('\n') {
        true => ("|-".into(), text.split('\n').map(indented).collect()),
        false => (text.into(), String::new()),
    };
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        c if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) => format!("\\u{:04x}", c as u32),
        c => c.into(),
    };
    [bare, (format!("\"{}\"", text.chars().map(escaped).collect::<String>()), String::new())].into_iter()
}

struct Old<'a> {
    /// From the value's start to the end of its last line.
    range: Range<usize>,
    /// What else is in `range`: a comment, or the further keys of a map in braces.
    rest: &'a str,
    is_block: bool,
}

fn old_value<'a>(source: &'a str, entry: &Entry) -> Option<Old<'a>> {
    let line_end = |at: usize| source[at..].find(BREAKS).map_or(source.len(), |length| at + length);
    let key = offset(source, entry.key_span)?;
    let colon = key + source[key..].find(':')? + 1;
    let Value::Scalar { text, .. } = &entry.node.value else {
        let spelled = source[colon..].trim_start_matches(' ');
        let after = ["null", "~"].into_iter().find_map(|null| spelled.strip_prefix(null));
        let end = after.map_or(colon, |after| source.len() - after.len());
        return Some(Old { range: colon..line_end(end), rest: &source[end..line_end(end)], is_block: false });
    };
    let start = skip_to_value(source, colon)?;
    let value = &source[start..];
    let word = value.find(|c: char| c.is_whitespace() || ",]}".contains(c)).unwrap_or(value.len());
    let is_block = value.starts_with(['|', '>']);
    let length = match value.chars().next()? {
        '|' | '>' | '*' => word,
        quote @ ('"' | '\'') => quoted_length(value, quote)?,
        _ => length_holding(value, text)?,
    };
    let head_end = line_end(start + length);
    let end = if is_block { line_end(head_end + length_holding(&source[head_end..], text)?) } else { head_end };
    Some(Old { range: start..end, rest: &source[start + length..head_end], is_block })
}

/// Past blanks, comments and an anchor.
pub fn skip_to_value(source: &str, mut at: usize) -> Option<usize> {
    loop {
        at = source.len() - source[at..].trim_start_matches([' ', '\t', '\r', '\n']).len();
        match source[at..].chars().next()? {
            '#' => at += source[at..].find(BREAKS)?,
            '&' => at += source[at..].find(char::is_whitespace)?,
            _ => return Some(at),
        }
    }
}

/// Without quotes, a text and its spelling differ only in their blanks.
pub fn length_holding(spelled: &str, text: &str) -> Option<usize> {
    let Some(last) = text.chars().filter(|c| !c.is_whitespace()).count().checked_sub(1) else { return Some(0) };
    spelled.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(last).map(|(at, c)| at + c.len_utf8())
}

pub fn quoted_length(spelled: &str, quote: char) -> Option<usize> {
    let mut letters = spelled.char_indices().skip(1).peekable();
    while let Some((at, c)) = letters.next() {
        let is_doubled = c == '\'' && letters.peek().is_some_and(|(_, next)| *next == c);
        if if quote == '"' { c == '\\' } else { is_doubled } {
            letters.next();
        } else if c == quote {
            return Some(at + 1);
        }
    }
    None
}

pub fn offset(source: &str, Span { line, column, .. }: Span) -> Option<usize> {
    let first = source.len() - source.trim_start_matches('\u{feff}').len();
    let breaks = source.match_indices(BREAKS).filter(|(at, _)| !source[*at..].starts_with("\r\n"));
    let start = [first].into_iter().chain(breaks.map(|(at, _)| at + 1)).nth(line.checked_sub(1)?)?;
    source[start..].char_indices().nth(column).map(|(at, _)| start + at)
}
