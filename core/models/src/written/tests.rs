//! What each markup comes to, however the stream is cut, and what cleanup then shows of the rest.

use futures::{StreamExt, executor::block_on, stream};
use greenroom_domain::{
    RawOutput,
    ports::{ModelError, ModelEvent, ToolCall, ToolDescription},
};
use greenroom_output::{Cleaner, Release};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use super::{Event, MOST_HELD_BYTES, read, scan::Scanner};

const HERMES: &str = "<tool_call>\n{\"name\": \"find\", \"arguments\": {\"q\": \"7\"}}\n</tool_call>";
const FIND: &str = r#"find {"q":"7"}"#;

fn text(text: &str) -> Event {
    Ok(ModelEvent::Text(RawOutput::new(text)))
}

fn through(events: Vec<Event>, starts_in_reasoning: bool) -> Vec<Event> {
    let parameters = json!({ "properties": { "q": { "type": "string" }, "n": { "type": "integer" } } });
    let find = ToolDescription { name: "find".into(), purpose: String::new(), parameters, is_read_only: true };
    block_on(read(stream::iter(events).boxed(), Scanner::new(vec![find], starts_in_reasoning)).collect())
}

/// What shows, and each call as its name and arguments.
fn outcome(events: Vec<Event>, starts_in_reasoning: bool) -> (String, Vec<String>) {
    let (mut cleaner, mut releases, mut calls) = (Cleaner::new(starts_in_reasoning), Vec::new(), Vec::new());
    for event in through(events, starts_in_reasoning) {
        match event.unwrap() {
            ModelEvent::Text(output) => releases.extend(cleaner.push(&output)),
            ModelEvent::ToolCall(call) => calls.push(format!("{} {}", call.name, call.arguments)),
            _ => {}
        }
    }
    let show = |shown: String, release| match release {
        Release::Segment(segment) => shown + &segment,
        Release::Restart => String::new(),
    };
    (releases.into_iter().chain(cleaner.finish().releases).fold(String::new(), show).trim().into(), calls)
}

fn by_character(reply: &str) -> Vec<Event> {
    reply.split_inclusive(|_| true).map(text).collect()
}

#[track_caller]
fn check(reply: &str, shown: &str, calls: &[&str]) {
    for events in [vec![text(reply)], by_character(reply)] {
        assert_eq!(outcome(events, false), (shown.into(), calls.iter().map(|it| it.to_string()).collect()), "{reply}");
    }
}

#[test]
fn each_markup_is_a_call_and_none_of_it_shows() {
    for markup in [
        HERMES,
        r#"<tool_call>{"arguments": "{\"q\":\"7\"}", "name": "find"}"#,
        "<tool_call>\n```json\n{\"name\": \"find\", \"q\": \"7\"}\n```\n</tool_call>",
        r#"< tool_call>{"name": "find", "arguments": {"q": "7"}}< /tool_call>"#,
        "<tool_call>\n<function=find>\n<parameter=q>\n7\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>find\n<arg_key>q</arg_key>\n<arg_value>7</arg_value>\n</tool_call>",
        r#"<function=find>{"q": "7"}</function>"#,
        r#"<function_calls><invoke name="find"><parameter name="q">7</parameter></invoke></function_calls>"#,
        r#"<|python_tag|>{"name": "find", "parameters": {"q": "7"}}<|eom_id|>"#,
        r#"{"type": "function", "name": "find", "parameters": {"q": "7"}}"#,
        r#"{"tool_calls": [{"id": "a", "function": {"name": "find", "arguments": {"q": "7"}}}]}"#,
        r#"functools[{"name": "find", "arguments": {"q": "7"}}]"#,
        r#"[TOOL_CALLS] [{"name": "find", "arguments": {"q": "7"}}]"#,
        r#"[TOOL_CALLS]find[CALL_ID]a1B2c3D4e[ARGS]{"q": "7"}"#,
        r#"[TOOL_REQUEST]{"name": "find", "arguments": {"q": "7"}}[END_TOOL_REQUEST]"#,
        r#"<|channel|>commentary to=functions.find <|constrain|>json<|message|>{"q": "7"}<|call|>"#,
        r#"<|start|>assistant to=functions.find<|channel|>commentary json<|message|>{"q": "7"}<|call|>"#,
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>find\n```json\n{\"q\": \"7\"}\n```\
         <｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        r#"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>find<｜tool▁sep｜>{"q": "7"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>"#,
        r#"<|tool_call_begin|>functions.find:0<|tool_call_argument_begin|>{"q": "7"}<|tool_call_end|>"#,
        r#"<|START_ACTION|>[{"tool_name": "find", "parameters": {"q": "7"}}]<|END_ACTION|>"#,
    ] {
        check(markup, "", &[FIND]);
        check(&format!("Let me look.\n{markup}"), "Let me look.", &[FIND]);
    }
}

