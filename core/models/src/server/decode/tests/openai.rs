//! Chat completions, and the framing that both dialects share.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

use super::{USED, WORKING, check_any_cut, check_body, cut, decode, reported, seeded, text};
use crate::server::decode::{Decoded, Decoder, Dialect::OpenAi, Failure, MAX_FRAME_BYTES};

const STOP: &str = "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\n";
const DONE: &str = "data: [DONE]\n\n";
const USAGE: &str = "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":2}}\n\n";

#[track_caller]
fn check(parts: &[&str], expected: &[Decoded]) {
    check_body(OpenAi, &parts.concat(), expected);
}

fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] }))
}

fn says(text: &str) -> String {
    delta(json!({ "content": text }))
}

fn finish(reason: &str) -> String {
    STOP.replace("stop", reason)
}

#[test]
fn a_stream_gives_its_text_and_then_its_usage() {
    check(&[&says("Grüße "), &says("世界 🎭"), STOP, USAGE, DONE], &[text("Grüße "), text("世界 🎭"), USED]);
    check(&[&USAGE.replace('2', "1"), &says("a"), USAGE, STOP], &[text("a"), USED]);
}

#[test]
fn every_framing_means_the_same() {
    let body = says("a") + STOP;
    for variant in [
        body.replace('\n', "\r\n"),
        body.replace('\n', "\r"),
        body.replace("\n\n", "\n"),
        body.replace("data: ", "data:"),
        body.replace("[{", "[\r\ndata: {"),
        body.replace("data: ", "id: 1\nevent: message\nretry: 5\ndata: "),
        format!("\u{feff}\n{body}"),
        body.trim_end().to_owned(),
    ] {
        check(&[&variant], &[text("a")]);
    }
}

#[test]
fn keep_alives_and_empty_deltas_are_not_progress() {
    let empty = delta(json!({ "role": "assistant", "content": null, "reasoning": "", "tool_calls": [] }));
    check(&[": OPENROUTER PROCESSING\n\n", ": ping\n", "data:\n\n", &empty, &says(""), STOP], &[]);
}

#[test]
fn reasoning_is_work_and_never_text() {
    for reasoning in [
        json!({ "reasoning": "hm" }),
        json!({ "reasoning_content": "hm" }),
        json!({ "reasoning": "hm", "reasoning_content": "hm" }),
        json!({ "reasoning_details": [{ "text": "hm" }] }),
        json!({ "content": [{ "type": "thinking", "text": "hm" }] }),
        json!({ "tool_calls": [{ "function": { "arguments": {} } }] }),
    ] {
        check(&[&delta(reasoning), &says("a"), STOP], &[WORKING, text("a")]);
    }
    check(&[&delta(json!({ "content": [{ "type": "text", "text": "a" }] })), STOP], &[text("a")]);
}

#[test]
fn a_finish_reason_or_done_completes_a_reply() {
    check(&[&says("a"), STOP], &[text("a")]);
    check(&[&says("a"), DONE, &says("late")], &[text("a")]);
    check(&[&says("a"), &finish("length"), "data: {\"usa"], &[text("a")]);
}

#[test]
fn a_stream_that_just_stops_is_cut_off() {
    check(&[], &[Err(Failure::HungUp)]);
    check(&[": ping\n\n"], &[Err(Failure::HungUp)]);
    for tail in ["", "data: {\"choi", &says(""), &finish(""), &(finish("error") + DONE)] {
        check(&[&says("a"), tail], &[text("a"), Err(Failure::CutOff)]);
    }
}

#[test]
fn an_error_inside_a_stream_ends_it() {
    let error = r#"{"error":{"message":"boom"}}"#;
    check(&["data: ", error, "\n\n", &says("late"), STOP], &[reported(error, false)]);
    check(&[&says("a"), error], &[text("a"), reported(error, true)]);
    check(&["error: {\"code\":500}\n\n", DONE], &[reported("{\"code\":500}", false)]);
    check(&["event: error\ndata: boom\n\n", DONE], &[reported("boom\n", false)]);
    check(&["data: {\"error\":null}\n\n", STOP], &[]);
    check(&[&says("a"), &finish("content_filter"), DONE], &[text("a"), Err(Failure::Filtered)]);
    check(&[&delta(json!({ "refusal": "No." })), STOP], &[Err(Failure::Filtered)]);
}

