//! From a growing reply to lines to say, and from time played back to words.

use std::time::Duration;

use greenroom_domain::UserId;
use greenroom_output::sentence_ends;

/// What `draft` adds to `taken`. Absent if the reply has begun afresh.
pub fn continuation<'a>(taken: &str, draft: &'a str) -> Option<&'a str> {
    // The guard may touch up earlier text, as when a code span closes.
    let same = taken.bytes().zip(draft.bytes()).take_while(|(one, other)| one == other).count();
    (same * 2 >= taken.len()).then(|| &draft[draft.ceil_char_boundary(taken.len())..])
}

/// Those with something to pronounce.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (at, next) in text.char_indices() {
        if next == '\n' || sentence_ends(&text[from..at], next) {
            found.push(text[from..at].trim());
            from = at;
        }
    }
    found.push(text[from..].trim());
    found.retain(|sentence| sentence.contains(char::is_alphanumeric));
    found
}

/// A mention is said as the name, where that is known.
pub fn with_names(text: &str, name_of: impl Fn(UserId) -> Option<String>) -> String {
    let mut pieces = text.split("<@");
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mention =
            piece.split_once('>').and_then(|(id, rest)| Some((id.trim_start_matches('!').parse().ok()?, rest)));
        match mention.and_then(|(id, rest)| Some((name_of(UserId(id))?, rest))) {
            Some((name, rest)) => named.extend([&name, rest]),
            None => named.extend(["<@", piece]),
        }
    }
    named
}

/// The words of `lines` that fit in `played`, supposing an even pace within each.
pub fn heard_part(lines: &[(String, Duration)], mut played: Duration) -> String {
    // Rounding to frames must not cost a line its last word.
    const SLACK: Duration = Duration::from_millis(25);

    let mut heard = Vec::new();
    for (line, length) in lines {
        if played + SLACK >= *length && !played.is_zero() {
            heard.push(line.clone());
            played = played.saturating_sub(*length);
            continue;
        }
        let letters = (line.chars().count() as f64 * played.div_duration_f64(*length)) as usize;
        let begun: String = line.chars().take(letters + 1).collect();
        heard.extend(begun.rsplit_once(' ').map(|(whole_words, _)| format!("{whole_words}…")));
        break;
    }
    heard.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_goes_on_or_begins_afresh() {
        assert_eq!(continuation("", "One."), Some("One."));
        assert_eq!(continuation("One.", "One. Twö."), Some(" Twö."));
        assert_eq!(continuation("One and two.", "One and two"), Some(""));
        assert_eq!(continuation("Let me think.", "Paris."), None);
    }

    #[test]
    fn lines_end_at_sentence_ends() {
        assert_eq!(sentences(" Dr. Lee paid 3.50! Really?\n…\nYes"), ["Dr. Lee paid 3.50!", "Really?", "Yes"]);
    }

    #[test]
    fn a_known_mention_becomes_a_name() {
        let name_of = |id| (id == UserId(7)).then(|| "Bram".to_owned());
        assert_eq!(with_names("<@7>, ask <@8> or <@!7> <@", name_of), "Bram, ask <@8> or Bram <@");
    }

    #[test]
    fn only_whole_words_that_were_played_count() {
        let lines = ["One two.", "Aaaa bbbb cccc dddd."].map(|line| (line.to_owned(), Duration::from_secs(1)));
        let heard = [0, 100, 990, 1550, 2000].map(|played| heard_part(&lines, Duration::from_millis(played)));
        assert_eq!(heard, ["", "", "One two.", "One two. Aaaa bbbb…", "One two. Aaaa bbbb cccc dddd."]);
    }
}
