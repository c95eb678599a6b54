//! The four kinds of text. They are separate types so that a model's raw output cannot reach a channel, a voice
//! room or a later prompt by accident.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A piece of what a model produced. It may hold reasoning, template markers or a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct RawOutput(String);

impl RawOutput {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// For cleanup alone.
    pub fn uncleaned(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for RawOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawOutput({} bytes)", self.0.len())
    }
}

macro_rules! guarded_text {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            /// Only `greenroom-output` may call this; `clippy.toml` holds other crates to that.
            pub fn from_guarded(text: String) -> Self {
                Self(text)
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }
    };
}

guarded_text!(
    /// Text that may be posted.
    TextReply
);
guarded_text!(
    /// Text that may be said aloud.
    SpokenForm
);
guarded_text!(
    /// Text that may be stored and shown to a model.
    HistoryText
);

/// The text with "someone" for each mention of a user, and for their id as a whole number.
pub fn without_id(text: &str, id: &str) -> String {
    let text = text.replace(&format!("<@{id}>"), "@someone").replace(&format!("<@!{id}>"), "@someone");
    let is_other = |c: char| !c.is_ascii_digit();
    let pieces = text.split_inclusive(is_other).flat_map(|piece| match piece.trim_end_matches(is_other) {
        number if number == id => ["someone", &piece[number.len()..]],
        _ => [piece, ""],
    });
    pieces.collect()
}

impl From<TextReply> for HistoryText {
    fn from(reply: TextReply) -> Self {
        Self(reply.0)
    }
}
