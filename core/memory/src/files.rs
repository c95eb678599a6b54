//! Shared files. Content is stored in chunks under its hash, so equal content is stored once.

use base64::{Engine, prelude::BASE64_STANDARD};
use greenroom_domain::{
    decode_text,
    ports::{ApiError, StoreError, StoreResult},
};
use greenroom_output::Redactor;
use greenroom_recall::{is_document, read_document};
use sha2::{Digest, Sha256};

use crate::{
    desk::{Desk, put},
    entry::{Content, Entry, Passage},
    keys,
    library::{Library, aside},
    limits,
    saving::{Outcome, split},
};

const CHUNK_BYTES: usize = 256 << 10;

/// A file's content, masked, hashed and read.
pub struct Upload {
    bytes: Vec<u8>,
    content: Content,
    passages: Vec<Passage>,
}

impl Library {
    pub async fn prepare_upload(&self, name: &str, bytes: &[u8]) -> Result<Upload, ApiError> {
        let redactor = self.redactor();
        let name = limits::line("name", name, limits::NAME_CHARS, &redactor)?;
        let most = self.backstage.fleet().memory.max_file_bytes;
        if bytes.len() as u64 > most {
            let why = format!("{name} has {} bytes, and `memory.max_file_size` allows {most}", bytes.len());
            return Err(ApiError::TooLarge(why));
        }
        let bytes = bytes.to_vec();
        let prepare = move || {
            let plain = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0') && !text.starts_with("%PDF-"));
            let is_readable = plain.is_some() || is_document(&name);
            let bytes = plain.map(|text| redactor.mask(text).into_bytes()).unwrap_or(bytes);
            let (passages, trouble) =
                if is_readable { read_passages(&name, &bytes, &redactor) } else { (vec![], None) };
            Upload { content: Content { sha256: sha256(&bytes), size: bytes.len() as u64, trouble }, bytes, passages }
        };
        Ok(aside(prepare).await?)
    }

    /// Each hash with its size.
    pub async fn loose_content(&self) -> StoreResult<Vec<(String, u64)>> {
        let note = |loose: &mut Vec<(String, u64)>, key: String, size: u64| {
            loose.push((key[keys::LOOSE.len()..].into(), size));
        };
        Ok(self.scan(keys::LOOSE, Vec::new(), note).await?.0)
    }

    pub async fn content(&self, file: &Entry) -> StoreResult<Vec<u8>> {
        let Content { sha256: expected, size, .. } = file.content.clone().unwrap_or_default();
        let chunks: Vec<String> = self.read_all(chunk_keys(&expected, size)).await?;
        let join = move || {
            let mut bytes = Vec::new();
            chunks.iter().try_for_each(|chunk| BASE64_STANDARD.decode_vec(chunk, &mut bytes)).ok()?;
            (sha256(&bytes) == expected).then_some(bytes)
        };
        aside(join).await?.ok_or_else(|| StoreError::Damaged(format!("{} does not match its hash", file.name)))
    }
}

impl Desk {
    pub async fn save_file(
        &self,
        old: Option<Entry>,
        new: Entry,
        upload: Upload,
    ) -> Result<(Entry, Outcome), ApiError> {
        let Upload { bytes, content, passages } = upload;
        let new = limits::vet(Entry { content: Some(content.clone()), ..new }, &self.redactor())?;
        if self.catalog.read().registers.files_with(&content.sha256) > 0 {
            return self.save(old, new, Some(passages)).await;
        }
        let (most, total) = (self.backstage.fleet().memory.max_files_bytes, self.bytes_without(old.as_ref()));
        if total + content.size > most {
            let why = format!("{} would bring the files to {} bytes", new.name, total + content.size);
            return Err(ApiError::TooLarge(format!("{why}, and `memory.max_files_size` allows {most}")));
        }
        self.shelve(vec![put(keys::loose(&content.sha256), &content.size)?]).await?;
        for (key, chunk) in chunk_keys(&content.sha256, content.size).into_iter().zip(bytes.chunks(CHUNK_BYTES)) {
            self.shelve(vec![put(key, &BASE64_STANDARD.encode(chunk))?]).await?;
        }
        let saved = self.save(old, new, Some(passages)).await;
        self.settle_content(&content.sha256, content.size).await?;
        saved
    }

    fn bytes_without(&self, file: Option<&Entry>) -> u64 {
        let registers = &self.catalog.read().registers;
        let freed = file.and_then(|file| file.content.as_ref()).filter(|it| registers.files_with(&it.sha256) == 1);
        registers.content_bytes().saturating_sub(freed.map_or(0, |content| content.size))
    }

    pub async fn settle_loose_content(&self) -> StoreResult<()> {
        for (sha256, size) in self.loose_content().await? {
            self.settle_content(&sha256, size).await?;
        }
        Ok(())
    }

    /// Removes loose content unless a file has it.
    pub async fn settle_content(&self, sha256: &str, size: u64) -> StoreResult<()> {
        let is_used = self.catalog.read().registers.files_with(sha256) > 0;
        let mut keys = if is_used { Vec::new() } else { chunk_keys(sha256, size) };
        keys.push(keys::loose(sha256));
        self.discard(keys).await
    }
}

/// Masked, and with the cause if some or all of the text is left out. Blocks.
pub fn read_passages(name: &str, bytes: &[u8], redactor: &Redactor) -> (Vec<Passage>, Option<String>) {
    let text = if is_document(name) { read_document(name, bytes) } else { Ok(decode_text(bytes)) };
    let mut passages = match text {
        Ok(text) => split(&redactor.mask(&text)),
        Err(cause) => return (Vec::new(), Some(format!("it {cause}"))),
    };
    let is_cut = passages.len() > limits::PASSAGES;
    passages.truncate(limits::PASSAGES);
    (passages, is_cut.then(|| format!("only its first {} passages are recalled; split it", limits::PASSAGES)))
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn chunk_keys(sha256: &str, size: u64) -> Vec<String> {
    (0..size.div_ceil(CHUNK_BYTES as u64)).map(|number| keys::chunk(sha256, number)).collect()
}
