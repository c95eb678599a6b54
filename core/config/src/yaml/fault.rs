//! Why a text is not usable YAML, in words that say what to do about it.

use super::Span;
use crate::limits;

pub struct Fault {
    pub span: Span,
    pub message: String,
    pub remedy: &'static str,
}

impl Fault {
    pub(super) fn nesting(span: Span) -> Self {
        let message = format!("the nesting is over the limit of {} levels", limits::NESTING);
        Self { span, message, remedy: "flatten it, and make sure that no alias is inside its own anchor" }
    }

    pub(super) fn expansion(span: Span) -> Self {
        let (values, size) = (limits::VALUES, limits::EXPANDED_BYTES / limits::MIB);
        let message = format!("the file is over the limit on alias expansion: {values} values or {size} MiB of text");
        Self { span, message, remedy: "use fewer aliases of aliases, and move what bots share into `defaults`" }
    }

    /// `cause` is the parser's own account, of a fault that it met at `span`.
    pub(super) fn syntax(text: &str, span: Span, cause: &str) -> Self {
        if cause.contains("repetition limit") {
            return Self::expansion(span);
        }
        let line = text.lines().nth(span.line.saturating_sub(1)).unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start().len()];
        let has = |words| cause.contains(words);
        let remedy = if indent.contains(|c| c != ' ') {
            "indent with ordinary spaces: YAML takes no tabs or non-breaking spaces"
        } else if line.starts_with("```") {
            "remove the Markdown fence, here and at the end"
        } else if text.lines().take(span.line).skip(span.line.saturating_sub(2)).any(|line| line.contains(":\u{a0}")) {
            "a colon here or just above is followed by a non-breaking space: type an ordinary one"
        } else if has("unknown anchor") {
            "declare it with `&name` above its first use; if this is text, put it in quotes"
        } else if has("scanning an alias") || has("scanning an anchor") || has("cannot start any token") {
            "put a value in quotes if it starts with a sign such as `*`, `&`, `@` or `%`"
        } else if has("escape") || has("hexdecimal") {
            "use single quotes around text that has a backslash"
        } else if has("quoted scalar") {
            "close the quote"
        } else if has("flow") {
            "close the bracket, and put a comma between items"
        } else if has("mapping values") {
            "put text that has `: ` in quotes, or line this key up with its neighbours"
        } else if has("expected ':'") {
            "write each line as `key: value`, with a space after the colon"
        } else if has("control characters") {
            "remove the invisible character"
        } else {
            "line this up with its neighbours, and check the quotes here and on the line above"
        };
        Self { span, message: format!("this is not valid YAML: {cause}"), remedy }
    }
}
