//! The keys that say who a bot is: its persona or card, its lore, its seed and its context files.

use std::{path::Path, rc::Rc};

use greenroom_domain::{
    decode_text,
    spec::{BotSpec, CharacterSpec, ContextFile, LoreSettings, PluginSource, Seed},
};

use super::{
    bot_keys::Context,
    library::{Cast, Library, Volume},
    names,
};
use crate::{
    limits,
    read::{Field, Table},
    report::{Report, Site},
    sources::{ReadError, absolute},
};

/// They count as one key.
pub const IDENTITY: [&str; 3] = ["persona", "persona_file", "card"];

#[derive(Clone, Default)]
pub struct CharacterDraft {
    cast: Option<Cast>,
    avatar: bool,
    adult: Option<bool>,
    books: Option<(Vec<Rc<Volume>>, Site)>,
    lore: LoreSettings,
}

impl CharacterDraft {
    pub fn apply(&mut self, table: &Table, spec: &mut BotSpec, context: Context) {
        self.identity(table, spec, context.library);
        table.set("avatar", &mut self.avatar, Field::flag);
        table.set_some("adult", &mut self.adult, Field::flag);
        table.set_some("lorebooks", &mut self.books, |field| {
            Some((files(field).iter().filter_map(|item| context.library.book(item)).collect(), field.site()))
        });
        table.get("lore").inspect(|field| lore(field, &mut self.lore));
        table.set("seed", &mut spec.seed, |field| match field.is_word("none") {
            true => Some(None),
            false => seed(field, context).map(Some),
        });
        table.set("context_files", &mut spec.context_files, |field| Some(context_files(field)));
    }

    /// Takes the persona from a file, in place of whatever was inherited.
    pub fn use_persona_file(&mut self, report: &Report, path: &Path, spec: &mut BotSpec) -> Result<(), ReadError> {
        let text = report.files.text(path, limits::PERSONA_BYTES)?;
        // Also what an editor leaves for a moment while it saves.
        if text.trim().is_empty() {
            return Err(ReadError::Empty);
        }
        (spec.persona, spec.persona_file, self.cast) = (text.trim().into(), Some(absolute(path)), None);
        Ok(())
    }

    pub fn without_avatar(self) -> Self {
        Self { avatar: false, ..self }
    }

    pub fn name(&self) -> Option<String> {
        names::from_card(&self.cast.as_ref()?.character.card.name)
    }

    /// The card's name and nickname.
    pub fn names(&self) -> Vec<(String, Site)> {
        let Some(Cast { character, site, .. }) = &self.cast else { return Vec::new() };
        let both = [&character.card.name, &character.card.nickname];
        both.into_iter().filter_map(|name| Some((names::from_card(name)?, site.clone()))).collect()
    }

    /// `spec` has its plugins by now.
    pub fn build(&self, entry: &Field, spec: &mut BotSpec, library: &Library) {
        let (cast, listed) = (self.cast.as_ref(), self.books.as_ref().filter(|(books, _)| !books.is_empty()));
        spec.adult = self.adult.unwrap_or(cast.is_some_and(|cast| cast.character.is_adult));
        let Some(site) = cast.map(|cast| &cast.site).or(listed.map(|(_, site)| site)) else { return };
        spec.character = cast.map(|Cast { character, .. }| CharacterSpec {
            file: character.file.clone(),
            card: character.card.clone(),
            picture: character.picture.clone(),
            sets_avatar: self.avatar,
        });
        let books = cast.iter().flat_map(|cast| &cast.books).chain(listed.iter().flat_map(|(books, _)| books));
        let blamed = listed.map_or(site, |(_, site)| site);
        spec.lore = library.lore(entry.report, blamed, &books.collect::<Vec<_>>(), self.lore);

        let warn = |fault: &str, remedy| entry.report.warn(site.clone(), format!("{} {fault}", entry.key), remedy);
        let chain = &spec.plugins.persona;
        if !chain.is_empty() && !chain.iter().any(|plugin| plugin.source == PluginSource::Builtin) {
            let what = if cast.is_some() { "a card" } else { "lore" };
            let fault = format!("has {what}, but no `builtin` among its persona plugins to put that in the prompt");
            warn(&fault, "add `builtin` to `plugins.persona`, unless one of those plugins does the job");
        }
        if self.avatar && cast.is_some_and(|cast| cast.character.picture.is_none()) {
            warn("has `avatar: true`, but its card has no picture", "export the character as PNG, or remove `avatar`");
        }
    }

