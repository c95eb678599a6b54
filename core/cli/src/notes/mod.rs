//! The shared context as a folder of Markdown notes: `greenroom memory import` and `export`.

mod date;
mod export;
mod folder;
mod front_matter;
mod import;
mod known;
mod note;
mod shelve;
#[cfg(test)]
mod tests;

pub use self::{date::DateOrder, export::export, import::import};

pub const MEMORY_TYPES: [&str; 6] = ["user", "feedback", "project", "reference", "profile", "discovery"];
/// The key that marks a note as an export's, and gives its kind.
const EXPORTED: &str = "greenroom";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Memory,
    Journal,
    Fact,
    File,
    Document,
    Person,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Memory, Self::Journal, Self::Fact, Self::File, Self::Document, Self::Person];

    fn name(self) -> &'static str {
        self.words()[0]
    }

    /// Also its folder in an export.
    fn route(self) -> &'static str {
        self.words()[1]
    }

    /// The field that its file is named after.
    fn heading(self) -> &'static str {
        self.words()[2]
    }

    /// The field that is the note's text.
    fn body(self) -> &'static str {
        self.words()[3]
    }

    fn words(self) -> [&'static str; 4] {
        match self {
            Self::Memory => ["memory", "memories", "name", "text"],
            Self::Journal => ["journal", "journal", "title", "text"],
            Self::Fact => ["fact", "facts", "key", "value"],
            Self::File => ["file", "files", "name", "text"],
            Self::Document => ["document", "documents", "name", "text"],
            Self::Person => ["person", "people", "name", "persona"],
        }
    }
}
