//! Finds a running fleet, and its database, from a file that may no longer be valid.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_domain::{Secret, spec::ClusterSpec};

use crate::{
    Diagnostic, Needs, limits,
    read::YamlFile,
    report::{Document, Report},
    secrets::Secrets,
    sections,
};

/// `listen` and `data_dir`, whatever else is wrong. Absent if the file, or one of those two values, is unreadable.
pub fn read_endpoint(path: &Path) -> Option<(SocketAddr, PathBuf)> {
    let report = Report::default();
    let text = report.files.text(path, limits::YAML_BYTES).ok()?;
    // When the syntax is broken, the lines that matter usually still parse alone.
    let matters = |line: &&str| matches!(key_of(line), "listen" | "data_dir");
    let own_lines: Vec<_> = ["version: 1"].into_iter().chain(text.lines().filter(matters)).collect();
    let file = parse(path, &text).or_else(|| parse(path, &own_lines.join("\n")))?;
    sections::endpoint(&file.root(&report))
}

/// `cluster` with no `files`, whatever else is wrong. Absent only if the file surely has none.
pub fn read_cluster(path: &Path, env: &dyn Fn(&str) -> Option<String>) -> Result<Option<ClusterSpec>, String> {
    read_cluster_into(path, env, &mut Vec::new())
}

/// Its secrets join `known`.
pub(crate) fn read_cluster_into(
    path: &Path,
    env: &dyn Fn(&str) -> Option<String>,
    known: &mut Vec<Secret>,
) -> Result<Option<ClusterSpec>, String> {
    let (report, unsure) = (Report::default(), || "`greenroom check` says why".to_owned());
    let text = report.files.text(path, limits::YAML_BYTES).map_err(|error| format!("the file {error}"))?;
    let whole = parse(path, &text);
    let mut said = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    if whole.is_none() && !said.any(|line| key_of(line) == "cluster" || line.contains("postgres_url_env")) {
        return Ok(None);
    }
    let file = whole.or_else(|| parse(path, &block(&text, "cluster"))).ok_or_else(unsure)?;
    let table = file.root(&report).table();
    let (section, is_misspelt) = (table.get("cluster").cloned(), table.accounts_for("cluster"));
    table.ignore_rest();
    let Some(section) = section else { return if is_misspelt { Err(unsure()) } else { Ok(None) } };
    let cluster = sections::cluster::read(&section, &Secrets::new(&report, path, env, Needs::Secrets), known);

    let (diagnostics, ..) = report.finish();
    let is_ours = |it: &&Diagnostic| it.is_error() && it.key.as_ref().is_some_and(|key| key.starts_with("cluster"));
    match diagnostics.iter().find(is_ours) {
        Some(Diagnostic { message, remedy, .. }) => Err(format!("{message}; {remedy}")),
        None => cluster.filter(|cluster| !cluster.database.url.expose().is_empty()).map(Some).ok_or_else(unsure),
    }
}

fn parse(path: &Path, text: &str) -> Option<YamlFile> {
    YamlFile::parse(&Report::default(), Arc::new(Document { path: path.into(), text: text.into() }))
}

fn key_of(line: &str) -> &str {
    line.split(':').next().unwrap_or_default().trim_end()
}

/// The line of a top-level key, and those under it.
fn block(text: &str, key: &str) -> String {
    let mut lines = text.lines().skip_while(|line| key_of(line) != key);
    let first = lines.next();
    let under = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#', '}']));
    first.into_iter().chain(under).collect::<Vec<_>>().join("\n")
}
