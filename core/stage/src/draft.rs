//! A message about to be said.

use std::time::Duration;

use serde_json::{Value, json};

use crate::world::{Attachment, Button, MessageKind};

/// What [`Stage::say`](crate::Stage::say) posts. Plain text converts into one.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub(crate) text: String,
    pub(crate) kind: MessageKind,
    pub(crate) reply_ping: bool,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) embeds: Vec<Value>,
    pub(crate) buttons: Vec<Button>,
    pub(crate) nonce: Option<Value>,
    pub(crate) username: Option<String>,
}

impl Draft {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A forward of `message`, which as on Discord has no text of its own.
    pub fn forward(message: u64) -> Self {
        Self { kind: MessageKind::Forward(message), ..Self::default() }
    }

    /// A voice message: no text, and one Ogg file that claims to last `duration`.
    pub fn voice_message(ogg: impl Into<Vec<u8>>, duration: Duration) -> Self {
        let mut draft = Self::default().file("voice-message.ogg", "audio/ogg", ogg);
        draft.attachments.iter_mut().for_each(|file| file.spoken = Some(duration));
        draft
    }

    /// A reply that pings the author of `message`.
    pub fn reply_to(self, message: u64) -> Self {
        Self { kind: MessageKind::Reply(message), reply_ping: true, ..self }
    }

    /// A reply with the ping switched off.
    pub fn quiet_reply_to(self, message: u64) -> Self {
        Self { reply_ping: false, ..self.reply_to(message) }
    }

    /// A message that Discord writes, by its type: 6 is a pin, 7 a join, 18 a new thread.
    pub fn system(self, message_type: u8) -> Self {
        Self { kind: MessageKind::System(message_type), ..self }
    }

    /// A file whose content does not matter: one byte, of no known type.
    pub fn attachment(self, filename: impl Into<String>) -> Self {
        self.file(filename, "", [0])
    }

    /// A file that the stage serves. An empty `media_type` is one that Discord could not guess.
    pub fn file(mut self, filename: impl Into<String>, media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let media_type = (!media_type.is_empty()).then(|| media_type.to_owned());
        let (filename, bytes) = (filename.into(), bytes.into().into());
        self.attachments.push(Attachment { id: 0, filename, media_type, bytes, spoken: None });
        self
    }

    pub fn embed(mut self, title: &str, description: &str) -> Self {
        self.embeds.push(json!({ "type": "rich", "title": title, "description": description }));
        self
    }

    /// The name that a webhook takes for this one message.
    pub fn username(self, name: &str) -> Self {
        Self { username: Some(name.into()), ..self }
    }

    pub fn nonce(self, nonce: &str) -> Self {
        Self { nonce: Some(nonce.into()), ..self }
    }
}

impl<Text: Into<String>> From<Text> for Draft {
    fn from(text: Text) -> Self {
        Self::new(text)
    }
}
