//! A bot's `card` and its lore, and `sillytavern`.

use std::{collections::BTreeSet, fmt, path::PathBuf, sync::Arc};

use crate::{ChannelId, ports::Image};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CharacterSpec {
    pub file: PathBuf,
    pub card: Arc<Card>,
    /// Without the card's own chunks, so that it stays the same while only the text is edited.
    pub picture: Option<Image>,
    /// Whether the picture becomes the bot's avatar.
    pub sets_avatar: bool,
}

/// What a prompt is made from, with its macros as they were written. Whatever a card lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Card {
    pub name: String,
    /// Stands for `{{char}}` in place of the name.
    pub nickname: String,
    pub description: String,
    pub personality: String,
    pub scenario: String,
    pub examples: String,
    pub system_prompt: String,
    pub post_history_instructions: String,
    /// The first message, then its alternatives. None is empty.
    pub greetings: Vec<String>,
    pub group_greetings: Vec<String>,
    /// `extensions.depth_prompt`.
    pub note: Option<Passage>,
    pub tags: Vec<String>,
}

/// Text that goes at a set place in a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub text: String,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    BeforeCharacter,
    AfterCharacter,
    BeforeNote,
    AfterNote,
    BeforeExamples,
    AfterExamples,
    /// In the history, with this many messages after it.
    AtDepth(u32, Narrator),
    /// Wherever `{{outlet::NAME}}` stands.
    Outlet(String),
}

/// In whose voice a passage in the history is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrator {
    System,
    User,
    Character,
}

/// All of one bot's lorebooks, ready to be searched.
pub trait Lore: fmt::Debug + Send + Sync {
    /// Stands for the entries and the settings.
    fn digest(&self) -> [u8; 32];

    /// The same scan always gives the same result, in a bounded time.
    fn activate(&self, scan: &LoreScan) -> Activated;
}

impl PartialEq for dyn Lore {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

pub struct LoreScan<'a> {
    /// Oldest first, and ending with what is being answered.
    pub messages: &'a [ScannedMessage<'a>],
    /// For `{{char}}` in a key.
    pub character: &'a str,
    /// For `{{user}}`.
    pub user: &'a str,
    /// Of which lore may take a share.
    pub context_tokens: usize,
    pub count_tokens: &'a dyn Fn(&str) -> usize,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct ScannedMessage<'a> {
    pub speaker: &'a str,
    pub text: &'a str,
    /// The character wrote it, so lore was activated just before it.
    pub is_own: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activated {
    /// In the order in which they are printed.
    pub passages: Vec<Passage>,
    /// For each pattern that ran away on this text, a message that names its file and entry.
    pub troubles: Vec<String>,
}

/// A bot's `lore`. The defaults are SillyTavern's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoreSettings {
    pub scan_depth: usize,
    /// The percentage of the context that lore may take.
    pub budget: u8,
    pub recursive: bool,
    pub case_sensitive: bool,
    pub whole_words: bool,
}

impl Default for LoreSettings {
    fn default() -> Self {
        Self { scan_depth: 2, budget: 25, recursive: true, case_sensitive: false, whole_words: true }
    }
}

/// A SillyTavern chat that stands before a bot's own history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seed {
    pub chat: PathBuf,
    /// Absent: every conversation of the bot.
    pub channels: Option<BTreeSet<ChannelId>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SillyTavernSpec {
    pub user_dir: PathBuf,
    /// Whether conversations are mirrored to its chats.
    pub mirror: bool,
}
