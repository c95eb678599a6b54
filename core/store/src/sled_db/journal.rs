//! The writes that sled has not been given yet, in a file that is only appended to.
//!
//! Each of sled's batches waits for the disk two or three times, and a reply takes several. One `write` here outlives
//! a crash of the process just as well, and lets sled take many commits as one batch.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use greenroom_domain::ports::StoreResult;

use super::{Bytes, io_failure};

/// An absent value removes its key.
pub type Change = (Bytes, Option<Bytes>);

const REMOVED: u32 = u32::MAX;

pub struct Journal(File);

/// What one flush wrote. On the disk: its length, its checksum, `after`, then each key and value behind its length.
#[derive(Debug, PartialEq)]
pub struct Entry {
    /// How many commits the table held before it.
    pub after: u64,
    pub changes: Vec<Change>,
}

impl Journal {
    /// Also returns the entries, up to any that a crash cut short.
    pub fn open(folder: &Path) -> StoreResult<(Self, Vec<Entry>)> {
        let opened = File::options().read(true).append(true).create(true).open(folder.join("journal"));
        let (mut file, mut bytes) = (opened.map_err(io_failure)?, Vec::new());
        file.read_to_end(&mut bytes).map_err(io_failure)?;
        let mut rest = bytes.as_slice();
        Ok((Self(file), std::iter::from_fn(|| Entry::read(&mut rest)).collect()))
    }

    pub fn append(&mut self, entry: &Entry) -> StoreResult<()> {
        self.0.write_all(&entry.to_bytes()).map_err(io_failure)
    }

    pub fn clear(&mut self) -> StoreResult<()> {
        self.0.set_len(0).map_err(io_failure)
    }
}

impl Entry {
    fn to_bytes(&self) -> Vec<u8> {
        let mut body = self.after.to_be_bytes().to_vec();
        for part in self.changes.iter().flat_map(|(key, value)| [Some(key), value.as_ref()]) {
            body.extend(part.map_or(REMOVED, |part| part.len() as u32).to_be_bytes());
            body.extend_from_slice(part.map_or(&[], |part| part));
        }
        [&(body.len() as u32).to_be_bytes()[..], &crc32fast::hash(&body).to_be_bytes(), &body].concat()
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let (length, checksum) = (u32::from_be_bytes(take(bytes)?), u32::from_be_bytes(take(bytes)?));
        let mut body = bytes.split_off(..length as usize).filter(|body| crc32fast::hash(body) == checksum)?;
        let mut entry = Self { after: u64::from_be_bytes(take(&mut body)?), changes: Vec::new() };
        while !body.is_empty() {
            entry.changes.push((read_part(&mut body)??, read_part(&mut body)?));
        }
        Some(entry)
    }
}

fn read_part(bytes: &mut &[u8]) -> Option<Option<Bytes>> {
    match u32::from_be_bytes(take(bytes)?) {
        REMOVED => Some(None),
        length => bytes.split_off(..length as usize).map(|part| Some(part.into())),
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_cut_or_spoilt_anywhere_gives_only_whole_entries() {
        let entry = |after| Entry { after, changes: vec![("a".into(), Some("".into())), ("bb".into(), None)] };
        let (folder, size) = (tempfile::tempdir().unwrap(), entry(1).to_bytes().len());
        let whole = [entry(1).to_bytes(), entry(2).to_bytes()].concat();
        for at in 0..=whole.len() {
            let spoilt =
                whole.iter().enumerate().map(|(index, byte)| if index == at { !byte } else { *byte }).collect();
            for bytes in [whole[..at].to_vec(), spoilt] {
                std::fs::write(folder.path().join("journal"), bytes).unwrap();
                assert_eq!(
                    Journal::open(folder.path()).unwrap().1,
                    (1..=(at / size) as u64).map(entry).collect::<Vec<_>>()
                );
            }
        }
    }
}
