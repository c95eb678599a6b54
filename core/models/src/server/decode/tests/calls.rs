//! Tool calls, as each kind of server sends them.

use greenroom_domain::ports::{ModelEvent, ToolCall};
use serde_json::{Value, json};

use super::{WORKING, decode};
use crate::server::decode::{Decoded, Dialect, Failure};

#[track_caller]
fn check(dialect: Dialect, events: &[Value], expected: &[Decoded]) {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    let mut decoded = decode(dialect, body.as_bytes().chunks(7));
    assert_eq!(decoded[0], WORKING);
    decoded.retain(|event| *event != WORKING);
    assert_eq!(decoded, expected);
}

/// Each fragment is an index, an id, a name and arguments.
#[track_caller]
fn check_openai(fragments: Value, reason: &str, expected: &[Decoded]) {
    let chunk = |it: &Value| {
        let call = json!({ "index": it[0], "id": it[1], "function": { "name": it[2], "arguments": it[3] } });
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })
    };
    let end = json!({ "choices": [{ "delta": {}, "finish_reason": reason }] });
    check(Dialect::OpenAi, &fragments.as_array().unwrap().iter().map(chunk).chain([end]).collect::<Vec<_>>(), expected);
}

fn call(id: &str, name: &str, arguments: &str) -> Decoded {
    Ok(ModelEvent::ToolCall(ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }))
}

#[test]
fn fragments_join_however_they_are_labelled() {
    let both = [call("a", "f", "{}"), call("b", "f", r#"{"x":1}"#)];
    for fragments in [
        json!([[0, "a", "f", "{"], [1, "b", "f", "{\"x\""], [0, null, null, "}"], [1, "", "", ":1}"]]),
        json!([[null, "a", "f", "{"], [null, null, null, "}"], [null, "b", "f", { "x": 1 }]]),
        json!([[0, "a", "f", ""], [0, "b", "f", "{\"x\":1}"]]),
        json!([[0, "a", "f", "{"], [0, "a", "f", "}"], [1, "b", "f", "{\"x\""], [1, "c", null, ":1}"]]),
    ] {
        check_openai(fragments.clone(), "tool_calls", &both);
        check_openai(fragments, "stop", &both);
    }
    let nameless = json!([[null, null, "f", "{"], [null, null, "f", "}"], [null, null, "f", "{]"]]);
    check_openai(nameless, "stop", &[call("", "f", "{}"), call("", "f", "{]")]);
}

#[test]
fn no_call_is_made_from_a_reply_that_was_cut_off_within_one() {
    check_openai(json!([[0, "a", "f", "{}"], [1, "b", "f", ""]]), "length", &[Err(Failure::NoRoomForCall)]);
    check_openai(json!([[0, "a", "f", "{}"]]), "length", &[call("a", "f", "{}")]);
    check_openai(json!([[0, "a", "f", "{}"]]), "", &[Err(Failure::HungUp)]);
}

#[test]
fn calls_are_bounded_in_number_and_size() {
    let many = (0..200).map(|index| json!([index, null, "f", "{}"])).collect();
    check_openai(many, "stop", &[Err(Failure::OversizedCalls)]);
    let long = (0..5).map(|_| json!([0, "a", "f", "x".repeat(1 << 20)])).collect();
    check_openai(long, "stop", &[Err(Failure::OversizedCalls)]);
}

#[test]
fn anthropic_s_blocks_are_calls_unless_they_are_its_own() {
    let start = |index, kind| {
        let block = json!({ "type": kind, "id": format!("t{index}"), "name": "f", "input": {} });
        json!({ "type": "content_block_start", "index": index, "content_block": block })
    };
    let piece =
        |index, json| json!({ "type": "content_block_delta", "index": index, "delta": { "partial_json": json } });
    let stop = |reason| json!({ "type": "message_delta", "delta": { "stop_reason": reason } });
    let events = [
        start(0, "server_tool_use"),
        piece(0, "{}"),
        start(1, "tool_use"),
        piece(1, "{\"x\""),
        piece(1, ":1}"),
        start(2, "tool_use"),
        stop("tool_use"),
    ];
    check(Dialect::Anthropic, &events, &[call("t1", "f", r#"{"x":1}"#), call("t2", "f", "{}")]);
    check(Dialect::Anthropic, &[start(0, "tool_use"), stop("max_tokens")], &[Err(Failure::NoRoomForCall)]);
}

#[test]
fn a_whole_document_has_calls_too() {
    let entry = json!({ "id": "a", "function": { "name": "f", "arguments": "{\"x\":1}" } });
    let openai = json!({ "choices": [{ "message": { "content": null, "tool_calls": [entry] } }] });
    let anthropic = json!({ "content": [{ "type": "tool_use", "id": "a", "name": "f", "input": { "x": 1 } }] });
    for (dialect, body) in [(Dialect::OpenAi, openai), (Dialect::Anthropic, anthropic)] {
        assert_eq!(decode(dialect, [body.to_string().as_bytes()]), [WORKING, call("a", "f", r#"{"x":1}"#)]);
    }
}
