//! Where a value begins and ends in a YAML text. A wrong guess does no harm, since every edit is parsed again.

use std::ops::Range;

use super::edits::{BREAKS, length_holding, offset, quoted_length, skip_to_value};
use crate::yaml::{Entry, Node, Value};

/// What stands between brackets or braces.
pub struct Flow {
    /// The end of the last thing before the closing one, which may be the opening one.
    pub last: usize,
    pub end: usize,
    pub has_comment: bool,
}

pub fn after_colon(source: &str, entry: &Entry) -> Option<usize> {
    let key = offset(source, entry.key_span)?;
    let length = match source[key..].chars().next()? {
        quote @ ('"' | '\'') => quoted_length(&source[key..], quote)?,
        _ => entry.key.len(),
    };
    Some(key + length + source.get(key + length..)?.find(':')? + 1)
}

/// Absent for one that cannot be replaced without losing a comment.
pub fn value(source: &str, entry: &Entry) -> Option<Range<usize>> {
    let colon = after_colon(source, entry)?;
    if matches!(entry.node.value, Value::Null) {
        let spelled = source[colon..].trim_start_matches(' ');
        let after = ["null", "~"].into_iter().find_map(|null| spelled.strip_prefix(null));
        return Some(colon..after.map_or(colon, |after| source.len() - after.len()));
    }
    spelled_at(source, skip_to_value(source, colon)?, &entry.node)
}

pub fn spelled_at(source: &str, start: usize, node: &Node) -> Option<Range<usize>> {
    let text = &source[start..];
    let end = match (text.chars().next()?, &node.value) {
        ('*', _) => start + text.find(|c: char| c.is_whitespace() || ",]}".contains(c)).unwrap_or(text.len()),
        ('[' | '{', _) => flow(source, start).filter(|flow| !flow.has_comment)?.end,
        ('|' | '>', _) | (_, Value::Map(_) | Value::Null) => return None,
        (_, Value::List(_)) => {
            let is_comment = |line: &str| line.trim_start().starts_with('#');
            Some(block_end(source, start)).filter(|end| !source[start..*end].split(BREAKS).any(is_comment))?
        }
        (quote @ ('"' | '\''), _) => start + quoted_length(text, quote)?,
        (_, Value::Scalar { text: meant, .. }) => start + length_holding(text, meant)?,
    };
    Some(start..end)
}

/// `start` is at the opening bracket or brace.
pub fn flow(source: &str, start: usize) -> Option<Flow> {
    let (mut at, mut last, mut depth, mut has_comment) = (start, start, 0_usize, false);
    loop {
        let next = source[at..].chars().next()?;
        let length = match next {
            '#' if at > last => {
                (at, has_comment) = (line_end(source, at), true);
                continue;
            }
            '"' | '\'' if source[..last].ends_with(['[', '{', ',', ':']) => quoted_length(&source[at..], next)?,
            ']' | '}' if depth <= 1 => return Some(Flow { last, end: at + 1, has_comment }),
            _ => next.len_utf8(),
        };
        depth = depth + usize::from("[{".contains(next)) - usize::from("]}".contains(next));
        at += length;
        last = if next.is_whitespace() { last } else { at };
    }
}

/// The end of the last line of the indented map or list that begins at `start`. Comments after it are not its own.
pub fn block_end(source: &str, start: usize) -> usize {
    let (column, is_list) = (before(source, start).len(), source[start..].starts_with("- "));
    let (mut end, mut at) = (line_end(source, start), line_end(source, start));
    while at < source.len() {
        let line = &source[at + 1..line_end(source, at + 1)];
        let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
        at += 1 + line.len();
        // Further in, what looks like a comment may be the last line of a text.
        if text.is_empty() || (text.starts_with('#') && indent <= column) {
            continue;
        }
        if indent < column || (indent == column && is_list && !text.starts_with('-')) {
            break;
        }
        end = at;
    }
    end
}

/// What is on the line before `at`.
pub fn before(source: &str, at: usize) -> &str {
    source[..at].rsplit(BREAKS).next().unwrap_or_default().trim_start_matches('\u{feff}')
}

pub fn line_end(source: &str, at: usize) -> usize {
    source[at..].find(BREAKS).map_or(source.len(), |length| at + length)
}
