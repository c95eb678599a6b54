//! How much of an embedding model's window a text takes, and where to cut one that takes too much.

use unicode_segmentation::UnicodeSegmentation;

/// An estimate of BERT's word pieces that errs high.
pub(super) fn tokens(text: &str) -> usize {
    text.split_whitespace().map(word_tokens).sum()
}

fn word_tokens(word: &str) -> usize {
    // Letters among digits, as in a hash, are no syllables.
    let letter = if word.bytes().any(|byte| byte.is_ascii_digit()) { 4 } else { 1 };
    let quarters = word.chars().map(|character| match character {
        'a'..='z' => letter,
        'A'..='Z' => letter.max(2),
        // A Korean syllable is taken apart into its letters.
        '\u{ac00}'..='\u{d7a3}' => 12,
        _ if character.is_alphanumeric() => 4,
        // A sign is a token, and ends the one before it.
        _ => 6,
    });
    quarters.sum::<usize>().div_ceil(4)
}

/// Pieces of at most `limit` tokens that add up to `text`, cut at the largest boundaries that will do.
pub(super) fn cut(text: &str, limit: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    divide(text, limit, 0, &mut parts);
    let (mut pieces, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for (length, cost) in parts {
        if used + cost > limit {
            pieces.push(&text[start..end]);
            (start, used) = (end, 0);
        }
        (end, used) = (end + length, used + cost);
    }
    pieces.push(&text[start..]);
    pieces
}

/// Gives the length and the cost of each part.
fn divide(text: &str, limit: usize, depth: usize, parts: &mut Vec<(usize, usize)>) {
    let cost = tokens(text);
    if cost <= limit {
        return parts.push((text.len(), cost));
    }
    let smaller: Box<dyn Iterator<Item = &str>> = match depth {
        0 => Box::new(sentences(text)),
        1 => Box::new(text.split_inclusive('\n')),
        2 => Box::new(text.split_inclusive(char::is_whitespace)),
        3 => Box::new(text.graphemes(true)),
        _ => return parts.extend(text.chars().map(|it| (it.len_utf8(), word_tokens(it.encode_utf8(&mut [0; 4]))))),
    };
    smaller.for_each(|part| divide(part, limit, depth + 1, parts));
}

/// Unlike Unicode's sentences, these go on past the end of a line, since prose is often wrapped.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split_inclusive(move |character: char| {
        let follows_stop = matches!(std::mem::replace(&mut previous, character), '.' | '!' | '?');
        (follows_stop && character.is_whitespace()) || matches!(character, '。' | '！' | '？')
    })
}
