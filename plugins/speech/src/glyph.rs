//! Kinds of character, and lists of words.

/// Emoji, arrows, box drawing and other pictures, which a speech engine would read out by name.
pub fn is_picture(c: char) -> bool {
    matches!(c, '©' | '®' | '™' | '•' | '‣' | '‼' | '⁉' | 'ℹ' | '〰' | '〽' | '㊗' | '㊙' | '\u{fffc}' | '\u{fffd}'
        | '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{2bff}' | '\u{e000}'..='\u{f8ff}' | '\u{1f000}'..='\u{1fbff}')
}

/// Includes the joiners, selectors and tags that emoji are built with.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200d}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{20e3}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..)
}

/// Of a script in which a URL or a file name may touch the words around it: Thai, Lao, Chinese, Japanese, Korean.
pub fn is_unspaced(c: char) -> bool {
    !is_picture(c)
        && matches!(c, '\u{e00}'..='\u{eff}' | '\u{3001}'..='\u{d7af}' | '\u{ff01}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

pub fn is_full_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '।' | '؟' | '۔' | '።' | '։') || is_wide_stop(c)
}

/// These end a sentence with no space after them.
pub fn is_wide_stop(c: char) -> bool {
    matches!(c, '。' | '｡' | '！' | '？')
}

/// May follow the stop that ends a sentence.
pub fn is_closer(c: char) -> bool {
    matches!(
        c,
        '"' | '\'' | ')' | ']' | '”' | '“' | '’' | '»' | '«' | '」' | '』' | '】' | '》' | '）' | '*' | '_' | '~'
    )
}

pub fn ends_with_stop(text: &str) -> bool {
    text.trim_end_matches(is_closer).ends_with(is_full_stop)
}

/// Whether `word` is in a list that is separated by spaces, in any letter case.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}
