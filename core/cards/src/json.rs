//! JSON as browsers and editors write it.

use greenroom_domain::decode_text;
use serde_json::Value;

/// The most that a card's JSON, a lorebook or a packed picture may take.
pub const MAX_BYTES: usize = 32 << 20;

pub fn parse(bytes: &[u8]) -> Result<Value, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("is over the limit of {} MiB of JSON", MAX_BYTES >> 20));
    }
    let text = decode_text(bytes);
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
        .map_err(|error| format!("is not valid JSON: {error}"))
}

/// JavaScript writes half an emoji as an escape that Rust refuses. The replacement is as long, so that errors keep
/// their columns.
fn without_lone_surrogates(mut text: String) -> String {
    let unit = |text: &str, at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(rest) = text.as_bytes().get(at..) {
        let Some(ahead) = rest.iter().position(|&byte| byte == b'\\') else { break };
        at += ahead;
        match (unit(&text, at), unit(&text, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 10,
            (Some(0xd800..0xe000), _) => text.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    text
}
