//! The texts that a fleet names for a bot, and how each is read and written. All of it blocks.

use std::path::{Component, Path, PathBuf};

use greenroom_domain::{
    decode_text,
    ports::ApiError,
    spec::{BotSpec, Card},
};

use super::PERSONA;
use crate::{context::read_file, replace::replace_file};

/// As for the fleet itself.
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone)]
pub struct Source {
    pub bot: String,
    /// `persona`, or the end of a context file's path.
    pub name: String,
    pub kind: Kind,
    pub path: Option<PathBuf>,
    /// As the fleet was loaded with it.
    pub loaded: String,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Inline,
    PersonaFile,
    Card,
    ContextFile,
}

impl Source {
    /// The persona comes first.
    pub fn all_of(bot: &BotSpec) -> Vec<Self> {
        let source = |name: &str, kind, path: Option<&PathBuf>, loaded: &str| Self {
            bot: bot.key.to_string(),
            name: name.into(),
            kind,
            path: path.cloned(),
            loaded: loaded.into(),
        };
        let persona = match (&bot.character, &bot.persona_file) {
            (Some(character), _) => source(PERSONA, Kind::Card, Some(&character.file), &card_text(&character.card)),
            (None, Some(file)) => source(PERSONA, Kind::PersonaFile, Some(file), &bot.persona),
            (None, None) => source(PERSONA, Kind::Inline, None, &bot.persona),
        };
        let paths: Vec<_> = bot.context_files.iter().map(|file| file.path.as_path()).collect();
        let files = bot.context_files.iter();
        let files = files.map(|it| source(&short_name(&it.path, &paths), Kind::ContextFile, Some(&it.path), &it.text));
        [persona].into_iter().chain(files).collect()
    }

    /// By its name, or else by the end of its path, if that fits no other.
    pub fn find<'a>(sources: &'a [Self], wanted: &str) -> Option<&'a Self> {
        let ends_so = |it: &&Self| !wanted.is_empty() && it.path.as_ref().is_some_and(|path| path.ends_with(wanted));
        let by_path: Vec<_> = sources.iter().filter(ends_so).collect();
        sources.iter().find(|it| it.name == wanted).or(by_path.first().copied().filter(|_| by_path.len() == 1))
    }

    pub fn why_read_only(&self) -> Option<String> {
        let card = self.path.as_ref().filter(|_| self.kind == Kind::Card)?.display();
        Some(format!("{}'s persona is the card {card}; edit it in SillyTavern, and it is live once saved", self.bot))
    }

    /// What is there now, byte for byte.
    pub fn read(&self) -> Result<Vec<u8>, ApiError> {
        match self.path.as_ref().filter(|_| self.kind != Kind::Card) {
            Some(path) => read_file(path, LARGEST_FILE).map_err(|why| ApiError::Conflict(format!("{why:#}"))),
            None => Ok(self.loaded.clone().into_bytes()),
        }
    }

    /// An inline persona takes `content` as text.
    pub fn write(&self, fleet_file: &Path, content: &[u8]) -> Result<(), ApiError> {
        let written = match (self.why_read_only(), &self.path) {
            (Some(why), _) => Err(why),
            (None, None) => greenroom_config::rewrite_persona(fleet_file, &self.bot, decode_text(content).trim()),
            (None, Some(path)) => {
                replace_file(path, content).map_err(|why| format!("cannot write {}: {why}", path.display()))
            }
        };
        written.map_err(ApiError::Conflict)
    }
}

/// The file's name or, where others have that name too, its path from the folder that holds them all.
fn short_name(path: &Path, all: &[&Path]) -> String {
    let namesakes: Vec<_> = all.iter().filter(|other| other.file_name() == path.file_name()).collect();
    let holds_all = |folder: &&Path| namesakes.iter().all(|other| other.starts_with(folder));
    let mut endings = path.ancestors().skip(1).filter(holds_all).filter_map(|folder| path.strip_prefix(folder).ok());
    let ending = endings.find(|ending| *ending != Path::new(PERSONA)).unwrap_or(path);
    let names = ending.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn card_text(card: &Card) -> String {
    let parts = [
        ("System prompt", &card.system_prompt),
        ("Description", &card.description),
        ("Personality", &card.personality),
        ("Scenario", &card.scenario),
        ("Example dialogue", &card.examples),
        ("Post-history instructions", &card.post_history_instructions),
    ];
    let note = card.note.iter().map(|note| ("Character's note", &note.text));
    let greetings = card.greetings.iter().map(|text| ("Greeting", text));
    let group_greetings = card.group_greetings.iter().map(|text| ("Group greeting", text));
    let parts = parts.into_iter().chain(note).chain(greetings).chain(group_greetings);
    let sections = parts.filter(|(_, text)| !text.trim().is_empty());
    sections.fold(format!("# {}", card.name), |all, (title, text)| format!("{all}\n\n## {title}\n\n{}", text.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_name_are_told_apart_by_their_folders() {
        let paths = ["/f/notes.md", "/f/../b/notes.md", "/f/a/style.md", "/f/a/persona"].map(Path::new);
        assert_eq!(paths.map(|path| short_name(path, &paths)), ["notes.md", "b/notes.md", "style.md", "a/persona"]);
    }
}
