//! Every message of a split reply is within Discord's limit and not blank, and nothing visible is lost.
#![no_main]

use std::sync::LazyLock;

use greenroom_fuzz::input::{self, MARKUP};
use greenroom_output::{Redactor, split};

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let reply = REDACTOR.reply(&input::text(data, MARKUP));
    let (text, contents) = (reply.as_str(), split(&reply));
    let messages: Vec<_> = contents.iter().map(|content| content.text.as_str()).collect();
    for message in &messages {
        assert!(message.encode_utf16().count() <= 2000 && !message.trim().is_empty(), "{text:?}");
    }
    let sent = messages.concat();
    if text.contains("```") || text.contains("~~~") {
        // Messages may add fences, so the text is a subsequence of them.
        let mut sent = visible(&sent);
        assert!(visible(text).all(|c| sent.any(|other| other == c)), "{text:?}");
    } else {
        assert!(visible(text).eq(visible(&sent)), "{text:?}");
    }
});

/// Characters that surely show. Hangul's fillers count as letters, and do not.
fn visible(text: &str) -> impl Iterator<Item = char> {
    const FILLERS: [char; 4] = ['\u{115F}', '\u{1160}', '\u{3164}', '\u{FFA0}'];
    let is_emoji = |c: &char| ('\u{1F000}'..='\u{1FAFF}').contains(c);
    text.chars().filter(move |c| (c.is_alphanumeric() || c.is_ascii_graphic() || is_emoji(c)) && !FILLERS.contains(c))
}
