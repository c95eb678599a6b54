//! Whether two texts say the same.

use std::collections::BTreeSet;

/// So close that only the phrasing differs.
const SAME_MEANING: f32 = 0.96;
/// "t" is what is left of "n't".
const DENIALS: [&str; 8] = ["no", "not", "t", "never", "cannot", "none", "neither", "without"];

/// In lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Errs towards "no": a duplicate can be merged later, but a dropped correction is lost.
pub fn adds_nothing(new: &str, old: &str, similarity: Option<f32>) -> bool {
    let (new_words, old_words) = (words(new), words(old));
    // Embeddings barely notice a changed number or a "not".
    let particulars = |words: &[String]| -> BTreeSet<String> {
        words
            .iter()
            .filter(|word| DENIALS.contains(&word.as_str()) || word.contains(char::is_numeric))
            .cloned()
            .collect()
    };
    let mut rest = old_words.iter();
    let is_contained = !new_words.is_empty() && new_words.iter().all(|word| rest.any(|old| old == word));
    let is_repeated = is_contained && new_words.len() * 3 >= old_words.len() * 2;
    let is_alike = new == old || is_repeated || similarity.is_some_and(|similarity| similarity >= SAME_MEANING);
    is_alike && particulars(&new_words) == particulars(&old_words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repetition_adds_nothing_and_a_correction_does() {
        assert!(adds_nothing("sam likes TEA", "Sam likes tea.", None));
        assert!(adds_nothing("Sam likes tea", "Sam likes green tea", None));
        assert!(adds_nothing("Sam is fond of tea", "Sam likes tea", Some(0.97)));
        assert!(!adds_nothing("Sam likes green tea", "Sam likes tea", Some(0.9)));
        assert!(!adds_nothing("Sam does like tea", "Sam does not like tea", Some(0.99)));
        assert!(!adds_nothing("We meet at 4", "We meet at 3", Some(0.99)));
        assert!(!adds_nothing("Kim owes Sam", "Sam owes Kim", None));
        assert!(!adds_nothing("🐈", "🐕", None));
    }
}
