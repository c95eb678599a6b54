//! Counts the packets that are missing from one sender's sequence.

/// A packet so far behind is no longer waited for. The five silent packets that end speech settle all of it.
const REORDERING: u16 = 4;
/// A longer leap is a sender that has started afresh.
const MAX_LEAP: u16 = 15_000;

#[derive(Default)]
pub struct Gaps {
    highest: Option<u16>,
    awaited: Vec<u16>,
    excused: u64,
}

impl Gaps {
    /// For a packet that has been counted as bad already, and whose number cannot be trusted.
    pub fn excuse_one(&mut self) {
        self.excused += 1;
    }

    /// Returns how many packets this one shows to be missing.
    pub fn note(&mut self, sequence: u16) -> u64 {
        let leap = self.highest.map(|highest| sequence.wrapping_sub(highest) as i16);
        let Some(leap) = leap.filter(|leap| leap.unsigned_abs() <= MAX_LEAP) else {
            *self = Self { highest: Some(sequence), ..Self::default() };
            return 0;
        };
        if leap <= 0 {
            self.awaited.retain(|awaited| *awaited != sequence);
            return 0;
        }
        self.highest = Some(sequence);
        let skipped = leap.unsigned_abs() - 1;
        let recent = skipped.min(REORDERING);
        self.awaited.extend((1..=recent).map(|back| sequence.wrapping_sub(back)));
        let overdue = self.awaited.extract_if(.., |awaited| sequence.wrapping_sub(*awaited) >= REORDERING).count();
        let missing = u64::from(skipped - recent) + overdue as u64;
        let excused = missing.min(self.excused);
        self.excused -= excused;
        missing - excused
    }
}
