//! How far apart two spellings sound: an edit distance over phones, in which a change costs less the easier it is to
//! mishear. A whole consonant is 100.

mod spelling;

pub use self::spelling::pronounce;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Phone {
    sound: Sound,
    /// The cost of hearing it where it was not said, or of missing it.
    presence: u32,
    /// Between vowels, where `t` and `d` are one tap of the tongue.
    flanked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sound {
    /// Every quality that its spelling allows: the `i` of Mira may be that of "sit", "ski" or "hi".
    Vowel(u16),
    /// As its usual letter. `T`, `S` and `C` are "th", "sh" and "ch". Letters of other scripts stand for themselves.
    Consonant(char),
}

const TRAP: u16 = 1;
const PALM: u16 = 1 << 1;
const DRESS: u16 = 1 << 2;
const FACE: u16 = 1 << 3;
const KIT: u16 = 1 << 4;
const FLEECE: u16 = 1 << 5;
const PRICE: u16 = 1 << 6;
const GOAT: u16 = 1 << 7;
const GOOSE: u16 = 1 << 8;
const MOUTH: u16 = 1 << 9;
const SCHWA: u16 = 1 << 10;

/// The vowels of each group are neighbours in the mouth.
const NEAR_VOWELS: [u16; 7] = [
    KIT | FLEECE | FACE,
    KIT | DRESS | FACE,
    DRESS | TRAP | SCHWA,
    PALM | TRAP | PRICE | MOUTH,
    PALM | GOAT | SCHWA,
    GOAT | GOOSE,
    GOAT | MOUTH,
];

/// The first group that holds both consonants gives the cost.
const NEAR_CONSONANTS: [(u32, &[&str]); 5] = [
    (15, &["sz"]),
    (30, &["pb", "td", "kg", "fv", "Cj", "CS", "fT", "mn", "bv"]),
    // A voiceless stop ends in a puff that is much like an `h`.
    (35, &["hp", "ht", "hk"]),
    (40, &["hf", "tT", "dT", "sT", "sS", "vw", "pf", "lr", "lw", "rw", "jz"]),
    (55, &["ptk", "bdg", "fTsSh", "vTz", "dnl", "tn", "tC", "dj", "bm", "jy", "hy", "ly", "sC", "gj"]),
];
/// Stops, and fricatives, that differ in both voice and place.
const SAME_MANNER: [&str; 2] = ["ptkbdg", "fvTszSCj"];

/// What a name has to lose. Its vowels say less than its consonants.
pub fn weight(phones: &[Phone]) -> u32 {
    let of = |phone: &Phone| match phone.sound {
        _ if phone.presence <= spelling::MAYBE_SILENT => 0,
        Sound::Vowel(_) => 80,
        Sound::Consonant(_) => 100,
    };
    phones.iter().map(of).sum()
}

pub fn distance(said: &[Phone], heard: &[Phone]) -> u32 {
    let mut row = vec![0; heard.len() + 1];
    for (at, phone) in heard.iter().enumerate() {
        row[at + 1] = row[at] + phone.presence;
    }
    for one in said {
        let mut diagonal = row[0];
        row[0] += one.presence;
        for (at, other) in heard.iter().enumerate() {
            let best = (diagonal + change(one, other)).min(row[at + 1] + one.presence).min(row[at] + other.presence);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[heard.len()]
}

fn change(one: &Phone, other: &Phone) -> u32 {
    use Sound::*;
    match (one.sound, other.sound) {
        (a, b) if a == b => 0,
        (Vowel(a), Vowel(b)) if a & b != 0 => 8,
        (Vowel(a), Vowel(b)) if NEAR_VOWELS.iter().any(|group| group & a != 0 && group & b != 0) => 28,
        (Vowel(_), Vowel(_)) => 60,
        (Consonant('t' | 'd'), Consonant('t' | 'd')) if one.flanked || other.flanked => 12,
        (Consonant(a), Consonant(b)) => {
            let holds_both = |groups: &[&str]| groups.iter().any(|group| group.contains(a) && group.contains(b));
            let near = NEAR_CONSONANTS.iter().find(|(_, groups)| holds_both(groups));
            near.map_or_else(|| if holds_both(&SAME_MANNER) { 75 } else { 110 }, |(cost, _)| *cost)
        }
        (Consonant('y'), Vowel(vowel)) | (Vowel(vowel), Consonant('y')) if vowel & FLEECE != 0 => 15,
        (Consonant('w' | 'l'), Vowel(vowel)) | (Vowel(vowel), Consonant('w' | 'l')) if vowel & (GOOSE | GOAT) != 0 => {
            45
        }
        _ => 130,
    }
}
