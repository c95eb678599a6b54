//! Finds where a model wrote its reply as a transcript: its own labels, and the first line that is someone else's.

use std::ops::Range;

use crate::{cast::Cast, code::Code, label};

/// These start ordinary lines, so they are no one's label even if someone takes one as a name.
const HEADINGS: &str = "answer example error hint important note output question result summary tip update warning";

#[derive(Default)]
pub struct Turns {
    /// To be removed, as is the whitespace that opens the reply.
    pub labels: Vec<Range<usize>>,
    pub other_speaker: Option<usize>,
}

pub fn find(text: &str, code: &Code, cast: &Cast, watch_others: bool) -> Turns {
    let mut turns = Turns::default();
    let Opening { body, inside_emphasis } = opening(text, cast);
    let is_transcript = inside_emphasis.is_some() || !text[..body].trim().is_empty();
    turns.labels.extend((body > 0).then_some(0..body).into_iter().chain(inside_emphasis.clone()));

    let mut next = body;
    for line in text[body..].split_inclusive('\n') {
        let start = next;
        next += line.len();
        if code.contains(start) || start == body && inside_emphasis.is_some() {
            continue;
        }
        // In a reply that did not open with a label, a later "Ada:" is more likely an entry in a list.
        if let Some(found) = first_label(line, own_names(cast)) {
            turns.labels.extend(is_transcript.then_some(start + found.start..start + found.end));
        } else if watch_others && is_someone_else(line, cast) {
            turns.other_speaker = Some(start);
            break;
        }
    }
    turns
}

pub struct Opening {
    /// Where the reply starts, after any labels and whitespace.
    pub body: usize,
    /// The label in `**Ada: hello**`.
    inside_emphasis: Option<Range<usize>>,
}

/// At the opening, the label of the person being answered is an address or an echo, not the end of the reply.
pub fn opening(text: &str, cast: &Cast) -> Opening {
    let names = || own_names(cast).chain(cast.speaker().spellings().filter(|name| !is_heading(name))).chain(["User"]);
    let skip_space = |at: usize| text.len() - text[at..].trim_start().len();
    let mut body = skip_space(0);
    while let Some(found) = first_label(&text[body..], names()).or_else(|| name_as_title(&text[body..], cast)) {
        if found.start > 0 {
            return Opening { body, inside_emphasis: Some(body + found.start..body + found.end) };
        }
        body = skip_space(body + found.end);
    }
    Opening { body, inside_emphasis: None }
}

fn own_names<'a>(cast: &'a Cast) -> impl Iterator<Item = &'a str> {
    // A model that has seen many cards may write the macro itself.
    let as_macro = cast.card_names.first().map(|_| "{{char}}");
    cast.me.spellings().chain(cast.card_names.iter().map(String::as_str)).chain(as_macro).chain(["Assistant"])
}

fn first_label<'a>(text: &str, mut names: impl Iterator<Item = &'a str>) -> Option<Range<usize>> {
    names.find_map(|name| {
        let found = label::find(text, name)?;
        (name != "User" || !is_account_name(&text[found.end..])).then_some(found)
    })
}

/// A first line that is only `**Ada**`, with more below it.
fn name_as_title(text: &str, cast: &Cast) -> Option<Range<usize>> {
    let (line, _) = text.split_once('\n')?;
    is_title(line, cast).then_some(0..line.len())
}

pub fn is_title(line: &str, cast: &Cast) -> bool {
    let name = line.trim().strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    name.is_some_and(|name| cast.card_names.iter().chain([&cast.me.label]).any(|own| name.eq_ignore_ascii_case(own)))
}

fn is_someone_else(line: &str, cast: &Cast) -> bool {
    let names = cast.others.iter().flat_map(|member| member.spellings()).filter(|name| !is_heading(name));
    first_label(line, names.chain(["User", "Human"])).is_some()
}

/// Whether what follows "User:" is a lone value, as in "User: postgres".
fn is_account_name(rest: &str) -> bool {
    let value = rest.lines().next().unwrap_or_default().trim();
    let is_word = |word: &str| {
        (1..=32).contains(&word.len()) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-@".contains(c))
    };
    is_word(value.trim_matches('`'))
}

fn is_heading(name: &str) -> bool {
    HEADINGS.split(' ').any(|heading| heading.eq_ignore_ascii_case(name))
}
