//! `sillytavern`, and the files that are looked for in its `user_dir`.

use std::path::{Path, PathBuf};

use greenroom_domain::spec::SillyTavernSpec;

use crate::{
    read::Field,
    sources::{ReadError, absolute},
    wording::quoted,
};

#[derive(Default)]
pub enum UserDir {
    #[default]
    Absent,
    /// An error says why, so a file that may be there is not a second error.
    Faulty,
    At(PathBuf),
}

const REMEDY: &str = "give the folder that holds `characters` and `chats`, such as `SillyTavern/data/default-user`";

pub fn read(section: Option<&Field>) -> (Option<SillyTavernSpec>, UserDir) {
    let Some(table) = section.map(Field::table) else { return (None, UserDir::Absent) };
    let mirror = table.read("mirror", Field::flag).unwrap_or(true);
    match table.require("user_dir", REMEDY).and_then(user_dir) {
        Some(user_dir) => (Some(SillyTavernSpec { user_dir: user_dir.clone(), mirror }), UserDir::At(user_dir)),
        None => (None, UserDir::Faulty),
    }
}

fn user_dir(field: &Field) -> Option<PathBuf> {
    let path = field.existing_folder(REMEDY)?;
    if let Some(inner) = ["default-user", "data/default-user"].into_iter().find(|inner| path.join(inner).is_dir()) {
        let message = format!("{} is above a user's folder, so SillyTavern will not see the chats", field.key);
        field.report.warn(field.site(), message, format!("add `/{inner}` to it"));
    }
    Some(path)
}

impl UserDir {
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        if let Self::At(path) = self { Some(path.join(name)) } else { None }
    }

    /// Opens the file that `field` names. A relative one that is missing is also looked for in `folder`.
    pub fn find<T>(
        &self,
        field: &Field,
        folder: &str,
        open: impl Fn(&Path) -> Result<T, ReadError>,
    ) -> Option<(PathBuf, T)> {
        let (written, beside) = (field.word()?, absolute(&field.path()?));
        let is_relative = !written.starts_with(['/', '~']);
        let further = self.folder(folder).filter(|_| is_relative).map(|folder| folder.join(written));
        for path in [beside].into_iter().chain(further) {
            match open(&path) {
                Ok(content) => return Some((path, content)),
                Err(ReadError::Missing) => {}
                Err(error) => return field.unreadable(&error),
            }
        }
        match self {
            Self::Faulty if is_relative => None,
            Self::At(_) if is_relative => field.refuse(
                format!("names {}, which does not exist", quoted(written)),
                format!("correct the path, which starts from this file's folder or from `{folder}` in `user_dir`"),
            ),
            _ => field.unreadable(&ReadError::Missing),
        }
    }
}
