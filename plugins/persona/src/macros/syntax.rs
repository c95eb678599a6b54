//! Splits text into plain runs and macros. Each function makes one pass, and what does not parse stays text.

use std::ops::Range;

/// Macros that may enclose their last argument, as in `{{if a}}…{{/if}}`, with how many others they then have.
const SCOPED: [(&str, usize); 9] = [
    ("if", 1),
    ("trim", 0),
    ("//", 0),
    ("comment", 0),
    ("reverse", 0),
    ("setvar", 1),
    ("addvar", 1),
    ("setglobalvar", 1),
    ("addglobalvar", 1),
];

pub enum Piece<'a> {
    Text(&'a str),
    Macro(Macro<'a>),
}

pub struct Macro<'a> {
    /// All that is between the braces.
    pub inside: &'a str,
    /// In lower case. Empty if it has none.
    pub name: String,
    /// What follows the name and its separator, not yet expanded.
    pub rest: &'a str,
    /// What stands between it and its closing tag.
    pub body: Option<&'a str>,
    /// The flag `#`: the body is not trimmed.
    pub keeps_space: bool,
    /// It is a closing tag. Among the pieces, that is one which closes nothing.
    pub closes: bool,
}

pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let spans = outermost(text);
    let macros: Vec<Macro> = spans.iter().map(|span| Macro::read(&text[span.start + 2..span.end - 2])).collect();
    let closers = closers(&macros);
    let (mut pieces, mut at) = (Vec::new(), 0);
    for ((mut found, span), closer) in macros.into_iter().zip(&spans).zip(closers) {
        if span.start < at {
            continue;
        }
        pieces.push(Piece::Text(&text[at..span.start]));
        found.body = closer.map(|closer| &text[span.end..spans[closer].start]);
        at = closer.map_or(span.end, |closer| spans[closer].end);
        pieces.push(Piece::Macro(found));
    }
    pieces.push(Piece::Text(&text[at..]));
    pieces
}

/// Splits at each `separator` that is in no inner macro and has no backslash before it.
pub fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut inner = outermost(text).into_iter().peekable();
    let (mut parts, mut from) = (Vec::new(), 0);
    for (at, _) in text.match_indices(separator) {
        while inner.next_if(|span| span.end <= at).is_some() {}
        if inner.peek().is_none_or(|span| at < span.start) && !text[..at].ends_with('\\') {
            parts.push(text[from..at].trim());
            from = at + separator.len();
        }
    }
    parts.push(text[from..].trim());
    parts
}

/// What comes before and after a body's own `{{else}}`.
pub fn branches(body: &str) -> (&str, &str) {
    let otherwise = pieces(body).into_iter().find_map(|piece| match piece {
        Piece::Macro(found) if found.name == "else" => Some(found.inside),
        _ => None,
    });
    otherwise.map_or((body, ""), |inside| {
        let start = offset(inside, body);
        (&body[..start - 2], &body[start + inside.len() + 2..])
    })
}

/// Where `part`, a slice of `whole`, starts in it.
pub fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr())
}

/// Trims a body, and takes its first line's indent off every line.
pub fn dedent(body: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let first = body.lines().find(|line| !line.trim().is_empty()).map_or(0, indent);
    let lines: Vec<&str> = body.lines().map(|line| &line[indent(line).min(first)..]).collect();
    lines.join("\n").trim().to_owned()
}

impl<'a> Macro<'a> {
    pub fn read(inside: &'a str) -> Self {
        let text = inside.trim();
        let (keeps_space, text) = flag(text, '#');
        let (closes, text) = if text.starts_with("//") && text != "///" { (false, text) } else { flag(text, '/') };
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = if text.starts_with("//") { 2 } else { text.find(|c| !is_letter(c)).unwrap_or(text.len()) };
        let (name, rest) = text.split_at(length);
        let is_whole = name == "//" || rest.is_empty() || rest.starts_with(|c: char| c == ':' || c.is_whitespace());
        let rest = rest.trim_start();
        let rest = rest.strip_prefix("::").or_else(|| rest.strip_prefix(':')).unwrap_or(rest).trim_start();
        let (name, rest) = match text.split_at_checked(5) {
            Some((old, zone)) if old.eq_ignore_ascii_case("time_") => ("time", zone),
            _ => (if is_whole { name } else { "" }, rest),
        };
        Self { inside, name: name.to_ascii_lowercase(), rest, body: None, keeps_space, closes }
    }

    /// Its first argument, and all that follows that.
    pub fn pair(&self) -> (&'a str, &'a str) {
        match split(self.rest, "::")[..] {
            [first, second, ..] => (first, &self.rest[offset(second, self.rest)..]),
            _ => (self.rest, ""),
        }
    }

    fn arguments(&self) -> usize {
        if self.rest.is_empty() { 0 } else { split(self.rest, "::").len() }
    }
}

fn flag(text: &str, flag: char) -> (bool, &str) {
    text.strip_prefix(flag).map_or((false, text), |rest| (true, rest.trim_start()))
}

/// The macros that are in no other, with their braces.
fn outermost(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut open, mut at) = (Vec::<Range<usize>>::new(), Vec::new(), 0);
    while let Some(rest) = text.as_bytes().get(at..) {
        at += match rest {
            // The first of three braces is text.
            [b'{', b'{', third, ..] if *third != b'{' => {
                open.push(at);
                2
            }
            [b'}', b'}', ..] => {
                if let Some(start) = open.pop() {
                    while spans.pop_if(|inner| inner.start > start).is_some() {}
                    spans.push(start..at + 2);
                }
                2
            }
            _ => 1,
        };
    }
    spans
}

/// For each macro, the index of the tag that closes it.
fn closers(macros: &[Macro]) -> Vec<Option<usize>> {
    let (mut closers, mut open) = (vec![None; macros.len()], SCOPED.map(|_| Vec::new()));
    for (index, found) in macros.iter().enumerate() {
        let Some(kind) = SCOPED.iter().position(|(name, _)| *name == found.name) else { continue };
        if !found.closes {
            open[kind].extend((found.arguments() == SCOPED[kind].1).then_some(index));
        } else if let Some(opener) = open[kind].pop() {
            closers[opener] = Some(index);
        }
    }
    closers
}
