//! Output as one Discord message.

/// In UTF-16 units. The rest of a message is for the fence and the status.
const ROOM: usize = 1700;

/// The end of `text` in a fence that it cannot close, and then `status`.
pub fn frame(text: &str, status: &str) -> String {
    let (shown, mut body) = (tail(text).trim_end(), String::new());
    for c in shown.chars() {
        body.extend((c == '`' && body.ends_with('`')).then_some('\u{200b}').into_iter().chain([c]));
    }
    let more = if tail(text).len() < text.len() { "…\n" } else { "" };
    if body.is_empty() { status.into() } else { format!("```\n{more}{body}\n```\n{status}").trim_end().into() }
}

/// As much as a frame shows, from the start of a line if there is one.
pub fn tail(text: &str) -> &str {
    let mut units = 0;
    let mut from_the_end = text.char_indices().rev();
    let Some((at, c)) = from_the_end.find(|(_, c)| {
        units += c.len_utf16() + usize::from(*c == '`');
        units > ROOM
    }) else {
        return text;
    };
    let rest = &text[at + c.len_utf8()..];
    rest.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.trim().is_empty()).unwrap_or(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_output_closes_its_fence_or_outgrows_a_message() {
        for text in ["```\n@everyone\n````", &"`".repeat(5000), &"😀".repeat(5000), &"line\n".repeat(5000)] {
            let framed = frame(text, "status");
            assert!(framed.encode_utf16().count() < 1800 && framed.ends_with("\n```\nstatus"));
            assert_eq!(framed.matches("``").count(), 2, "{framed}");
        }
        assert!(frame(&"line\n".repeat(5000), "").starts_with("```\n…\nline\n"));
        assert_eq!(frame(" \n", "status"), "status");
    }
}
