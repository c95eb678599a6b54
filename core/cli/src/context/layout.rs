//! The API's answers as text. `Session::report` makes the whole harmless.

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use serde_json::Value;

use crate::terminal::harmless;

const GIST_COLUMNS: usize = 72;
/// Of a record's fields, those that are shown above its text, in order.
const FIELDS: [&str; 20] = [
    "id", "key", "name", "title", "type", "state", "note", "actor", "size", "sha256", "trouble", "tags", "about",
    "bots", "scope", "pinned", "from", "origin", "created", "updated",
];

pub fn items(list: &Value) -> &[Value] {
    list["items"].as_array().map_or(&[], Vec::as_slice)
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(_, value)| !value.is_null());
            fields.map(|(key, value)| format!("{key} {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// Stored text must not be able to pass for further rows.
pub fn one_line(text: &str) -> String {
    harmless(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The beginning of a text, after its name if it has one.
pub fn gist(name: &Value, text: &Value) -> String {
    let parts: Vec<_> = [name, text].into_iter().map(plain).filter(|part| !part.is_empty()).collect();
    truncate_str(&one_line(&parts.join(": ")), GIST_COLUMNS, "…").into()
}

pub fn minute(time: &Value) -> String {
    plain(time).replace('T', " ").chars().take("2026-05-01 20:00".len()).collect()
}

pub fn size(bytes: u64) -> String {
    match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1_u64 << shift) as f64).replace(".0 ", " "),
        None => format!("{bytes} B"),
    }
}

pub fn size_of(record: &Value) -> String {
    record["size"].as_u64().map(size).unwrap_or_default()
}

pub fn audience(record: &Value) -> String {
    match record["bots"].as_array() {
        None => "all bots".into(),
        Some(bots) if bots.is_empty() => "no bot".into(),
        Some(_) => plain(&record["bots"]),
    }
}

/// What sets a record apart from one that every bot recalls everywhere.
pub fn marks(record: &Value) -> String {
    let marks = [
        (record["pinned"] == true).then(|| "pinned".into()),
        record["state"].as_str().filter(|state| *state != "active").map(Into::into),
        record["scope"].as_str().filter(|scope| *scope != "fleet").map(Into::into),
        record["bots"].is_array().then(|| format!("for {}", audience(record))),
    ];
    marks.into_iter().flatten().map(|mark: String| format!("[{mark}]")).collect::<Vec<_>>().join(" ")
}

/// One row for each item, and a line on what is left out.
pub fn table<const N: usize>(list: &Value, if_empty: &str, row: impl Fn(&Value) -> [String; N]) -> String {
    let rows: Vec<_> = items(list).iter().map(|item| row(item).map(|cell| one_line(&cell))).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let columns: Vec<_> = (0..N).map(|column| (column, width(column))).filter(|(_, width)| *width > 0).collect();
    let line = |row: &[String; N]| {
        let cells = columns.iter().map(|(column, width)| pad_str(&row[*column], *width, Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let mut lines: Vec<_> = rows.iter().map(line).collect();
    if let Some(next) = list["next"].as_u64() {
        lines.push(format!("{} of {}. Add --before {next} for more, or --all.", rows.len(), list["total"]));
    }
    if lines.is_empty() { if_empty.into() } else { lines.join("\n") }
}

/// A record's fields, and then its whole text.
pub fn sheet(record: &Value, text: &Value) -> String {
    let line = |key: &str| {
        let value = if key == "bots" { record.get(key).map(|_| audience(record))? } else { plain(&record[key]) };
        (!value.is_empty() && record[key] != false).then(|| format!("{key:<8} {}\n", one_line(&value)))
    };
    let (head, text) = (FIELDS.into_iter().filter_map(line).collect::<String>(), plain(text));
    if text.is_empty() { head } else { format!("{head}\n{text}") }
}