#[test]
fn reasoning_that_uses_every_token_is_an_error_but_is_still_counted() {
    let parts = [&delta(json!({ "reasoning": "hm" })), &finish("length"), USAGE, DONE];
    check(&parts, &[WORKING, USED, Err(Failure::NoRoomForText)]);
}

#[test]
fn a_server_may_answer_without_streaming() {
    let answer = json!({
        "choices": [{ "message": { "reasoning_content": "hm", "content": "a\n\nb" } }],
        "usage": { "prompt_tokens": 7, "completion_tokens": 2 },
    });
    check(&[&format!("\n {answer:#}")], &[WORKING, text("a\n\nb"), USED]);
    check(&[r#"{"choices":[{"message":{"content":"a"#], &[Err(Failure::HungUp)]);
}

#[test]
fn only_the_first_choice_is_read() {
    check(&[&says("b").replace("\"index\":0", "\"index\":1"), &says("a"), STOP], &[text("a")]);
}

#[test]
fn other_bodies_are_named_for_what_they_are() {
    check(&["\n<!doctype html>"], &[Err(Failure::WebPage)]);
    check(&["Ollama is running"], &[Err(Failure::NotChat)]);
    check(&[r#"{"status":"ok"}"#], &[Err(Failure::NotChat)]);
    let deep = format!("data: {}\n\n{STOP}", "[".repeat(10_000));
    assert!(matches!(decode(OpenAi, [deep.as_bytes()])[..], [Err(Failure::Garbled(_))]));
}

#[test]
fn an_endless_event_is_refused() {
    for (start, filler) in
        [("data: ", "x".repeat(1024)), ("{", "\n".repeat(1024)), ("", format!("data: {:x<1024}\n", ""))]
    {
        let body = start.to_owned() + &filler.repeat(MAX_FRAME_BYTES / 1024 + 1);
        assert_eq!(Decoder::new(OpenAi).push(body.as_bytes()), [Err(Failure::Oversized)]);
    }
}

fn any_part() -> impl Strategy<Value = Vec<u8>> {
    let fixed = select(vec![STOP, DONE, USAGE, ": ping\r\n", "\r", "\n", "error: x\n", "event: error\n", "data: {\n"]);
    prop_oneof![
        6 => any::<String>().prop_map(|it| says(&it).into_bytes()),
        2 => any::<String>().prop_map(|it| delta(json!({ "reasoning": it })).replace('\n', "\r\n").into_bytes()),
        3 => fixed.prop_map(|it| it.as_bytes().to_vec()),
        1 => vec(any::<u8>(), 0..8),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_cut_of_any_body_gives_the_same_events(parts in vec(any_part(), 0..12), cuts in vec(any::<Index>(), 0..40)) {
        check_any_cut(OpenAi, &parts.concat(), &cuts)?;
    }

    #[test]
    fn any_text_survives_any_cut(pieces in vec(vec(any::<char>(), 1..9), 0..8), cuts in vec(any::<Index>(), 0..40)) {
        let pieces: Vec<String> = pieces.iter().map(String::from_iter).collect();
        let body = pieces.iter().map(|piece| says(piece)).collect::<String>() + STOP;
        prop_assert_eq!(decode(OpenAi, cut(body.as_bytes(), &cuts)), pieces.iter().map(|it| text(it)).collect::<Vec<_>>());
    }

    #[test]
    fn a_stream_lost_before_its_finish_never_ends_cleanly(piece in any::<String>(), end in any::<Index>()) {
        let body = says(&piece) + STOP.trim_end();
        let events = decode(OpenAi, [&body.as_bytes()[..end.index(body.len())]]);
        prop_assert!(events.last().is_some_and(Result::is_err));
    }
}
