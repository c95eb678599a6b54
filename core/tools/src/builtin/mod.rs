//! The groups `workspace`, `discord` and `skills`, each a table of tools.

mod discord;
mod reach;
mod skills;
mod workspace;

use std::path::PathBuf;

use futures::future::BoxFuture;
use greenroom_domain::ports::ToolDescription;
use greenroom_turn::{Backstage, Brief, FileEdit};
use greenroom_workspace::Folder;
use serde_json::{Map, Value, json};
pub use skills::introduce_skills;

use crate::kit::result_bytes;

const LARGEST_TEXT: usize = 4 << 20;
const MOST_ENTRIES: usize = 1000;
/// Left in a result for the line that numbers its page.
const PAGE_MARGIN: usize = 64;
const PAGE: Parameter = ("page?", "integer", "From 1");

pub struct BuiltIn {
    name: &'static str,
    purpose: &'static str,
    parameters: &'static [Parameter],
    is_read_only: bool,
    pub run: for<'a> fn(&'a Call<'a>) -> BoxFuture<'a, Answer>,
}

/// A name, a JSON type and a meaning. A name that ends in `?` may be left out.
type Parameter = (&'static str, &'static str, &'static str);

/// The error is for the model.
type Answer = Result<Done, String>;

pub struct Done {
    pub text: String,
    pub edits: Vec<FileEdit>,
}

pub struct Call<'a> {
    pub backstage: &'a dyn Backstage,
    pub brief: &'a Brief,
    pub id: &'a str,
    /// Masked, and true to the tool's parameters.
    pub arguments: Value,
}

pub fn group(name: &str) -> Option<&'static [BuiltIn]> {
    match name {
        "workspace" => Some(workspace::TOOLS),
        "discord" => Some(discord::TOOLS),
        "skills" => Some(skills::TOOLS),
        _ => None,
    }
}

impl BuiltIn {
    pub fn describe(&self) -> ToolDescription {
        let property = |(name, kind, meaning): &Parameter| {
            (name.trim_end_matches('?').into(), json!({ "type": kind, "description": meaning }))
        };
        let properties: Map<_, _> = self.parameters.iter().map(property).collect();
        let required: Vec<_> = self.parameters.iter().map(|it| it.0).filter(|name| !name.ends_with('?')).collect();
        let parameters =
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        ToolDescription {
            name: self.name.into(),
            purpose: self.purpose.into(),
            parameters,
            is_read_only: self.is_read_only,
        }
    }
}

impl From<String> for Done {
    fn from(text: String) -> Self {
        Self { text, edits: Vec::new() }
    }
}

impl Call<'_> {
    /// Empty if it was left out.
    fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }

    fn count(&self, name: &str) -> Option<usize> {
        self.arguments[name].as_f64().map(|number| number as usize)
    }

    /// Does `job` with the argument `path`, on a thread that may block.
    async fn in_folder<T: Send + 'static>(
        &self,
        root: PathBuf,
        job: impl FnOnce(&Folder, &str) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let path = self.text("path").to_owned();
        let working = tokio::task::spawn_blocking(move || job(&Folder::open(&root)?, &path));
        working.await.map_err(|error| error.to_string())?
    }

    /// Masked whole, so that no secret lies across two pages.
    async fn read(&self, root: PathBuf) -> Answer {
        let redactor = self.brief.redactor.clone();
        self.paged(&self.in_folder(root, move |folder, path| Ok(redactor.mask(&text_of(folder, path)?))).await?)
    }

    fn paged(&self, text: &str) -> Answer {
        let size = result_bytes(self.brief).saturating_sub(PAGE_MARGIN).max(PAGE_MARGIN);
        page(text, size, self.count("page").unwrap_or(1)).map(Done::from)
    }
}

fn page(text: &str, size: usize, number: usize) -> Result<String, String> {
    let (pages, edge) = (text.len().div_ceil(size).max(1), |number| text.floor_char_boundary(number * size));
    match number {
        _ if !(1..=pages).contains(&number) => Err(format!("`page` must be from 1 to {pages}")),
        _ if text.is_empty() => Ok("[empty]".into()),
        _ if pages == 1 => Ok(text.into()),
        _ => Ok(format!("{}\n[page {number} of {pages}]", &text[edge(number - 1)..edge(number)])),
    }
}

fn text_of(folder: &Folder, path: &str) -> Result<String, String> {
    // UTF-16 can pass for UTF-8, and its zeros would hide a secret from the mask.
    let text = String::from_utf8(folder.read(path, LARGEST_TEXT)?).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| format!("{path} is not UTF-8 text"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_hold_every_character_once() {
        let pages = [1, 2, 3].map(|number| page("aééé", 2, number).unwrap());
        assert_eq!(pages, ["a\n[page 1 of 4]", "é\n[page 2 of 4]", "é\n[page 3 of 4]"]);
        assert_eq!(page("aééé", 2, 4).unwrap(), "é\n[page 4 of 4]");
        assert!([0, 5, usize::MAX].iter().all(|number| page("aééé", 2, *number).is_err()));
    }
}
