//! Chooses where a message ends.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    code::{Kind, Layout},
    text::{URL, pattern, sentence_ends},
};

/// A mention, custom emoji, timestamp or command, whole or running off the end of the window.
static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(?:[@#/]|[at]?:)[^<>\n]{0,120}(?:>|$)|<[at]?$"));
/// A fence-like run and its neighbours. Cut off from them, it would start or end a line and so become a fence.
static FENCE_LIKE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\s>]?[ \t>]*(?:(?:```+|~~~+)\S*[ \t]*\S?|[`~]+$)"));
/// What a cut would spoil, whole or running off the end of the window.
static FRAGILE: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        pattern(&format!("<?(?:{URL}>?|ht(?:t(?:ps?(?::/?/?)?)?)?$|h$)")),
        pattern(r"\[[^\[\]\n]*\]\([^\s()]*\)?|\[[^\[\]\n]{0,120}\]?$"),
        pattern(r"\|\|[^|\n]+\|\||\|\|(?:[^|\s][^|\n]*\|?)?$"),
    ]
});

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Letter,
    Word,
    Sentence,
    Line,
    Paragraph,
}

/// How much a cut at some place would spoil, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    None,
    Formatting,
    Fence,
    Mention,
}

/// A place after `floor` to cut `window`, whose last character is the first that does not fit.
pub fn best_cut(window: &str, floor: usize) -> usize {
    let layout = Layout::of_start(window);
    let harms = harms(window, &layout);
    // A message that is at least half full may end at a better break than the last one.
    let rank = |at: usize| {
        let kind = break_at(window, at, &layout);
        let preferred = (at >= window.len() / 2).then_some(kind);
        (Reverse(harms[at]), kind > Break::Letter, preferred, at)
    };
    // A carriage return and its line feed are one grapheme, but the cut belongs before the line feed.
    let places = window.grapheme_indices(true).map(|(at, grapheme)| at + usize::from(grapheme == "\r\n"));
    let last_char = window.floor_char_boundary(window.len().saturating_sub(1));
    places.filter(|at| *at > floor).max_by_key(|at| rank(*at)).unwrap_or(last_char)
}

fn break_at(window: &str, at: usize, layout: &Layout) -> Break {
    let (before, after) = window.split_at(at);
    let next = after.chars().next().unwrap_or(' ');
    if next == '\n' {
        let kind_at = |at: usize| {
            let index = layout.spans.partition_point(|(span, _)| span.end <= at);
            layout.spans.get(index).map(|(_, kind)| *kind)
        };
        let between_blocks = before.trim_end_matches([' ', '\r']).ends_with('\n')
            || kind_at(at - 1) == Some(Kind::Closer)
            || kind_at(at + 1) == Some(Kind::Opener);
        return if between_blocks && kind_at(at) == Some(Kind::Prose) { Break::Paragraph } else { Break::Line };
    }
    // Within a line the cut goes after the space, so that what would start the next message is in view.
    match before.strip_suffix([' ', '\t', '\u{3000}']) {
        _ if next.is_whitespace() => Break::Letter,
        Some(sentence) if sentence_ends(sentence, ' ') => Break::Sentence,
        Some(_) => Break::Word,
        None if sentence_ends(before, next) => Break::Sentence,
        None if before.ends_with(['，', '、', '；']) => Break::Word,
        None => Break::Letter,
    }
}

/// For each byte of `window`, the harm of a cut before it.
fn harms(window: &str, layout: &Layout) -> Vec<Harm> {
    let mut harms = vec![Harm::None; window.len() + 1];
    let mut protect =
        |range: Range<usize>, harm| harms.iter_mut().take(range.end).skip(range.start + 1).for_each(|at| *at = harm);
    for (span, kind) in &layout.spans {
        match kind {
            Kind::Inline => protect(span.clone(), Harm::Formatting),
            // An opener stays with its first code, or the message would end in an empty block. An info
            // string that fills the message is no such case.
            Kind::Opener => {
                let (info, code) = window[span.end..].split_once('\n').unwrap_or_default();
                if info.len() < window.len() / 2 {
                    protect(span.start..window.len() - code.trim_start().len() + 1, Harm::Formatting);
                }
            }
            _ => {}
        }
    }
    // Past this point it is not known what is code.
    let known = layout.spans.last().map_or(0, |(span, _)| span.end);
    protect(known..window.len(), Harm::Formatting);
    for found in FRAGILE.iter().flat_map(|fragile| fragile.find_iter(window)) {
        protect(found.range(), Harm::Formatting);
    }
    for found in FENCE_LIKE.find_iter(window) {
        protect(found.range(), Harm::Fence);
    }
    for found in MENTION.find_iter(window) {
        protect(found.range(), Harm::Mention);
    }
    harms
}
