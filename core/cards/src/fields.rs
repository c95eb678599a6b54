//! Typed reading of JSON whose types wander. A value is taken when its meaning is plain, and null is absence.
//! Everything else is noted as a fault, so that one message names them all.

use std::cell::RefCell;

use serde_json::{Map, Value};

const FAULTS_SHOWN: usize = 8;

#[derive(Clone)]
pub struct Fields<'a> {
    object: Option<&'a Map<String, Value>>,
    path: String,
    faults: &'a RefCell<Vec<String>>,
}

/// Runs `read` over a document, and fails if it met any field of a wrong type.
pub fn read_fields<T>(document: &Value, read: impl FnOnce(&Fields) -> Result<T, String>) -> Result<T, String> {
    let Some(object) = document.as_object() else {
        return Err(format!("holds {}, where a JSON object is expected", describe(document)));
    };
    let faults = RefCell::default();
    let result = read(&Fields { object: Some(object), path: String::new(), faults: &faults });
    let mut faults = faults.into_inner();
    if faults.len() > FAULTS_SHOWN {
        let more = faults.drain(FAULTS_SHOWN..).count();
        faults.push(format!("and {more} more"));
    }
    if faults.is_empty() { result } else { Err(format!("has a field of the wrong type: {}", faults.join("; "))) }
}

impl<'a> Fields<'a> {
    pub fn exists(&self) -> bool {
        self.object.is_some()
    }

    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.object?.get(name).filter(|value| !value.is_null())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Forms save an empty string for any field that was left blank.
    pub fn read<T>(&self, name: &str, expected: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
        let value = self.get(name)?;
        let converted = convert(value);
        if converted.is_none() && value != "" {
            let fault = format!("`{}{name}` should be {expected}, not {}", self.path, describe(value));
            self.faults.borrow_mut().push(fault);
        }
        converted
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.read(name, "text", as_text)
    }

    /// A short name, which may have been saved as a number.
    pub fn label(&self, name: &str) -> Option<String> {
        self.read(name, "text", as_label).filter(|label| !label.is_empty())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.read(name, "true or false", as_flag)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.read(name, "a number", as_number)
    }

    /// Less than nothing is nothing.
    pub fn count(&self, name: &str) -> Option<usize> {
        self.number(name).map(|number| number as usize)
    }

    /// A list of texts, or one alone. Blank ones are left out.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let texts = self.read(name, "a list of texts", |value| match value {
            Value::String(_) => Some(vec![as_text(value)?]),
            _ => as_list(value, as_text),
        });
        texts.into_iter().flatten().filter(|text| !text.trim().is_empty()).collect()
    }

    /// A list of labels, or one text with commas between them.
    pub fn labels(&self, name: &str) -> Vec<String> {
        let labels = self.read(name, "a list of texts", |value| match value {
            Value::String(regex) if regex.starts_with('/') => Some(vec![as_label(value)?]),
            Value::String(text) => Some(text.split(',').map(|label| label.trim().into()).collect()),
            _ => as_list(value, as_label),
        });
        labels.into_iter().flatten().filter(|label| !label.is_empty()).collect()
    }

    /// An absent object has no fields. Some languages write an empty one as `[]`.
    pub fn object(&self, name: &str) -> Self {
        let object = self.read(name, "an object", |value| match value {
            Value::Array(items) if items.is_empty() => Some(None),
            _ => value.as_object().map(Some),
        });
        Self { object: object.flatten(), path: format!("{}{name}.", self.path), faults: self.faults }
    }

    /// The objects in a list or a map, each with its index or key, in the order in which JavaScript visits them.
    pub fn objects(&self, name: &str) -> Vec<(String, Self)> {
        let items = self.read(name, "a list", |value| match value {
            Value::Array(items) => Some(items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()),
            Value::Object(items) => Some(items.iter().map(|(key, item)| (key.clone(), item)).collect()),
            _ => None,
        });
        let mut items: Vec<(String, &Value)> = items.unwrap_or_default();
        items.retain(|(_, item)| !item.is_null());
        items.sort_by_cached_key(|(key, _)| key.parse().unwrap_or(u64::MAX));
        let open = |(key, item): (String, &'a Value)| {
            let path = format!("{}{name}[{}]", self.path, excerpt(&key));
            if !item.is_object() {
                self.faults.borrow_mut().push(format!("`{path}` should be an object, not {}", describe(item)));
            }
            (key, Self { object: item.as_object(), path: path + ".", faults: self.faults })
        };
        items.into_iter().map(open).collect()
    }
}

fn as_text(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    Some(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}

pub fn as_label(value: &Value) -> Option<String> {
    match value {
        // JavaScript has one kind of number, so `1.0` is `1`.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => Some(value.as_str()?.trim().into()),
    }
}

pub fn as_flag(value: &Value) -> Option<bool> {
    match value.as_bool() {
        None => match as_label(value)?.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        },
        flag => flag,
    }
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn as_list(value: &Value, item: fn(&Value) -> Option<String>) -> Option<Vec<String>> {
    match value {
        Value::Object(fields) if fields.is_empty() => Some(Vec::new()),
        _ => value.as_array()?.iter().filter(|value| !value.is_null()).map(item).collect(),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("\"{}\"", excerpt(text)),
        Value::Array(items) => match items.iter().find(|item| !item.is_string() && !item.is_null()) {
            Some(Value::Array(_)) => "a list with a list in it".into(),
            Some(odd) => format!("a list with {} in it", describe(odd)),
            None => "a list".into(),
        },
        Value::Object(_) => "an object".into(),
        _ => value.to_string(),
    }
}

/// A file's own words, made short and harmless enough for a message.
pub fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|it| if it.is_control() { ' ' } else { it });
    let start: String = chars.by_ref().take(80).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
