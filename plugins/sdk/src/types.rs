//! Conveniences on the records that every kind of plugin shares.

use crate::{Needs, Person, PersonKind, Place, Segment, Shaped};

impl Needs {
    /// A reply comes in segments, as it streams.
    pub const SEGMENTS: Self = Self { whole_reply: false };
    /// A reply comes as one segment, at the cost of streaming.
    pub const WHOLE_REPLY: Self = Self { whole_reply: true };
}

impl Person {
    pub fn is_human(&self) -> bool {
        self.kind == PersonKind::Human
    }
}

impl Place {
    /// Whether this is a direct message.
    pub fn is_direct(&self) -> bool {
        self.server.is_none()
    }
}

impl Segment {
    /// The reply up to and including this segment, as the plugin was given it.
    pub fn so_far(&self) -> String {
        [self.before.as_str(), &self.text].concat()
    }
}

impl Shaped {
    /// Replaces the segment with `text`, and drops the rest of the reply.
    pub fn end(text: impl Into<String>) -> Self {
        Self { text: text.into(), end: true }
    }
}

/// Replaces the segment, and lets the reply go on.
impl From<String> for Shaped {
    fn from(text: String) -> Self {
        Self { text, end: false }
    }
}

impl From<&str> for Shaped {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
