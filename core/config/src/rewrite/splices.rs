//! The ways in which one key of a YAML text could be changed. Whether one means what it should is the caller's to test.

use std::ops::Range;

use serde_json::Value as Json;

use super::{
    edits::{offset, skip_to_value},
    entries,
    extent::{self, after_colon, before, block_end, line_end},
    meaning,
};
use crate::yaml::{Entry, Node, Value};

/// What to put in place of a range.
pub type Splice = (Range<usize>, String);

pub struct Splicer<'a> {
    source: &'a str,
    newline: &'static str,
    /// So that it stays JSON.
    is_json: bool,
}

impl<'a> Splicer<'a> {
    pub fn new(source: &'a str) -> Self {
        let newline = ["\r\n", "\r"].into_iter().find(|it| source.contains(it)).unwrap_or("\n");
        Self { source, newline, is_json: source.trim_start_matches('\u{feff}').trim_start().starts_with('{') }
    }

    /// The smallest first. `wanted` is what the whole text is to mean, which differs only at the end of `way`.
    pub fn propose(&self, root: &Node, way: &[&str], wanted: &Json) -> Vec<Splice> {
        let first_key = || offset(self.source, entries(root).first()?.key_span);
        let mut splices =
            self.within(root, if self.is_json { self.source.find('{') } else { first_key() }, way, wanted);
        splices.reverse();
        splices
    }

    /// The smallest last. `map` is spelled from `start` on.
    fn within(&self, map: &Node, start: Option<usize>, way: &[&str], wanted: &Json) -> Vec<Splice> {
        let [key, rest @ ..] = way else { return Vec::new() };
        let new = wanted.get(key);
        let mut splices = Vec::new();
        // Where the key is merged in from an anchor, this overrides it.
        splices.extend(start.zip(new).and_then(|(start, new)| self.append(start, self.pair(key, new))));
        let Some(entry) = entries(map).iter().find(|entry| entry.key == *key) else { return splices };
        let start = after_colon(self.source, entry).and_then(|colon| skip_to_value(self.source, colon));
        match (new, rest, &entry.node.value) {
            (None, ..) => {
                let whole = offset(self.source, entry.key_span).zip(extent::value(self.source, entry));
                splices.extend(whole.into_iter().flat_map(|(key, value)| self.cut(key..value.end)));
            }
            (Some(new), [next, ..], Value::Map(_)) => {
                let alias = extent::value(self.source, entry).filter(|it| self.source[it.clone()].starts_with('*'));
                splices.extend(alias.zip(new.get(next)).map(|(alias, own)| {
                    (alias.clone(), format!("{{ <<: {}, {} }}", &self.source[alias], self.pair(next, own)))
                }));
                splices.extend(self.within(&entry.node, start, rest, new));
            }
            (Some(new), ..) => {
                splices.extend(self.replace(entry, new));
                splices.extend(start.and_then(|start| self.one_item(&entry.node, start, new)).into_iter().flatten());
            }
        }
        splices
    }

    fn replace(&self, entry: &Entry, new: &Json) -> Vec<Splice> {
        let Some((colon, old)) = after_colon(self.source, entry).zip(extent::value(self.source, entry)) else {
            return Vec::new();
        };
        let on_its_line = self.source[colon..old.start].trim().is_empty();
        let on_its_line = on_its_line.then(|| (colon..old.end, format!(" {}", self.spell(new))));
        [(old, self.spell(new))].into_iter().chain(on_its_line).collect()
    }

    /// For a list that gains or loses one item, so that the others keep their comments.
    fn one_item(&self, list: &Node, start: usize, new: &Json) -> Option<Vec<Splice>> {
        let (Value::List(old), new) = (&list.value, new.as_array()?) else { return None };
        if new.len() > old.len() {
            return self.append(start, self.spell(new.last()?)).map(|splice| vec![splice]);
        }
        let gone = old.iter().find(|item| !new.contains(&meaning(item)))?;
        Some(self.cut(extent::spelled_at(self.source, offset(self.source, gone.span)?, gone)?))
    }

    /// To the map or list that is spelled from `start` on.
    fn append(&self, start: usize, item: String) -> Option<Splice> {
        let (source, newline) = (self.source, self.newline);
        if !source[start..].starts_with(['[', '{']) {
            let (end, indent) = (block_end(source, start), " ".repeat(before(source, start).len()));
            let dash = if source[start..].starts_with("- ") { "- " } else { "" };
            return Some((end..end, format!("{newline}{indent}{dash}{item}")));
        }
        let last = extent::flow(source, start)?.last;
        let comma = if last == start + 1 || source[..last].ends_with(',') { "" } else { "," };
        if last < line_end(source, start) || last == start + 1 {
            return Some((last..last, format!("{comma}{}{item}", if last == start + 1 { "" } else { " " })));
        }
        // On a line of its own, and after any comment on the item before.
        let (line, tail) = (before(source, last), &source[last..line_end(source, last)]);
        let (indent, comment) = (&line[..line.len() - line.trim_start().len()], tail.trim_start().starts_with('#'));
        let kept = if comment { tail } else { "" };
        Some((last..last + kept.len(), format!("{comma}{kept}{newline}{indent}{item}")))
    }

    /// The likeliest last: by itself, with a comma, or with the line that holds nothing else but its own comment.
    fn cut(&self, item: Range<usize>) -> Vec<Splice> {
        let (source, Range { start, end }) = (self.source, item);
        let comma_before = source[..start].trim_end().strip_suffix(',').map(|kept| kept.len()..end);
        let after_comma = source[end..].trim_start().strip_prefix(',');
        let comma_after = after_comma.map(|kept| start..source.len() - kept.trim_start_matches(' ').len());
        let (head, tail) = (before(source, start), &source[end..line_end(source, end)]);
        let is_alone = ["", "-"].contains(&head.trim())
            && tail.trim_start_matches([' ', ',']).chars().next().is_none_or(|next| next == '#');
        let from = source[..start - head.len()].strip_suffix(self.newline).filter(|_| is_alone);
        // JSON has no comma after the last item.
        let line = from.filter(|_| !self.is_json || after_comma.is_some()).map(|from| from.len()..end + tail.len());
        [Some(start..end), comma_before, comma_after, line]
            .into_iter()
            .flatten()
            .map(|it| (it, String::new()))
            .collect()
    }

    fn pair(&self, key: &str, value: &Json) -> String {
        format!("{}: {}", self.spell(&key.into()), self.spell(value))
    }

    /// On one line.
    fn spell(&self, value: &Json) -> String {
        let is_word = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_lowercase())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
                && !["null", "true", "false"].contains(&text)
        };
        match value {
            Json::String(text) if is_word(text) && !self.is_json => text.clone(),
            Json::Array(items) => format!("[{}]", items.iter().map(|it| self.spell(it)).collect::<Vec<_>>().join(", ")),
            Json::Object(keys) => {
                format!("{{ {} }}", keys.iter().map(|(key, it)| self.pair(key, it)).collect::<Vec<_>>().join(", "))
            }
            _ => value.to_string(),
        }
    }
}
