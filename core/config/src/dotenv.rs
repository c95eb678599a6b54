//! Reads a `.env` file. Values are literal: dotenv libraries expand `$`, which silently changes a key that has one.

use std::{collections::HashMap, path::Path};

use crate::{
    limits,
    report::{Report, Site},
    sources::ReadError,
};

#[derive(Default)]
pub struct Dotenv {
    variables: HashMap<String, Variable>,
    /// An error says why, and so explains any variable that seems missing.
    pub unreadable: bool,
}

pub struct Variable {
    pub value: String,
    pub line: usize,
}

impl Dotenv {
    /// Its lines are never quoted in a diagnostic, since any part of one may be a secret.
    pub fn open(report: &Report, path: &Path) -> Self {
        match report.files.text(path, limits::DOTENV_BYTES) {
            Ok(text) => Self::parse(report, path, &text),
            // A folder of this name is a Python environment, or a container's mount of a file that was absent.
            Err(ReadError::Missing | ReadError::Folder) => Self::default(),
            Err(error) => {
                report.unreadable(path, &error);
                Self { unreadable: true, ..Self::default() }
            }
        }
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name).filter(|variable| !variable.value.trim().is_empty())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    pub fn has_value(&self, value: &str) -> bool {
        self.variables.values().any(|variable| variable.value == value)
    }

    pub fn parse(report: &Report, path: &Path, text: &str) -> Self {
        let mut dotenv = Self::default();
        let mut lines = text.lines().zip(1..);
        while let Some((text, line)) = lines.next() {
            // Files that were joined keep each one's byte order mark.
            let text = text.trim_start_matches('\u{feff}').trim_start();
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            match assignment(text, &mut lines) {
                Ok((name, value)) => {
                    report.hide(&value);
                    if let Some(earlier) = dotenv.get(name).filter(|earlier| earlier.value != value) {
                        let message = format!("this variable has another value on line {}", earlier.line);
                        report.warn(Site::line(path, line), message, "remove one of the two; the later one is used");
                    }
                    dotenv.variables.insert(name.into(), Variable { value, line });
                }
                Err((message, remedy)) => {
                    report.hide(text.rsplit(['=', ':', ' ']).next().unwrap_or(text).trim_matches(['"', '\'']));
                    report.error(Site::line(path, line), message, remedy);
                }
            }
        }
        dotenv
    }
}

/// A message and its remedy.
type Fault = (&'static str, &'static str);

const NO_ASSIGNMENT: Fault =
    ("this line does not set a variable", "write `NAME=value`, or start the line with `#` to make it a comment");
const OPEN_QUOTE: Fault = ("the quote that opens this value is never closed", "close it, or remove it");
const AFTER_QUOTE: Fault = ("text follows this value's closing quote", "put the whole value inside one pair of quotes");

fn assignment<'a>(
    line: &'a str,
    following: &mut impl Iterator<Item = (&'a str, usize)>,
) -> Result<(&'a str, String), Fault> {
    let (name, value) = line.split_once('=').ok_or(NO_ASSIGNMENT)?;
    let name = name.strip_prefix("export").filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(name).trim();
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
        return Err(NO_ASSIGNMENT);
    }
    let mut chars = value.trim_start().chars();
    match chars.next() {
        Some(quote @ ('"' | '\'')) => Ok((name, quoted(quote, chars.as_str(), following)?)),
        _ => Ok((name, without_comment(value).trim().into())),
    }
}

/// Reads up to the closing quote, which may be on a later line.
fn quoted<'a>(
    quote: char,
    first: &'a str,
    following: &mut impl Iterator<Item = (&'a str, usize)>,
) -> Result<String, Fault> {
    let mut value = String::new();
    for line in [first].into_iter().chain(following.map(|(line, _)| line)) {
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            if c == quote {
                let rest = chars.as_str().trim_start();
                return if rest.is_empty() || rest.starts_with('#') { Ok(value) } else { Err(AFTER_QUOTE) };
            }
            let escapes = c == '\\' && quote == '"' && chars.as_str().starts_with(['"', '\\', '$']);
            value.extend(if escapes { chars.next() } else { Some(c) });
        }
        value.push('\n');
    }
    Err(OPEN_QUOTE)
}

fn without_comment(value: &str) -> &str {
    let comment = value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    comment.map_or(value, |(at, _)| &value[..at])
}
