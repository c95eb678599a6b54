//! Finds cards and lorebooks, and parses each once however many bots use it.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use greenroom_cards::{Book, CardFile, IS_A_LOREBOOK, compile_lore, read_book, read_card};
use greenroom_domain::{
    ports::Image,
    spec::{Card, Lore, LoreSettings},
};

use super::{linked_book, sillytavern::UserDir};
use crate::{
    limits::{self, MIB},
    read::Field,
    report::{Report, Site},
    sources::{ReadError, absolute},
    wording::quoted,
};

pub struct Library {
    pub user_dir: UserDir,
    cards: Parsed<Character>,
    books: Parsed<Volume>,
    compiled: RefCell<Vec<(Recipe, Compiled)>>,
    compiled_bytes: Cell<u64>,
}

type Parsed<T> = RefCell<HashMap<PathBuf, Result<Rc<T>, String>>>;
type Recipe = (Vec<PathBuf>, LoreSettings);
type Compiled = Result<Arc<dyn Lore>, Vec<String>>;

pub struct Character {
    pub file: PathBuf,
    pub card: Arc<Card>,
    pub picture: Option<Image>,
    pub is_adult: bool,
    pub embedded: Option<Rc<Volume>>,
    pub linked: Option<String>,
}

/// A lorebook, and the file that holds it.
pub struct Volume {
    file: PathBuf,
    bytes: Arc<[u8]>,
    /// Roughly, in bytes.
    size: usize,
    pub book: Book,
}

/// A bot's `card`, with the books that come with it.
#[derive(Clone)]
pub struct Cast {
    pub character: Rc<Character>,
    pub books: Vec<Rc<Volume>>,
    pub site: Site,
}

impl Library {
    pub fn new(user_dir: UserDir) -> Self {
        let (cards, books, compiled) = Default::default();
        Self { user_dir, cards, books, compiled, compiled_bytes: Cell::new(0) }
    }

    pub fn card(&self, field: &Field) -> Option<Cast> {
        let (file, bytes) =
            self.user_dir.find(field, "characters", |path| filled(field.report, path, limits::CARD_BYTES))?;
        let character = parse_once(&self.cards, &file, || {
            let CardFile { card, picture, book, linked_book: linked, is_adult } = read_card(&bytes)?;
            let size = bytes.len().saturating_sub(picture.as_ref().map_or(0, |picture| picture.bytes.len()));
            let embedded = book.map(|book| Rc::new(Volume { file: file.clone(), bytes, size, book }));
            Ok(Character { file: file.clone(), card: Arc::new(card), picture, is_adult, embedded, linked })
        });
        let remedy = match &character {
            Err(cause) if cause.ends_with(IS_A_LOREBOOK) => "list it under `lorebooks`",
            _ => "export the character from SillyTavern again, as PNG or JSON",
        };
        let character = usable(field, character, remedy)?;
        Some(Cast { books: linked_book::books_of(&character, field, self), character, site: field.site() })
    }

    /// An item of `lorebooks`.
    pub fn book(&self, field: &Field) -> Option<Rc<Volume>> {
        let (file, bytes) = self.user_dir.find(field, "worlds", |path| book_bytes(field.report, path))?;
        usable(field, self.parse_book(&file, bytes), EXPORT_BOOK)
    }

    pub fn parse_book(&self, file: &Path, bytes: Arc<[u8]>) -> Result<Rc<Volume>, String> {
        parse_once(&self.books, file, || {
            Ok(Volume { file: file.into(), book: read_book(&bytes)?, size: bytes.len(), bytes })
        })
    }

    /// Absent with no books, or if an error at `site` says why.
    pub fn lore(
        &self,
        report: &Report,
        site: &Site,
        books: &[&Rc<Volume>],
        settings: LoreSettings,
    ) -> Option<Arc<dyn Lore>> {
        // A book may be both linked and listed, and by two spellings of its path.
        let mut distinct = Vec::<&Volume>::new();
        for volume in books {
            if !distinct.iter().any(|other| other.bytes == volume.bytes) {
                distinct.push(volume);
            }
        }
        distinct.first()?;
        let recipe = (distinct.iter().map(|volume| volume.file.clone()).collect(), settings);
        let mut compiled = self.compiled.borrow_mut();
        let known = compiled.iter().find(|(other, _)| *other == recipe).map(|(_, lore)| lore.clone());
        let lore = known.unwrap_or_else(|| {
            self.compiled_bytes.update(|total| total + distinct.iter().map(|it| it.size as u64).sum::<u64>());
            if self.compiled_bytes.get() > limits::ALL_LORE_BYTES {
                return Err(vec![format!("all bots' lore is over the limit of {} MiB", limits::ALL_LORE_BYTES / MIB)]);
            }
            let named = distinct.iter().map(|volume| (file_name(&volume.file), volume.book.clone()));
            let lore = compile_lore(named.collect(), settings);
            compiled.push((recipe, lore.clone()));
            lore
        });
        let refuse = |cause| {
            let message = format!("{} has lore that cannot be used: {cause}", site.key);
            report.error(site.clone(), message, "correct the lorebook in SillyTavern, or leave it out");
        };
        lore.map_err(|causes| causes.into_iter().for_each(refuse)).ok()
    }
}

pub const EXPORT_BOOK: &str = "export the lorebook from SillyTavern again, as JSON";

pub fn book_bytes(report: &Report, path: &Path) -> Result<Arc<[u8]>, ReadError> {
    filled(report, path, limits::BOOK_BYTES)
}

fn filled(report: &Report, path: &Path, limit: u64) -> Result<Arc<[u8]>, ReadError> {
    report.files.bytes(path, limit).and_then(|bytes| if bytes.is_empty() { Err(ReadError::Empty) } else { Ok(bytes) })
}

fn parse_once<T>(known: &Parsed<T>, file: &Path, parse: impl FnOnce() -> Result<T, String>) -> Result<Rc<T>, String> {
    known.borrow_mut().entry(absolute(file)).or_insert_with(|| parse().map(Rc::new)).clone()
}

fn usable<T>(field: &Field, parsed: Result<T, String>, remedy: &str) -> Option<T> {
    let written = quoted(field.scalar().unwrap_or_default());
    parsed.map_or_else(|cause| field.refuse(format!("cannot use {written}: {cause}"), remedy), Some)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}
