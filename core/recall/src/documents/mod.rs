//! The text of a file in the knowledge folder.

mod chunks;
mod outline;
mod pdf;
mod window;

use greenroom_domain::decode_text;

pub use self::chunks::{Chunk, chunk};

/// A caller need read no more of a file than this and one byte.
pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
const MAX_TEXT_BYTES: usize = 16 << 20;

enum Format {
    Text,
    Pdf,
}

/// Whether the name is that of a Markdown, text or PDF file.
pub fn is_document(name: &str) -> bool {
    format(name).is_some()
}

/// An error completes a sentence that begins with the file's name. A large PDF takes seconds.
pub fn read_document(name: &str, bytes: &[u8]) -> Result<String, String> {
    let format = format(name).ok_or("is not Markdown, text or PDF; its name must end in .md, .txt or .pdf")?;
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(format!("is larger than {} MiB; split it", MAX_DOCUMENT_BYTES >> 20));
    }
    let text = match format {
        Format::Pdf => pdf::read(bytes)?,
        Format::Text if bytes.starts_with(b"%PDF-") => return Err("is a PDF; end its name in .pdf".into()),
        Format::Text => decode_text(bytes),
    };
    if text.len() > MAX_TEXT_BYTES {
        return Err(too_much_text());
    }
    // Random bytes are one tenth control characters, and a terminal's log has a few.
    let is_binary = |it: &char| it.is_ascii_control() && !it.is_whitespace() && *it != '\u{1b}';
    if text.chars().filter(is_binary).count() * 25 > text.len() {
        return Err("holds binary data, not text".into());
    }
    Ok(text)
}

fn format(name: &str) -> Option<Format> {
    match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
        "md" | "markdown" | "txt" | "text" => Some(Format::Text),
        "pdf" => Some(Format::Pdf),
        _ => None,
    }
}

fn too_much_text() -> String {
    format!("holds more than {} MiB of text; split it", MAX_TEXT_BYTES >> 20)
}
