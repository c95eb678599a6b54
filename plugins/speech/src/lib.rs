//! The built-in speech plugin: it turns a written reply into sentences that can be said aloud.
//!
//! Code, JSON, tables, stack traces, spoilers, URLs, e-mail addresses, paths, hashes and ids are left out, and the
//! speech then ends by saying, once, that the detail is in text. Markdown, emoji and mentions go without remark. A link
//! keeps its text, headings and list items become sentences, and inline code is kept only when it is one plain word or
//! number. Numbers, dates, times, money, abbreviations and other languages are passed on as written.
//!
//! | Setting | Default | Meaning |
//! |---|---|---|
//! | `max_chars` | `600` | The most characters of a reply to say, not counting the closing phrase. Speech stops at the last sentence that fits; only a first sentence that is too long is cut, at a comma or a word. |
//! | `detail_phrase` | `The details are in the text.` | Said at the end when something was left out. `""` says nothing. |
//! | `rest_phrase` | `The rest is in the text.` | Said in its place when `max_chars` cut the reply. `""` says nothing. |
//! | `stand_in` | `this` | Fills the gap after an English verb or preposition: "Run this first." `""` leaves the gap. |

mod glyph;
mod line;
mod piece;
mod reader;
mod script;
mod sentence;
mod settings;
mod technical;
#[cfg(test)]
mod tests;

use greenroom_plugin::{Call, Segment, Shaped, export_speech, speech::Speech};

pub use crate::settings::Settings;

impl Speech for Settings {
    /// The script of a text only grows as the text does, so a segment's speech is what has been added to it.
    fn speak(&self, _call: &Call, segment: Segment) -> Result<Shaped, String> {
        let Shaped { text, end } = reader::read(self, &(segment.before + &segment.text), segment.last);
        let added = text.strip_prefix(&segment.returned).unwrap_or_else(|| {
            // Only a segment that ended inside a word gets here. Go on from the next word, and repeat nothing.
            let next = text.match_indices(' ').find(|&(at, _)| at >= segment.returned.len());
            next.map_or("", |(at, _)| &text[at..])
        });
        Ok(Shaped { text: added.to_owned(), end })
    }
}

export_speech!(Settings);
