//! A V3 card's assets, of which only the icon is used. Nothing is fetched or unpacked to disk.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use greenroom_domain::ports::Image;

use crate::{
    fields::{Fields, excerpt},
    png::{self, Png},
};

/// The first is the specification's own spelling.
const PACKED: [&str; 3] = ["embeded://", "embedded://", "__asset:"];

/// The URI of the icon named `main`, or else of the first icon.
pub fn icon(data: &Fields) -> Result<Option<String>, String> {
    let mut icons = Vec::new();
    for (_, asset) in data.objects("assets") {
        let Some(uri) = asset.label("uri") else { continue };
        if packed_path(&uri).is_some_and(escapes) {
            return Err(format!("names an asset whose path escapes the card: `{}`", excerpt(&uri)));
        }
        let is = |field, value: &str| asset.label(field).is_some_and(|it| it.eq_ignore_ascii_case(value));
        if is("type", "icon") {
            icons.push((is("name", "main"), uri));
        }
    }
    Ok(icons.into_iter().min_by_key(|(is_main, _)| !is_main).map(|(_, uri)| uri))
}

pub fn packed_path(uri: &str) -> Option<&str> {
    PACKED.iter().find_map(|scheme| {
        let (start, path) = uri.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme).then_some(path)
    })
}

/// Whether a path could lead out of its folder, on any system.
pub fn escapes(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
        || path.split(['/', '\\']).any(|part| part == "..")
}

pub fn inline_picture(uri: &str) -> Option<Image> {
    let (_, encoded) = uri.strip_prefix("data:")?.split_once(";base64,")?;
    picture(&decode_base64(encoded.as_bytes())?)
}

pub fn picture(bytes: &[u8]) -> Option<Image> {
    if bytes.starts_with(png::SIGNATURE) {
        return Png::read(bytes).ok().map(|png| png.picture());
    }
    Some(Image { media_type: media_type(bytes)?, bytes: bytes.into() })
}

pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// Takes either alphabet, with or without padding and line breaks.
pub fn decode_base64(encoded: &[u8]) -> Option<Vec<u8>> {
    let standard = encoded.iter().filter_map(|&byte| match byte {
        b'=' | b' ' | b'\t' | b'\r' | b'\n' => None,
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        _ => Some(byte),
    });
    STANDARD_NO_PAD.decode(standard.collect::<Vec<_>>()).ok()
}
