//! A plugin's folder: its name, its language, and whether what was built from it is current.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use greenroom_config::plugin_file::{self, PluginFile};

use crate::Error;

pub(crate) const PLUGIN_FILE: &str = "plugin.yaml";
/// Like hidden files, these change no build, or are written by one.
const NOT_SOURCES: [&str; 5] = [PLUGIN_FILE, "Cargo.lock", "target", "node_modules", "__pycache__"];

#[derive(Debug)]
pub struct Folder {
    /// Absolute, with no links.
    pub path: PathBuf,
    pub name: String,
    pub file: PluginFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    Js,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Rust, Self::Python, Self::Js];

    pub fn word(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Python => "python",
            Self::Js => "js",
        }
    }

    /// The file that makes a folder one of this language.
    pub(crate) fn marker(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Python => "plugin.py",
            Self::Js => "plugin.js",
        }
    }
}

impl Folder {
    pub fn open(given: &Path) -> Result<Self, Error> {
        let file = given.join(PLUGIN_FILE);
        if !file.exists() {
            let fault = if given.is_dir() { "has no plugin.yaml" } else { "is not a folder" };
            let remedy = "give the folder of a plugin, or start one with `greenroom plugin new`";
            return Err(Error::new(format!("{} {fault}", given.display()), remedy));
        }
        let path = given.canonicalize().map_err(|error| Error::io("open", given, error))?;
        Ok(Self { name: name_of(&path)?.into(), path, file: plugin_file::read(&file)? })
    }

    /// Where a build leaves its result.
    pub fn component(&self) -> PathBuf {
        self.path.join(format!("{}.wasm", self.name))
    }

    pub(crate) fn language(&self) -> Result<Language, Error> {
        let found: Vec<_> = Language::ALL.into_iter().filter(|it| self.path.join(it.marker()).is_file()).collect();
        let folder = self.path.display();
        match found[..] {
            [language] => Ok(language),
            [] => Err(Error::new(
                format!("{folder} has no Cargo.toml, plugin.py or plugin.js to build"),
                "add one, or test what another toolchain built with `--component FILE`",
            )),
            [one, other, ..] => Err(Error::new(
                format!("{folder} has both {} and {}, so its language is unclear", one.marker(), other.marker()),
                "rename or remove one of them",
            )),
        }
    }

    /// Whether the component is missing, or older than a source.
    pub fn needs_build(&self) -> bool {
        let built = fs::metadata(self.component()).and_then(|file| file.modified());
        let has_sources = Language::ALL.iter().any(|it| self.path.join(it.marker()).is_file());
        built.map_or(true, |built| has_sources && has_newer(&self.path, built).unwrap_or(true))
    }
}

/// A name that `fleet.yaml` could not hold is refused.
pub(crate) fn name_of(folder: &Path) -> Result<&str, Error> {
    let name = folder.file_name().and_then(|name| name.to_str()).filter(|name| !name.contains(char::is_control));
    name.ok_or_else(|| {
        Error::new(format!("{folder:?} cannot give a plugin its name"), "use a folder whose name is one line of text")
    })
}

fn has_newer(folder: &Path, than: SystemTime) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') || name.ends_with(".wasm") || name.ends_with(".md") || NOT_SOURCES.contains(&&*name) {
            continue;
        }
        // A link to a file counts. One to a folder is not followed, since it may lead in a circle.
        let is_newer = if entry.file_type()?.is_dir() {
            has_newer(&path, than)?
        } else {
            fs::metadata(&path).is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|time| time > than))
        };
        if is_newer {
            return Ok(true);
        }
    }
    Ok(false)
}
