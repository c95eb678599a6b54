//! A lorebook: a SillyTavern world file, a card's `character_book`, or such a book in a file of its own.

use std::sync::Arc;

use greenroom_domain::spec::Card;

use crate::{
    entry::Entry,
    fields::{Fields, read_fields},
    json,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Book {
    name: String,
    /// Without those that are switched off.
    pub(crate) entries: Vec<Entry>,
    pub(crate) card: Option<Arc<Card>>,
}

/// An error completes "FILE …".
pub fn read_book(bytes: &[u8]) -> Result<Book, String> {
    read_fields(&json::parse(bytes)?, |top| {
        let book = if top.has("entries") { top.clone() } else { top.object("data") };
        if book.has("entries") {
            Ok(Book::from_fields(&book))
        } else {
            Err("is not a lorebook: it has no `entries`".into())
        }
    })
}

impl Book {
    /// The name inside the book, which world files usually leave empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives entries that also scan the character's description, personality, scenario or note a card to scan. An
    /// embedded book has its card already, and shares it with the books that are compiled with it.
    pub fn with_card(self, card: &Card) -> Self {
        Self { card: Some(Arc::new(card.clone())), ..self }
    }

    pub(crate) fn from_fields(fields: &Fields) -> Self {
        let entries = fields.objects("entries").iter().filter_map(|(id, entry)| Entry::read(id, entry)).collect();
        Self { name: fields.label("name").unwrap_or_default(), entries, card: None }
    }
}
