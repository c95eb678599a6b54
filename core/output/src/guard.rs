//! The host guard: the only maker of text that may be posted, spoken or stored.
#![allow(clippy::disallowed_methods, reason = "this is the guard that `from_guarded` is kept for")]

use std::sync::LazyLock;

use greenroom_domain::{Attachment, HistoryRow, HistoryText, Message, Replied, SpokenForm, TextReply};
use regex::{Captures, Regex};

use crate::{
    Redactor,
    code::{Kind, Layout},
    text::{URL, is_blank, pattern},
};

/// A mention of a crowd, or else a link or mail address that merely holds one and would break if it were changed.
static CROWD: LazyLock<Regex> = LazyLock::new(|| {
    let mail = r"(?-u:\w@(?:everyone|here)[\w-]*\.[a-z]{2})";
    pattern(&format!("{URL}|{mail}|@(?<crowd>everyone|here|&[0-9]+>)"))
});

impl Redactor {
    /// The last word on a reply: trimmed, with secrets masked and with `@everyone`, `@here` and role mentions made
    /// inert outside code. Guarding it again changes nothing.
    pub fn reply(&self, text: &str) -> TextReply {
        let text = self.mask(visible(text));
        let spans = Layout::of(&text).spans.into_iter();
        let guarded = spans.map(|(span, kind)| match kind {
            Kind::Prose => CROWD.replace_all(&text[span], defuse),
            _ => text[span].into(),
        });
        TextReply::from_guarded(guarded.collect())
    }

    pub fn spoken(&self, text: &str) -> SpokenForm {
        SpokenForm::from_guarded(self.mask(visible(text)))
    }

    pub fn history_text(&self, text: &str) -> HistoryText {
        HistoryText::from_guarded(self.mask(text))
    }

    /// The message's text, then a line in brackets for each attachment, forward and embed.
    pub fn history_row(&self, message: &Message) -> HistoryRow {
        let Message { id, author, text, attachments, forwards, embeds, mentions, .. } =
            self.mask_message(message.clone());
        let notes = (attachments.iter().map(|attachment| note("attachment", &attachment.name)))
            .chain(forwards.iter().map(|forward| note("forwarded message", forward)))
            .chain(embeds.iter().filter(|embed| !is_blank(embed)).map(|embed| note("embed", embed)));
        let lines: Vec<_> = Some(text).filter(|text| !text.is_empty()).into_iter().chain(notes).collect();
        HistoryRow { mentions, ..HistoryRow::new(id, author, self.history_text(&lines.join("\n"))) }
    }

    /// Masks every text field, names included.
    pub fn mask_message(&self, mut message: Message) -> Message {
        // No `..`, so that a new field cannot be overlooked.
        let Message {
            author,
            text,
            attachments,
            forwards,
            embeds,
            reply_to,
            mentions,
            nonce,
            id: _,
            place: _,
            system: _,
            edited_at: _,
            medium: _,
            application: _,
            replaces: _,
        } = &mut message;
        let fields = ([text, &mut author.person.name].into_iter().chain(forwards).chain(embeds).chain(nonce))
            .chain(attachments.iter_mut().flat_map(texts_of))
            .chain(mentions.iter_mut().map(|person| &mut person.name))
            .chain(reply_to.iter_mut().flat_map(|Replied { id: _, author, text, attachments }| {
                [text, &mut author.name].into_iter().chain(attachments.iter_mut().flat_map(texts_of))
            }));
        for field in fields {
            *field = self.mask(field);
        }
        message
    }
}

fn texts_of(Attachment { name, url, bytes: _, media_type }: &mut Attachment) -> impl Iterator<Item = &mut String> {
    [name].into_iter().chain(url).chain(media_type)
}

fn visible(text: &str) -> &str {
    if is_blank(text) { "" } else { text.trim() }
}

/// A zero-width space keeps the look of a mention and takes away its effect.
fn defuse(found: &Captures) -> String {
    found.name("crowd").map_or_else(|| found[0].to_owned(), |crowd| format!("@\u{200B}{}", crowd.as_str()))
}

fn note(kind: &str, detail: &str) -> String {
    match visible(detail) {
        "" => format!("[{kind}]"),
        detail => format!("[{kind}: {detail}]"),
    }
}
