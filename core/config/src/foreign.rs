//! The fleet's own readers and rules, for an importer of another program's files. No diagnostic here quotes a file.

use std::{collections::BTreeMap, path::Path};

use greenroom_domain::{Secret, decode_text};
use serde_json::Value as Json;

use crate::{
    Diagnostic,
    dotenv::Dotenv,
    limits,
    report::{Report, Site},
    sources::{ReadError, read_file},
    yaml::{self, Node, Value},
};
pub use crate::{
    redact::{is_plainly_a_variable, looks_secret},
    sections::{
        names::{fold as fold_name, from_card as usable_name},
        reactions::is_emoji,
    },
};

/// Absent if there is no such file. Blocks.
pub fn read_text(path: &Path) -> Result<Option<String>, Vec<Diagnostic>> {
    match read_file(path, limits::DOTENV_BYTES) {
        Ok(bytes) => Ok(Some(decode_text(&bytes))),
        Err(ReadError::Missing | ReadError::Folder) => Ok(None),
        Err(error) => {
            let report = Report::default();
            report.unreadable(path, &error);
            Err(report.finish().0)
        }
    }
}

/// The variables that have a value, and what is wrong with the other lines.
pub fn parse_variables(path: &Path, text: &str) -> (BTreeMap<String, Secret>, Vec<Diagnostic>) {
    let report = Report::default();
    let dotenv = Dotenv::parse(&report, path, text);
    let variables = dotenv.names().filter_map(|name| Some((name.into(), Secret::new(&dotenv.get(name)?.value))));
    (variables.collect(), report.finish().0)
}

/// A map, in which every scalar is the string that was written. Of repeated keys the later counts.
pub fn parse_yaml(path: &Path, text: &str) -> Result<Json, Vec<Diagnostic>> {
    let report = Report::default();
    match yaml::parse(text) {
        Ok(None) => return Ok(Json::Null),
        Ok(Some(node @ Node { value: Value::Map(_), .. })) => return Ok(as_json(node)),
        Ok(Some(node)) => {
            let site = Site::line(path, node.span.line);
            report.error(site, "the file must hold keys and values", "write each line as `key: value`");
        }
        Err(fault) => report.error(Site::line(path, fault.span.line), fault.message, fault.remedy),
    }
    Err(report.finish().0)
}

fn as_json(node: Node) -> Json {
    match node.value {
        Value::Null => Json::Null,
        Value::Scalar { text, .. } => text.into(),
        Value::List(nodes) => nodes.into_iter().map(as_json).collect(),
        Value::Map(entries) => entries.into_iter().map(|entry| (entry.key, as_json(entry.node))).collect(),
    }
}
