//! The one use of serde_yaml: it decides what a text means, and the outline adds where each value stands.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    fmt,
};

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::{
    Entry, Node, Span, Value,
    fault::Fault,
    outline::{Mark, Outline},
};
use crate::limits;

/// The text's one document, unless it has none or an empty one.
pub fn parse(text: &str) -> Result<Option<Node>, Fault> {
    let outline = Outline::scan(text)?;
    let walk = Walk { outline: &outline, values: Cell::new(0), bytes: Cell::new(0), fault: RefCell::new(None) };
    let stream = Seed { walk: &walk, mark: outline.stream(), span: Span::START, depth: 0 };
    let mut root = None;
    for (index, document) in serde_yaml::Deserializer::from_str(text).enumerate() {
        let node = stream.child(index).deserialize(document);
        let node = node.map_err(|error| walk.fault.take().unwrap_or_else(|| syntax_fault(text, &error)))?;
        let span = node.span;
        if !matches!(node.value, Value::Null) && root.replace(node).is_some() {
            let message = "a second YAML document starts here".into();
            return Err(Fault { span, message, remedy: "remove the `---` above it" });
        }
    }
    Ok(root)
}

fn syntax_fault(text: &str, error: &serde_yaml::Error) -> Fault {
    let cause = error.to_string();
    let located = error.location().map(|at| Span { line: at.line(), column: at.column().saturating_sub(1), width: 1 });
    let span = offset_in(text, &cause).or(located).unwrap_or(Span::START);
    // What was left open or lacks its colon is noticed late, so the place to show is where it began.
    let began = cause.contains("simple key") || cause.contains("end of stream") || span.line > text.lines().count();
    let span = if began { last_position_in(&cause).unwrap_or(span) } else { span };
    Fault::syntax(text, span, &cause)
}

/// A character that YAML forbids is located by its offset alone.
fn offset_in(text: &str, cause: &str) -> Option<Span> {
    let before = text.get(..cause.rsplit_once(" at position ")?.1.parse().ok()?)?;
    let column = before.chars().rev().take_while(|c| *c != '\n').count();
    Some(Span { line: before.matches('\n').count() + 1, column, width: 1 })
}

fn last_position_in(cause: &str) -> Option<Span> {
    let (line, column) = cause.rsplit_once(" at line ")?.1.split_once(" column ")?;
    Some(Span { line: line.parse().ok()?, column: column.parse::<usize>().ok()?.checked_sub(1)?, width: 1 })
}

struct Walk<'a> {
    outline: &'a Outline,
    values: Cell<usize>,
    bytes: Cell<u64>,
    /// Our own reason for stopping, which a serde error cannot carry.
    fault: RefCell<Option<Fault>>,
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    walk: &'a Walk<'a>,
    mark: Option<&'a Mark>,
    span: Span,
    depth: usize,
}

impl Seed<'_> {
    fn child(self, index: usize) -> Self {
        let mark = self.mark.and_then(|mark| self.walk.outline.child(mark, index));
        Self { mark, span: mark.map_or(self.span, |mark| mark.span), depth: self.depth + 1, ..self }
    }

    fn stop<E: de::Error>(self, fault: Fault) -> E {
        self.walk.fault.replace(Some(fault));
        E::custom("stopped")
    }

    fn refuse<E: de::Error>(self, message: &str, remedy: &'static str) -> E {
        self.stop(Fault { span: self.span, message: message.into(), remedy })
    }

    fn typed<E>(self, meaning: serde_yaml::Value, canonical: String) -> Result<Value, E> {
        let means_the_same =
            |text: &&str| serde_yaml::from_str::<serde_yaml::Value>(text).is_ok_and(|it| it == meaning);
        let spelling = self.mark.and_then(|mark| mark.spelling.as_deref());
        let text = spelling.filter(|it| *it != canonical).filter(means_the_same).map_or(canonical, String::from);
        // JSON has no infinity, which therefore stays text.
        Ok(Value::Scalar { text, typed: serde_json::to_value(meaning).ok().filter(|json| !json.is_null()) })
    }

    /// A map's own keys beat merged ones, and an earlier merge beats a later.
    fn merge<E: de::Error>(self, entries: &mut Vec<Entry>, merged: Node) -> Result<(), E> {
        let sources = match merged.value {
            Value::List(nodes) => nodes,
            _ => vec![merged],
        };
        let mut taken: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        for source in sources {
            let Value::Map(mut more) = source.value else {
                return Err(self.refuse("`<<` merges only maps", "write `<<: *name`, where `&name` marks a map"));
            };
            more.retain(|entry| !taken.contains(&entry.key));
            taken.extend(more.iter().map(|entry| entry.key.clone()));
            entries.append(&mut more);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.depth > limits::NESTING + 1 {
            return Err(self.stop(Fault::nesting(self.span)));
        }
        let value = deserializer.deserialize_any(self)?;
        self.walk.values.update(|values| values + 1);
        if let Value::Scalar { text, .. } = &value {
            self.walk.bytes.update(|bytes| bytes + text.len() as u64);
        }
        if self.walk.values.get() > limits::VALUES || self.walk.bytes.get() > limits::EXPANDED_BYTES {
            return Err(self.stop(Fault::expansion(self.span)));
        }
        Ok(Node { span: self.span, value })
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Scalar { text: text.into(), typed: None })
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        self.typed(flag.into(), flag.to_string())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        self.typed(number.into(), number.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        self.typed(number.into(), number.to_string())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        self.typed(number.into(), format!("{number:?}"))
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Value, A::Error> {
        Err(self
            .refuse("`!` starts a YAML tag, and tags are not supported", "put a value that starts with `!` in quotes"))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut nodes = Vec::new();
        while let Some(node) = items.next_element_seed(self.child(nodes.len()))? {
            nodes.push(node);
        }
        Ok(Value::List(nodes))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let (mut entries, mut merges) = (Vec::new(), Vec::new());
        for index in (0..).step_by(2) {
            let key_seed = self.child(index);
            let Some(key) = pairs.next_key_seed(key_seed)? else { break };
            let Value::Scalar { text, .. } = key.value else {
                let remedy = "put it in quotes, as any text that starts with `{` or `[` must be";
                return Err(key_seed.refuse("a key must be a word", remedy));
            };
            let node = pairs.next_value_seed(self.child(index + 1))?;
            if text == "<<" {
                merges.push((key_seed, node));
            } else {
                entries.push(Entry { key: text, key_span: key.span, node });
            }
        }
        let Some((seed, first)) = merges.pop() else { return Ok(Value::Map(entries)) };
        if !merges.is_empty() {
            return Err(seed.refuse("repeated key `<<`", "merge several maps with one `<<: [*first, *second]`"));
        }
        seed.merge(&mut entries, first)?;
        Ok(Value::Map(entries))
    }
}
