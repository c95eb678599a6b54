//! Calls whose arguments are elements. Their values are bare text, so the tool's schema says which are strings.

use greenroom_domain::ports::ToolDescription;
use serde_json::{Map, Value};

use super::parse::{self, Parsed, leading_json, split_name, tag, until_markup};

const CALL_HEADS: [&str; 3] = ["<function=", "<function name=", "<invoke name="];
const PARAMETER_HEADS: [&str; 2] = ["<parameter=", "<parameter name="];

/// A key, its value, and the text after them.
type Pair<'a> = (&'a str, &'a str, &'a str);

pub(super) fn is_call(tag: &str) -> bool {
    name_in(tag, &CALL_HEADS).is_some()
}

/// `<function=NAME>` or `<invoke name="NAME">`, around JSON or `<parameter>` elements.
pub(super) fn call<'a>(head: &str, body: &'a str, tools: &[ToolDescription]) -> Parsed<'a> {
    let name = name_in(head, &CALL_HEADS).unwrap_or_default();
    match leading_json(body) {
        Some((arguments, after)) => (vec![parse::call(name, &arguments.to_string())], after),
        None => gather(name, body, tools, |text| {
            let (head, rest) = tag(text)?;
            let (value, after) = rest.split_once("</parameter>")?;
            Some((name_in(head, &PARAMETER_HEADS)?, value, after))
        }),
    }
}

/// `<arg_key>` and `<arg_value>` in turn, as GLM writes them.
pub(super) fn keyed_call<'a>(name: &str, body: &'a str, tools: &[ToolDescription]) -> Parsed<'a> {
    gather(name, body, tools, |text| {
        let (key, rest) = text.strip_prefix("<arg_key>")?.split_once("</arg_key>")?;
        let (value, after) = rest.trim_start().strip_prefix("<arg_value>")?.split_once("</arg_value>")?;
        Some((key.trim(), value, after))
    })
}

fn gather<'a>(name: &str, body: &'a str, tools: &[ToolDescription], next: fn(&str) -> Option<Pair<'_>>) -> Parsed<'a> {
    let schema = tools.iter().find(|tool| tool.name == name).map_or(&Value::Null, |tool| &tool.parameters);
    let (mut arguments, mut rest) = (Map::new(), body.trim_start());
    while let Some((key, value, after)) = next(rest) {
        arguments.insert(key.into(), typed(value, &schema["properties"][key]));
        rest = after.trim_start();
    }
    // Without its closing tag it may have been cut off, and must not be made with only some of its arguments.
    if rest.starts_with("</") {
        return (vec![parse::call(name, &Value::Object(arguments).to_string())], rest);
    }
    let (broken, after) = until_markup(body);
    (vec![parse::call(name, if broken.is_empty() { "{" } else { broken.trim_start() })], after)
}

fn typed(value: &str, schema: &Value) -> Value {
    // The line breaks next to the tags are layout.
    let value = value.strip_prefix('\n').unwrap_or(value);
    let value = value.strip_suffix('\n').unwrap_or(value);
    let parsed = match value.trim() {
        _ if may_be_string(schema) => None,
        "True" => Some(true.into()),
        "False" => Some(false.into()),
        value => serde_json::from_str(value).ok(),
    };
    parsed.unwrap_or_else(|| value.into())
}

fn may_be_string(schema: &Value) -> bool {
    let any = |key: &str, holds: fn(&Value) -> bool| schema[key].as_array().is_some_and(|all| all.iter().any(holds));
    schema["type"] == "string" || any("type", |it| it == "string") || any("anyOf", may_be_string)
}

fn name_in<'a>(tag: &'a str, heads: &[&str]) -> Option<&'a str> {
    let value = heads.iter().find_map(|head| tag.strip_prefix(head))?;
    Some(split_name(value.trim_start_matches(['"', '\''])).0)
}
