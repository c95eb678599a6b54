//! A bot's `plugins`: three chains, with each file read once.

use greenroom_domain::spec::{OnError, PluginLimits, PluginSource, PluginSpec};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{
    PluginKind, limits,
    read::{Field, Table},
    report::Site,
    sources::{ReadError, absolute},
};

/// Above this, JSON readers round a number.
const LARGEST_EXACT: u64 = 1 << 53;
/// A space is read and written whole.
const LARGEST_STATE: usize = 1 << 20;
const MOST_FAILURES: u64 = 32;

#[derive(Clone)]
pub struct Chain {
    pub kind: PluginKind,
    /// Absent if an entry is faulty.
    pub specs: Option<Vec<PluginSpec>>,
    /// Empty for a chain that the file does not mention.
    pub sites: Vec<Site>,
}

pub fn builtin() -> [Chain; 3] {
    [PluginKind::Router, PluginKind::Persona, PluginKind::Speech].map(|kind| Chain {
        kind,
        specs: Some(vec![PluginSpec::new(PluginSource::Builtin)]),
        sites: Vec::new(),
    })
}

pub fn apply(table: &Table, chains: &mut [Chain; 3]) {
    for (key, chain) in ["router", "persona", "speech"].into_iter().zip(chains) {
        let Some(field) = table.get(key) else { continue };
        let entries = field.items();
        // Gathered first, so that one faulty entry does not hide the next.
        let specs: Vec<_> = entries.iter().map(plugin).collect();
        chain.sites = entries.iter().map(Field::site).collect();
        chain.specs = if specs.is_empty() {
            field.refuse("is empty", "list at least one plugin, or write `builtin`")
        } else {
            specs.into_iter().collect()
        };
    }
}

fn plugin(entry: &Field) -> Option<PluginSpec> {
    if !entry.is_map() {
        return source(entry).map(PluginSpec::new);
    }
    let table = entry.table();
    let mut spec = PluginSpec::new(PluginSource::Builtin);
    table.set("settings", &mut spec.settings, settings);
    if let Some(field) = table.get("limits") {
        limits(field, &mut spec.limits);
    }
    table.set("on_error", &mut spec.on_error, |it| it.choice(&[("silent", OnError::Silent), ("skip", OnError::Skip)]));
    table.set("quarantine_after", &mut spec.quarantine_after, |field| match field.is_word("never") {
        true => Some(None),
        false => field.whole(1..=MOST_FAILURES).map(Some),
    });
    let pin = table.get("sha256");
    let source = source_in(entry, &table)?;
    pin.map_or(Some(()), |pin| check_pin(pin, &source))?;
    Some(PluginSpec { source, ..spec })
}

pub(crate) fn limits(field: &Field, limits: &mut PluginLimits) {
    let table = field.table();
    table.set("timeout", &mut limits.timeout, Field::duration);
    table.set("memory", &mut limits.memory_bytes, Field::size);
    table.set("output", &mut limits.output_bytes, Field::size);
    table.set("state", &mut limits.state_bytes, |field| match field.size()? {
        size if size > LARGEST_STATE => field.refuse("is over the limit of 1MiB", "have the plugin keep less"),
        size => Some(size),
    });
}

fn check_pin(field: &Field, source: &PluginSource) -> Option<()> {
    let PluginSource::File { bytes, .. } = source else {
        return field.refuse("cannot pin the built-in plugin", "remove it");
    };
    let pin = field.word()?.to_ascii_lowercase();
    let (pin, actual) = (pin.strip_prefix("sha256:").unwrap_or(&pin), format!("{:x}", Sha256::digest(bytes)));
    if pin.len() != actual.len() || !pin.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return field.refuse("must be 64 hexadecimal digits", "`greenroom plugin inspect FILE` prints them");
    }
    if pin != actual {
        let remedy =
            "put the pinned file back or, if you trust this one, pin the hash that `greenroom plugin inspect` prints";
        return field.refuse("does not match the file", remedy);
    }
    Some(())
}

fn source_in(entry: &Field, table: &Table) -> Option<PluginSource> {
    let builtin =
        table.get_even_null("builtin").map_or(Some(false), |it| if it.is_null() { Some(true) } else { it.flag() });
    match (table.get("path"), builtin?) {
        (Some(_), true) => entry.refuse("has both `path` and `builtin`", "make them two entries of the list"),
        (None, true) => Some(PluginSource::Builtin),
        _ => source(table.require("path", "add the path of a `.wasm` file, or `builtin: true`")?),
    }
}

fn source(field: &Field) -> Option<PluginSource> {
    if field.is_word("builtin") {
        return Some(PluginSource::Builtin);
    }
    let path = field.path()?;
    match field.report.files.bytes(&path, limits::PLUGIN_BYTES) {
        Ok(bytes) if bytes.is_empty() => field.unreadable(&ReadError::Empty),
        Ok(bytes) => Some(PluginSource::File { path: absolute(&path), bytes }),
        Err(ReadError::Missing) if path.extension().is_none() => {
            field.refuse("is neither `builtin` nor a file", "write `builtin`, or the path of a `.wasm` file")
        }
        Err(error) => field.unreadable(&error),
    }
}

pub(crate) fn settings(field: &Field) -> Option<String> {
    let mut settings = Value::from(field.json_object(id_as_text));
    settings.sort_all_objects();
    field.is_map().then(|| settings.to_string())
}

/// Settings that were typed as JSON, as a plugin would get them from the file. The error follows their name.
pub fn plugin_settings(json: &str) -> Result<String, String> {
    fn convert(value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(convert).collect(),
            Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, convert(value))).collect(),
            scalar => id_as_text(scalar),
        }
    }
    let example = r#"must be a JSON object, such as '{"from": "22:00"}'"#;
    let parsed: Map<String, Value> = serde_json::from_str(json).map_err(|error| format!("{example}: {error}"))?;
    let mut settings = convert(parsed.into());
    settings.sort_all_objects();
    Ok(settings.to_string())
}

/// A Discord id reaches a plugin as a string, whether or not it was written in quotes.
fn id_as_text(value: Value) -> Value {
    match value.as_u64() {
        Some(id) if id > LARGEST_EXACT => id.to_string().into(),
        _ => value,
    }
}
