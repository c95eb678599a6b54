//! Typed reading of a YAML tree. A method that returns `None` has already reported why.

mod field;
mod scalars;
mod table;

use std::{path::Path, sync::Arc};

pub use field::Field;
pub use scalars::parse_size;
pub use table::Table;

use crate::{
    limits,
    report::{Document, Report, Site},
    sources::ReadError,
    yaml::{self, Node, Size, Value},
};

/// A file that holds a map.
pub struct YamlFile {
    document: Arc<Document>,
    node: Node,
}

impl YamlFile {
    pub fn open(report: &Report, path: &Path) -> Option<Self> {
        Self::open_or_advise(report, path, ReadError::Missing.remedy())
    }

    pub fn open_or_advise(report: &Report, path: &Path, remedy_if_missing: &str) -> Option<Self> {
        let text = report.files.text(path, limits::YAML_BYTES).inspect_err(|error| match error {
            ReadError::Missing => report.unreadable_with(path, error, remedy_if_missing),
            _ => report.unreadable(path, error),
        });
        Self::parse(report, Arc::new(Document { path: path.into(), text: text.ok()? }))
    }

    /// A file that may be absent or empty. A container's mount of a file that was absent leaves a folder.
    pub fn open_optional(report: &Report, path: &Path) -> Option<Self> {
        match report.files.text(path, limits::YAML_BYTES) {
            Ok(text) => return Self::parse_as(report, Arc::new(Document { path: path.into(), text }), true),
            Err(ReadError::Missing | ReadError::Folder) => {}
            Err(error) => report.unreadable(path, &error),
        }
        None
    }

    pub fn parse(report: &Report, document: Arc<Document>) -> Option<Self> {
        Self::parse_as(report, document, false)
    }

    fn parse_as(report: &Report, document: Arc<Document>, may_be_empty: bool) -> Option<Self> {
        match yaml::parse(&document.text) {
            Ok(Some(node @ Node { value: Value::Map(_), .. })) => return Some(Self { document, node }),
            // Not quoted, because the wrong file may well be one full of secrets.
            Ok(Some(node)) => report.error(
                Site::line(&document.path, node.span.line),
                "the file must hold keys and values",
                "make sure that it is the right file, and write each line as `key: value`",
            ),
            Ok(None) if may_be_empty => {}
            Ok(None) => report.unreadable(&document.path, &ReadError::Empty),
            Err(fault) => {
                report.error(
                    Site { document, span: Some(fault.span), key: String::new() },
                    fault.message,
                    fault.remedy,
                );
            }
        }
        None
    }

    /// The text counts too, since it is held for diagnostics to quote.
    pub fn expanded_size(&self) -> Size {
        self.node.size() + Size::text(self.document.text.len())
    }

    pub fn root<'a>(&'a self, report: &'a Report) -> Field<'a> {
        self.root_as(report, "")
    }

    /// The root of a file that stands in for the value of `key`.
    pub fn root_as<'a>(&'a self, report: &'a Report, key: &str) -> Field<'a> {
        Field { report, document: &self.document, node: &self.node, key: key.into(), key_span: self.node.span }
    }
}
