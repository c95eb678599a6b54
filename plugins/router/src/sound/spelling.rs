//! From letters to phones, by the common rules of English spelling. Where they leave doubt, as they do for most
//! names, a phone keeps every reading.

use unicode_normalization::UnicodeNormalization;

use super::*;

/// The presence of a final `e`, which is silent in Jane and said in Chloe.
pub const MAYBE_SILENT: u32 = 5;
/// No name is longer, and this bounds the work.
const MOST_LETTERS: usize = 48;
const DIGITS: [&str; 10] = ["zero", "wun", "too", "three", "for", "five", "six", "seven", "ate", "nine"];

/// Common words that break the rules, respelt to follow them.
const IRREGULAR: [(&str, &str); 15] = [
    ("a", "uh"),
    ("are", "ar"),
    ("could", "cood"),
    ("do", "doo"),
    ("eye", "igh"),
    ("hey", "hay"),
    ("hi", "high"),
    ("i", "igh"),
    ("know", "no"),
    ("of", "uv"),
    ("one", "wun"),
    ("the", "thuh"),
    ("to", "too"),
    ("who", "hoo"),
    ("you", "yoo"),
];

/// Letters and their phones; the first that fits applies. `^` and `$` are a word's ends. `+` is a following `e`, `i`
/// or `y`, and `#` is no following vowel. The capitals that are no consonant are in [`vowel`].
#[rustfmt::skip]
const RULES: &[(&str, &str)] = &[
    ("^kn", "n"), ("^gn", "n"), ("^wr", "r"), ("^ps", "s"), ("^x", "z"), ("^gh", "g"), ("mb$", "m"),
    ("tch", "C"), ("sch", "sk"), ("chr", "kr"), ("chl", "kl"), ("ch", "C"), ("sh", "S"), ("ph", "f"), ("th", "T"),
    ("wh", "w"), ("gh", ""), ("ck", "k"), ("dg", "j"), ("que$", "k"), ("qu", "kw"), ("q", "k"), ("x", "ks"),
    ("tion", "S@n"), ("sion", "S@n"), ("cia", "S@"), ("tia", "S@"), ("sc+", "s"), ("c+", "s"), ("c", "k"),
    ("ge$", "j"), ("geo", "jO"), ("ng#", "n"), ("h#", ""), ("le$", "l?"),
    ("eigh", "A"), ("igh", "I"), ("eau", "O"), ("ai", "Y"), ("ay", "A"), ("ae", "F"), ("ei", "Z"), ("ey", "F"),
    ("ee", "E"), ("ea$", "E@"), ("eah$", "E@"), ("ea", "D"), ("ie", "J"), ("oe", "Q"), ("oo", "U"), ("ou", "V"),
    ("ow", "W"), ("oa", "O"), ("oi", "OE"), ("oy", "OE"), ("au", "P"), ("aw", "P"), ("ew", "U"), ("eu", "U"),
    ("ue", "U"), ("ui", "U"), ("ah$", "@"), ("uh", "@"), ("a$", "@"), ("o$", "O"), ("i$", "J"), ("y$", "J"),
    ("er#", "@r"), ("ir#", "@r"), ("ur#", "@r"),
];

/// The words are in lower case, and are run together as in speech.
pub fn pronounce<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Phone> {
    let mut phones = Vec::new();
    for word in words {
        let word = IRREGULAR.iter().find(|(odd, _)| *odd == word).map_or(word, |(_, regular)| regular);
        push_word(&letters(word), &mut phones);
    }
    // A doubled consonant is said once, and so is one that ends a word and begins the next.
    phones.dedup_by(|next, phone| next.sound == phone.sound && matches!(phone.sound, Sound::Consonant(_)));
    (0..phones.len()).for_each(|at| settle(&mut phones, at));
    phones
}

/// Without accents and apostrophes, and with digits spelt out.
fn letters(word: &str) -> Vec<char> {
    let mut letters = Vec::new();
    for c in word.nfd().filter(|c| c.is_alphanumeric()).take(MOST_LETTERS) {
        match c.to_digit(10) {
            Some(digit) => letters.extend(DIGITS[digit as usize].chars()),
            None => letters.push(c),
        }
    }
    letters
}

