//! Text as it sounds: no capitals and no punctuation.

pub fn words(text: &str) -> Vec<String> {
    let plain: String = text.chars().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase).collect();
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// The share of `these` that `those` has too, from 0 to 1. No word of `those` counts twice.
pub fn share_found(these: &[String], those: &[String]) -> f32 {
    let mut unused: Vec<&String> = those.iter().collect();
    let take =
        |word: &&String| unused.iter().position(|other| other == word).map(|at| unused.swap_remove(at)).is_some();
    these.iter().filter(take).count() as f32 / these.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_compared_as_they_sound() {
        assert_eq!(words("That’s  it, Zoë!"), ["thats", "it", "zoë"]);
        assert_eq!(share_found(&words("go go go on"), &words("Go on!")), 0.5);
        assert_eq!(share_found(&[], &words("anything")), 0.0);
    }
}
