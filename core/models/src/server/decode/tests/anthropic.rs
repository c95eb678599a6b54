//! The events of the Messages API.

use greenroom_domain::ports::ModelEvent;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

use super::{USED, WORKING, check_any_cut, check_body, cut, decode, reported, seeded, text};
use crate::server::decode::{Decoded, Dialect::Anthropic, Failure};

const START: &str = concat!(
    "event: message_start\n",
    r#"data: {"type":"message_start","message":{"content":[],"stop_reason":null,"usage":"#,
    r#"{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":4,"output_tokens":1}}}"#,
    "\n\n",
);
const PING: &str = "event: ping\ndata: {\"type\": \"ping\"}\n\n";
const STOP: &str = "event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n";
const OVERLOADED: &str = r#"{"error":{"message":"Overloaded","type":"overloaded_error"},"type":"error"}"#;

#[track_caller]
fn check(parts: &[&str], expected: &[Decoded]) {
    check_body(Anthropic, &parts.concat(), expected);
}

fn event(name: &str, mut fields: Value) -> String {
    fields["type"] = json!(name);
    format!("event: {name}\ndata: {fields}\n\n")
}

fn block(block: Value) -> String {
    event("content_block_start", json!({ "index": 0, "content_block": block }))
}

fn delta(kind: &str, field: &str, value: &str) -> String {
    event("content_block_delta", json!({ "index": 0, "delta": { "type": kind, field: value } }))
}

fn says(text: &str) -> String {
    delta("text_delta", "text", text)
}

fn finish(reason: &str) -> String {
    let usage = json!({ "input_tokens": null, "output_tokens": 2 });
    event("message_delta", json!({ "delta": { "stop_reason": reason }, "usage": usage }))
}

#[test]
fn a_stream_gives_its_text_and_then_its_usage_with_the_cache_counted() {
    let (open, close) = (block(json!({ "type": "text", "text": "" })), event("content_block_stop", json!({})));
    let parts = [START, &open, PING, &says("Grüße "), &says("🎭"), &close, &finish("end_turn"), STOP, &says("late")];
    check(&parts, &[text("Grüße "), text("🎭"), USED]);
}

#[test]
fn a_later_count_replaces_an_earlier_one_and_none_overflows() {
    for (input_tokens, prompt_tokens) in [(10, 16), (u64::MAX, u64::MAX)] {
        let recount = finish("end_turn").replace("null", &input_tokens.to_string());
        check(&[START, &recount, STOP], &[Ok(ModelEvent::Usage { prompt_tokens, reply_tokens: 2 })]);
    }
}

#[test]
fn pings_and_unknown_events_are_not_progress() {
    let unknown = event("weather", json!({ "delta": { "type": "text_delta", "text": "rain" } }));
    check(&[PING, START, PING, &unknown, &says(""), &delta("thinking_delta", "thinking", ""), STOP], &[]);
}

#[test]
fn thinking_is_work_and_never_text() {
    for work in [
        block(json!({ "type": "thinking", "thinking": "" })),
        block(json!({ "type": "redacted_thinking", "data": "x" })),
        delta("thinking_delta", "thinking", "hm"),
        delta("signature_delta", "signature", "x"),
        delta("input_json_delta", "partial_json", "{"),
    ] {
        check(&[START, &work, &says("a"), STOP], &[WORKING, text("a")]);
    }
}

#[test]
fn the_stop_reason_decides_the_ending() {
    for reason in ["end_turn", "stop_sequence", "max_tokens", "model_context_window_exceeded", "something_new"] {
        check(&[START, &says("a"), &finish(reason)], &[text("a"), USED]);
    }
    check(&[START, &says("a"), &finish("refusal"), STOP], &[text("a"), USED, Err(Failure::Filtered)]);
    check(&[START, &finish("max_tokens"), STOP], &[USED, Err(Failure::NoRoomForText)]);
    check(&[START, &finish("model_context_window_exceeded"), STOP], &[USED, Err(Failure::WindowFull)]);
}

#[test]
fn a_stream_that_just_stops_fails_and_claims_no_usage() {
    check(&[START, PING], &[Err(Failure::HungUp)]);
    check(&[START, &says("a"), "data: [DONE]\n\n"], &[text("a"), Err(Failure::CutOff)]);
}

#[test]
fn an_error_inside_a_stream_ends_it() {
    let marked = format!("{OVERLOADED}\n");
    check(&[START, "event: error\ndata: ", &marked, "\n", &says("late"), STOP], &[reported(&marked, false)]);
    check(&[START, &says("a"), "data: ", &marked, "\n", STOP], &[text("a"), reported(OVERLOADED, true)]);
}

#[test]
fn a_server_may_answer_without_streaming() {
    let message = json!({
        "content": [{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "a" }],
        "stop_reason": "end_turn", "usage": { "input_tokens": 7, "output_tokens": 2 },
    });
    check(&[&format!("{message:#}")], &[WORKING, text("a"), USED]);
    check(&[OVERLOADED], &[reported(OVERLOADED, false)]);
}

#[test]
fn the_other_dialect_is_no_reply() {
    check(&[r#"{"choices":[]}"#], &[Err(Failure::NotChat)]);
    check(&["data: {\"choices\":[]}\n\n"], &[Err(Failure::NotChat)]);
}

fn any_part() -> impl Strategy<Value = Vec<u8>> {
    let fixed = select(vec![START, PING, STOP, OVERLOADED, "\r", "\n", "event: error\n", "data: {\n"]);
    prop_oneof![
        6 => any::<String>().prop_map(|it| says(&it).into_bytes()),
        2 => any::<String>().prop_map(|it| delta("thinking_delta", "thinking", &it).replace('\n', "\r\n").into_bytes()),
        1 => select(vec!["end_turn", "max_tokens", "refusal"]).prop_map(|it| finish(it).into_bytes()),
        3 => fixed.prop_map(|it| it.as_bytes().to_vec()),
        1 => vec(any::<u8>(), 0..8),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_cut_of_any_body_gives_the_same_events(parts in vec(any_part(), 0..12), cuts in vec(any::<Index>(), 0..40)) {
        check_any_cut(Anthropic, &parts.concat(), &cuts)?;
    }

    #[test]
    fn any_text_survives_any_cut(pieces in vec(vec(any::<char>(), 1..9), 0..8), cuts in vec(any::<Index>(), 0..40)) {
        let pieces: Vec<String> = pieces.iter().map(String::from_iter).collect();
        let said: String = pieces.iter().map(|piece| says(piece) + PING).collect();
        let body = [START, &said, &finish("end_turn"), STOP].concat();
        let expected: Vec<_> = pieces.iter().map(|it| text(it)).chain([USED]).collect();
        prop_assert_eq!(decode(Anthropic, cut(body.as_bytes(), &cuts)), expected);
    }

    #[test]
    fn a_stream_lost_before_its_stop_reason_never_ends_cleanly(piece in any::<String>(), end in any::<Index>()) {
        let body = [START, &says(&piece), finish("end_turn").trim_end()].concat();
        let events = decode(Anthropic, [&body.as_bytes()[..end.index(body.len())]]);
        prop_assert!(events.last().is_some_and(Result::is_err));
    }
}