fn push_word(word: &[char], phones: &mut Vec<Phone>) {
    let mut at = 0;
    while let Some(&letter) = word.get(at) {
        let is_glide = letter == 'y' && word.get(at + 1).copied().is_some_and(is_vowel);
        let rule = RULES.iter().find_map(|(pattern, sounds)| Some((fits(pattern, word, at)?, sounds)));
        match rule {
            Some((_, sounds)) => phones.extend(sounds.chars().map(of_symbol)),
            None if is_vowel(letter) && !is_glide => phones.push(lone_vowel(word, at)),
            None => phones.push(Phone { sound: Sound::Consonant(letter), presence: 90, flanked: false }),
        }
        at += rule.map_or(1, |(len, _)| len);
    }
}

/// How many letters the pattern takes, if it fits here.
fn fits(pattern: &str, word: &[char], start: usize) -> Option<usize> {
    let mut at = start;
    for symbol in pattern.chars() {
        let next = word.get(at).copied();
        let holds = match symbol {
            '^' => at == 0,
            '$' => next.is_none(),
            '+' => matches!(next, Some('e' | 'i' | 'y')),
            '#' => !next.is_some_and(|next| is_vowel(next) || next == 'r'),
            letter => {
                at += 1;
                next == Some(letter)
            }
        };
        holds.then_some(())?;
    }
    Some(at - start)
}

fn of_symbol(symbol: char) -> Phone {
    let presence = if symbol == '?' { MAYBE_SILENT } else { 90 };
    Phone { sound: vowel(symbol).map_or(Sound::Consonant(symbol), Sound::Vowel), presence, flanked: false }
}

fn vowel(symbol: char) -> Option<u16> {
    Some(match symbol {
        '@' => SCHWA,
        '?' => FLEECE | FACE | SCHWA,
        'A' => FACE,
        'D' => FLEECE | DRESS,
        'E' => FLEECE,
        'F' => FACE | FLEECE,
        'I' => PRICE,
        'J' => FLEECE | PRICE,
        'O' => GOAT,
        'P' => PALM | GOAT,
        'Q' => GOAT | FLEECE,
        'U' => GOOSE,
        'V' => MOUTH | GOOSE | SCHWA,
        'W' => GOAT | MOUTH,
        'Y' => FACE | PRICE,
        'Z' => FACE | FLEECE | PRICE,
        _ => return None,
    })
}

/// A vowel may be long before one consonant and another vowel, and may be reduced outside the first syllable.
fn lone_vowel(word: &[char], at: usize) -> Phone {
    let is_first = !word[..at].iter().copied().any(is_vowel);
    let rest = &word[at + 1..];
    if word[at] == 'e' && !is_first && matches!(rest, [] | ['s' | 'd']) {
        return of_symbol('?');
    }
    let is_open = rest.is_empty() || rest.iter().take(2).copied().any(is_vowel);
    let (short, long) = match word[at] {
        'a' => (TRAP | PALM, FACE),
        'e' => (DRESS, FLEECE | FACE),
        'o' => (PALM | GOAT, GOAT),
        'u' => (SCHWA | GOOSE, GOOSE),
        _ => (KIT, FLEECE | PRICE),
    };
    let qualities = match rest {
        // "Jane", but not "Marianne" or "Caroline".
        [_, 'e'] if is_first && is_open => long,
        _ => short | if is_open { long } else { 0 } | if is_first { 0 } else { SCHWA },
    };
    Phone { sound: Sound::Vowel(qualities), presence: 90, flanked: false }
}

/// How easily a phone is lost depends on its neighbours.
fn settle(phones: &mut [Phone], at: usize) {
    let vowel_at = |at: Option<usize>| match phones.get(at?)? {
        Phone { sound: Sound::Vowel(qualities), presence, .. } if *presence > MAYBE_SILENT => Some(*qualities),
        _ => None,
    };
    let (before, after) = (vowel_at(at.checked_sub(1)), vowel_at(Some(at + 1)));
    let is_last = phones[at + 1..].iter().all(|phone| phone.presence <= MAYBE_SILENT);
    let phone = &mut phones[at];
    phone.flanked = before.is_some() && after.is_some();
    phone.presence = phone.presence.min(match phone.sound {
        // "Hey Ada" has one long vowel in it.
        Sound::Vowel(qualities) if before.is_some_and(|before| before & qualities != 0) => 20,
        Sound::Vowel(qualities) if qualities & SCHWA != 0 || before.is_some() || after.is_some() => 38,
        Sound::Vowel(_) => 70,
        Sound::Consonant('r') if after.is_none() => 25,
        Sound::Consonant('h' | 'y' | 'w') => 40,
        Sound::Consonant(letter) if letter.is_ascii() && (is_last || (at > 0 && after.is_none())) => 60,
        Sound::Consonant(_) => 90,
    });
}

fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u' | 'y')
}
