//! What Discord's member list shows of a bot.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    pub status: OnlineStatus,
    pub activity: Doing,
    /// Without it, no activity shows.
    pub text: Option<String>,
}

impl Presence {
    /// In characters.
    pub const LONGEST_TEXT: u16 = 128;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnlineStatus {
    #[default]
    Online,
    Idle,
    DoNotDisturb,
    Invisible,
}

impl OnlineStatus {
    pub const ALL: [Self; 4] = [Self::Online, Self::Idle, Self::DoNotDisturb, Self::Invisible];

    /// The file's word for it, which is Discord's too.
    pub fn label(self) -> &'static str {
        match self {
            Self::Online => "online",
            Self::Idle => "idle",
            Self::DoNotDisturb => "dnd",
            Self::Invisible => "invisible",
        }
    }
}

/// What Discord puts before the text. `Custom` is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Doing {
    #[default]
    Custom,
    Playing,
    Listening,
    Watching,
    Competing,
}

impl Doing {
    pub const ALL: [Self; 5] = [Self::Custom, Self::Playing, Self::Listening, Self::Watching, Self::Competing];

    pub fn label(self) -> &'static str {
        match self {
            Self::Custom => "custom",
            Self::Playing => "playing",
            Self::Listening => "listening",
            Self::Watching => "watching",
            Self::Competing => "competing",
        }
    }
}
