//! Facts about plain text that several stages share.

use regex::Regex;

/// A pattern for a URL. It stops at CJK punctuation, which no space follows.
pub const URL: &str = r"https?://[^\s<>。，、！？]+";

#[expect(clippy::expect_used, reason = "every pattern is a constant that the tests compile")]
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_invisible)
}

/// Whether `c` shows nothing when it stands alone.
pub fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || matches!(
            c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{2800}' | '\u{3164}'
        )
        || matches!(c, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}')
        || matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E01EF}')
}

/// Whether a sentence ends between `before` and the character `next`.
pub fn sentence_ends(before: &str, next: char) -> bool {
    const STOPS: [char; 7] = ['!', '?', '…', '؟', '۔', '।', '‽'];
    const UNSPACED_STOPS: [char; 4] = ['。', '！', '？', '｡'];
    const CLOSERS: &str = "\"')]*_~|”’»」』）】》";

    // A few closers are enough, and keep a long row of them from being read again and again.
    let Some((at, stop)) = before.char_indices().rev().take(6).find(|(_, c)| !CLOSERS.contains(*c)) else {
        return false;
    };
    match stop {
        '.' => next.is_whitespace() && !takes_a_dot(&before[..at]),
        _ if UNSPACED_STOPS.contains(&stop) => !UNSPACED_STOPS.contains(&next) && !CLOSERS.contains(next),
        _ => next.is_whitespace() && STOPS.contains(&stop),
    }
}

/// Whether `before` ends in an abbreviation, an initial or a list item's number.
fn takes_a_dot(before: &str) -> bool {
    const ABBREVIATIONS: [&str; 11] = ["mr", "mrs", "ms", "dr", "prof", "st", "vs", "cf", "e.g", "i.e", "approx"];

    let earlier = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '.');
    let word = &before[earlier.len()..];
    match word.as_bytes() {
        [] => false,
        [b'A'..=b'H' | b'J'..=b'Z'] => true,
        digits if digits.iter().all(u8::is_ascii_digit) => {
            let lead = earlier.trim_end_matches([' ', '\t', '*', '#']);
            lead.is_empty() || lead.ends_with('\n')
        }
        _ => ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word)),
    }
}

/// At most `most` [`units`], with an ellipsis if it was longer. Mask it first, since half a secret cannot be found.
pub fn cut(masked: &str, most: usize) -> String {
    if units(masked) <= most {
        return masked.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.len_utf16();
        used < most
    };
    masked.chars().take_while(fits).chain(['…']).collect()
}

/// Its length in UTF-16, which is how Discord counts at worst.
pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
