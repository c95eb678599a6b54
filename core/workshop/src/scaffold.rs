//! Writes a new plugin's folder from the templates.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use greenroom_config::PluginKind;

use crate::{
    Error, Language,
    folder::{PLUGIN_FILE, name_of},
    kit::{self, template},
};

/// `folder` must be absent or empty. Returns the file that holds the plugin's code.
pub fn scaffold(folder: &Path, kind: PluginKind, language: Language) -> Result<PathBuf, Error> {
    let name = claim(folder)?;
    let kind = kind.word();
    let (source, extension, ignored) = match language {
        Language::Rust => ("src/lib.rs", "rs", "/target/\n"),
        Language::Python => (language.marker(), "py", "/.venv/\n__pycache__/\n"),
        Language::Js => (language.marker(), "js", "/node_modules/\n"),
    };
    let mut files = vec![
        (PLUGIN_FILE, template(&format!("{kind}.yaml"))?.to_owned()),
        (source, template(&format!("{}/{kind}.{extension}", language.word()))?.to_owned()),
        (".gitignore", format!("/{}/\n/*.wasm\n{ignored}", kit::FOLDER)),
    ];
    if language == Language::Rust {
        files.push((language.marker(), template("rust/Cargo.toml.in")?.replace("{{name}}", &crate_name(&name))));
    }
    for (name, text) in files {
        let path = folder.join(name);
        create(&path, &text).map_err(|error| Error::io("write", &path, error))?;
    }
    kit::refresh(folder, language)?;
    Ok(folder.join(source))
}

/// Makes sure of an empty folder, and returns its name.
fn claim(folder: &Path) -> Result<String, Error> {
    let taken = |fault| Error::new(format!("{} {fault}", folder.display()), "give a new or an empty folder");
    match fs::read_dir(folder).map(|mut entries| entries.next().is_some()) {
        Ok(true) => return Err(taken("is not empty")),
        Ok(false) => {}
        Err(_) if folder.is_file() => return Err(taken("is a file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            name_of(folder)?;
            fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
        }
        Err(error) => return Err(Error::io("open", folder, error)),
    }
    let path = folder.canonicalize().map_err(|error| Error::io("open", folder, error))?;
    Ok(name_of(&path)?.into())
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

/// The prefix keeps it from starting with a digit, and from being a keyword or the name of a dependency.
fn crate_name(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    ["plugin"].into_iter().chain(words).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
