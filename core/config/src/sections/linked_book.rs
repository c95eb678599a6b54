//! The lorebook that a card links to. A card comes from a stranger, so the link is a name and never a path.

use std::rc::Rc;

use super::library::{Character, EXPORT_BOOK, Library, Volume, book_bytes};
use crate::{read::Field, sources::ReadError, wording::quoted};

/// The embedded book and the linked one, for the card that `field` names.
pub fn books_of(character: &Character, field: &Field, library: &Library) -> Vec<Rc<Volume>> {
    let embedded = character.embedded.clone();
    let Some(name) = character.linked.as_deref() else { return embedded.into_iter().collect() };
    // SillyTavern imports a book that has no name under this one.
    let imported = format!("{}'s Lorebook", character.card.name);
    let is_copy = |volume: &Rc<Volume>| match volume.book.name().trim() {
        "" => name == imported,
        own => own == name.trim(),
    };
    match find(character, name, embedded.as_ref().is_some_and(is_copy), field, library) {
        Some(linked) => embedded.filter(|volume| !is_copy(volume)).into_iter().chain([linked]).collect(),
        None => embedded.into_iter().collect(),
    }
}

fn find(character: &Character, name: &str, has_copy: bool, field: &Field, library: &Library) -> Option<Rc<Volume>> {
    let link = format!("names {}, which links to the lorebook {}", quoted(field.scalar()?), quoted(name));
    if name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|part| part == "..") {
        let remedy = "link the character to another lorebook in SillyTavern, or to none";
        return field.refuse(format!("{link}, a path that escapes the `worlds` folder"), remedy);
    }
    // SillyTavern leaves these out of a file's name.
    let file = name.replace(|c: char| c.is_control() || r#"/\?<>:*|""#.contains(c), "") + ".json";
    let folders = library.user_dir.folder("worlds").into_iter().chain([character.file.with_file_name("../worlds")]);
    for path in folders.map(|folder| folder.join(&file)) {
        let (cause, remedy) = match book_bytes(field.report, &path) {
            Err(ReadError::Missing) => continue,
            Err(error) => (error.to_string(), error.remedy()),
            Ok(bytes) => match library.parse_book(&path, bytes) {
                Ok(volume) => return Some(volume),
                Err(cause) => (cause, EXPORT_BOOK),
            },
        };
        return field.refuse(format!("{link}, and cannot use {}: {cause}", quoted(&file)), remedy);
    }
    let meanwhile = if has_copy { "so the card's own copy is used" } else { "so it is left out" };
    let remedy = format!("put {} in `worlds`, under `sillytavern.user_dir` or beside the card's folder", quoted(&file));
    field.report.warn(field.site(), format!("{} {link}; that was not found, {meanwhile}", field.key), remedy);
    None
}
