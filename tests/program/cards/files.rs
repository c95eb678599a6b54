//! Cards and lorebooks as files, written without the code that reads them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

/// `data` holds the card's fields.
pub fn card(version: u8, data: Value) -> Value {
    json!({ "spec": format!("chara_card_v{version}"), "spec_version": format!("{version}.0"), "data": data })
}

/// A world file, as SillyTavern keeps it.
pub fn world(entries: &[Value]) -> String {
    let entries = entries.iter().enumerate().map(|(uid, entry)| (uid.to_string(), entry.clone()));
    json!({ "entries": serde_json::Map::from_iter(entries) }).to_string()
}

/// One black pixel, and after it the card, if any, in a text chunk with this keyword.
pub fn png(card: Option<(&str, &Value)>) -> Vec<u8> {
    let text = card.map(|(keyword, card)| format!("{keyword}\0{}", BASE64_STANDARD.encode(card.to_string())));
    let mut chunks: Vec<(&[u8], &[u8])> = Vec::new();
    chunks.push((b"IHDR", &[0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]));
    chunks.push((b"IDAT", &[0x78, 0x9c, 0x63, 0x60, 0, 0, 0, 2, 0, 1]));
    chunks.extend(text.iter().map(|text| (&b"tEXt"[..], text.as_bytes())));
    chunks.push((b"IEND", &[]));
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in chunks {
        let checked = [kind, data].concat();
        bytes.extend([&(data.len() as u32).to_be_bytes()[..], &checked, &crc32(&checked).to_be_bytes()].concat());
    }
    bytes
}

/// With nothing compressed.
pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    let (short, long) = (|value: usize| (value as u16).to_le_bytes(), |value: usize| (value as u32).to_le_bytes());
    for (name, text) in files {
        let (name, data) = (name.as_bytes(), text.as_bytes());
        // The version, no flags, no method and the first day of 1980, then the checksum and the lengths.
        let opening: &[u8] = &[20, 0, 0, 0, 0, 0, 0, 0, 0x21, 0];
        let lengths = [&long(data.len())[..], &long(data.len()), &short(name.len()), &short(0)].concat();
        let header = [opening, &crc32(data).to_le_bytes(), &lengths].concat();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &long(bytes.len()), name].concat());
        bytes.extend([&b"PK\x03\x04"[..], &header, name, data].concat());
    }
    let count = short(files.len());
    let end = [&b"PK\x05\x06\0\0\0\0"[..], &count, &count, &long(directory.len()), &long(bytes.len()), &[0; 2]];
    [&bytes[..], &directory, &end.concat()].concat()
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| if crc & 1 == 1 { (crc >> 1) ^ 0xedb8_8320 } else { crc >> 1 };
    !bytes.iter().fold(u32::MAX, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), shift))
}
