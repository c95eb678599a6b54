//! Splits a reply into Discord messages.
//!
//! Each cut is chosen from one message's worth of text and nothing later, so a growing reply keeps its earlier
//! chunks. Each chunk is read afresh for an open fence, so it is balanced wherever the cut fell.

mod cut;
mod pings;

use greenroom_domain::{TextReply, ports::Content};

use self::{cut::best_cut, pings::Pings};
use crate::{
    code::{Fence, Layout},
    text::{is_blank, units},
};

/// In UTF-16 units, which are never fewer than the code points that Discord documents.
const LIMIT: usize = 2000;

/// The messages that carry `reply`, none of them blank. Only the whitespace at a cut is dropped. A code block that
/// is cut, or never closed, is closed in each message and reopened in the next.
pub fn split(reply: &TextReply) -> Vec<Content> {
    let mut pings = Pings::default();
    let mut contents = Vec::new();
    let mut rest = reply.as_str().trim_end();
    let mut opener = String::new();
    while !rest.is_empty() {
        let chunk = first_chunk(&opener, rest);
        rest = after_cut(&rest[chunk.taken..], chunk.open.is_some());
        opener = chunk.open.as_ref().map(Fence::opener).unwrap_or_default();
        if !is_blank(&chunk.text) {
            let pings = pings.in_chunk(&chunk.text);
            #[allow(clippy::disallowed_methods, reason = "a part of guarded text is guarded")]
            contents.push(Content { pings, ..TextReply::from_guarded(chunk.text).into() });
        }
    }
    contents
}

struct Chunk {
    text: String,
    /// How many bytes of the reply it holds.
    taken: usize,
    /// The block that it had to close.
    open: Option<Fence>,
}

fn first_chunk(opener: &str, rest: &str) -> Chunk {
    let chunk_to = |taken: usize| {
        let text = [opener, &rest[..taken]].concat();
        let open = Layout::of(&text).open;
        let text = open.as_ref().map_or_else(|| text.trim_end().to_owned(), |fence| text.clone() + &fence.closer());
        Chunk { text, taken, open }
    };
    let mut room = LIMIT - units(opener);
    loop {
        let chunk = chunk_to(match overflow(rest, room) {
            Some(end) => best_cut(&[opener, &rest[..end]].concat(), opener.len()) - opener.len(),
            None => rest.len(),
        });
        match &chunk.open {
            // Only a closer can take it over the limit. Fences are short, so there is always room for one.
            Some(fence) if units(&chunk.text) > LIMIT => {
                room = (room - 1).min(LIMIT - units(opener) - units(&fence.closer()));
            }
            _ => return chunk,
        }
    }
}

/// The end of the first character that does not fit in `room` units.
fn overflow(text: &str, room: usize) -> Option<usize> {
    let mut used = 0;
    text.char_indices().find_map(|(at, c)| {
        used += c.len_utf16();
        (used > room).then_some(at + c.len_utf8())
    })
}

/// Drops the line break that a fence now stands for or, in prose, the gap up to the next line's indentation.
fn after_cut(rest: &str, in_block: bool) -> &str {
    if in_block {
        return rest.strip_prefix('\n').unwrap_or(rest);
    }
    let gap = rest.len() - rest.trim_start().len();
    &rest[rest[..gap].rfind('\n').map_or(gap, |at| at + 1)..]
}
