//! Replaces "the user" with a name where it means the person being answered.
//! A wrong replacement spoils a technical answer, so only known ways of speaking about a person are changed.

use crate::{name, reply::Edit};

const PHRASE: &str = "the user";

/// After the phrase, these report on the conversation, whatever it is about.
const REPORTS: &str = "asked said mentioned wrote told greeted thanked wondered meant seems seemed asking saying \
    wondering";

/// After "the user's", these belong to the conversation, whatever it is about.
const CONVERSATIONAL: &str = "question questions point idea suggestion";

/// These end like a verb or an adverb, but make a term with "user".
const COMPOUNDS: &str =
    "based centered centred created defined feed friendly generated provided related specified supplied";

/// After the phrase, these show that "user" is not the first half of a term such as "user table".
const FOLLOWERS: &str = "a about again already also an and any appears are as asks at because believes but by can \
    can't could did didn't directly does doesn't earlier enjoys feels for from gave got had has hasn't hates her here \
    him his hopes how i if in is isn't just knew know knows likes looks loves made may means mentions might must my \
    needs never now of on or out prefers probably really said says should so some something still that the their \
    them thinks this thought to today too understand understands wants was wasn't we what when where whether who why \
    will wishes with won't wonders would you";

/// Before the phrase, these make it any user of some program.
const GENERIC: &str = "add after alert allow allows assign ban before by create created delete disable each fetch \
    find force forces identify if kick lets load lock log notify once prevent prevents prompt prompts redirect \
    redirects remove require requires return returns save store stores switch unless until update verify when whenever";

/// Anywhere in the sentence, these make it a technical one. A final "s" is ignored.
const TECHNICAL: &str = "account admin api app application authenticate authenticated authentication authorized \
    backend browser button cache click clicked client column config cookie credential dashboard database device \
    dialog directory endpoint field folder form frontend function handler id input interface logged login method \
    object page password permission privilege profile query record redirected role root row schema screen script \
    server session setting shell submit submitted sudo table token ui url username variable";

/// How far a sentence is searched on each side, in characters.
const REACH: usize = 200;

/// Those that start at `from` or later.
pub fn edits<'a>(text: &'a str, from: usize, name: &'a str) -> impl Iterator<Item = Edit> + 'a {
    text[from..].match_indices(['t', 'T']).filter_map(move |(offset, _)| {
        let at = from + offset;
        let (before, after) = (&text[..at], name::strip(&text[at..], PHRASE)?);
        let is_whole = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        (is_whole && !is_quoted(before) && means_the_person(sentence_before(before, REACH), sentence_after(after)))
            .then(|| Edit { range: at..text.len() - after.len(), with: name.to_owned() })
    })
}

/// Where the phrase, or the start of it, stands in a sentence that has not ended yet.
pub fn undecided(text: &str) -> Option<usize> {
    let sentence = sentence_before(text, REACH + PHRASE.len());
    let mut tails = sentence.match_indices(['t', 'T']).map(|(at, _)| &sentence[at..]);
    let is_phrase = |tail: &&str| tail.eq_ignore_ascii_case("the") || name::strip(tail, PHRASE).is_some();
    tails.find(is_phrase).map(|tail| text.len() - tail.len())
}

fn means_the_person(before: &str, after: &str) -> bool {
    let previous = words(before).next_back().filter(|_| before.trim_end().ends_with(char::is_alphabetic));
    if previous.is_some_and(|word| listed(GENERIC, &word)) {
        return false;
    }
    let is_technical =
        words(before).chain(words(after)).any(|word| listed(TECHNICAL, word.strip_suffix('s').unwrap_or(&word)));
    if let Some(owned) = after.strip_prefix("'s ").or_else(|| after.strip_prefix("’s ")) {
        return !is_technical || words(owned).next().is_some_and(|word| listed(CONVERSATIONAL, &word));
    }
    let Some(following) = after.strip_prefix(' ') else {
        let ends = after.trim_start_matches(['*', '_']).chars().next().is_none_or(|c| " ,;!?…)—".contains(c));
        return ends && !is_technical;
    };
    // A value follows, as in: the user `postgres`.
    if following.starts_with(|c: char| !c.is_alphabetic() && !"—–-".contains(c)) {
        return false;
    }
    let mut next = words(following);
    let Some(word) = next.next() else { return !is_technical };
    let verb = if listed("is was has had just also", &word) { next.next().unwrap_or_default() } else { word.clone() };
    let is_past_or_adverb = (word.ends_with("ed") || word.ends_with("ly")) && !listed(COMPOUNDS, &word);
    listed(REPORTS, &verb) || !is_technical && (listed(FOLLOWERS, &word) || is_past_or_adverb)
}

fn is_quoted(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_open = |open, close| line.rfind(open) > line.rfind(close);
    line.trim_start().starts_with('>')
        || line.ends_with(['\'', '‘', '['])
        || line.matches('"').count() % 2 == 1
        || is_open('“', '”')
        || is_open('«', '»')
}

/// Any mark that could end a segment ends the search, so the result does not depend on where segments end.
fn ends_sentence(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '\n' | '\r')
}

fn sentence_before(text: &str, reach: usize) -> &str {
    let inside = text.char_indices().rev().take(reach).take_while(|&(_, c)| !ends_sentence(c));
    &text[inside.last().map_or(text.len(), |(at, _)| at)..]
}

fn sentence_after(text: &str) -> &str {
    // Keeps the dot of `user.name`, which ends nothing.
    if text.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric())) {
        return ".";
    }
    let inside = text.char_indices().take(REACH).take_while(|&(_, c)| !ends_sentence(c));
    &text[..inside.last().map_or(0, |(at, c)| at + c.len_utf8())]
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'' && c != '’').filter(|word| !word.is_empty());
    words.map(|word| word.to_ascii_lowercase().replace('’', "'"))
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}
