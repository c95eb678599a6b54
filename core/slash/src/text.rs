//! An answer's text: others' words made inert, and the whole cut into messages.

use greenroom_domain::TextReply;
use greenroom_output::{Redactor, cut, units};

/// Ends each message of an answer but the last.
pub const CONTINUED: &str = "\n-# continued";
const CUT_SHORT: &str = "\n-# The rest is left out. The dashboard shows all of it.";
const MOST_PAGES: usize = 4;
/// Of Discord's 2,000. The rest is for a closing fence, a last line, and what the guard adds.
const PAGE: usize = 1850;
const FENCE: &str = "```";

/// One line that has no effect as markdown or as a mention. It must not begin a line.
pub fn plain(masked: &str, most: usize) -> String {
    let line = cut(&masked.split_whitespace().collect::<Vec<_>>().join(" "), most);
    line.chars().flat_map(|c| "\\*_~|`[<".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A block of code, which nothing in it can close.
pub fn block(masked: &str) -> String {
    let inert = if masked.contains(FENCE) { masked.replace('`', "`\u{200b}") } else { masked.into() };
    format!("{FENCE}\n{}\n{FENCE}", inert.trim_end())
}

/// One to four messages. A block of code that is cut is closed, and opened again.
pub fn pages(redactor: &Redactor, answer: &str) -> Vec<TextReply> {
    let (guarded, mut pages) = (redactor.reply(answer), Vec::new());
    let (mut page, mut in_block) = (String::new(), false);
    for line in guarded.as_str().split_inclusive('\n').flat_map(pieces) {
        let is_fence = line.trim_end() == FENCE;
        if units(&page) + units(line) > PAGE && !(is_fence && in_block) {
            let is_last = pages.len() + 1 == MOST_PAGES;
            let closer = if in_block { "\n```" } else { "" };
            pages.push(format!("{}{closer}{}", page.trim_end(), if is_last { CUT_SHORT } else { CONTINUED }));
            page = if in_block { format!("{FENCE}\n") } else { String::new() };
            if is_last {
                break;
            }
        }
        page += line;
        in_block ^= is_fence;
    }
    pages.extend((pages.len() < MOST_PAGES).then_some(page));
    pages.iter().map(|page| redactor.reply(page)).collect()
}

/// A line in parts that each fit a page, cut after a space where there is one.
fn pieces(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let room = line.floor_char_boundary(PAGE / 2);
        let end = if room == line.len() { room } else { line[..room].rfind(' ').map_or(room, |space| space + 1) };
        let (piece, rest) = line.split_at(end);
        line = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Secret;

    use super::*;

    fn texts(answer: &str) -> Vec<String> {
        let redactor = Redactor::new(&[Secret::new("a-long-secret-value")]);
        pages(&redactor, answer).iter().map(|page| page.as_str().into()).collect()
    }

    #[test]
    fn others_words_have_no_effect() {
        assert_eq!(plain("[a](b) <@1>\n# `c`", 99), r"\[a](b) \<@1> # \`c\`");
        assert_eq!(block("a\n```\nb").matches(FENCE).count(), 2);
    }

    #[test]
    fn a_long_block_loses_nothing_and_stays_a_block() {
        for filler in ["word ", "line\n", "😀", "x"] {
            let body = filler.repeat(4000 / filler.len());
            let pages = texts(&format!("Head\n{}", block(&body)));
            assert!(pages.len() > 1);
            assert!(pages.iter().all(|page| units(page) <= 2000 && page.matches(FENCE).count() == 2), "{pages:?}");
            assert_eq!(pages.concat().matches(filler.trim()).count(), 4000 / filler.len());
            assert_eq!(pages.iter().filter(|page| page.ends_with(CONTINUED)).count(), pages.len() - 1);
        }
    }

    #[test]
    fn an_endless_answer_is_cut_and_says_so() {
        let pages = texts(&"@everyone a-long-secret-value\n".repeat(2000));
        assert_eq!(pages.len(), MOST_PAGES);
        assert!(pages[MOST_PAGES - 1].ends_with(CUT_SHORT));
        assert!(pages.iter().all(|page| units(page) <= 2000 && !page.contains("@everyone") && !page.contains("long")));
    }
}