    fn identity(&mut self, table: &Table, spec: &mut BotSpec, library: &Library) {
        let given: Vec<_> = IDENTITY.into_iter().filter_map(|key| Some((key, table.get(key)?))).collect();
        match given[..] {
            [] => {}
            [("persona", field)] => {
                if let Some(text) = inline_persona(field) {
                    (spec.persona, spec.persona_file, self.cast) = (text.into(), None, None);
                }
            }
            [("persona_file", field)] => {
                if let Some(Err(error)) = field.path().map(|path| self.use_persona_file(field.report, &path, spec)) {
                    field.unreadable::<()>(&error);
                }
            }
            [(_, field)] => (spec.persona, spec.persona_file, self.cast) = (String::new(), None, library.card(field)),
            [(first, _), ref others @ ..] => {
                for (_, field) in others {
                    field.complain(format!("cannot be used together with `{first}`"), "keep one of the two");
                }
            }
        }
    }
}

pub fn looks_like_a_file(persona: &str) -> bool {
    !persona.contains(char::is_whitespace) && (persona.ends_with(".md") || persona.ends_with(".txt"))
}

fn inline_persona<'a>(field: &Field<'a>) -> Option<&'a str> {
    match field.text()?.trim() {
        text if looks_like_a_file(text) => {
            field.refuse("is the persona's text, but this is a file's name", "use `persona_file`")
        }
        text => Some(text),
    }
}

fn lore(field: &Field, settings: &mut LoreSettings) {
    let table = field.table();
    table.set("scan_depth", &mut settings.scan_depth, |field| field.whole(0..=1000));
    table.set("budget", &mut settings.budget, |field| field.whole(1..=100));
    table.set("recursive", &mut settings.recursive, Field::flag);
    table.set("case_sensitive", &mut settings.case_sensitive, Field::flag);
    table.set("whole_words", &mut settings.whole_words, Field::flag);
}

fn seed(field: &Field, Context { library, channels, .. }: Context) -> Option<Seed> {
    let chat = |field: &Field| Some(library.user_dir.find(field, "chats", |path| field.report.files.presence(path))?.0);
    if !field.is_map() {
        return Some(Seed { chat: chat(field)?, channels: None });
    }
    let table = field.table();
    let channels = table.read("channels", |field| match field.items().is_empty() {
        true => field.refuse("is empty", "name a channel, or remove the key to seed every conversation"),
        false => Some(field.list(|item| channels.resolve(item))),
    });
    Some(Seed { chat: chat(table.require("chat", "add the path of a SillyTavern chat, a `.jsonl` file")?)?, channels })
}

fn context_files(field: &Field) -> Vec<ContextFile> {
    let mut read = Vec::<ContextFile>::new();
    for item in files(field) {
        let Some(path) = item.path().map(|path| absolute(&path)) else { continue };
        match item.report.files.bytes(&path, limits::PERSONA_BYTES).map(|bytes| decode_text(&bytes)) {
            Ok(text) if text.contains('\0') => {
                let line = text.lines().take_while(|line| !line.contains('\0')).count() + 1;
                item.unreadable::<()>(&ReadError::NotText { line });
            }
            Ok(_) if read.iter().any(|file| file.path == path) => {}
            Ok(text) => read.push(ContextFile { path, text: text.trim().into() }),
            Err(error) => _ = item.unreadable::<()>(&error),
        }
    }
    read
}

fn files<'a>(field: &Field<'a>) -> Vec<Field<'a>> {
    let items = field.items();
    if items.len() > limits::FILES_OF_A_KIND {
        field.complain(format!("is over the limit of {} files", limits::FILES_OF_A_KIND), "join some of them");
        return Vec::new();
    }
    items
}
