//! Shapes one segment of a reply. Edits are worked out on the whole text so far, and the part that has become
//! settled since the last segment is released, so the result does not depend on where the reply was cut.

use std::ops::Range;

use greenroom_plugin::{Segment, Shaped};

use crate::{Settings, cast::Cast, code::Code, mention, name, the_user, turns};

pub struct Edit {
    pub range: Range<usize>,
    pub with: String,
}

pub fn shape(settings: &Settings, cast: &Cast, segment: Segment) -> Shaped {
    let from = settled(&segment.before, &Code::find(&segment.before), cast);
    let whole = segment.before + &segment.text;
    let code = Code::find(&whole);
    let to = if segment.last { whole.trim_end().len() } else { settled(&whole, &code, cast) };

    let turns = turns::find(&whole, &code, cast, settings.end_at_other_speaker);
    let end = turns.other_speaker.filter(|&at| at < to);
    let to = end.map_or(to, |at| whole[..at].trim_end().len());

    let mut edits: Vec<Edit> = turns.labels.into_iter().map(|range| Edit { range, with: String::new() }).collect();
    let is_due = |edit: &Edit| edit.range.end > from && !code.contains(edit.range.start);
    if settings.mentions {
        edits.extend(mention::edits(&whole, cast).filter(is_due));
    }
    if settings.name_the_user {
        edits.extend(the_user::edits(&whole, from, cast.speaker().name()).filter(is_due));
    }
    Shaped { text: apply(&whole, from..to, edits), end: end.is_some() }
}

/// How much of `text` no later segment can change the reading of.
fn settled(text: &str, code: &Code, cast: &Cast) -> usize {
    let line_start = text.rfind('\n').map_or(0, |at| at + 1).max(turns::opening(text, cast).body);
    let label = (line_start, text[line_start..].trim_start_matches([' ', '#', '*', '_', '[', '<']));
    let mentions = text.match_indices('@').map(|(at, _)| (at, &text[at + 1..]));
    // A segment may end inside a name such as "Dr. Who", or between a name and its tag.
    let is_part_of_name = |tail: &str| cast.spellings().any(|name| name::strip(name, tail).is_some());
    let unfinished = [label].into_iter().chain(mentions).find(|(_, tail)| is_part_of_name(tail)).map(|(at, _)| at);
    let title = turns::is_title(&text[line_start..], cast).then_some(line_start);
    let held = [unfinished, title, code.undecided, the_user::undecided(text)].into_iter().flatten().min();
    text[..held.unwrap_or(text.len())].trim_end().len()
}

fn apply(text: &str, window: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_unstable_by_key(|edit| edit.range.start);
    let mut shaped = String::new();
    let mut at = window.start;
    for Edit { range, with } in edits.iter().take_while(|edit| edit.range.start < window.end) {
        if range.start >= at {
            shaped.extend([&text[at..range.start], with]);
        }
        // A label's removal takes in the whitespace after it, which may be in the next segment.
        if range.start >= at || with.is_empty() {
            at = at.max(range.end);
        }
    }
    shaped + text.get(at..window.end).unwrap_or_default()
}
