//! Chance that can be repeated.

use greenroom_domain::spec::LoreScan;

#[derive(Clone, Copy)]
pub struct Dice {
    /// From the messages, for a roll that later turns must find again: they do not know this turn's seed.
    lasting: u64,
    passing: u64,
}

impl Dice {
    pub fn new(scan: &LoreScan, length: usize) -> Self {
        let latest = scan.messages[..length].iter().rev().take(2);
        let lasting = latest.fold(0, |seed, message| mix(seed ^ u64::from(crc32fast::hash(message.text.as_bytes()))));
        Self { lasting, passing: if length == scan.messages.len() { scan.seed } else { lasting } }
    }

    /// From 0 to just under 1. Each `purpose` has a roll of its own.
    pub fn roll(self, is_lasting: bool, purpose: &[usize]) -> f64 {
        let seed = mix(if is_lasting { self.lasting } else { self.passing });
        let bits = purpose.iter().fold(seed, |seed, &part| mix(seed ^ part as u64));
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// SplitMix64.
fn mix(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
