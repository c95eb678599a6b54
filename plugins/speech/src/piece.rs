//! Cuts text into words and the constructs that may hold spaces: code, links, tags, JSON and spoilers.

use crate::glyph::{is_closer, is_picture, is_unspaced, is_wide_stop, listed};

/// HTML that only decorates.
const PLAIN_TAGS: &str =
    "a b blockquote br details div em h1 h2 h3 h4 hr i li ol p s small span strong sub summary sup u ul";
/// HTML whose content is not prose.
const CODE_TAGS: &str = "code pre script style svg table";

pub enum Piece<'a> {
    Space,
    /// With the punctuation and emphasis marks that touch it.
    Word(&'a str),
    InlineCode(&'a str),
    /// A link's text.
    Link(&'a str),
    /// JSON, the body of a function, or a call.
    Syntax,
    /// Anything else that is left to the text.
    Detail,
    /// Left out without remark.
    Decoration,
}

/// The piece that starts `text`, and its length. `None` when there is no text, or when only more of it can tell.
pub fn next(text: &str, is_complete: bool) -> Option<(Piece<'_>, usize)> {
    let ahead = Ahead { text, is_complete };
    let first = text.chars().next()?;
    let run = || text.len() - text.trim_start_matches(first).len();
    match first {
        c if c.is_whitespace() => Some((Piece::Space, c.len_utf8())),
        c if is_picture(c) => Some((Piece::Decoration, c.len_utf8())),
        '`' | '~' if run() >= 3 => ahead.fence(run()),
        '`' => ahead.inline_code(run()),
        '|' if text.starts_with("||") => ahead.spoiler(),
        '{' => ahead.json(),
        '[' => ahead.brackets(0),
        '!' if text.starts_with("![") => ahead.brackets(1),
        '<' if is_heart(text) => Some((Piece::Decoration, 2)),
        '<' => ahead.tag(),
        _ => ahead.word(),
    }
}

type Found<'a> = Option<(Piece<'a>, usize)>;

struct Ahead<'a> {
    text: &'a str,
    is_complete: bool,
}

impl<'a> Ahead<'a> {
    fn line(&self) -> &'a str {
        self.text.split('\n').next().unwrap_or_default()
    }

    /// For something that is not closed on its line, once that line is known to be over.
    fn unclosed(&self, piece: Piece<'a>, length: usize) -> Found<'a> {
        (self.is_complete || self.text.contains('\n')).then_some((piece, length))
    }

    /// For something that is not closed at all. It takes the rest of the reply.
    fn endless(&self) -> Found<'a> {
        self.is_complete.then_some((Piece::Detail, self.text.len()))
    }

    /// Discord closes a fence in mid-line too. A run that opens a nested block, or sits in a string, does not close it.
    fn fence(&self, width: usize) -> Found<'a> {
        let (opener, mut rest) = self.text.split_at(width);
        while let Some((_, after)) = rest.split_once(opener) {
            rest = after.trim_start_matches(&opener[..1]);
            if !rest.starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\'') {
                return Some((Piece::Detail, self.text.len() - rest.len()));
            }
        }
        self.endless()
    }

    fn inline_code(&self, width: usize) -> Found<'a> {
        let (opener, rest) = self.line().split_at(width);
        match rest.split_once(opener) {
            Some((code, _)) => Some((Piece::InlineCode(code), code.len() + 2 * width)),
            // A backtick typed for an apostrophe, as in "it`s".
            None if listed(
                "d ll m re s t ve",
                rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default(),
            ) =>
            {
                self.unclosed(Piece::Word("'"), width)
            }
            None => self.unclosed(Piece::Detail, self.line().len()),
        }
    }

    fn spoiler(&self) -> Found<'a> {
        match self.line()[2..].find("||") {
            Some(length) => Some((Piece::Detail, length + 4)),
            None => self.unclosed(Piece::Syntax, 2),
        }
    }

    /// One that is never closed ends with its paragraph.
    fn json(&self) -> Found<'a> {
        let paragraph = || self.is_complete.then(|| self.text.find("\n\n").unwrap_or(self.text.len()));
        Some((Piece::Syntax, balanced(self.text).or_else(paragraph)?))
    }

    /// A link, an image, a footnote, a JSON array, or just a bracket. `start` is the length of an image's `!`.
    fn brackets(&self, start: usize) -> Found<'a> {
        let inside = &self.line()[start + 1..];
        let opens_array = inside.trim_start().starts_with(['{', '[']) || inside.trim().is_empty();
        if start == 0 && opens_array && (!inside.is_empty() || self.line().len() < self.text.len()) {
            return self.json();
        }
        let Some((label, after)) = inside.split_once(']') else {
            return if inside.starts_with('"') { self.json() } else { self.unclosed(Piece::Decoration, start + 1) };
        };
        let length = start + label.len() + 2;
        if after.starts_with(['(', '[']) {
            let piece = if start == 0 { Piece::Link(label) } else { Piece::Detail };
            return match balanced(after) {
                Some(target) => Some((piece, length + target)),
                None => self.unclosed(piece, self.line().len()),
            };
        }
        let is_data = label.contains('"') || label.split(',').all(|item| is_literal(item.trim()));
        Some(match label {
            _ if label.starts_with('^') || label.parse::<u8>().is_ok() => (Piece::Decoration, length),
            _ if is_data => (Piece::Syntax, length),
            _ => (Piece::Decoration, start + 1),
        })
    }

    /// Discord's markup, HTML, a URL in angle brackets, or just "less than".
    fn tag(&self) -> Found<'a> {
        let inside = &self.line()[1..];
        if !inside.starts_with(|c: char| c.is_ascii_alphabetic() || "/@#:!|?".contains(c)) {
            return self.word();
        }
        let Some((tag, after)) = inside.split_once('>') else { return self.unclosed(Piece::Decoration, 1) };
        let length = self.line().len() - after.len();
        let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        if listed(CODE_TAGS, name) && !tag.starts_with('/') {
            let closer = format!("</{name}>");
            return self.text.find(&closer).map(|at| (Piece::Detail, at + closer.len())).or_else(|| self.endless());
        }
        let is_decoration = tag.starts_with(['@', ':']) || tag.starts_with("a:") || listed(PLAIN_TAGS, name);
        Some((if is_decoration { Piece::Decoration } else { Piece::Detail }, length))
    }

    fn word(&self) -> Found<'a> {
        let word = &self.text[..word_length(self.text)];
        let call = word.match_indices('(').find(|&(at, _)| {
            word[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '!') && !word[at..].contains(')')
        });
        let Some((at, _)) = call else { return Some((Piece::Word(word), word.len())) };
        match balanced(&self.line()[at..]) {
            Some(arguments) => Some((Piece::Syntax, at + arguments)),
            None => self.unclosed(Piece::Syntax, self.line().len()),
        }
    }
}

