//! Makes others' text fit to show: masked, then cut, and unable to leave its fence or quote.

use std::time::Duration;

use greenroom_output::{Redactor, cut};

/// Only the start of a long text is ever shown, so only this many bytes are searched for secrets.
const WINDOW: usize = 64 << 10;
/// The window's edge may split a secret, so this much before it is dropped.
const MARGIN: usize = 8 << 10;

pub fn masked(text: &str, redactor: &Redactor) -> String {
    let mut masked = redactor.mask(&printable(&text[..text.floor_char_boundary(WINDOW)]));
    if text.len() > WINDOW {
        masked.truncate(masked.floor_char_boundary(masked.len().saturating_sub(MARGIN)));
    }
    masked
}

/// Without colour codes, and without what moves the cursor or reorders text. It comes before masking, since it can
/// join the halves of a secret.
pub fn printable(text: &str) -> String {
    let (mut kept, mut chars) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\u{1b}' if chars.next_if_eq(&'[').is_some() => _ = chars.find(|c| ('@'..='~').contains(c)),
            '\n' | '\u{2028}' | '\u{2029}' => kept.push('\n'),
            '\t' => kept.push_str("  "),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if c.is_control() => {}
            _ => kept.push(c),
        }
    }
    kept
}

/// A masked text on one line, as [`inert`].
pub fn line(text: &str, most: usize, redactor: &Redactor) -> String {
    inert(&masked(text, redactor).split_whitespace().collect::<Vec<_>>().join(" "), most)
}

/// A name that is no markdown.
pub fn label(text: &str, redactor: &Redactor) -> String {
    line(text, 60, redactor).replace(|c: char| !c.is_alphanumeric() && !"-.'·…".contains(c), " ").trim().into()
}

/// Cut to `most` units, with a zero-width space in each run of backticks or tildes, so that it holds no fence.
pub fn inert(masked: &str, most: usize) -> String {
    let mut parted = String::new();
    for c in masked.chars().take(most + 1) {
        if matches!(c, '`' | '~') && parted.ends_with(c) {
            parted.push('\u{200b}');
        }
        parted.push(c);
    }
    cut(&parted, most)
}

pub fn elapsed(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}
