//! Finds what a transcript has in the place of a name.

use super::words::words;

/// What comes before a name and after it, in the sentences that a calibration speaks.
pub const CARRIERS: [(&str, &str); 4] = [
    ("", ", what time is it?"),
    ("Hey ", ", tell me a story."),
    ("What do you think, ", "?"),
    ("", ", can you help me with this?"),
];

const LONGEST_MISHEARING: usize = 3;
/// A phrase made only of these would wake a bot in any conversation.
const ORDINARY: &str = "a about after again all am an and any are as at be but by bye can come did do does for from get go \
    good had has have he hello her here hey hi him his how i if im in is it its just know later let like look man me \
    more my no not now of oh ok okay on one or our out please right say see she so some sorry sure than thank thanks \
    that the their them then there they this to today too uh um up us wait was we well were what when where who why \
    will with would yeah yes you your";

#[derive(Debug, PartialEq, Eq)]
pub enum Mishearing {
    Usable(String),
    TooOrdinary(String),
    /// The name was left out, or the rest was misheard too.
    Unclear,
}

/// For a recording of the name alone, the carrier is empty.
pub fn mishearing(transcript: &str, (before, after): (&str, &str)) -> Mishearing {
    let (heard, before, after) = (words(transcript), words(before), words(after));
    let Some(rest) = heard.strip_suffix(after.as_slice()) else { return Mishearing::Unclear };
    // A greeting may have merged with the name, and is then part of the mishearing.
    let greeting = ["hey".to_owned()];
    let name = rest.strip_prefix(before.as_slice()).or((before == greeting).then_some(rest)).unwrap_or_default();
    let name = name.strip_prefix(&greeting).unwrap_or(name);
    match name.join(" ") {
        _ if name.is_empty() || name.len() > LONGEST_MISHEARING => Mishearing::Unclear,
        phrase if name.iter().all(|word| ORDINARY.split_whitespace().any(|it| it == word)) => {
            Mishearing::TooOrdinary(phrase)
        }
        phrase => Mishearing::Usable(phrase),
    }
}

#[cfg(test)]
mod tests {
    use super::{Mishearing::*, *};

    #[test]
    fn what_is_left_of_the_sentence_stands_for_the_name() {
        for (transcript, carrier, expected) in [
            ("Sarah Feater, what time is it?", CARRIERS[0], Usable("sarah feater".into())),
            ("Pay it. Tell me a story", CARRIERS[1], Usable("pay it".into())),
            ("Hey Eda tell me a story", CARRIERS[1], Usable("eda".into())),
            ("Hey, Oda!", ("", ""), Usable("oda".into())),
            ("What do you think, later?", CARRIERS[2], TooOrdinary("later".into())),
            ("What time is it?", CARRIERS[0], Unclear),
            ("Why do you sing, Eda?", CARRIERS[2], Unclear),
        ] {
            assert_eq!(mishearing(transcript, carrier), expected, "{transcript}");
        }
    }
}
