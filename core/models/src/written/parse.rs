//! Reads a run of calls, in any of the markups that models are trained on. The first thing that is none ends it.

use greenroom_domain::ports::{ToolCall, ToolDescription};
use serde_json::{Deserializer, Map, Value};

use super::xml;

/// How the `local` provider shows the tag to a model whose own token it is, and so how that model may write it.
pub(super) const SPACED_OPENER: &str = "< tool_call>";
const LONGEST_TAG: usize = 256;
const CALL_WORDS: [&str; 5] = ["tool", "function", "invoke", "action", "python_tag"];
const RESULT_WORDS: [&str; 3] = ["response", "result", "output"];
/// What may stand between two calls, besides tags.
const GLUE: [&str; 9] =
    [",", ";", "<|call|>", "<|end|>", "<|start|>", "<|channel|>", "assistant", "commentary", "analysis"];
/// What may stand before a tool's name.
const BEFORE_NAME: [&str; 4] = ["function<｜tool▁sep｜>", "to=", "functions.", "call:"];
/// What may stand between a tool's name and its arguments.
const AFTER_NAME: [&str; 9] = [
    "[ARGS]",
    "<｜tool▁sep｜>",
    "<|tool_call_argument_begin|>",
    "<|channel|>",
    "commentary",
    "<|constrain|>",
    "<|message|>",
    "```",
    "json",
];
const NAME_KEYS: [&str; 2] = ["name", "tool_name"];
const ARGUMENT_KEYS: [&str; 4] = ["arguments", "parameters", "args", "input"];

/// Calls, and the text after them.
pub(super) type Parsed<'a> = (Vec<ToolCall>, &'a str);

pub(super) fn calls<'a>(text: &'a str, tools: &[ToolDescription]) -> Parsed<'a> {
    // Markup has said that a call comes next, so even a broken one, or one of an unknown tool, is a call.
    let (mut calls, mut rest, mut is_marked) = (Vec::new(), text, false);
    loop {
        rest = skip(rest, if is_marked { &["```json", "```"] } else { &GLUE });
        let parsed = match tag(rest) {
            Some((tag, after)) if xml::is_call(tag) => Some(xml::call(tag, after, tools)),
            Some((tag, after)) if is_of_calls(tag) => {
                (rest, is_marked) = (after, opens_calls(tag));
                continue;
            }
            Some(_) => None,
            None if skip(rest, &["functools"]).starts_with(['{', '[']) => {
                json(skip(rest, &["functools"]), is_marked, tools)
            }
            None if is_marked || rest.starts_with("to=functions.") => named(rest, tools),
            None => None,
        };
        let Some((more, after)) = parsed else { return (calls, rest) };
        calls.extend(more);
        (rest, is_marked) = (if is_marked { skip(after, &["```"]) } else { after }, false);
    }
}

pub(super) fn opens_calls(tag: &str) -> bool {
    xml::is_call(tag) || (is_of_calls(tag) && !tag.contains('/') && !tag.to_lowercase().contains("end"))
}

fn is_of_calls(tag: &str) -> bool {
    let tag = tag.to_lowercase();
    let has = |word: &&str| tag.contains(word);
    CALL_WORDS.iter().any(has) && !RESULT_WORDS.iter().any(has)
}

/// `<…>` or `[CAPITALS]`, and the text after it.
pub(super) fn tag(text: &str) -> Option<(&str, &str)> {
    let window = &text[..text.floor_char_boundary(LONGEST_TAG)];
    let end = match window.as_bytes() {
        [b'<', ..] => window.find('>')?,
        [b'[', b'A'..=b'Z' | b'/', ..] => window.find(']')?,
        _ => return None,
    };
    Some(text.split_at(end + 1))
}

/// Any run of white space and these words.
fn skip<'a>(mut text: &'a str, words: &[&str]) -> &'a str {
    while let Some(rest) = words.iter().find_map(|word| text.trim_start().strip_prefix(word)) {
        text = rest;
    }
    text.trim_start()
}

/// JSON that holds both the name and the arguments.
fn json<'a>(text: &'a str, is_marked: bool, tools: &[ToolDescription]) -> Option<Parsed<'a>> {
    let (calls, after) = match leading_json(text) {
        Some((value, after)) => (from_value(value), after),
        None => {
            let (broken, after) = until_markup(text);
            let value = broken.split_once("name").map_or("", |(_, value)| value);
            let (name, _) = split_name(skip(value, &["\"", "'", ":"]));
            // All of it, since a part might be whole JSON that the model had not finished with.
            (vec![call(name, broken)], after)
        }
    };
    calls.iter().any(|call| is_marked || is_offered(&call.name, tools)).then_some((calls, after))
}

fn is_offered(name: &str, tools: &[ToolDescription]) -> bool {
    tools.iter().any(|tool| tool.name == name)
}

fn from_value(value: Value) -> Vec<ToolCall> {
    let mut fields = match value {
        Value::Array(items) => return items.into_iter().flat_map(from_value).collect(),
        Value::Object(fields) => fields,
        _ => return Vec::new(),
    };
    let take = |fields: &mut Map<_, _>, keys: &[&str]| keys.iter().find_map(|key| fields.remove(*key));
    let Some(name) = take(&mut fields, &NAME_KEYS) else {
        let inner = take(&mut fields, &["tool_calls", "function_call", "function"]);
        return inner.map_or_else(|| vec![call("", &Value::Object(fields).to_string())], from_value);
    };
    // Small models put the arguments beside the name.
    let arguments = match take(&mut fields, &ARGUMENT_KEYS).unwrap_or(Value::Object(fields)) {
        Value::String(encoded) => encoded,
        Value::Null => "{}".into(),
        arguments => arguments.to_string(),
    };
    vec![call(name.as_str().unwrap_or_default(), &arguments)]
}

/// A name, and then its arguments.
fn named<'a>(text: &'a str, tools: &[ToolDescription]) -> Option<Parsed<'a>> {
    let (name, rest) = Some(split_name(skip(text, &BEFORE_NAME))).filter(|(name, _)| !name.is_empty())?;
    // Kimi and Mistral number their calls.
    let id = [":", "[CALL_ID]"].iter().find_map(|sign| rest.strip_prefix(sign));
    let rest = skip(id.map_or(rest, |id| split_name(id).1), &AFTER_NAME);
    if rest.starts_with("<arg_key>") || (rest.starts_with("</") && is_offered(name, tools)) {
        return Some(xml::keyed_call(name, rest, tools));
    }
    let (arguments, after) = match leading_json(rest) {
        _ if !rest.starts_with(['{', '(']) => return None,
        Some((value, after)) => (value.to_string(), after),
        None => (until_markup(rest).0.into(), until_markup(rest).1),
    };
    Some((vec![call(name, &arguments)], after))
}

pub(super) fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).unwrap_or(text.len()))
}

pub(super) fn leading_json(text: &str) -> Option<(Value, &str)> {
    let mut values = Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// Where broken arguments end cannot be known, so they take all up to the next tag that ends calls.
pub(super) fn until_markup(text: &str) -> (&str, &str) {
    let ends_call = |(tag, _): (&str, &str)| tag == "<|call|>" || (is_of_calls(tag) && !opens_calls(tag));
    let end = text.match_indices(['<', '[']).find(|(at, _)| tag(&text[*at..]).is_some_and(ends_call));
    let (broken, after) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    (broken.trim_end(), after)
}

pub(super) fn call(name: &str, arguments: &str) -> ToolCall {
    let name = if name.is_empty() { "unnamed" } else { name };
    ToolCall { id: String::new(), name: name.into(), arguments: arguments.into() }
}
