//! Makes short inputs go far: one byte can stand for a whole tag or event, and two for a long run.

const REPEAT: u8 = 0xFF;
const MAX_BYTES: usize = 12 * 1024;

pub const SECRET: &str = "canary-0451-zq";

/// Pieces of the markup that cleanup and the splitter know.
#[rustfmt::skip]
pub const MARKUP: &[&str] = &[
    "<think>", "</think>", "<thi", "nk>", "[THINK]", "[/THINK]", "◁think▷", "<|", "|>", "<|im_end|>", "<|im_start|>",
    "<｜end▁of▁sentence｜>", "<|start|>", "<|end|>", "<|channel|>", "<|message|>", "user", "assistant", "system",
    "final", "analysis", "<tool_call>", "</tool_call>", "to=functions.x", "[TOOL_CALLS]", "{\"tool_calls\":",
    "{\"name\":\"x\",\"arguments\":", "<function=", "```", "\n```\n", "\n```rust\n", "````", "~~~", "\n> ", "\r\n",
    "\n\n", "    ", ". ", "。", "语", "word ", "NO_REPLY", "(empty)", "@everyone", "<@&1>", "<@12>", "<:e:1>",
    "https://e.com/", "[a](", "||", "👨‍👩‍👧", "🇩", "\u{200B}", "\u{301}", "\u{3000}", "canary-", "0451-zq", SECRET,
    "sk-", "a1B2a1B2a1B2a1B2a1B2",
];

/// Valid UTF-8 stands for itself. `REPEAT` repeats the last piece by the next byte, and any other byte is a scrap.
pub fn text(mut data: &[u8], scraps: &[&str]) -> String {
    let (mut text, mut last) = (String::new(), String::new());
    while let [first, rest @ ..] = data
        && text.len() < MAX_BYTES
    {
        if let (REPEAT, [times, rest @ ..]) = (*first, rest) {
            let times = usize::from(*times).pow(2) / 16;
            text += &last.repeat(times.min(MAX_BYTES / 2 / last.len().max(1)));
            data = rest;
            continue;
        }
        let character = data[..data.len().min(4)].utf8_chunks().next().and_then(|it| it.valid().chars().next());
        last = character.map_or_else(|| scraps[usize::from(*first) % scraps.len()].into(), String::from);
        text += &last;
        data = &data[character.map_or(1, char::len_utf8)..];
    }
    text
}

/// Cuts `items` into pieces whose lengths go round `sizes`.
pub fn cut<T>(mut items: &[T], sizes: [u8; 3]) -> impl Iterator<Item = &[T]> {
    let lengths = sizes.into_iter().cycle().map(|size| usize::from(size) + 1);
    lengths.map_while(move |length| items.split_off(..length.min(items.len())).filter(|piece| !piece.is_empty()))
}
