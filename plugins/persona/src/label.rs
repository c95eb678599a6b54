//! Recognises a speaker's label at the start of a line: `Ada:`, `**Ada:**`, `**Ada**:`, `[Ada]`, `Ada (smiling):`.

use std::ops::Range;

use crate::name;

const EMPHASIS: [char; 2] = ['*', '_'];

/// The part of `line` to remove in order to take the label off it, with the spaces that follow.
pub fn find(line: &str, name: &str) -> Option<Range<usize>> {
    let offset = |rest: &str| line.len() - rest.len();
    let emphasised = after_heading(line);
    let bracketed = emphasised.trim_start_matches(EMPHASIS);
    // A name may itself start with an underscore.
    let bracketed = if name.starts_with('_') { emphasised.trim_start_matches('*') } else { bracketed };
    let emphasis = offset(bracketed) - offset(emphasised);

    let (rest, is_bracketed) = match bracketed.strip_prefix(['[', '<']) {
        Some(inside) => {
            let rest = after_aside(name::strip(inside, name)?);
            (rest.strip_prefix(':').unwrap_or(rest).strip_prefix([']', '>'])?, true)
        }
        None => (after_aside(name::strip(bracketed, name)?), false),
    };
    let closed_early = after_emphasis(rest, emphasis);
    let rest = closed_early.unwrap_or(rest);
    let rest = match after_aside(rest).trim_start_matches(' ').strip_prefix([':', '：']) {
        // Not a label: a path in code, a URL, a time, a smiley, a link's definition.
        Some(after) if after.starts_with([':', '/', ')']) || after.starts_with(char::is_numeric) => return None,
        Some(after) if is_bracketed && after.trim_start().starts_with("http") => return None,
        Some(after) => after,
        None if is_bracketed && rest.chars().next().is_none_or(char::is_whitespace) => rest,
        None => return None,
    };
    let end = |rest: &str| offset(rest.trim_start_matches([' ', '\t']));
    match closed_early.map(|_| rest).or_else(|| after_emphasis(rest, emphasis)) {
        Some(rest) => Some(0..end(rest)),
        // `**Ada: hello**` keeps its stars.
        None => Some(offset(bracketed)..end(rest)),
    }
}

/// A line without its indent and heading marks. Four spaces make code, so they stay.
fn after_heading(line: &str) -> &str {
    let line = if line.starts_with("    ") { line } else { line.trim_start_matches(' ') };
    if line.starts_with('#') { line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line) } else { line }
}

fn after_emphasis(text: &str, length: usize) -> Option<&str> {
    let (marks, rest) = text.split_at_checked(length)?;
    marks.chars().all(|c| EMPHASIS.contains(&c)).then_some(rest)
}

/// Skips a short remark in brackets, such as `(to Sam)`.
fn after_aside(text: &str) -> &str {
    let aside = text.strip_prefix(" (").and_then(|inside| inside.split_once(')'));
    match aside {
        Some((remark, rest)) if remark.chars().all(|c| c.is_alphanumeric() || " ,-@".contains(c)) => rest,
        _ => text,
    }
}
