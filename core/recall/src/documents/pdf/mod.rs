//! The text of a PDF, in the order in which it is drawn.
//!
//! lopdf parses the file. Its own extraction ignores positions, which is where most PDFs keep their spaces and lines.

mod font;
mod layout;
mod reader;
mod state;

use std::panic::catch_unwind;

use lopdf::{DecompressError, Document, Error, LoadOptions, Object};

use self::reader::Reader;

/// For one stream, once it is unpacked.
const MAX_STREAM_BYTES: usize = 16 << 20;
/// A scan may have this much text on each page, such as the scanner's stamp.
const MAX_STAMP_BYTES: usize = 40;
const ENCRYPTED: &str = "is an encrypted PDF; save a copy with no password";

pub(super) fn read(bytes: &[u8]) -> Result<String, String> {
    if !bytes.windows(5).take(1024).any(|start| start == b"%PDF-") {
        return Err("is not a PDF, despite its name".into());
    }
    catch_unwind(|| extract(bytes)).unwrap_or_else(|_| Err(damaged("it cannot be parsed")))
}

fn extract(bytes: &[u8]) -> Result<String, String> {
    let options = LoadOptions::with_max_decompressed_size(MAX_STREAM_BYTES);
    let document = Document::load_mem_with_options(bytes, options).map_err(explain)?;
    // One that opens with no password has been decrypted by now.
    if document.trailer.has(b"Encrypt") {
        return Err(ENCRYPTED.into());
    }
    let pages: Vec<_> = document.page_iter().collect();
    let tree = document.catalog().and_then(|catalog| document.get_dict_in_dict(catalog, b"Pages"));
    let stated = tree.and_then(|tree| tree.get_deref(b"Count", &document)).and_then(Object::as_i64);
    if pages.is_empty() || stated.is_ok_and(|stated| stated > pages.len() as i64) {
        return Err(damaged("pages are missing"));
    }

    let mut reader = Reader::new(&document);
    pages.iter().try_for_each(|&page| reader.page(page))?;
    let text = reader.layout.finish();
    let has_words = text.contains(char::is_alphanumeric);
    if reader.unreadable_bytes > text.len() {
        Err("is a PDF whose fonts do not say which letters they draw; export it again, or run OCR on it".into())
    } else if (!has_words && reader.has_picture)
        || (reader.photographed_pages == pages.len() && text.len() <= MAX_STAMP_BYTES * pages.len())
    {
        Err("is a scanned PDF: it has pictures and no text; run OCR on it first".into())
    } else if !has_words {
        Err("is a PDF with no text; if it is scanned or drawn, run OCR on it first".into())
    } else {
        Ok(text)
    }
}

fn explain(error: Error) -> String {
    match error {
        Error::Decryption(_) | Error::InvalidPassword | Error::UnsupportedSecurityHandler(_) => ENCRYPTED.into(),
        Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => too_complex(),
        error => damaged(&error.to_string()),
    }
}

fn damaged(cause: &str) -> String {
    format!("is a damaged PDF: {cause}; copy or export it again")
}

fn too_complex() -> String {
    "is a PDF that unpacks to more than can be read; split it, or export its text".into()
}
