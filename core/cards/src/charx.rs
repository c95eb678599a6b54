//! The zip of a CHARX card. Entries are read raw and inflated here, so that no size in it has to be believed.

use std::{
    fmt::Display,
    io::{Cursor, Read},
};

use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use crate::{assets::escapes, fields::excerpt, json::MAX_BYTES};

/// Sound and pictures hardly shrink, so a large entry that shrank this many times is no real asset.
const BOMB_RATIO: u64 = 100;

/// Other bytes, often a JPEG, may come first.
pub fn holds_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK") || bytes.windows(4).any(|window| window == b"PK\x03\x04")
}

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    paths: Vec<String>,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut paths = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(damaged)?;
            let path = entry.name().map_err(damaged)?;
            if escapes(&path) {
                return Err(format!("has a zip entry whose path escapes its folder: `{}`", excerpt(&path)));
            }
            if entry.is_symlink() {
                return Err(format!(
                    "has a zip entry that is a link, which may escape its folder: `{}`",
                    excerpt(&path)
                ));
            }
            if entry.size() > MAX_BYTES as u64 && entry.size() / BOMB_RATIO > entry.compressed_size() {
                return Err(too_large(&path));
            }
            paths.push(normal(&path));
        }
        Ok(Self { zip, paths })
    }

    pub fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let path = normal(path);
        let Some(index) = self.paths.iter().position(|it| *it == path) else { return Ok(None) };
        let entry = self.zip.by_index_raw(index).map_err(damaged)?;
        let (name, checksum) = (excerpt(&path), entry.crc32());
        if entry.encrypted() {
            return Err(format!("is a zip with a password on `{name}`"));
        }
        let unpacked: Box<dyn Read + '_> = match entry.compression() {
            method if method == CompressionMethod::STORE => Box::new(entry),
            method if method == CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry)),
            _ => return Err(format!("is a zip that packs `{name}` by a method other than deflate")),
        };
        let mut bytes = Vec::new();
        let read = unpacked.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|error| damaged(format!("`{name}`: {error}")))? > MAX_BYTES {
            return Err(too_large(&path));
        }
        if crc32fast::hash(&bytes) != checksum {
            return Err(damaged(format!("`{name}` fails its checksum")));
        }
        Ok(Some(bytes))
    }
}

fn normal(path: &str) -> String {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

fn damaged(cause: impl Display) -> String {
    format!("is a damaged zip: {cause}")
}

fn too_large(path: &str) -> String {
    format!("may be a zip bomb: `{}` unpacks to over the limit of {} MiB", excerpt(path), MAX_BYTES >> 20)
}
