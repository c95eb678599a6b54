//! Which tags mark a character as adult.

/// These mark it wherever they stand in a tag.
const MARKS: [&str; 16] = [
    "nsfw", "nsfl", "18+", "+18", "21+", "r18", "r18+", "r18g", "xxx", "porn", "smut", "erotic", "erotica", "hentai",
    "lewd", "🔞",
];
/// These mark it only as the whole tag: "young adult" is a genre.
const RATINGS: [&str; 10] =
    ["adult", "adults", "mature", "explicit", "sex", "sexual", "sexually explicit", "r 18", "x", "not safe for work"];
const QUALIFIERS: [&str; 5] = ["only", "content", "themes", "rated", "roleplay"];

pub fn is_adult_tag(tag: &str) -> bool {
    let tag = tag.to_lowercase().replace('🔞', " 🔞 ");
    let words: Vec<_> =
        tag.split(|it: char| !it.is_alphanumeric() && !"+🔞".contains(it)).filter(|word| !word.is_empty()).collect();
    let is_denied =
        |at: usize| matches!(words[..at].last(), Some(&("no" | "non" | "not"))) || words.get(at + 1) == Some(&"free");
    let rating: Vec<_> = words.iter().copied().filter(|word| !QUALIFIERS.contains(word)).collect();
    (words != ["x"] && RATINGS.contains(&rating.join(" ").as_str()))
        || words.iter().enumerate().any(|(at, word)| MARKS.contains(word) && !is_denied(at))
}
