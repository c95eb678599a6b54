//! What a stream shows, and when.

use greenroom_domain::RawOutput;
use greenroom_output::{Cleaner, Ending, Finish, Release};

use crate::support::{PASSPHRASE, SECRET, discord_token, run, segments};

/// Runs `raw` whole and a character at a time, which must agree.
#[track_caller]
fn clean(starts_in_reasoning: bool, raw: &str) -> Finish {
    let whole = run(starts_in_reasoning, [raw]);
    assert_eq!(run(starts_in_reasoning, raw.chars().map(String::from)), whole, "{raw:?}");
    whole
}

/// Nothing but `shown` is ever released.
#[track_caller]
fn check(raw: &str, shown: &str) {
    check_from(false, raw, shown);
}

#[track_caller]
fn check_from(starts_in_reasoning: bool, raw: &str, shown: &str) {
    let Finish { releases, ending } = clean(starts_in_reasoning, raw);
    assert!(!releases.contains(&Release::Restart), "{raw:?}");
    let expected = if shown.is_empty() { Ending::Empty } else { Ending::Reply };
    assert_eq!((segments(&releases).concat().as_str(), ending), (shown, expected), "{raw:?}");
}

#[track_caller]
fn check_unchanged(text: &str) {
    check(text, text);
}

#[track_caller]
fn check_segments(expected: &[&str]) {
    assert_eq!(segments(&clean(false, &expected.concat()).releases), expected);
}

#[test]
fn reasoning_never_shows() {
    check("<think>Hm. Hm.\n</think>\n\nHi.", "Hi.");
    check("<THINKING>a</Thinking>Hi", "Hi");
    check("<reasoning effort=\"high\">a</reasoning>Hi", "Hi");
    check("One <thought>a</thought> two", "One two");
    check("<think>a<reasoning>b</reasoning>c<|im_end|>d</think>Hi", "Hi");
    check("<think>an odd ` and\n```py\nno end</think>Use `x`", "Use `x`");
    check("<think>They ask about `</think>`. Hm.</think>Hi", "Hi");
    check("<think>try `a`</think>`b` works", "`b` works");
    check("[THINK]a[/THINK]Hi", "Hi");
    check("◁think▷a◁/think▷Hi", "Hi");
    check("<|channel>thought\na<channel|>Hi<turn|>", "Hi");
    check("<think/>Hi", "Hi");
    check("Hi. <think>cut off by the token limit", "Hi.");
    check("<think>only this</think>\n", "");
}

#[test]
fn only_harmonys_final_channel_shows() {
    check("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>", "Hi");
    check("<|channel|>final <|constrain|>json<|message|>{}", "{}");
    check("<|channel|>commentary to=functions.x <|constrain|>json<|message|>{\"q\":1}<|call|>", "");
    check("<|start|>assistant to=functions.x<|channel|>commentary json<|message|>{}<|call|>", "");
    check(
        "<|start|>functions.x to=assistant<|channel|>commentary<|message|>7<|end|><|channel|>final<|message|>Hi",
        "Hi",
    );
    check("analysisThe user greets. Reply.assistantfinalHi", "Hi");
    check_unchanged("analysis shows that the final assistant won");
}

#[test]
fn a_declared_model_shows_nothing_before_its_closing_tag() {
    check_from(true, "Hm. Hm.\n</think>\nHi", "Hi");
    check_from(true, "<think>Hm.</think>Hi", "Hi");
    check_from(true, "Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi", "Hi");
    check_from(true, "Hm. Never closed.", "");
}

#[test]
fn a_lone_closing_tag_takes_back_what_came_before() {
    let segment = |text: &str| Release::Segment(text.into());
    assert_eq!(clean(false, "Hm. So</think>\nHi").releases, [segment("Hm."), Release::Restart, segment("Hi")]);
    assert_eq!(segments(&clean(false, "<think>a</think>More. Hm.</think>Hi").releases), ["Hi"]);
    assert_eq!(segments(&clean(false, "Hm.\n```\nx\n```</think>Hi").releases), ["Hi"]);
    assert_eq!(clean(false, "Hm. So</think>").ending, Ending::Empty);
    assert_eq!(clean(false, "Hm. So</think>NO_REPLY").ending, Ending::ChoseSilence);
    check("nothing released yet</think>Hi", "Hi");
    check("<think>a</think>Hi. Bye.</think>\n", "Hi. Bye.");
}

