//! How large each thing may be, and the check that all text passes on its way in.

use greenroom_domain::ports::ApiError;
use greenroom_output::Redactor;

use crate::entry::{Entry, Kind};

pub const ENTRIES: usize = 1_000_000;
pub const TEXT_BYTES: usize = 64 << 10;
pub const FACT_BYTES: usize = 4 << 10;
pub const NAME_CHARS: usize = 255;
pub const LABEL_CHARS: usize = 100;
pub const LABELS: usize = 32;
pub const ORIGIN_CHARS: usize = 1024;
/// Of a memory or a document, besides the present one.
pub const EARLIER_VERSIONS: u32 = 20;
/// Of one file.
pub const PASSAGES: usize = 8192;
pub const DOCUMENT_BYTES: usize = 256 << 10;
pub const RULES_BYTES: usize = 32 << 10;
pub const PERSON_NAME_CHARS: usize = 80;
pub const PERSONA_BYTES: usize = 4 << 10;

/// Masks secrets, and refuses what is empty, malformed or over a limit.
pub fn vet(mut entry: Entry, redactor: &Redactor) -> Result<Entry, ApiError> {
    let (name, text, most_bytes) = match entry.kind {
        // It is named by the folder, and its passages are masked as they are read.
        Kind::Knowledge => return Ok(entry),
        Kind::Memory | Kind::File => ("name", "text", TEXT_BYTES),
        Kind::Journal => ("title", "text", TEXT_BYTES),
        Kind::Fact => ("key", "value", FACT_BYTES),
    };
    entry.name = line(name, &entry.name, NAME_CHARS, redactor)?;
    entry.actor = line("actor", &entry.actor, LABEL_CHARS, redactor)?;
    entry.note = prose("note", entry.note.trim(), FACT_BYTES, redactor)?;
    let exact = if entry.kind == Kind::Fact { &entry.text } else { entry.text.trim() };
    entry.text = prose(text, exact, most_bytes, redactor)?;
    entry.tags = labels("tags", entry.tags.iter().map(String::as_str), redactor)?;
    entry.about = labels("about", entry.about.iter().map(|subject| unmentioned(subject)), redactor)?;
    entry.origin = entry.origin.map(|origin| line("origin", &origin, ORIGIN_CHARS, redactor)).transpose()?;

    let is_named = matches!(entry.kind, Kind::Fact | Kind::File);
    if entry.kind != Kind::File && entry.text.is_empty() {
        return Err(ApiError::Invalid(format!("a {} needs a `{text}`", entry.kind.noun())));
    }
    if is_named && (matches!(&entry.name[..], "" | "." | "..") || entry.name.contains(['/', '\\'])) {
        let (noun, given) = (entry.kind.noun(), &entry.name);
        return Err(ApiError::Invalid(format!("{given:?} cannot be a {noun}'s {name}; give one with no `/` or `\\`")));
    }
    if entry.origin.as_deref() == Some("") {
        return Err(ApiError::Invalid("`origin` is empty; leave it out instead".into()));
    }
    Ok(entry)
}

pub fn line(field: &str, text: &str, most_chars: usize, redactor: &Redactor) -> Result<String, ApiError> {
    let text = text.trim();
    if text.chars().nth(most_chars).is_some() {
        return Err(ApiError::TooLarge(format!("`{field}` is over the limit of {most_chars} characters")));
    }
    if text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(ApiError::Invalid(format!("`{field}` must be one line, with no control character")));
    }
    Ok(redactor.mask(text))
}

pub fn prose(field: &str, text: &str, most_bytes: usize, redactor: &Redactor) -> Result<String, ApiError> {
    // A mask can be longer than its secret.
    let masked = (text.len() <= most_bytes).then(|| redactor.mask(text)).filter(|text| text.len() <= most_bytes);
    masked.ok_or_else(|| ApiError::TooLarge(format!("`{field}` is over the limit of {} KiB", most_bytes >> 10)))
}

fn labels<'a>(field: &str, given: impl Iterator<Item = &'a str>, redactor: &Redactor) -> Result<Vec<String>, ApiError> {
    let mut kept: Vec<String> = Vec::new();
    for label in given {
        let label = line(field, label, LABEL_CHARS, redactor)?;
        if !label.is_empty() && !has_label(&kept, &label) {
            kept.push(label);
        }
        if kept.len() > LABELS {
            return Err(ApiError::TooLarge(format!("`{field}` is over the limit of {LABELS} items")));
        }
    }
    Ok(kept)
}

pub fn has_label(labels: &[String], wanted: &str) -> bool {
    let wanted = wanted.to_lowercase();
    labels.iter().any(|label| label.to_lowercase() == wanted)
}

/// A mention stands for its id.
fn unmentioned(subject: &str) -> &str {
    let id = subject.trim().strip_prefix("<@").and_then(|rest| rest.trim_start_matches('!').strip_suffix('>'));
    id.filter(|id| id.parse::<u64>().is_ok()).unwrap_or(subject)
}
