//! One value of a file, with the way to it: its shape, its children, and how to complain about it.

use std::{collections::HashMap, sync::Arc};

use super::Table;
use crate::{
    limits,
    redact::looks_secret,
    report::{Document, Report, Site},
    wording::{is_invisible, quoted},
    yaml::{Node, Size, Span, Value},
};

#[derive(Clone)]
pub struct Field<'a> {
    pub report: &'a Report,
    /// Such as `bots.ada.channels[1]`.
    pub key: String,
    pub(super) document: &'a Arc<Document>,
    pub(super) node: &'a Node,
    pub(super) key_span: Span,
}

impl<'a> Field<'a> {
    /// Where the value stands, or its key if the value is no single word to point at.
    pub fn site(&self) -> Site {
        let scalar = self.scalar().is_some();
        Site { span: Some(if scalar { self.node.span } else { self.key_span }), ..self.key_site() }
    }

    pub fn key_site(&self) -> Site {
        Site { document: self.document.clone(), span: Some(self.key_span), key: self.key.clone() }
    }

    /// Reports an error whose `complaint` completes a sentence that begins with the key.
    pub fn complain(&self, complaint: impl AsRef<str>, remedy: impl Into<String>) {
        self.report.error(self.site(), format!("{} {}", self.key, complaint.as_ref()), remedy);
    }

    pub fn refuse<T>(&self, complaint: impl AsRef<str>, remedy: impl Into<String>) -> Option<T> {
        self.complain(complaint, remedy);
        None
    }

    pub fn expanded_size(&self) -> Size {
        self.node.size()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.node.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.value, Value::Map(_))
    }

    pub fn is_empty_map(&self) -> bool {
        matches!(&self.node.value, Value::Map(entries) if entries.is_empty())
    }

    /// Whether this is a map with a single value under `key`. Reports nothing.
    pub fn has_word_under(&self, key: &str) -> bool {
        let Value::Map(entries) = &self.node.value else { return false };
        entries.iter().any(|entry| entry.key == key && matches!(entry.node.value, Value::Scalar { .. }))
    }

    /// The text, if this is a single value. Reports nothing.
    pub fn scalar(&self) -> Option<&'a str> {
        if let Value::Scalar { text, .. } = &self.node.value { Some(text) } else { None }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.scalar().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    pub fn is_on(&self) -> bool {
        ["true", "on", "yes"].iter().any(|word| self.is_word(word))
    }

    pub fn is_off(&self) -> bool {
        ["false", "off", "no", "none"].iter().any(|word| self.is_word(word))
    }

    pub fn table(&self) -> Table<'a> {
        Table::new(self.clone(), self.entries())
    }

    /// The items of a list. A lone value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        match &self.node.value {
            Value::Null => Vec::new(),
            Value::List(nodes) if self.is_within_limit(nodes.len()) => {
                let item = |(index, node): (usize, &'a Node)| {
                    // An item has no key of its own, so its first one stands for it.
                    let first_key = if let Value::Map(entries) = &node.value { entries.first() } else { None };
                    let key_span = first_key.map_or(node.span, |entry| entry.key_span);
                    Self { node, key: format!("{}[{index}]", self.key), key_span, ..*self }
                };
                nodes.iter().enumerate().map(item).collect()
            }
            Value::List(_) => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// The items that `read` accepts.
    pub fn list<T, C: FromIterator<T>>(&self, read: impl FnMut(&Self) -> Option<T>) -> C {
        self.items().iter().filter_map(read).collect()
    }

    /// The entries of a map whose keys are names of the operator's choosing.
    pub fn named_entries(&self) -> Vec<(&'a str, Self)> {
        let mut entries = self.entries();
        entries.retain(|(name, field)| {
            let usable = (1..=limits::NAME_CHARS).contains(&name.chars().count())
                && !name.contains(|c: char| c.is_control() || is_invisible(c))
                && name.trim() == *name
                && !(looks_secret(name) && name.len() > 40);
            if !usable {
                let remedy = format!("use 1 to {} visible characters, and never a secret", limits::NAME_CHARS);
                self.report.error(
                    field.key_site(),
                    format!("{} cannot be a name in {}", quoted(name), self.key),
                    remedy,
                );
            }
            usable
        });
        entries
    }

    /// The entries of a map, without repeats.
    pub(super) fn entries(&self) -> Vec<(&'a str, Self)> {
        let entries = match &self.node.value {
            Value::Map(entries) if self.is_within_limit(entries.len()) => entries.as_slice(),
            Value::Map(_) | Value::Null => &[],
            Value::List(_) | Value::Scalar { .. } => {
                self.complain("must hold keys and values", "write `key: value` lines under it, indented, with no `-`");
                &[]
            }
        };
        let mut lines = HashMap::new();
        let mut fields = Vec::new();
        for entry in entries {
            let name = if entry.key.chars().nth(limits::NAME_CHARS).is_some() { "…" } else { &entry.key };
            let key = if self.key.is_empty() { name.into() } else { format!("{}.{name}", self.key) };
            let field = Self { node: &entry.node, key, key_span: entry.key_span, ..*self };
            match lines.insert(&entry.key, entry.key_span.line) {
                None => fields.push((entry.key.as_str(), field)),
                Some(line) => self.report.error(
                    field.key_site(),
                    format!("repeated key {} {}", quoted(&entry.key), self.whereabouts()),
                    format!("it is also on line {line}; keep one of the two"),
                ),
            }
        }
        fields
    }

    /// As in "unknown key `x` in bots.ada".
    pub(super) fn whereabouts(&self) -> String {
        if self.key.is_empty() { "at the top level".into() } else { format!("in {}", self.key) }
    }

    /// A map of anything, as JSON. `number` has the last word on each number and boolean.
    pub fn json_object(
        &self,
        number: fn(serde_json::Value) -> serde_json::Value,
    ) -> serde_json::Map<String, serde_json::Value> {
        self.entries().into_iter().map(|(name, field)| (name.into(), field.json(number))).collect()
    }

    fn json(&self, number: fn(serde_json::Value) -> serde_json::Value) -> serde_json::Value {
        match &self.node.value {
            Value::Null => serde_json::Value::Null,
            Value::Scalar { text, typed } => typed.clone().map_or_else(|| text.as_str().into(), number),
            Value::List(_) => self.items().iter().map(|item| item.json(number)).collect(),
            Value::Map(_) => self.json_object(number).into(),
        }
    }

    fn is_within_limit(&self, length: usize) -> bool {
        if length > limits::ENTRIES {
            self.complain(format!("is over the limit of {} entries", limits::ENTRIES), "make it shorter");
        }
        length <= limits::ENTRIES
    }
}
