//! Names that people choose for themselves: making them safe to write, and comparing them.

/// Discord's own limit for a nickname.
const MAX_CHARS: usize = 32;

/// One bounded line, with nothing that could end a label, forge a tag such as `(2)`, or ping.
pub fn safe(name: &str) -> String {
    let visible: String = name
        .chars()
        .filter(|&c| !is_invisible(c))
        .map(|c| if c.is_control() || ":：꞉∶<>@*`[]()（）|\\".contains(c) { ' ' } else { c })
        .collect();
    let bounded: String = visible.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_CHARS).collect();
    if bounded.is_empty() { "Someone".to_owned() } else { bounded.trim_end().to_owned() }
}

/// Equal for names that a reader would take for the same: it ignores case, width, punctuation, and the Cyrillic and
/// Greek letters that look Latin.
pub fn skeleton(name: &str) -> String {
    let letters: String =
        name.chars().map(latin_twin).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { name.to_owned() } else { letters }
}

/// What follows `name` when `text` starts with it, in any letter case.
pub fn strip<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    let matches = name.chars().all(|wanted| rest.next().is_some_and(|c| same_letter(c, wanted)));
    (matches && !name.is_empty()).then_some(rest.as_str())
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
        | '\u{e0000}'..='\u{e007f}')
}

fn same_letter(a: char, b: char) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(&b) } else { a.to_lowercase().eq(b.to_lowercase()) }
}

fn latin_twin(c: char) -> char {
    const FOREIGN: &str = "АВЕКМНОРСТХІЈЅаеорсухіјѕԁΑΒΕΖΗΙΚΜΝΟΡΤΥΧο";
    const LATIN: &str = "ABEKMHOPCTXIJSaeopcyxijsdABEZHIKMNOPTYXo";
    match c {
        '\0'..='\x7f' => c,
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ => FOREIGN.chars().zip(LATIN.chars()).find(|&(foreign, _)| foreign == c).map_or(c, |(_, latin)| latin),
    }
}
