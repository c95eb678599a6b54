//! A bot's `plugins`: three chains, with each file read once.

use greenroom_domain::spec::{PluginSource, PluginSpec};

use crate::{
    PluginKind, limits,
    read::{Field, Table},
    report::Site,
    sources::{ReadError, absolute},
};

/// Above this, JSON readers round a number.
const LARGEST_EXACT: u64 = 1 << 53;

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

pub fn apply(field: &Field, chains: &mut [Chain; 3]) {
    let table = field.table();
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
    if let Some(limits) = table.get("limits").map(Field::table) {
        limits.set("timeout", &mut spec.limits.timeout, Field::duration);
        limits.set("memory", &mut spec.limits.memory_bytes, Field::size);
        limits.set("output", &mut spec.limits.output_bytes, Field::size);
    }
    Some(PluginSpec { source: source_in(entry, &table)?, ..spec })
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

/// A Discord id reaches a plugin as a string, whether or not it was written in quotes.
fn settings(field: &Field) -> Option<String> {
    let id_as_text = |value: serde_json::Value| match value.as_u64() {
        Some(id) if id > LARGEST_EXACT => id.to_string().into(),
        _ => value,
    };
    let mut settings = serde_json::Value::from(field.json_object(id_as_text));
    settings.sort_all_objects();
    field.is_map().then(|| settings.to_string())
}