#[test]
fn calls_in_a_row_are_all_made() {
    check(&format!("{HERMES}\n{HERMES}"), "", &[FIND, FIND]);
    check(r#"[TOOL_CALLS]find{"q": "7"}[TOOL_CALLS]other[ARGS]{}"#, "", &[FIND, "other {}"]);
    check(r#"{"name": "find", "parameters": {"q": "7"}}; {"name": "find", "parameters": {}}"#, "", &[FIND, "find {}"]);
    check(r#"<invoke name="list_results"></invoke> <invoke name="b"></invoke>"#, "", &["list_results {}", "b {}"]);
}

#[test]
fn the_schema_says_which_elements_are_strings() {
    let call = |key, value| format!("<function=find><parameter={key}>{value}</parameter></function>");
    check(&call("n", "7"), "", &[r#"find {"n":7}"#]);
    check(&call("other", "[1]"), "", &[r#"find {"other":[1]}"#]);
    check(&call("q", "\n  <b>a</b>\n\n"), "", &[r#"find {"q":"  <b>a</b>\n"}"#]);
}

#[test]
fn markup_in_an_argument_is_only_text() {
    let arguments = r#"{"q":"</tool_call></think>```"}"#;
    check(&format!(r#"<tool_call>{{"name": "find", "arguments": {arguments}}}"#), "", &[&format!("find {arguments}")]);
}

#[test]
fn a_call_in_reasoning_or_code_is_none() {
    check(&format!("<think>{HERMES}</think>No."), "No.", &[]);
    check(&format!("Perhaps {HERMES} but no.</think>No."), "No.", &[]);
    check(&format!("Perhaps {HERMES}</think>{HERMES}"), "", &[FIND]);
    check("<|channel|>analysis<|message|>Say to=functions.find {}<|end|><|channel|>final<|message|>No.", "No.", &[]);
    check("analysisI should look.assistantcommentary to=functions.find json{\"q\": \"7\"}", "", &[FIND]);
    check(&format!("<tool_response>{HERMES}</tool_response>No."), "No.", &[]);
    check(&format!("No.<|im_start|>user\n{HERMES}"), "No.", &[]);
    for code in [format!("```\n{HERMES}\n```"), r#"Write `<function=find>{}</function>` for it."#.into()] {
        check(&code, &code, &[]);
        check(&format!("{code}\n{HERMES}"), &code, &[FIND]);
    }
    assert_eq!(outcome(by_character(&format!("{HERMES}</think>No.")), true), ("No.".into(), vec![]));
    assert_eq!(outcome(by_character(&format!("Hm.</think>{HERMES}")), true), (String::new(), vec![FIND.into()]));
}

#[test]
fn what_only_resembles_a_call_is_left_to_cleanup() {
    for prose in ["1 < 2, [a](b) and {c}.", r#"{"name": "Ada", "age": 36}"#, "See /?a=1&to=functions.find{}"] {
        check(prose, prose, &[]);
    }
    check("{\"name\": \"unknown\", \"parameters\": {}}\nThat is the form.", "That is the form.", &[]);
    check(&format!("Use <tool_call> and </tool_call>\n{HERMES}"), "Use", &[FIND]);
}

#[test]
fn a_broken_call_goes_on_with_arguments_that_are_no_json() {
    let broken = r#"{"name": "find", "arguments": {"q": 7,}}"#;
    check(&format!("<tool_call>{broken}</tool_call>{HERMES}"), "", &[&format!("find {broken}"), FIND]);
    check("<tool_call>{'name': 'find'}</tool_call>", "", &["find {'name': 'find'}"]);
    check("<tool_call>{oops", "", &["unnamed {oops"]);
    check(r#"<tool_call>find(q="7")</tool_call>"#, "", &[r#"find (q="7")"#]);
    check(r#"[TOOL_CALLS]find[ARGS]{"q": "cut o"#, "", &[r#"find {"q": "cut o"#]);
    check("<function=find><parameter=q>7</parameter>", "", &["find <parameter=q>7</parameter>"]);
    check("<function=find>", "", &["find {"]);
}

#[test]
fn what_a_model_invents_after_its_call_is_dropped() {
    check(&format!("{HERMES}\n<tool_response>9</tool_response>\nIt is 9.\n{HERMES}"), "", &[FIND]);
    check(&format!("{HERMES}\nDone! I found 9.\n{HERMES}"), "", &[FIND]);
    check(&format!("{HERMES}\n{{\"name\": \"Ada\"}}"), "", &[FIND]);
}

#[test]
fn a_call_that_the_server_has_read_too_is_made_once() {
    let native = ToolCall { id: "a".into(), name: "find".into(), arguments: "{}".into() };
    assert_eq!(outcome(vec![text(HERMES), Ok(ModelEvent::ToolCall(native))], false).1, ["find {}"]);
}

#[test]
fn prose_streams_and_a_call_is_progress_until_it_fails_or_is_too_long() {
    let failure = || Err(ModelError::Broken("cut".into()));
    let events = through(vec![text("Well. "), text(HERMES), failure()], false);
    assert_eq!(events, [text("Well. "), Ok(ModelEvent::Working), failure()]);
    let events = through(vec![text(HERMES), text(&"x".repeat(MOST_HELD_BYTES)), text("x")], false);
    assert!(matches!(events[..], [Ok(ModelEvent::Working), Err(ModelError::Broken(_))]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn where_the_stream_is_cut_does_not_matter(parts in vec(select(&[
        HERMES, "<tool_call>", "</tool_call>", "<think>", "</think>", "```", "`", "\n", " ", "世", "{", "[TOOL_CALLS]", "find",
        "<function=find>", "<parameter=q>", "</parameter>", "<|channel|>", "to=functions.", "{}", "<", r#"{"name":"find","arguments":"#,
    ][..]), 0..12)) {
        let reply = parts.concat();
        prop_assert_eq!(outcome(by_character(&reply), false), outcome(vec![text(&reply)], false));
    }
}
