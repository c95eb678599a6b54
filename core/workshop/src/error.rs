//! Why a command could not do its work, with the cure.

use std::{io, path::Path};

use greenroom_config::Diagnostic;
use greenroom_domain::ports::PluginLoadError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// All that is wrong with a file.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Invalid(Vec<Diagnostic>),
    #[error("{cause}; {remedy}")]
    Failed { cause: String, remedy: String },
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Failed { cause: cause.into(), remedy: remedy.into() }
    }

    pub(crate) fn io(verb: &str, path: &Path, error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull => "make room on the disk",
            _ => "check the path and its permissions",
        };
        Self::new(format!("cannot {verb} {}: {error}", path.display()), remedy)
    }

    pub(crate) fn unloadable(file: &Path, error: PluginLoadError) -> Self {
        Self::new(format!("cannot load {}: {}", file.display(), error.cause), error.remedy)
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Invalid(diagnostics)
    }
}
