//! The files on the message being answered, as a source of context. A file that cannot be used is named with the
//! reason, so that the model does not make up its contents.

use futures::future::join_all;
use greenroom_domain::{Attachment, ports::Image};

use crate::{Brief, Material};

const MOST_FILES: usize = 10;
const MOST_IMAGES: usize = 4;
const IMAGE_BYTES: usize = 5 << 20;
const TEXT_BYTES: usize = 256 << 10;
/// More than any tokenizer gets into a token, so that cutting here loses nothing that would have fitted.
const CHARS_PER_TOKEN: usize = 8;

#[derive(Debug, PartialEq)]
enum Contents {
    Text(String),
    Image(Image),
}

pub async fn contribute(brief: &Brief, material: &mut Material) {
    let files = brief.turn.trigger.attachments.iter().filter(|file| file.url.is_some());
    let files: Vec<&Attachment> = files.take(MOST_FILES).collect();
    let context = brief.models.iter().map(|option| option.choice.settings.context_tokens).max().unwrap_or(0);
    let (longest, takes_images) =
        (context.saturating_mul(CHARS_PER_TOKEN) / files.len().max(1), material.images.is_some());
    let fetches: Vec<_> = files.iter().map(|file| fetch(brief, file, takes_images)).collect();
    for (Attachment { name, .. }, fetched) in files.into_iter().zip(join_all(fetches).await) {
        let shown = match (fetched, material.images.as_mut().filter(|images| images.len() < MOST_IMAGES)) {
            (Ok(Contents::Image(image)), Some(images)) => {
                images.push(image);
                continue;
            }
            (Ok(Contents::Image(_)), None) => format!("[{name} is not shown: there is no room for this image]"),
            (Ok(Contents::Text(text)), _) => quote(name, &brief.redactor.mask(&text), longest),
            (Err(why), _) => format!("[{name} is not shown: {why}]"),
        };
        material.files.push(brief.redactor.history_text(&shown));
    }
}

async fn fetch(brief: &Brief, file: &Attachment, takes_images: bool) -> Result<Contents, String> {
    let media_type = file.media_type.as_deref().unwrap_or_default();
    let limit = match media_type.split('/').next() {
        Some("image") if media_type.contains("svg") => TEXT_BYTES,
        Some("image") if takes_images => IMAGE_BYTES,
        Some("image") => return Err("this model cannot see images".into()),
        // Discord takes TypeScript's `.ts` for video.
        Some("audio" | "video") if !file.name.ends_with(".ts") => return Err("it is neither text nor an image".into()),
        _ => TEXT_BYTES,
    };
    if file.bytes > limit as u64 {
        return Err(format!("it is over the limit of {} KiB", limit >> 10));
    }
    let bytes = brief.link.download(file.url.as_deref().unwrap_or_default(), limit).await;
    read(&bytes.map_err(|error| error.to_string())?)
        .ok_or_else(|| "it is neither text nor a known kind of image".into())
}

fn read(bytes: &[u8]) -> Option<Contents> {
    let media_type = match bytes {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => {
            let (text, ..) = encoding_rs::UTF_8.decode(bytes);
            let is_text = !text.contains('\0') && !text.starts_with("%PDF-");
            return is_text.then(|| Contents::Text(text.into_owned()));
        }
    };
    Some(Contents::Image(Image { media_type, bytes: bytes.into() }))
}

/// In a fence longer than any inside it, so that the file cannot end its own quotation.
fn quote(name: &str, text: &str, longest: usize) -> String {
    let kept: String = text.chars().take(longest).collect();
    let fence = "`".repeat(kept.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let part = if kept.len() < text.len() { "the start of" } else { "contents of" };
    format!("[{part} {name}]\n{fence}\n{}\n{fence}", kept.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_its_bytes() {
        for text in [&b"caf\xc3\xa9"[..], b"\xef\xbb\xbfcaf\xc3\xa9", b"\xff\xfec\0a\0f\0\xe9\0"] {
            assert_eq!(read(text), Some(Contents::Text("café".into())));
        }
        assert!(matches!(read(b"\xff\xd8\xff\xe0"), Some(Contents::Image(Image { media_type: "image/jpeg", .. }))));
        assert_eq!([read(b"PK\x03\x04\0\0"), read(b"%PDF-1.7")], [None, None]);
    }

    #[test]
    fn a_file_cannot_close_its_own_fence() {
        assert_eq!(quote("a.md", "```\nx\n", 99), "[contents of a.md]\n````\n```\nx\n````");
        assert_eq!(quote("a.md", "ééé", 2), "[the start of a.md]\n```\néé\n```");
    }
}
