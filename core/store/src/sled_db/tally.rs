//! Running totals that are written with every commit, so that the records can be checked against them.

/// The letter of the keys of message records.
const MESSAGE: u8 = b'm';

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub commits: u64,
    pub records: u64,
    pub messages: u64,
    /// The sum of the records' checksums.
    digest: u64,
}

impl Tally {
    pub fn add(&mut self, key: &[u8], value: &[u8]) {
        self.count(key, value, u64::wrapping_add);
    }

    pub fn subtract(&mut self, key: &[u8], value: &[u8]) {
        self.count(key, value, u64::wrapping_sub);
    }

    fn count(&mut self, key: &[u8], value: &[u8], change: fn(u64, u64) -> u64) {
        let mut checksum = crc32fast::Hasher::new_with_initial(crc32fast::hash(key));
        checksum.update(value);
        self.digest = change(self.digest, checksum.finalize().into());
        self.records = change(self.records, 1);
        self.messages = change(self.messages, (key.first() == Some(&MESSAGE)).into());
    }

    pub fn has_same_records(&self, other: &Self) -> bool {
        (self.records, self.digest) == (other.records, other.digest)
    }

    pub fn emptied(self) -> Self {
        Self { commits: self.commits, ..Self::default() }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [self.commits, self.records, self.messages, self.digest].map(u64::to_be_bytes).concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let field = |index: usize| bytes.as_chunks().0.get(index).map_or(0, |field| u64::from_be_bytes(*field));
        Self { commits: field(0), records: field(1), messages: field(2), digest: field(3) }
    }
}
