//! Finds a running fleet from a file that may no longer be valid.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    limits,
    read::YamlFile,
    report::{Document, Report},
    sections,
};

/// `listen` and `data_dir`, whatever else is wrong. Absent if the file, or one of those two values, is unreadable.
pub fn read_endpoint(path: &Path) -> Option<(SocketAddr, PathBuf)> {
    let report = Report::default();
    let text = report.files.text(path, limits::YAML_BYTES).ok()?;
    let parse = |text: String| YamlFile::parse(&report, Arc::new(Document { path: path.into(), text }));
    // When the syntax is broken, the lines that matter usually still parse alone.
    let matters = |line: &&str| matches!(line.split(':').next().map(str::trim_end), Some("listen" | "data_dir"));
    let own_lines: Vec<_> = ["version: 1"].into_iter().chain(text.lines().filter(matters)).collect();
    let file = parse(text.clone()).or_else(|| parse(own_lines.join("\n")))?;
    sections::endpoint(&file.root(&report))
}
