//! What features have the fleet do, and the commands that it passes to them.

use greenroom_domain::{
    Attachment, Author, BotKey, ChannelId, Message, MessageId, Occasion, Place, UserId, Verdict,
    ports::{Button, Upload},
};

/// A message that is no reply. It is masked, is cut to one message, joins no history and wakes no bot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub channel: ChannelId,
    pub text: String,
    pub buttons: Vec<Button>,
    /// Those of the users mentioned in `text` who are notified. An edit notifies nobody.
    pub pings: Vec<UserId>,
    /// These two are left out of an edit.
    pub reply_to: Option<MessageId>,
    pub files: Vec<Upload>,
}

impl Notice {
    pub fn new(channel: ChannelId, text: impl Into<String>) -> Self {
        let (buttons, pings, reply_to, files) = Default::default();
        Self { channel, text: text.into(), buttons, pings, reply_to, files }
    }
}

/// A turn that no Discord message causes. It is stored, budgeted, stopped and explained like any other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summons {
    /// From [`crate::Backstage::mint`], within the last hour. A second summons with the same id does nothing, so
    /// storing the id first makes a summons happen exactly once.
    pub id: MessageId,
    pub bot: BotKey,
    pub place: Place,
    /// Who seems to be speaking. Absent: the occasion, by its name.
    pub speaker: Option<Author>,
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub occasion: Occasion,
    /// Whose rights it has. They must be allowed to use the bot there.
    pub on_behalf_of: Option<Author>,
    /// The exchange whose caps and stop apply. Absent: it opens one.
    pub exchange: Option<MessageId>,
    /// `place` is a voice room, and the reply is spoken there.
    pub aloud: bool,
}

/// A person's message, after the routers and before any turn.
pub struct Heard<'a> {
    /// With secrets masked.
    pub message: &'a Message,
    /// The bots that would answer it.
    pub addressed: &'a [BotKey],
    /// Those that its author may use here.
    pub admitting: &'a [BotKey],
    /// It begins with `!` or `/`, was typed by its author's own account within the last minute, has not been edited,
    /// and reached this very process over a live gateway.
    pub is_fresh: bool,
}

pub enum Claim {
    /// It was a command, and this is every bot's verdict. None answers.
    Obeyed(Verdict),
    /// These of `admitting` take a turn on it, addressed or not, and no others.
    AnsweredBy(Vec<BotKey>),
}
