//! The pieces of JSON Schema that the keys are described with.

use serde_json::{Map, Value, json};

/// A key, what it means, and the shape of its value.
pub type Key = (&'static str, &'static str, Value);

pub fn object(keys: Vec<Key>, required: &[&str]) -> Value {
    let described = keys.into_iter().map(|(key, meaning, mut shape)| {
        shape["description"] = meaning.into();
        (key.to_owned(), shape)
    });
    let mut object =
        json!({ "type": "object", "properties": Map::from_iter(described), "additionalProperties": false });
    if !required.is_empty() {
        object["required"] = json!(required);
    }
    object
}

pub fn named(entry: Value) -> Value {
    json!({ "type": "object", "additionalProperties": entry })
}

/// A lone item counts as a list of one.
pub fn list(item: Value) -> Value {
    any_of([json!({ "type": "array", "items": item }), item])
}

pub fn any_of<const N: usize>(shapes: [Value; N]) -> Value {
    json!({ "anyOf": shapes.as_slice() })
}

/// Wrapped, because this draft of JSON Schema ignores a description beside a `$ref`.
pub fn reference(name: &str) -> Value {
    json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

pub fn types<const N: usize>(names: [&str; N]) -> Value {
    json!({ "type": names.as_slice() })
}

pub fn words(words: &[&str]) -> Value {
    json!({ "enum": words })
}

pub fn text() -> Value {
    json!({ "type": "string" })
}

pub fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub fn count() -> Value {
    json!({ "type": "integer", "minimum": 1 })
}

pub fn whole(minimum: u32, maximum: u32) -> Value {
    json!({ "type": "integer", "minimum": minimum, "maximum": maximum })
}

pub fn number(minimum: i32, maximum: i32) -> Value {
    json!({ "type": "number", "minimum": minimum, "maximum": maximum })
}

pub fn id() -> Value {
    json!({ "type": ["string", "integer"], "pattern": "^[0-9]+$", "minimum": 1 })
}

pub fn duration() -> Value {
    json!({ "type": "string", "pattern": "^([0-9.]+ *[a-z]+ *)+$" })
}

pub fn url() -> Value {
    json!({ "type": "string", "pattern": "^https?://" })
}

pub fn variable() -> Value {
    json!({ "type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$" })
}
