//! The contract, the SDKs and the templates that the program carries, and their copy in a plugin's `.greenroom`.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Error, Language};

pub(crate) const FOLDER: &str = ".greenroom";

/// Names and contents.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

pub(crate) fn template(name: &str) -> Result<&'static str, Error> {
    let found = FILES.iter().find(|(path, _)| path.strip_prefix("templates/") == Some(name));
    found.map(|(_, text)| *text).ok_or_else(|| {
        Error::new(format!("this program lacks the template {name}"), "build it again from a whole checkout")
    })
}

/// Writes only what differs, since a newer file makes cargo build again.
pub(crate) fn refresh(plugin: &Path, language: Language) -> Result<(), Error> {
    let (root, sdk) = (plugin.join(FOLDER), format!("sdk/{}/", language.word()));
    let needed = FILES.iter().filter(|(name, _)| name.starts_with("wit/") || name.starts_with(&sdk));
    let wanted: BTreeMap<_, _> = needed.map(|(name, text)| (root.join(name), *text)).collect();
    for part in ["wit", "sdk"].map(|part| root.join(part)) {
        prune(&part, &wanted).map_err(|error| Error::io("tidy", &part, error))?;
    }
    for (path, text) in wanted {
        if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::write(&path, text)).map_err(|error| Error::io("write", &path, error))?;
        }
    }
    Ok(())
}

/// Removes what another version left. A link is removed too, so that nothing is written or deleted through it.
fn prune(path: &Path, wanted: &BTreeMap<PathBuf, &str>) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(found) if found.is_dir() => fs::read_dir(path)?.try_for_each(|entry| prune(&entry?.path(), wanted)),
        Ok(found) if found.is_file() && wanted.contains_key(path) => Ok(()),
        Ok(_) => fs::remove_file(path),
    }
}
