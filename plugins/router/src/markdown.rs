//! Separates what an author says from what they quote, paste or link, as Discord's Markdown does.
//! That is not CommonMark: a quote needs its space and ends with its line, and a fence can open anywhere.

pub enum Piece<'a> {
    Prose(&'a str),
    User(u64),
    Role(u64),
    CustomEmoji,
    /// Code, a URL, a channel, a timestamp or a command: content that addresses nobody.
    Opaque,
    Blockquote,
}

/// Gives `emit` the pieces of `text` in order, in linear time.
pub fn scan<'a>(text: &'a str, emit: &mut dyn FnMut(Piece<'a>)) {
    let bytes = text.as_bytes();
    let (mut prose_start, mut at) = (0, 0);
    let mut only_indent = true;
    // Every cut is beside an ASCII byte, and so on a character boundary.
    while let Some(&byte) = bytes.get(at) {
        let found = match byte {
            b'\\' if bytes.get(at + 1).is_some_and(u8::is_ascii_punctuation) => {
                Some((2, Piece::Prose(&text[at + 1..at + 2])))
            }
            b'>' if only_indent => blockquote(&text[at..]).map(|len| (len, Piece::Blockquote)),
            b'`' => code(&text[at..]).map(|len| (len, Piece::Opaque)),
            b'<' => tag(&text[at..]),
            b']' => link_target(&bytes[at..]).map(|len| (len, Piece::Prose("]"))),
            _ if byte.is_ascii_alphabetic() && (at == prose_start || !bytes[at - 1].is_ascii_alphabetic()) => {
                url(&text[at..]).map(|len| (len, Piece::Opaque))
            }
            _ => None,
        };
        only_indent = byte == b'\n' || (only_indent && byte == b' ');
        let Some((len, piece)) = found else {
            at += 1;
            continue;
        };
        emit(Piece::Prose(&text[prose_start..at]));
        emit(piece);
        at += len;
        prose_start = at;
    }
    emit(Piece::Prose(&text[prose_start..]));
}

fn blockquote(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'>', b'>', b'>', b' ' | b'\n' | b'\r', ..] => Some(text.len()),
        [b'>', b' ', ..] => Some(text.find('\n').unwrap_or(text.len())),
        _ => None,
    }
}

/// A search fails only when no such delimiter is left, so failures cannot add up.
fn code(text: &str) -> Option<usize> {
    let width = text.bytes().take(3).take_while(|byte| *byte == b'`').count();
    let opening = if width == 3 { text.len() - text.trim_start_matches('`').len() } else { width };
    let Some(body) = text[opening..].find(&text[..width]) else {
        return (opening > 3).then_some(opening);
    };
    Some(text.len() - text[opening + body..].trim_start_matches('`').len())
}

fn tag(text: &str) -> Option<(usize, Piece<'_>)> {
    let end = 1 + text.bytes().skip(1).position(|byte| matches!(byte, b'>' | b'<' | b'\n'))?;
    let inner = text[1..=end].strip_suffix('>')?;
    let id = |digits: &str| digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+'));
    let last_id = || inner.rsplit(':').next().and_then(id);
    let piece = match inner.as_bytes() {
        [b'@', b'&', ..] => Piece::Role(id(&inner[2..])?),
        [b'@', b'!', ..] => Piece::User(id(&inner[2..])?),
        [b'@', ..] => Piece::User(id(&inner[1..])?),
        [b':', ..] | [b'a', b':', ..] => last_id().map(|_| Piece::CustomEmoji)?,
        [b'/', ..] => last_id().map(|_| Piece::Opaque)?,
        [b'#', b'0'..=b'9', ..] | [b't', b':', b'0'..=b'9', ..] => Piece::Opaque,
        _ => url(inner).map(|_| Piece::Opaque)?,
    };
    Some((end + 1, piece))
}

/// The `](target "title")` of a masked link.
fn link_target(bytes: &[u8]) -> Option<usize> {
    let mut depth = 1_usize;
    for (index, byte) in bytes.strip_prefix(b"](")?.iter().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(index + 3),
            b')' => depth -= 1,
            b']' | b'\n' => break,
            _ => {}
        }
    }
    None
}

fn url(text: &str) -> Option<usize> {
    let (scheme, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let is_url = rest.starts_with("://") || (scheme.eq_ignore_ascii_case("www") && rest.starts_with('.'));
    if !is_url {
        return None;
    }
    let end = text.find(|c: char| c.is_whitespace() || c == '<').unwrap_or(text.len());
    // Punctuation at its end belongs to the sentence.
    Some(text[..end].trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '"']).len())
}
