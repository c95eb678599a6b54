//! Randomness that follows a seed, and dice.

const MOST_DICE: u32 = 1000;

/// SplitMix64.
pub struct Chance(pub u64);

impl Chance {
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ (bits >> 31)) % limit.max(1)
    }

    /// `3d6+4`, `d20` or `20`. Absent for anything else.
    pub fn roll(&mut self, formula: &str) -> Option<i64> {
        let formula: String = formula.split_whitespace().collect();
        let (dice, bonus) = formula.split_at(formula.find(['+', '-']).unwrap_or(formula.len()));
        let (count, sides) = dice.split_once(['d', 'D']).unwrap_or(("", dice));
        let count = if count.is_empty() { 1 } else { count.parse().ok().filter(|it| (1..=MOST_DICE).contains(it))? };
        let sides: u32 = sides.parse().ok().filter(|sides| *sides > 0)?;
        let bonus: i32 = if bonus.is_empty() { 0 } else { bonus.parse().ok()? };
        Some((0..count).map(|_| 1 + self.below(sides.into()) as i64).sum::<i64>() + i64::from(bonus))
    }
}

/// FNV-1a, which unlike the standard hasher is the same in every version of Rust.
pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
