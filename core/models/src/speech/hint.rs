//! The prompt that tells Whisper how names are spelled, and the signs that it has merely read the prompt back.

use super::LIKELY_SILENT;

/// Well within the 224 tokens that Whisper reads of a prompt.
const MAX_PROMPT_BYTES: usize = 400;
const OPENING: &str = "We have";
/// After a prompt that ends in a name, Whisper takes a name that opens the speech for said already, and leaves it out.
const CLOSING: &str = "here today. Okay, go ahead.";

/// `None` with no names. Names that do not fit are left out.
pub(crate) fn prompt(names: &[String]) -> Option<String> {
    listed(names).map(|names| format!("{OPENING} {names} {CLOSING}"))
}

fn listed(names: &[String]) -> Option<String> {
    let mut room = MAX_PROMPT_BYTES;
    let mut fits = |name: &str| room.checked_sub(name.len() + 2).map(|left| room = left).is_some();
    let names: Vec<_> = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty() && fits(name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Whether `text` may owe more to the prompt than to the sound, so that the sound should be heard again without it.
pub(crate) fn is_echo(text: &str, names: &[String], no_speech: Option<f32>) -> bool {
    let Some(listed) = listed(names) else { return false };
    let (heard, given) = (words(text), words(&listed));
    let has_only_given = !heard.is_empty() && heard.iter().all(|word| given.contains(word));
    let is_in_order = |length| given.windows(length).any(|run| heard.windows(length).any(|other| other == run));
    let is_doubtful = no_speech.is_some_and(|chance| chance >= LIKELY_SILENT);
    // A bare name is a common thing to say, and "Ada, Bram, come here" is no echo.
    words(CLOSING).windows(3).any(|run| heard.ends_with(run))
        || (is_doubtful && heard.iter().any(|word| given.contains(word)))
        || (names.len() > 1 && has_only_given && is_in_order(2))
        || (names.len() > 2 && is_in_order(3))
}

fn words(text: &str) -> Vec<String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
