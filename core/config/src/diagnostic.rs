//! One error or warning as the operator sees it: what happened, where, and what to do.

use std::{fmt, ops::Range, path::Path};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::{
    redact::Redactor,
    report::{Problem, Site},
};

/// Longer lines are not quoted.
const EXCERPT_BYTES: usize = 4096;

/// Secrets are masked in every field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: String,
    /// From 1. Absent when the fault is with the file as a whole.
    pub line: Option<usize>,
    /// From 1, in characters.
    pub column: Option<usize>,
    /// Such as `bots.ada.channels[1]`.
    pub key: Option<String>,
    pub message: String,
    pub remedy: String,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    /// For a file that the loader does not read itself. Nothing is masked, so `message` must quote none of it.
    pub fn warning(file: &Path, key: String, message: String, remedy: &str) -> Self {
        let (severity, file, remedy) = (Severity::Warning, file.display().to_string(), remedy.into());
        Self { severity, file, line: None, column: None, key: Some(key), message, remedy, excerpt: None }
    }

    pub fn into_error(self) -> Self {
        Self { severity: Severity::Error, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Several lines, with no newline at the end.
    pub fn render(&self, color: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(&self.message);
        let group = match (&self.excerpt, self.line.zip(self.column)) {
            (Some(excerpt), Some((line, _))) => {
                let mark = AnnotationKind::Primary.span(excerpt.marked.clone()).label(&self.remedy);
                title.element(Snippet::source(&excerpt.text).path(&self.file).line_start(line).annotation(mark))
            }
            (_, position) => {
                let file = Origin::path(&self.file);
                let origin =
                    position.into_iter().fold(file, |file, (line, column)| file.line(line).char_column(column));
                title.element(origin).element(Level::HELP.message(&self.remedy))
            }
        };
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }

    pub(crate) fn new(problem: &Problem, redactor: &Redactor) -> Self {
        let Problem { severity, site, message, remedy } = problem;
        Self {
            severity: *severity,
            file: site.document.path.display().to_string(),
            line: site.span.map(|span| span.line),
            column: site.span.map(|span| span.column + 1),
            key: (!site.key.is_empty()).then(|| redactor.prose(&site.key)),
            message: redactor.prose(message),
            remedy: redactor.prose(remedy),
            excerpt: Excerpt::new(site, redactor),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn new(site: &Site, redactor: &Redactor) -> Option<Self> {
        let span = site.span?;
        let line = site.document.text.lines().nth(span.line.checked_sub(1)?)?;
        if line.len() > EXCERPT_BYTES {
            return None;
        }
        let mut text = redactor.source(line);
        let offset = |column| text.char_indices().nth(column).map_or(text.len(), |(offset, _)| offset);
        let marked = offset(span.column)..offset(span.column.saturating_add(span.width));
        // A comment is never the fault, and is where people park old secrets.
        let comment = text.match_indices('#').find(|(at, _)| text[..*at].ends_with([' ', '\t']) && *at > marked.start);
        if let Some((at, _)) = comment {
            text.truncate(text[..at].trim_end().len());
        }
        Some(Self { marked: marked.start.min(text.len())..marked.end.min(text.len()), text })
    }
}
