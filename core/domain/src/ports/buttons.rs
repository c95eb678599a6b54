//! Buttons on a message, and what happens when someone uses one.

use super::Content;
use crate::{Author, MessageId, Place, Secret, TextReply};

/// A message takes 25, in rows of five.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Button {
    /// At most 100 characters. It begins with the name of its feature and a `:`.
    pub id: String,
    /// Cut to 80 characters.
    pub label: TextReply,
    pub style: ButtonStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ButtonStyle {
    Primary,
    Secondary,
    Success,
    Danger,
}

/// A button was pressed, or a form was sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tap {
    pub id: u64,
    pub token: Secret,
    pub place: Place,
    /// The message that has the button.
    pub message: MessageId,
    pub by: Author,
    /// The id of the button or form.
    pub button: String,
    /// What was typed into a form.
    pub text: Option<String>,
}

/// Discord takes one, within three seconds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TapResponse {
    /// Nothing shows.
    Acknowledge,
    /// Changes the message in place.
    Update(Content),
    /// Only the person who tapped sees it.
    Whisper(TextReply),
    /// Opens a form with one field of text. Not in response to a form.
    Form { id: String, title: TextReply, label: TextReply },
}
