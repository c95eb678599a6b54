//! PNG and zip files, written here byte by byte so that they owe nothing to the code that reads them.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::DeflateEncoder};
use serde_json::Value;

pub const JPEG: &[u8] = b"\xff\xd8\xff\xe0 pixels \xff\xd9";

/// With text chunks after the pixels.
pub fn png(texts: &[(&str, String)]) -> Vec<u8> {
    let mut chunks = vec![b"IHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0".to_vec(), b"IDATpixels".to_vec()];
    chunks.extend(texts.iter().map(|(keyword, text)| format!("tEXt{keyword}\0{text}").into_bytes()));
    chunks.push(b"IEND".to_vec());
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for chunk in chunks {
        bytes.extend((chunk.len() as u32 - 4).to_be_bytes());
        bytes.extend(&chunk);
        bytes.extend(crc32fast::hash(&chunk).to_be_bytes());
    }
    bytes
}

pub fn encoded(document: Value) -> String {
    STANDARD.encode(document.to_string())
}

pub struct Packed {
    pub path: &'static str,
    pub method: u16,
    pub flags: u16,
    pub mode: u32,
    pub size: u32,
    pub checksum: u32,
    pub data: Vec<u8>,
}

pub fn stored(path: &'static str, bytes: impl AsRef<[u8]>) -> Packed {
    let data = bytes.as_ref().to_vec();
    Packed {
        path,
        method: 0,
        flags: 0,
        mode: 0o100644,
        size: data.len() as u32,
        checksum: crc32fast::hash(&data),
        data,
    }
}

pub fn deflated(path: &'static str, bytes: impl AsRef<[u8]>) -> Packed {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    Packed { method: 8, data: encoder.finish().unwrap(), ..stored(path, bytes) }
}

pub fn zip(entries: &[Packed]) -> Vec<u8> {
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    for entry in entries {
        let mut header = [20, entry.flags, entry.method, 0, 33].map(u16::to_le_bytes).concat();
        header.extend([entry.checksum, entry.data.len() as u32, entry.size].map(u32::to_le_bytes).concat());
        header.extend([entry.path.len() as u16, 0].map(u16::to_le_bytes).concat());
        let place = [entry.mode << 16, bytes.len() as u32].map(u32::to_le_bytes).concat();
        directory.extend([b"PK\x01\x02\x14\x03", &header[..], &[0; 6], &place, entry.path.as_bytes()].concat());
        bytes.extend([b"PK\x03\x04", &header[..], entry.path.as_bytes(), &entry.data].concat());
    }
    let counts = [0, 0, entries.len() as u16, entries.len() as u16].map(u16::to_le_bytes).concat();
    let place = [directory.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat();
    [&bytes[..], &directory, b"PK\x05\x06", &counts, &place, &[0; 2]].concat()
}
