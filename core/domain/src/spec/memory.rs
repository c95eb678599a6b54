//! `memory` and `reposts`, and a bot's `recall`, `learn` and `context_files`.

use std::{path::PathBuf, time::Duration};

use super::LocalSource;
use crate::Secret;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemorySpec {
    /// Absent: keywords alone.
    pub embeddings: Option<EmbeddingSpec>,
    /// A folder of Markdown, text and PDF.
    pub knowledge: Option<PathBuf>,
    /// For one shared file.
    pub max_file_bytes: u64,
    /// For all of them.
    pub max_files_bytes: u64,
}

impl Default for MemorySpec {
    fn default() -> Self {
        Self { embeddings: None, knowledge: None, max_file_bytes: 25 << 20, max_files_bytes: 1 << 30 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EmbeddingSpec {
    Local(LocalSource),
    /// With no trailing slash in `url`.
    OpenAi {
        url: String,
        model: String,
        key: Option<Secret>,
    },
}

/// How much may be recalled into one prompt. `recall: false` is no entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecallSettings {
    pub entries: usize,
    pub tokens: usize,
    /// Whether it draws on the knowledge folder.
    pub knowledge: bool,
}

impl Default for RecallSettings {
    fn default() -> Self {
        Self { entries: 5, tokens: 600, knowledge: true }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LearnSettings {
    /// Facts about the person whom it talks to.
    pub profile: Learn,
    /// Anything else that is worth keeping.
    pub discoveries: Learn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Learn {
    /// A further model call reads every answered message.
    Always,
    /// The bot marks in its reply what it wants to keep.
    Chooses,
    /// As `Always`, but nothing is recalled until an operator accepts it.
    Propose,
    /// Only with the memory's tools, if it lists them.
    #[default]
    Tools,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContextFile {
    pub path: PathBuf,
    pub text: String,
}

/// Which services' reposts are tied to their senders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepostSettings {
    pub pluralkit: bool,
    pub tupperbox: bool,
    /// With no trailing slash.
    pub pluralkit_url: String,
    /// How long a person's message is held, in case it is reposted.
    pub wait: Duration,
}

impl Default for RepostSettings {
    fn default() -> Self {
        let pluralkit_url = "https://api.pluralkit.me/v2".into();
        Self { pluralkit: false, tupperbox: false, pluralkit_url, wait: Duration::from_millis(1500) }
    }
}