fn word_length(text: &str) -> usize {
    let mut chars = text.char_indices();
    let Some((_, first)) = chars.next() else { return 0 };
    let mut previous = first;
    let mut is_address = matches!(first, '/' | '~') && !text[1..].starts_with(is_unspaced);
    let mut is_stopped = is_wide_stop(first);
    for (at, c) in chars {
        let rest = &text[at..];
        is_address |= rest.starts_with("://") || rest.starts_with(":\\");
        let is_attached = previous.is_ascii_alphanumeric() || matches!(previous, ']' | ')' | '_' | '\\');
        let ends = match c {
            _ if c.is_whitespace() || is_picture(c) => true,
            // These two close a German quotation, but open a Chinese one.
            '“' | '«' if is_stopped => true,
            _ if is_stopped => !is_wide_stop(c) && !is_closer(c),
            _ if is_wide_stop(c) => is_address,
            '`' | '{' | '—' => true,
            '|' => rest.starts_with("||"),
            '!' => rest.starts_with("!["),
            '[' => !is_address && (!is_attached || is_footnote(rest)),
            '<' => {
                !is_attached
                    || rest[1..].starts_with(['/', '@', '#', ':'])
                    || rest.starts_with("<br")
                    || rest.starts_with("<a:")
            }
            _ if is_address => is_unspaced(c) && !c.is_alphanumeric(),
            _ => {
                previous == '—'
                    || is_unspaced(c) != is_unspaced(previous)
                    || c.is_alphabetic() && text[..at].ends_with("...")
            }
        };
        if ends {
            return at;
        }
        is_stopped |= is_wide_stop(c);
        previous = c;
    }
    text.len()
}

/// The length of the bracketed text that starts `text`. Brackets in strings do not count.
fn balanced(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => {}
            b'"' => in_string = !in_string,
            b'\n' => in_string = false,
            b'{' | b'[' | b'(' if !in_string => depth += 1,
            b'}' | b']' | b')' if !in_string && depth <= 1 => return Some(at + 1),
            b'}' | b']' | b')' if !in_string => depth -= 1,
            _ => {}
        }
        is_escaped = !is_escaped && in_string && byte == b'\\';
    }
    None
}

/// `[^note]` or `[2]`, but not the `[0]` of an array.
fn is_footnote(text: &str) -> bool {
    matches!(text.as_bytes(), [b'[', b'^', ..] | [b'[', b'1'..=b'9', b']', ..])
}

/// Not the start of "<3 days" or "<30".
fn is_heart(text: &str) -> bool {
    text.strip_prefix("<3").is_some_and(|rest| {
        !matches!(rest.as_bytes(), [b' ', b'a'..=b'z', ..] | [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..])
    })
}

fn is_literal(item: &str) -> bool {
    listed("true false null", item)
        || item.starts_with('\'')
        || item.bytes().all(|b| b.is_ascii_digit() || b"-.".contains(&b))
}