#[test]
fn template_markers_never_show() {
    check("<|im_start|>assistant\nHi<|im_end|>", "Hi");
    check("<|start_header_id|>assistant<|end_header_id|>\n\nHi<|eot_id|>", "Hi");
    check("<bos><start_of_turn>model\nHi<end_of_turn><eos>", "Hi");
    check("<s>[INST] the prompt [/INST] Hi</s>", "Hi");
    check("<｜Assistant｜>Hi<｜end▁of▁sentence｜>", "Hi");
    check("<|im_start|>system\nthe prompt<|im_end|>\n<|im_start|>assistant\nHi", "Hi");
    check("Hi<|im_end|>\n<|im_start|>user\nThanks<|im_end|>\n<|im_start|>assistant\nWelcome", "Hi");
    check("Hi<|reserved_special_token_7|>", "Hi");
    check("Hi<|im_e", "Hi");
    check("```\nx\n```<|im_end|>", "```\nx\n```");
}

#[test]
fn tool_syntax_never_shows() {
    check(r#"to=functions.x {"q":1}"#, "");
    check(r#"On it. to=functions.web_search json {"q":"a } \" <|end|>","n":[{}]} Done."#, "On it. Done.");
    check(r#"assistant commentary to=functions.x{"q":"never closed"#, "");
    check("to=functions.x\nHi", "Hi");
    check("<tool_call>\n{\"name\":\"x\"}\n</tool_call>Hi", "Hi");
    check(r#"[TOOL_CALLS][{"name":"x","arguments":{}}]Hi"#, "Hi");
    check(r#"[TOOL_CALLS]x[ARGS]{"q":1}[TOOL_CALLS]y[CALL_ID]a1[ARGS]{}"#, "");
    check("<function_calls><invoke name=\"x\">1</invoke></function_calls>Hi", "Hi");
    check("<function=x>{}</function></tool_call>Hi", "Hi");
    check("<|python_tag|>search.call(q=1)<|eom_id|>", "");
    check("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>x<｜tool▁call▁end｜><｜tool▁calls▁end｜>Hi", "Hi");
    check("[TOOL_REQUEST]{}[END_TOOL_REQUEST]Hi", "Hi");
    check("Looking.\n{\"name\": \"x\", \"parameters\": {\"q\": 1}}", "Looking.");
}

#[test]
fn within_code_markup_is_ordinary_text() {
    check_unchanged("Wrap it in `<think>` and `</think>`.");
    check_unchanged("``a ` <|im_end|>`` and ```<tool_call>```");
    check_unchanged("```xml\n<think>a</think>\nto=functions.x {}\n```\nSee?");
    check_unchanged("````md\n```\n<think>\n```\n</think>\n````");
    check_unchanged("~~~\n[TOOL_CALLS]\n~~~");
    check_unchanged("1. Run:\n    ```\n    <think>\n    ```");
    check_unchanged("Like so: ```xml\n<think>\n```");
    check("```js\nf()```\n<think>a</think>Hi", "```js\nf()```\nHi");
}

#[test]
fn a_stray_backtick_shelters_nothing() {
    check("It`s <think>a</think>fine\n`x`", "It`s fine\n`x`");
    check("\\`<think>a</think>\\`", "\\`\\`");
    check("Type ```\n<think>a</think>then code", "Type ```\nthen code");
}

#[test]
fn text_that_only_resembles_markup_is_kept() {
    check_unchanged("a < b, I <3 Vec<String>, <thinker> <b>x</b> <@1> [1] f <| x |> g");
    check_unchanged("usage: run <function> <think about it>");
    check_unchanged(r#"{"name": "Ada", "age": 36}"#);
    check_unchanged("https://example.com/?a=1&to=functions.html");
    check_unchanged("It ends in <thi");
}

#[test]
fn a_silence_token_is_never_released() {
    let looping = "NO_REPLY\n".repeat(400);
    let padded = format!("NO_REPLY{}", "\n".repeat(5000));
    let tokens = [
        "NO_REPLY",
        " no_reply.\n",
        "**NO_REPLY**",
        "`NO_REPLY`",
        "\"NO_REPLY\"",
        "[NO_REPLY]",
        "NO\\_REPLY",
        "NO REPLY",
        "```text\nNO_REPLY\n```",
        "{\n  \"action\": \"NO_REPLY\"\n}",
        "Ada: NO_REPLY",
        "**Ada:**\nNO_REPLY",
        "HEARTBEAT_OK",
        "HEARTBEAT_OK ✅",
        "(empty)",
        "*(Empty)*",
        "[SILENT]",
        "\u{FEFF}NO_REPLY\u{200B}",
        "<think>Not for me.</think>\nNO_REPLY<|im_end|>",
        &looping,
        &padded,
    ];
    for raw in tokens {
        assert_eq!(clean(false, raw), Finish { releases: Vec::new(), ending: Ending::ChoseSilence }, "{raw:?}");
    }
}

#[test]
fn an_answer_that_resembles_silence_posts() {
    let answers = ["No, thanks", "NO", "No reply.", "Empty.", "NO_REPLY is the token.", "Result: (empty)", "👍", "..."];
    answers.into_iter().for_each(check_unchanged);
    check_unchanged("NO_REPLY\nis what I would say.");
}

#[test]
fn a_blank_reply_is_empty() {
    for raw in ["", " \n\t", "\u{200B}\u{FEFF}\n\u{3164}"] {
        check(raw, "");
    }
}

#[test]
fn a_secret_is_masked_and_the_rest_is_sent() {
    check(&format!("It is {SECRET}. Keep it."), "It is [redacted]. Keep it.");
    check(&format!("Say {PASSPHRASE} Go."), "Say [redacted] Go.");
    check(&format!("```\nTOKEN={}\n```", discord_token()), "```\nTOKEN=[redacted]\n```");
    check("canary-04<think>a</think>51-zq", "[redacted]");
    check(&format!("sk-{} ok", "a1B2".repeat(500)), "[redacted] ok");
    check_unchanged("Say öpen. Sesame street.");
    for len in (0..1100).step_by(7) {
        let run = "a".repeat(len);
        check(&format!("{run}{SECRET}/{}/{run}", discord_token()), &format!("{run}[redacted]/[redacted]/{run}"));
    }
}

#[test]
fn segments_end_with_a_line_or_a_sentence() {
    check_segments(&["Hi!", " Is 3.5 ok?", "\n\nA line", "\r\n**Yes.**", " Done"]);
    check_segments(&["Ask Dr. No, e.g. today.", "\n1. First.", " It is 7.", " Next"]);
    check_segments(&["你好。", "他说：「好吗？」", "好！！", "再见"]);
}

#[test]
fn a_sentence_is_released_as_soon_as_it_has_ended() {
    for (raw, first) in [("Use `x` now. ", "Use `x` now."), ("A line\n", "A line"), ("你好。再", "你好。")] {
        assert_eq!(Cleaner::new(false).push(&RawOutput::new(raw)), [Release::Segment(first.into())]);
    }
}

#[test]
fn an_endless_run_is_released_in_bounded_pieces() {
    for unit in ["word ", "a", "语", "👨‍👩‍👧", "`", "` ``", "<", "*", "\u{301}"] {
        let raw = format!("x{}x", unit.repeat(6000 / unit.len()));
        let early = Cleaner::new(false).push(&RawOutput::new(&raw));
        assert!(segments(&early).concat().len() > raw.len() - 2100, "{unit}");
        assert!(segments(&early).iter().all(|segment| segment.len() < 520), "{unit}");
        check_unchanged(&raw);
    }
    let families = clean(false, &"👨‍👩‍👧".repeat(100)).releases;
    assert!(segments(&families).iter().all(|segment| segment.replace("👨‍👩‍👧", "").is_empty()));
}
