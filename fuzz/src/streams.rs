//! The rules of a stream decoder: cuts do not matter, an error comes last, usage comes once, and the end is final.

use greenroom_domain::ports::ModelEvent;

use crate::{
    decode::{Decoded, Decoder, Dialect, Failure, MAX_FRAME_BYTES},
    input,
};

#[rustfmt::skip]
const FRAMING: &[&str] = &[
    "data: ", "\n\n", "\r\n", "event: error\n", "error: ", ": ping\n", "\u{feff}", "data: [DONE]\n\n", "null",
    "18446744073709551615", r"\ud83c", r#"{"error":{"message":"x"}}"#, "\"}}\n\n", "}}\n\n",
];

const OPENAI: &[&str] = &[
    r#"data: {"choices":[{"delta":{"content":""#,
    "\"}}]}\n\n",
    "data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"é\"}}]}\n\n",
    "data: {\"choices\":[{\"delta\":{\"reasoning\":\"r\",\"content\":[{\"type\":\"text\",\"text\":\"a\"}]}}]}\n\n",
    r#"data: {"choices":[{"delta":{},"finish_reason":"#,
    "\"stop\"}]}\n\n",
    "\"length\"}]}\n\n",
    "\"content_filter\"}]}\n\n",
    r#"data: {"usage":{"prompt_tokens":1,"completion_tokens":"#,
    r#"{"choices":[{"message":{"content":"a"}}]}"#,
];

const ANTHROPIC: &[&str] = &[
    r#"data: {"type":"content_block_delta","delta":{"type":"text_delta","text":""#,
    r#"data: {"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":""#,
    r#"data: {"type":"content_block_start","content_block":{"type":"text","text":""#,
    "data: {\"type\":\"message_start\",\"message\":{\"usage\":{\"cache_read_input_tokens\":1}}}\n\n",
    r#"data: {"type":"message_delta","usage":{"output_tokens":1,"input_tokens":"#,
    r#"data: {"type":"message_delta","delta":{"stop_reason":""#,
    "max_tokens",
    "refusal",
    "model_context_window_exceeded",
    "event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n",
    r#"{"content":[{"type":"thinking"},{"type":"text","text":"a"}]}"#,
];

pub fn check_openai(data: &[u8]) {
    check(Dialect::OpenAi, OPENAI, data);
}

pub fn check_anthropic(data: &[u8]) {
    check(Dialect::Anthropic, ANTHROPIC, data);
}

fn check(dialect: Dialect, scraps: &[&str], data: &[u8]) {
    let Some((sizes, data)) = data.split_first_chunk() else { return };
    let expanded = input::text(data, &[FRAMING, scraps].concat());
    // The bytes as they are too, since they need not be UTF-8.
    for body in [data, expanded.as_bytes()] {
        let events = decode(dialect, [body]);
        assert_eq!(decode(dialect, input::cut(body, *sizes)), events);
        assert!(events.iter().rev().skip(1).all(Result::is_ok), "an error is the last event");
        assert!(events.iter().filter(|event| matches!(event, Ok(ModelEvent::Usage { .. }))).count() <= 1);
        assert!(body.len() >= MAX_FRAME_BYTES / 3 || !events.contains(&Err(Failure::Oversized)));
    }
}

fn decode<'a>(dialect: Dialect, pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Decoded> {
    let mut decoder = Decoder::new(dialect);
    let mut events: Vec<_> = pieces.into_iter().flat_map(|piece| decoder.push(piece)).collect();
    events.extend(decoder.close());
    assert!(decoder.is_over() && decoder.push(b"data: {}\n\n").is_empty() && decoder.close().is_empty());
    events
}
