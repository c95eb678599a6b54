//! A card of any version, in any of its three containers.

use greenroom_domain::{
    ports::Image,
    spec::{Card, Passage, Position},
};

use crate::{
    Book, adult, assets,
    charx::{self, Archive},
    entry::{DEFAULT_DEPTH, narrator},
    fields::{Fields, read_fields},
    json,
    png::{self, Png},
};

/// The one error of [`read_card`] that exporting the card again would not cure.
pub const IS_A_LOREBOOK: &str = "is a lorebook, not a character card";

#[derive(Clone, Debug, PartialEq)]
pub struct CardFile {
    pub card: Card,
    /// Without the chunks that hold the card.
    pub picture: Option<Image>,
    /// The embedded lorebook.
    pub book: Option<Book>,
    /// The name of a SillyTavern world. It is the card's own text, and may not be a safe file name.
    pub linked_book: Option<String>,
    pub is_adult: bool,
}

/// Reads a PNG, JSON or CHARX card, told apart by content. An error completes "FILE …".
pub fn read_card(bytes: &[u8]) -> Result<CardFile, String> {
    if bytes.starts_with(png::SIGNATURE) {
        let png = Png::read(bytes)?;
        match png.card()? {
            Some(json) => {
                let (file, _) = from_json(&json).map_err(|cause| format!("holds a card that {cause}"))?;
                Ok(CardFile { picture: Some(png.picture()), ..file })
            }
            None if charx::holds_zip(png.trailer) => from_charx(bytes),
            None => Err("is a PNG without a character card: it has no `chara` or `ccv3` text chunk. \
                         Image editors and chat apps strip it, so export the card again"
                .into()),
        }
    } else if charx::holds_zip(bytes) {
        from_charx(bytes)
    } else if let Some(media_type) = assets::media_type(bytes) {
        Err(format!("is a picture ({media_type}) without a character card; a card is a PNG, JSON or CHARX file"))
    } else {
        from_json(bytes).map(|(file, _)| file)
    }
}

fn from_charx(bytes: &[u8]) -> Result<CardFile, String> {
    let mut archive = Archive::open(bytes)?;
    let json = archive.read("card.json")?.ok_or("is a zip without `card.json` at its root, so it is no CHARX card")?;
    let (mut file, icon) = from_json(&json).map_err(|cause| format!("holds a `card.json` that {cause}"))?;
    if let Some(path) = icon {
        file.picture = archive.read(&path)?.and_then(|bytes| assets::picture(&bytes));
    }
    Ok(file)
}

/// Also gives the path of the icon, if that is packed beside the card.
fn from_json(bytes: &[u8]) -> Result<(CardFile, Option<String>), String> {
    read_fields(&json::parse(bytes)?, |top| {
        let data = top.object("data");
        // SillyTavern repeats V1's fields at the top, and `data` wins.
        let holder = |name: &str| if data.has(name) { &data } else { top };
        if holder("entries").has("entries") {
            return Err(IS_A_LOREBOOK.into());
        }
        if !["name", "description", "personality", "first_mes"].iter().any(|name| holder(name).has(name)) {
            return Err("is not a character card: it has no `name`, `description` or `first_mes`".into());
        }

        let text = |name| holder(name).text(name).unwrap_or_default();
        let texts = |name| holder(name).texts(name);
        let extensions = holder("extensions").object("extensions");
        let first = Some(text("first_mes")).filter(|greeting| !greeting.trim().is_empty());
        let card = Card {
            name: text("name").trim().into(),
            nickname: text("nickname").trim().into(),
            description: text("description"),
            personality: text("personality"),
            scenario: text("scenario"),
            examples: text("mes_example"),
            system_prompt: text("system_prompt"),
            post_history_instructions: text("post_history_instructions"),
            greetings: first.into_iter().chain(texts("alternate_greetings")).collect(),
            group_greetings: texts("group_only_greetings"),
            note: note(&extensions.object("depth_prompt")),
            tags: holder("tags").labels("tags"),
        };
        let book = holder("character_book").object("character_book");
        let icon = assets::icon(&data)?;
        let file = CardFile {
            picture: icon.as_deref().and_then(assets::inline_picture),
            book: book.exists().then(|| Book::from_fields(&book).with_card(&card)),
            linked_book: extensions.label("world"),
            is_adult: card.tags.iter().any(|tag| adult::is_adult_tag(tag)),
            card,
        };
        Ok((file, icon.as_deref().and_then(assets::packed_path).map(String::from)))
    })
}

fn note(fields: &Fields) -> Option<Passage> {
    let text = fields.text("prompt").filter(|text| !text.trim().is_empty())?;
    let depth = fields.number("depth").map_or(DEFAULT_DEPTH, |depth| depth as u32);
    Some(Passage { text, position: Position::AtDepth(depth, narrator(fields)) })
}
