//! The lines of `fleet.yaml` that put a built plugin to use.

use std::path::Path;

use greenroom_config::{plugin_file::PluginFile, yaml_text};
use greenroom_domain::spec::PluginLimits;
use serde_json::Value;

use crate::Built;

/// Indented for an entry of `bots`. `fleet` is the file that they are for.
pub fn fleet_lines(file: &PluginFile, built: &Built, fleet: &Path) -> String {
    let mut entry = vec![format!("path: {}", yaml_text(&path_from(fleet, &built.path)))];
    let settings = serde_json::from_str(&file.settings).ok().filter(|_| file.settings != "{}");
    entry.extend(settings.map(|settings| format!("settings: {}", flow(&settings))));
    entry.extend(limits(file.limits).map(|limits| format!("limits: {limits}")));
    entry.push(format!("# sha256: \"{}\"", built.sha256));
    let (kind, entry) = (file.kind.word(), entry.join("\n          "));
    format!("    plugins:\n      {kind}:\n        - builtin\n        - {entry}")
}

/// Relative if the fleet's file exists and its folder holds the component, so that the two can move together.
fn path_from(fleet: &Path, component: &Path) -> String {
    let folder = std::path::absolute(fleet).ok().filter(|fleet| fleet.is_file());
    let folder = folder.and_then(|fleet| fleet.parent()?.canonicalize().ok());
    let path = folder.and_then(|folder| component.strip_prefix(folder).ok()).unwrap_or(component).display().to_string();
    // The reader takes `~` for the home folder, and drops leading blanks.
    if path.starts_with(|first: char| first == '~' || first.is_whitespace()) { format!("./{path}") } else { path }
}

/// Those that are not the default.
fn limits(limits: PluginLimits) -> Option<String> {
    let spelled = |limits: PluginLimits| {
        [
            format!("timeout: {}", humantime::format_duration(limits.timeout)),
            format!("memory: {}", size(limits.memory_bytes)),
            format!("output: {}", size(limits.output_bytes)),
            format!("state: {}", size(limits.state_bytes)),
        ]
    };
    let defaults = spelled(PluginLimits::default());
    let changed: Vec<_> = spelled(limits).into_iter().filter(|limit| !defaults.contains(limit)).collect();
    (!changed.is_empty()).then(|| format!("{{ {} }}", changed.join(", ")))
}

fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{}MiB", bytes >> 20),
        10.. => format!("{}KiB", bytes >> 10),
        _ => bytes.to_string(),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => yaml_text(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) if !entries.is_empty() => {
            let entries: Vec<_> = entries.iter().map(|(key, it)| format!("{}: {}", yaml_text(key), flow(it))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        other => other.to_string(),
    }
}
