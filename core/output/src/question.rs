//! Whether a reply leaves a question open, so that a bare "yes" after it counts as an answer.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    code::{Kind, Layout},
    text::pattern,
};

const QUESTION_MARKS: [char; 10] = ['?', '？', '؟', '\u{37E}', '‽', '⁇', '⁈', '⁉', '❓', '❔'];
/// Stands in for code or a quotation within a sentence.
const WORD: &str = " x";

static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""[^"\n]*"|“[^”\n]*”|„[^“\n]*“|«[^»\n]*»|‘[^’\n]*’|「[^」\n]*」|(?:^|\s)'[^'\n]*'"#));
/// What may trail a question: mentions, emoji by name, smileys, and a remark such as "(y/n)".
static ASIDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(?:[@#][!&]?|a?:\w+:)\d+>|:\w+:|\s[:;]-?[DPp3]\b|\([^()?？\n]*\)"));
static LIST_ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*•]|\d{1,2}[.)]|[a-zA-Z]\))\s"));

/// Whether `reply` ends by asking something, outside code and quotes. A list of choices may follow the question.
pub fn asks_question(reply: &str) -> bool {
    let spans = Layout::of(reply).spans.into_iter();
    let prose: String = spans
        .map(|(span, kind)| match kind {
            Kind::Prose => &reply[span],
            Kind::Inline => WORD,
            Kind::Opener | Kind::Block | Kind::Closer => "",
        })
        .collect();
    // `>>> ` quotes all the rest of a message.
    let lines = prose.lines().map(str::trim).take_while(|line| !line.starts_with(">>> "));
    lines.filter(|line| !line.starts_with("> ")).filter_map(ends_in_question).last().unwrap_or(false)
}

/// Nothing for a line that leaves the matter as it was.
fn ends_in_question(line: &str) -> Option<bool> {
    let unquoted = QUOTATION.replace_all(line, WORD);
    let bare = ASIDE.replace_all(&unquoted, "");
    let last = bare.chars().rfind(|c| c.is_alphanumeric() || QUESTION_MARKS.contains(c))?;
    let asks = !last.is_alphanumeric();
    (asks || !LIST_ITEM.is_match(line)).then_some(asks)
}
