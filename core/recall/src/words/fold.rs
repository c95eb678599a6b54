//! One spelling for the many ways to write the same letters. Case is left alone.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub(super) fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    // These would become letters, and part of the word before them.
    for character in text.chars().filter(|it| !matches!(it, '™' | '℠')).nfkd() {
        match character {
            // Accents, and the optional vowel signs of Hebrew and Arabic. Other scripts' marks make other words.
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}'..='\u{5c2}' | '\u{64b}'..='\u{652}' => {}
            // What cannot be seen.
            '\u{ad}' | '\u{640}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => {}
            '’' | 'ʼ' => plain.push('\''),
            '‐' => plain.push('-'),
            'ß' | 'ẞ' => plain.push_str("ss"),
            'æ' | 'Æ' => plain.push_str("ae"),
            'œ' | 'Œ' => plain.push_str("oe"),
            'þ' | 'Þ' => plain.push_str("th"),
            'ø' | 'Ø' => plain.push('o'),
            'ł' | 'Ł' => plain.push('l'),
            'đ' | 'Đ' | 'ð' | 'Ð' => plain.push('d'),
            'ı' => plain.push('i'),
            other => plain.push(other),
        }
    }
    Cow::Owned(plain.nfc().collect())
}
