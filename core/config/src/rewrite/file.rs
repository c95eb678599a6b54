//! A YAML file as it was saved, with its encoding, byte order mark and line endings.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::{
    limits, save,
    sources::{ReadError, read_file},
    yaml::{self, Node},
};

pub struct Editable {
    pub path: PathBuf,
    pub text: String,
    pub root: Node,
    encoding: &'static Encoding,
}

impl Editable {
    pub fn open(path: &Path) -> Result<Self, String> {
        let fault = |cause: String| format!("{} {cause}", path.display());
        let bytes = read_file(path, limits::YAML_BYTES).map_err(|error| fault(error.to_string()))?;
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        let text = text.ok_or_else(|| fault("is not UTF-8 or UTF-16 text".into()))?.into_owned();
        Ok(Self { path: path.into(), root: parse(&text).map_err(fault)?, text, encoding })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let bytes: Vec<u8> = match self.encoding {
            encoding if encoding == UTF_8 => text.into(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        };
        if bytes.len() as u64 > limits::YAML_BYTES {
            let (name, error) = (self.path.display(), ReadError::TooLarge { limit: limits::YAML_BYTES });
            return Err(format!("with this change {name} {error}; move long personas to `persona_file`"));
        }
        Ok(bytes)
    }

    /// Refuses unless the file still holds `expected`.
    pub fn save(&self, expected: &str, text: &str) -> Result<(), String> {
        let (path, name) = (&self.path, self.path.display());
        if read_file(path, limits::YAML_BYTES).ok().as_deref() != Some(&self.encode(expected)?[..]) {
            return Err(format!("{name} was changed meanwhile; try again"));
        }
        save::replace(path, &self.encode(text)?).map_err(|error| format!("cannot write {name}: {error}"))
    }
}

/// The error follows the file's name. It quotes nothing, since no secrets are known here to mask.
pub fn parse(text: &str) -> Result<Node, String> {
    match yaml::parse(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")) {
        Ok(root) => root.ok_or_else(|| ReadError::Empty.to_string()),
        Err(fault) => Err(format!("cannot be read at line {}; run `greenroom check`", fault.span.line)),
    }
}
