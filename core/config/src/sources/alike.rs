//! Digests by which nodes compare their files. They ignore where a fleet's folder is, and how its text was saved.

use std::{collections::BTreeMap, path::Path};

use serde_json::json;

use super::{Digest, Entry, Snapshot, files::decode};
use crate::yaml::{self, Node, Value};

/// Each machine has its own.
const LOCAL_KEYS: [&str; 4] = ["listen", "data_dir", "turn_log", "dashboard"];
/// The order of their entries has a meaning.
const ORDERED_KEYS: [&str; 4] = ["bots", "members", "channels", "schedules"];

impl Snapshot {
    /// As [`greenroom_domain::spec::ClusterSpec::files`]. The fleet's own file is `fleet.yaml`, whatever its name.
    pub fn comparable(&self) -> BTreeMap<String, String> {
        // A list of a folder's skills says no more than their files do.
        let files = self.manifest.iter().filter(|(name, _)| !name.contains("/*/"));
        let digests = files.filter_map(|(name, entry)| {
            let Entry::File(digest) = entry else { return None };
            let meant = decode(self.contents.get(digest)?).ok().map(|text| meaning(name, &text));
            Some((as_written(name), meant.map_or_else(|| digest.clone(), |text| Digest::of(text.as_bytes())).0))
        });
        digests.collect()
    }
}

fn as_written(name: &str) -> String {
    let in_home = std::env::home_dir().filter(|home| home.parent().is_some());
    match in_home.and_then(|home| Path::new(name).strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None if name == "fleet" => "fleet.yaml".into(),
        None => name.trim_start_matches("./").into(),
    }
}

fn meaning(name: &str, text: &str) -> String {
    let tree = (name == "fleet" || name.ends_with(".yaml")).then(|| yaml::parse(text));
    let Some(Ok(Some(Node { value: Value::Map(entries), .. }))) = tree else { return text.trim().into() };
    let is_shared = |key: &str| !key.starts_with("x-") && !LOCAL_KEYS.contains(&key);
    let shared = entries.iter().filter(|entry| is_shared(&entry.key));
    let top = shared.map(|entry| (&entry.key, plain(&entry.node, ORDERED_KEYS.contains(&entry.key.as_str()))));
    json!(top.collect::<BTreeMap<_, _>>()).to_string()
}

fn plain(node: &Node, keeps_order: bool) -> serde_json::Value {
    match &node.value {
        Value::Null => serde_json::Value::Null,
        Value::Scalar { typed: Some(serde_json::Value::Bool(flag)), .. } => flag.to_string().into(),
        Value::Scalar { text, .. } => text.trim().into(),
        Value::List(nodes) => nodes.iter().map(|node| plain(node, false)).collect(),
        Value::Map(entries) => {
            let mut pairs: Vec<_> = entries.iter().map(|entry| (&entry.key, plain(&entry.node, false))).collect();
            if !keeps_order {
                pairs.sort_by_key(|(key, _)| *key);
            }
            json!({ "map": pairs })
        }
    }
}
