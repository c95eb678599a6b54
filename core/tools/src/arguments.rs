//! A call's arguments: masked, read, held to the plain parts of the tool's schema, and shown.

use greenroom_output::Redactor;
use serde_json::{Value, json};

/// Masks what the JSON says, and not how it is written, since an escape could hide a secret.
pub fn masked(written: &str, redactor: &Redactor) -> String {
    let written = if written.trim().is_empty() { "{}" } else { written };
    match serde_json::from_str(written) {
        Ok(value) => Some(mask(&value, redactor)).filter(|it| *it != value).map_or(written.into(), |it| it.to_string()),
        Err(_) => redactor.mask(written),
    }
}

pub fn mask(value: &Value, redactor: &Redactor) -> Value {
    match value {
        Value::String(text) => redactor.mask(text).into(),
        Value::Array(items) => items.iter().map(|item| mask(item, redactor)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (redactor.mask(key), mask(value, redactor))).collect()
        }
        other => other.clone(),
    }
}

/// The error is for the model, and names every fault.
pub fn read(written: &str, schema: &Value) -> Result<Value, String> {
    let mut value: Value =
        serde_json::from_str(written).map_err(|error| format!("The arguments are not valid JSON: {error}."))?;
    if !value.is_object() {
        return Err(format!("The arguments must be a JSON object, such as {}.", json!({ "name": "value" })));
    }
    let mut faults = Vec::new();
    check(&mut value, schema, "", &mut faults);
    if faults.is_empty() { Ok(value) } else { Err(format!("The arguments are wrong: {}.", faults.join("; "))) }
}

fn check(value: &mut Value, schema: &Value, path: &str, faults: &mut Vec<String>) {
    if !has_type(value, schema) {
        return faults.push(format!("`{path}` must be of type {}", schema["type"]));
    }
    if schema["enum"].as_array().is_some_and(|choices| !choices.contains(value)) {
        return faults.push(format!("`{path}` must be one of {}", schema["enum"]));
    }
    let inner = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    match value {
        Value::Array(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                check(item, &schema["items"], &inner(&position.to_string()), faults);
            }
        }
        Value::Object(fields) => {
            let properties = &schema["properties"];
            // Many models write null for what they mean to leave out.
            fields.retain(|name, value| !value.is_null() || has_type(value, &properties[name]));
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let missing = required.filter(|name| !fields.contains_key(*name));
            faults.extend(missing.map(|name| format!("`{}` is missing", inner(name))));
            let is_closed = schema["additionalProperties"] == false && schema["patternProperties"].is_null();
            for (name, value) in fields {
                match properties.get(name) {
                    Some(schema) => check(value, schema, &inner(name), faults),
                    None if is_closed => faults.push(format!("there is no `{}`", inner(name))),
                    None => {}
                }
            }
        }
        _ => {}
    }
}

fn has_type(value: &Value, schema: &Value) -> bool {
    let is = |kind: &Value| match kind.as_str() {
        Some("string") => value.is_string(),
        Some("integer") => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        Some("number") => value.is_number(),
        Some("boolean") => value.is_boolean(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        Some("null") => value.is_null(),
        _ => true,
    };
    schema["type"].as_array().map_or_else(|| is(&schema["type"]), |kinds| kinds.iter().any(is))
}

/// One to a line and the shortest first, so that a long text cannot push a path off the card.
pub fn shown(arguments: &Value) -> String {
    let fields = arguments.as_object().into_iter().flatten();
    let mut lines: Vec<_> = fields.map(|(name, value)| format!("{}: {value}", name.escape_debug())).collect();
    lines.sort_by_key(String::len);
    lines.join("\n")
}

/// What the call acts on, by the names that tools commonly use.
pub fn subject(arguments: &Value) -> &str {
    const TELLING: [&str; 9] = ["path", "command", "query", "url", "channel", "scope", "key", "name", "title"];
    let any = arguments.as_object().into_iter().flatten().map(|(_, value)| value);
    let mut texts = TELLING.iter().map(|name| &arguments[name]).chain(any).filter_map(Value::as_str);
    texts.find_map(|text| text.lines().next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Secret;

    use super::*;

    fn checked(written: &str) -> Result<String, String> {
        let edit = json!({ "type": "object", "properties": { "at": { "type": ["integer", "null"] } } });
        let properties = json!({
            "path": { "type": "string" }, "mode": { "type": "string", "enum": ["a"] },
            "edits": { "type": "array", "items": edit }, "free": true,
        });
        let schema = json!({ "properties": properties, "required": ["path"], "additionalProperties": false });
        read(&masked(written, &Redactor::new(&[Secret::new("hunter22")])), &schema).map(|value| shown(&value))
    }

    #[test]
    fn every_fault_is_named() {
        for (written, fault) in [
            ("{\"path\":", "not valid JSON"),
            ("[1]", "must be a JSON object"),
            (" ", "`path` is missing"),
            (r#"{"path":null}"#, "`path` is missing"),
            (r#"{"path":1}"#, "`path` must be of type \"string\""),
            (r#"{"path":"","mode":"b"}"#, "`mode` must be one of [\"a\"]"),
            (r#"{"path":"","edits":[{"at":1.5}]}"#, "`edits.0.at` must be of type [\"integer\",\"null\"]"),
            (r#"{"file":""}"#, "`path` is missing; there is no `file`"),
        ] {
            assert!(checked(written).unwrap_err().contains(fault), "{written}");
        }
    }

    #[test]
    fn a_null_stays_only_where_the_schema_takes_one() {
        let written = r#"{"edits":[{"at":null}],"mode":null,"path":"a\nb","free":1}"#;
        assert_eq!(checked(written).unwrap(), "free: 1\npath: \"a\\nb\"\nedits: [{\"at\":null}]");
    }

    #[test]
    fn no_escape_hides_a_secret() {
        assert_eq!(checked(r#"{"path":"hunter\u00322"}"#).unwrap(), "path: \"[redacted]\"");
    }
}
