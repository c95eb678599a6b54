//! The YAML at the top of a note. Every scalar is read as it is spelled, so that `1.10` and long ids stay whole.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

const DEEPEST: usize = 16;

pub type Fields = Map<String, Value>;

/// The fields, and the text after them. What may be damaged front matter is an error, since it may hold a `scope`.
pub fn split(note: &str) -> Result<(Fields, &str), String> {
    let mut lines = note.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end - line.len(), *end))
    });
    let start = match lines.find(|(line, ..)| !line.is_empty()).map(|(line, _, end)| (line.trim_start(), end)) {
        Some(("---", end)) => end,
        Some(("+++", _)) => return Err("its front matter is TOML; write it as YAML, between lines of `---`".into()),
        _ => return Ok((Fields::new(), note)),
    };
    let first = note[start..].lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let is_meant = first.is_some_and(looks_like_a_field);
    let Some((_, end, body)) = lines.find(|(line, ..)| matches!(*line, "---" | "...")) else {
        return if is_meant { Err("its front matter has no closing `---`".into()) } else { Ok((Fields::new(), note)) };
    };
    let is_meant = is_meant || note[start..end].lines().any(|line| line.trim_start().starts_with("scope:"));
    match parse(&note[start..end], note[..start].lines().count()) {
        Ok(Value::Object(fields)) => Ok((fields, &note[body..])),
        Ok(Value::Null) if note[start..end].trim().is_empty() => Ok((Fields::new(), &note[body..])),
        Ok(_) if is_meant => Err("its front matter is not `key: value` lines, with a space after each colon".into()),
        Err(why) if is_meant => Err(why),
        // Prose between two horizontal rules.
        _ => Ok((Fields::new(), note)),
    }
}

fn looks_like_a_field(line: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-\"'".contains(c));
    line.split_once(':').is_some_and(|(key, _)| is_key(key.trim()))
}

/// `lines_before` is for the errors.
fn parse(yaml: &str, lines_before: usize) -> Result<Value, String> {
    let (mut open, mut anchors) = (vec![Vec::new()], HashMap::new());
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| {
            let (line, cause) = (lines_before + error.marker().line(), error.info());
            format!("line {line} is not valid YAML: {cause}; a value with `: ` or a leading sign needs quotes")
        })?;
        let fault = |why: &str| format!("line {}: {why}", lines_before + span.start.line());
        let value = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null" | "Null" | "NULL") => {
                Value::Null
            }
            Event::Scalar(text, _, anchor, _) => {
                anchors.extend((anchor > 0 && text.len() < 1024).then(|| (anchor, text.to_string())));
                text.into()
            }
            Event::Alias(anchor) => {
                anchors.get(&anchor).ok_or_else(|| fault("write the value in place of this alias"))?.as_str().into()
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => {
                return Err(fault("it is nested too deeply"));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => open.pop().into(),
            Event::MappingEnd => paired(open.pop().unwrap_or_default())?.into(),
            _ => continue,
        };
        open.last_mut().into_iter().zip([value]).for_each(|(parent, value)| parent.push(value));
    }
    Ok(open.into_iter().flatten().next().unwrap_or_default())
}

/// Keys are in lower case.
fn paired(keys_and_values: Vec<Value>) -> Result<Fields, String> {
    let (mut fields, mut rest) = (Fields::new(), keys_and_values.into_iter());
    while let Some((key, value)) = rest.next().zip(rest.next()) {
        let key = key.as_str().map_or_else(|| key.to_string(), |key| key.trim().to_lowercase());
        if fields.insert(key.clone(), value).is_some() {
            return Err(format!("its front matter has `{key}` twice"));
        }
    }
    Ok(fields)
}

/// Each value is written as JSON, which is also YAML.
pub fn join(fields: &[(&str, &Value)], body: &str) -> String {
    let lines: String = fields
        .iter()
        .map(|(key, value)| format!("{key}: {}\n", crate::terminal::inert_json(&value.to_string())))
        .collect();
    format!("---\n{lines}---\n{body}\n")
}
