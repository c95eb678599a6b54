//! A plugin's `plugin.yaml`: its kind, its sample settings and its test cases.

mod case;
mod expect;
mod step;

use std::path::Path;

use greenroom_domain::spec::{PluginLimits, PluginSource};

pub use self::{
    case::{Case, Script, Spaces},
    expect::Expect,
    step::{Input, Said, Step},
};
use crate::{
    Diagnostic, PluginKind, limits,
    read::{Field, YamlFile},
    report::Report,
    sections::plugins,
    sources::{Files, ReadError, absolute},
};

#[derive(Clone, Debug, PartialEq)]
pub struct PluginFile {
    pub kind: PluginKind,
    /// A JSON object.
    pub settings: String,
    pub limits: PluginLimits,
    pub cases: Vec<Case>,
}

/// The file, or all that is wrong with it. Blocks.
pub fn read(path: &Path) -> Result<PluginFile, Vec<Diagnostic>> {
    let report = Report::new(Files::on_disk(path));
    let file = YamlFile::open(&report, path).and_then(|file| top_level(&file.root(&report)));
    let (diagnostics, ..) = report.finish();
    file.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)).ok_or(diagnostics)
}

/// Reads a `.wasm` file within the bounds that a fleet sets. Blocks.
pub fn read_component(path: &Path) -> Result<PluginSource, Vec<Diagnostic>> {
    let report = Report::new(Files::on_disk(path));
    match report.files.bytes(path, limits::PLUGIN_BYTES) {
        Ok(bytes) if !bytes.is_empty() => Ok(PluginSource::File { path: absolute(path), bytes }),
        unusable => {
            report.unreadable(path, &unusable.err().unwrap_or(ReadError::Empty));
            Err(report.finish().0)
        }
    }
}

impl PluginKind {
    pub const ALL: [Self; 3] = [Self::Router, Self::Persona, Self::Speech];

    /// As YAML and `wit/` spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Router => "router",
            Self::Persona => "persona",
            Self::Speech => "speech",
        }
    }
}

fn top_level(root: &Field) -> Option<PluginFile> {
    let mut table = root.table();
    table.ignore_extensions();
    let kinds = PluginKind::ALL.map(|kind| (kind.word(), kind));
    let kind = table.require("kind", "add `kind: router`, `persona` or `speech`").and_then(|it| it.choice(&kinds));
    let settings = table.read("settings", plugins::settings).unwrap_or_else(|| "{}".into());
    let mut limits = PluginLimits::default();
    if let Some(field) = table.get("limits") {
        plugins::limits(field, &mut limits);
    }
    let mut cases = Vec::new();
    table.set_list("cases", &mut cases, |field| case::read(field, kind, &settings));
    Some(PluginFile { kind: kind?, settings, limits, cases })
}

fn line_of(field: &Field) -> usize {
    field.site().span.map_or(1, |span| span.line)
}
