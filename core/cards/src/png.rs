//! A PNG as a row of chunks. Pixels are never decoded.

use greenroom_domain::ports::Image;

use crate::assets::decode_base64;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// In order of preference.
const CARD_KEYWORDS: [&str; 2] = ["ccv3", "chara"];

pub struct Png<'a> {
    /// All before `IEND`.
    chunks: Vec<Chunk<'a>>,
    /// Whatever follows the picture.
    pub trailer: &'a [u8],
}

struct Chunk<'a> {
    kind: &'a [u8; 4],
    data: &'a [u8],
    checksum: u32,
    whole: &'a [u8],
}

impl<'a> Png<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let mut rest = bytes.strip_prefix(SIGNATURE).ok_or("is not a PNG")?;
        let mut chunks = Vec::new();
        loop {
            let chunk = Chunk::read(rest).ok_or("is a damaged PNG: it is cut short")?;
            rest = &rest[chunk.whole.len()..];
            if chunk.kind == b"IEND" {
                return Ok(Self { chunks, trailer: rest });
            }
            chunks.push(chunk);
        }
    }

    /// The card's JSON.
    pub fn card(&self) -> Result<Option<Vec<u8>>, String> {
        let find = |keyword| self.chunks.iter().find_map(|chunk| Some((keyword, chunk, chunk.text(keyword)?)));
        let Some((keyword, chunk, text)) = CARD_KEYWORDS.into_iter().find_map(find) else { return Ok(None) };
        if chunk.checksum != checksum(chunk.kind, chunk.data) {
            return Err(format!("is a damaged PNG: its `{keyword}` chunk fails its checksum"));
        }
        decode_base64(text).map(Some).ok_or_else(|| format!("holds a `{keyword}` chunk that is not base64"))
    }

    pub fn picture(&self) -> Image {
        Image { media_type: "image/png", bytes: self.with_texts(&[]).into() }
    }

    /// The picture with these text chunks in place of its card.
    pub fn with_texts(&self, texts: &[(&str, String)]) -> Vec<u8> {
        let mut bytes = SIGNATURE.to_vec();
        self.chunks.iter().filter(|chunk| !chunk.is_of_card()).for_each(|chunk| bytes.extend(chunk.whole));
        finish(bytes, texts)
    }
}

impl<'a> Chunk<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (kind, rest) = rest.split_first_chunk()?;
        let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        Some(Self { kind, data, checksum: u32::from_be_bytes(*rest.first_chunk()?), whole: &bytes[..data.len() + 12] })
    }

    fn text(&self, keyword: &str) -> Option<&'a [u8]> {
        let (start, rest) = self.data.split_at_checked(keyword.len())?;
        rest.strip_prefix(b"\0").filter(|_| self.kind == b"tEXt" && start.eq_ignore_ascii_case(keyword.as_bytes()))
    }

    /// A V3 card may pack its assets into further chunks.
    fn is_of_card(&self) -> bool {
        CARD_KEYWORDS.iter().any(|keyword| self.text(keyword).is_some())
            || (self.kind == b"tEXt" && self.data.starts_with(b"chara-ext-asset_"))
    }
}

/// Ends a picture with text chunks, where SillyTavern puts them.
pub fn finish(mut bytes: Vec<u8>, texts: &[(&str, String)]) -> Vec<u8> {
    for (keyword, text) in texts {
        push_chunk(&mut bytes, b"tEXt", format!("{keyword}\0{text}").as_bytes());
    }
    push_chunk(&mut bytes, b"IEND", &[]);
    bytes
}

pub fn push_chunk(bytes: &mut Vec<u8>, kind: &[u8; 4], data: &[u8]) {
    bytes.extend((data.len() as u32).to_be_bytes());
    bytes.extend(kind);
    bytes.extend(data);
    bytes.extend(checksum(kind, data).to_be_bytes());
}

fn checksum(kind: &[u8; 4], data: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(kind);
    hasher.update(data);
    hasher.finalize()
}
