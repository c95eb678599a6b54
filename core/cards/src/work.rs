//! A bound on a search that needs no clock, so that the same search always ends at the same place.

pub struct Work {
    left: usize,
    pub is_short: bool,
}

impl Work {
    pub fn new(steps: usize) -> Self {
        Self { left: steps, is_short: false }
    }

    /// A refused payment takes nothing, so that cheaper work can go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        let left = self.left.checked_sub(steps);
        self.left = left.unwrap_or(self.left);
        self.is_short |= left.is_none();
        left.is_some()
    }
}
