//! What one load gathers on its way: problems, the files that it read, and the secrets that it met.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Diagnostic, Severity, Sources, limits,
    redact::Redactor,
    sources::{Files, ReadError},
    yaml::Span,
};

#[derive(Default)]
pub struct Report {
    pub files: Files,
    /// Whether each is a fault depends on who works in it, which is known last.
    pub absent_folders: RefCell<Vec<AbsentFolder>>,
    problems: RefCell<Vec<Problem>>,
    redactor: RefCell<Redactor>,
}

/// A diagnostic before masking, which must wait until all secrets are known.
pub struct Problem {
    pub severity: Severity,
    pub site: Site,
    pub message: String,
    pub remedy: String,
}

pub struct AbsentFolder {
    pub path: PathBuf,
    pub site: Site,
    pub message: String,
}

#[derive(Clone)]
pub struct Site {
    pub document: Arc<Document>,
    pub span: Option<Span>,
    /// Empty outside any key.
    pub key: String,
}

pub struct Document {
    pub path: PathBuf,
    /// Empty for a file that must not be quoted.
    pub text: String,
}

impl Site {
    pub fn file(path: &Path) -> Self {
        let document = Arc::new(Document { path: path.into(), text: String::new() });
        Self { document, span: None, key: String::new() }
    }

    /// A line that is named but never quoted.
    pub fn line(path: &Path, line: usize) -> Self {
        Self { span: Some(Span { line, column: 0, width: 0 }), ..Self::file(path) }
    }
}

impl Report {
    pub fn new(files: Files) -> Self {
        Self { files, ..Self::default() }
    }

    pub fn error(&self, site: Site, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(Severity::Error, site, message, remedy);
    }

    pub fn warn(&self, site: Site, message: impl Into<String>, remedy: impl Into<String>) {
        self.add(Severity::Warning, site, message, remedy);
    }

    pub fn add(&self, severity: Severity, site: Site, message: impl Into<String>, remedy: impl Into<String>) {
        let (mut message, mut remedy) = (message.into(), remedy.into());
        let mut problems = self.problems.borrow_mut();
        let peers = || problems.iter().filter(|problem| problem.severity == severity);
        let listed = peers().count();
        // What `defaults` gets wrong is met once for each bot.
        let same = |other: &Problem| other.site.span == site.span && other.message == message;
        if listed > limits::DIAGNOSTICS || peers().any(|it| same(it) && it.site.document.path == site.document.path) {
            return;
        }
        if listed == limits::DIAGNOSTICS {
            message = format!("the list stops at {listed} of a kind, and there are more from here on");
            remedy = "correct those listed, then check again".into();
        }
        problems.push(Problem { severity, site, message, remedy });
    }

    /// An error for a file that no line names.
    pub fn unreadable(&self, path: &Path, error: &ReadError) {
        self.unreadable_with(path, error, error.remedy());
    }

    pub fn unreadable_with(&self, path: &Path, error: &ReadError, remedy: &str) {
        let site = error.line().map_or_else(|| Site::file(path), |line| Site::line(path, line));
        let name = path.file_name().unwrap_or(path.as_os_str());
        self.error(site, format!("{} {error}", name.display()), remedy);
    }

    /// Keeps `secret` out of every diagnostic, earlier ones included.
    pub fn hide(&self, secret: &str) {
        self.redactor.borrow_mut().add(secret);
    }

    /// The files that diagnostics will quote.
    pub fn quoted_documents(&self) -> Vec<Arc<Document>> {
        let mut documents: Vec<_> = self.problems.borrow().iter().map(|it| it.site.document.clone()).collect();
        documents.sort_by_key(Arc::as_ptr);
        documents.dedup_by(|a, b| Arc::ptr_eq(a, b));
        documents
    }

    pub fn finish(self) -> (Vec<Diagnostic>, Sources, Redactor) {
        let redactor = self.redactor.into_inner();
        let mut diagnostics: Vec<_> = self.problems.borrow().iter().map(|it| Diagnostic::new(it, &redactor)).collect();
        diagnostics.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        (diagnostics, self.files.into_sources(), redactor)
    }
}
