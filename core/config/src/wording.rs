//! Phrases that many messages share: quoting, listing and "did you mean".

use crate::limits;

/// `text` in backticks, with what cannot be seen spelled out.
pub fn quoted(text: &str) -> String {
    // Never a prefix: part of a secret would not be recognised, and so not masked.
    if text.chars().nth(2 * limits::NAME_CHARS).is_some() {
        return "`…`".into();
    }
    let unseen = |c: char| c.is_control() || is_invisible(c) || (c.is_whitespace() && c != ' ');
    let spelled: String =
        text.chars().map(|c| if unseen(c) { c.escape_default().collect() } else { c.to_string() }).collect();
    format!("`{spelled}`")
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The option that `written` is probably a slip for.
pub fn closest<'a>(written: &str, options: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > limits::NAME_CHARS {
        return None;
    }
    let written = written.to_lowercase();
    let scored = options.into_iter().map(|option| (strsim::jaro_winkler(&written, &option.to_lowercase()), option));
    scored.filter(|(score, _)| *score > 0.84).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}

pub fn did_you_mean(option: &str) -> String {
    format!("did you mean {}?", quoted(option))
}

/// The remedy for a word that is none of `options`.
pub fn suggest(written: &str, options: &[&str]) -> String {
    closest(written, options.iter().copied()).map_or_else(|| format!("use {}", either(options)), did_you_mean)
}

/// The remedy for a name that `section` does not declare.
pub fn suggest_declared(written: &str, section: &str, declared: &[&str]) -> String {
    match closest(written, declared.iter().copied()) {
        Some(name) => did_you_mean(name),
        None if (1..=8).contains(&declared.len()) => {
            format!("declare it under `{section}`, or use {}", either(declared))
        }
        None => format!("declare it under `{section}`"),
    }
}

/// As in "`a`, `b` or `c`".
pub fn either(options: &[&str]) -> String {
    let options: Vec<_> = options.iter().map(|option| quoted(option)).collect();
    match options.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => options.concat(),
    }
}
