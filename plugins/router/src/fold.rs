//! Makes text that looks the same compare the same, whatever its case and Unicode form.

use unicode_normalization::UnicodeNormalization;

/// Gives `emit` each visible character in lower case and NFKC, and whether it was a capital.
pub fn fold(text: &str, emit: &mut dyn FnMut(char, bool)) {
    // The common case touches none of the Unicode tables, whose pages a fresh instance would have to map.
    if text.is_ascii() {
        let visible = text.chars().filter(|c| !is_invisible(*c));
        return visible.for_each(|c| emit(c.to_ascii_lowercase(), c.is_ascii_uppercase()));
    }
    let straighten = |c| if matches!(c, '‘' | '’' | 'ʼ' | '´') { '\'' } else { c };
    for c in text.chars().filter(|c| !is_invisible(*c)).map(straighten).nfkc() {
        match c {
            _ if c.is_ascii() => emit(c.to_ascii_lowercase(), c.is_ascii_uppercase()),
            // Lower-casing alone does not bring these together with their other case.
            'ß' | 'ẞ' => "ss".chars().for_each(|s| emit(s, false)),
            'ς' => emit('σ', false),
            'İ' | 'ı' => emit('i', c == 'İ'),
            _ => c.to_lowercase().for_each(|lower| emit(lower, lower != c)),
        }
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\0'..='\x08' | '\x0e'..='\x1f' | '\x7f'..='\u{84}' | '\u{86}'..='\u{9f}'
        // Soft hyphen, joiners, direction marks and other formatting.
        | '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}'
        // Hangul fillers and the empty Braille cell, the usual ways to post nothing.
        | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{2800}'
        // Variation selectors, tags and skin tones only modify what they follow.
        | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e0fff}' | '\u{1f3fb}'..='\u{1f3ff}')
}
