//! Records that this node has lately seen. They are only guesses, which the database confirms before anything rests on
//! them.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::txn::Bytes;

const GENERATION_BYTES: usize = 2 << 20;
const LARGEST_VALUE: usize = 64 << 10;
const ENTRY_OVERHEAD: usize = 128;

/// What a key holds. The default is nothing.
#[derive(Clone, Default)]
pub struct Held {
    pub version: i64,
    pub value: Option<Bytes>,
}

impl Held {
    /// Never 0, which stands for nothing.
    pub fn new_version() -> i64 {
        rand::random::<i64>() | 1
    }
}

#[derive(Default)]
pub struct Cache(Mutex<Generations>);

/// When the young one is full, the old one is dropped.
#[derive(Default)]
struct Generations {
    young: HashMap<Vec<u8>, Held>,
    young_bytes: usize,
    old: HashMap<Vec<u8>, Held>,
}

impl Cache {
    pub fn get(&self, key: &[u8]) -> Option<Held> {
        let mut generations = self.0.lock();
        if let Some((key, held)) = generations.old.remove_entry(key) {
            generations.add(key, held.clone());
            return Some(held);
        }
        generations.young.get(key).cloned()
    }

    pub fn set(&self, key: &[u8], held: &Held) {
        let mut generations = self.0.lock();
        generations.old.remove(key);
        if let Some(former) = generations.young.remove(key) {
            generations.young_bytes -= weight(key, &former);
        }
        if held.value.as_ref().is_some_and(|value| value.len() <= LARGEST_VALUE) {
            generations.add(key.to_vec(), held.clone());
        }
    }
}

impl Generations {
    fn add(&mut self, key: Vec<u8>, held: Held) {
        if self.young_bytes >= GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += weight(&key, &held);
        self.young.insert(key, held);
    }
}

fn weight(key: &[u8], held: &Held) -> usize {
    ENTRY_OVERHEAD + key.len() + held.value.as_ref().map_or(0, |value| value.len())
}
