//! What the start of a line says about it. Nothing here looks past the first sentence, which may be all there is yet.

use crate::glyph::{is_wide_stop, listed};

pub enum Line<'a> {
    /// A table row, indented code, a shell prompt or a part of a stack trace.
    Technical,
    /// What follows the marks of a quotation, heading or list item.
    Prose { text: &'a str, is_item: bool, is_heading: bool },
}

/// `in_list` makes an indented line the continuation of an item, not code.
pub fn classify(line: &str, in_list: bool) -> Line<'_> {
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    let (mut text, mut is_item, mut is_heading) = (line.trim_start(), false, false);
    loop {
        if let Some(rest) =
            text.strip_prefix('>').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit() || c == '='))
        {
            text = rest.trim_start();
            continue;
        }
        let Some((mark, rest)) = text.split_once([' ', '\t']) else { break };
        if mark == "-#" || !mark.is_empty() && mark.chars().all(|c| c == '#') {
            is_heading = true;
        } else if listed("- * + • – [x] [ ]", mark) || is_item_number(mark) && !rest.trim().is_empty() {
            is_item = true;
        } else {
            break;
        }
        text = rest.trim_start();
    }
    let is_fence = text.starts_with("```") || text.starts_with("~~~");
    if !is_fence && !text.is_empty() && (is_indented && !is_item && !in_list || is_machine_output(text)) {
        Line::Technical
    } else {
        Line::Prose { text, is_item, is_heading }
    }
}

/// `1.` or `12)`. Alone on a line it is a number, so a line that ends there so far has to wait.
pub fn is_item_number(mark: &str) -> bool {
    mark.strip_suffix(['.', ')']).is_some_and(|n| (1..=2).contains(&n.len()) && n.bytes().all(|b| b.is_ascii_digit()))
}

fn is_machine_output(text: &str) -> bool {
    const OPENINGS: [&str; 7] =
        ["Traceback (most", "File \"", "thread '", "stack backtrace:", "Exception in thread", "#!/", "// "];
    let mut words = text.split(is_wide_stop).next().unwrap_or_default().split([' ', '\t', '\r']);
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_exception = ["Error:", "Exception:"]
        .iter()
        .any(|kind| first.strip_suffix(kind).is_some_and(|name| name.ends_with(char::is_alphabetic)));
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        || is_exception
        || first.starts_with('|') && !first.starts_with("||")
        || first == "$" && second.starts_with(|c: char| !c.is_ascii_digit())
        || first == "at" && second.contains('.') && second.contains('(')
}
