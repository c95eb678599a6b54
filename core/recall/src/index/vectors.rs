//! All vectors in one array with no gaps, which a search reads from end to end.

use crate::vector::{Vector, dot};

#[derive(Default)]
pub(super) struct Vectors {
    dimensions: usize,
    values: Vec<i8>,
    /// By row.
    scales: Vec<f32>,
    slots: Vec<u32>,
    /// By slot. It ends at the last slot that has had a vector.
    rows: Vec<Option<u32>>,
}

impl Vectors {
    pub(super) fn set(&mut self, slot: u32, vector: &Vector) {
        if self.slots.is_empty() {
            self.dimensions = vector.values.len();
        }
        if self.dimensions == 0 || vector.values.len() != self.dimensions {
            return;
        }
        self.remove(slot);
        self.link(slot, self.slots.len());
        self.values.extend_from_slice(&vector.values);
        self.scales.push(vector.scale);
        self.slots.push(slot);
    }

    pub(super) fn get(&self, slot: u32) -> Option<Vector> {
        let row = self.row(slot)?;
        Some(Vector { values: self.values[row * self.dimensions..][..self.dimensions].into(), scale: self.scales[row] })
    }

    pub(super) fn row(&self, slot: u32) -> Option<usize> {
        self.rows.get(slot as usize)?.map(|row| row as usize)
    }

    /// The last row takes the place of the one that goes.
    pub(super) fn remove(&mut self, slot: u32) {
        let Some(row) = self.row(slot) else { return };
        let last = self.values.len() - self.dimensions;
        self.values.copy_within(last.., row * self.dimensions);
        self.values.truncate(last);
        self.scales.swap_remove(row);
        self.slots.swap_remove(row);
        self.rows[slot as usize] = None;
        if let Some(&moved) = self.slots.get(row) {
            self.link(moved, row);
        }
    }

    pub(super) fn renumber(&mut self, moved: &[Option<u32>]) {
        self.rows.clear();
        for row in 0..self.slots.len() {
            self.slots[row] = moved[self.slots[row] as usize].unwrap_or(self.slots[row]);
            self.link(self.slots[row], row);
        }
        self.values.shrink_to(2 * self.values.len());
    }

    /// The cosine with each row. `None` if the query cannot be compared with them.
    pub(super) fn similarities(&self, query: &Vector) -> Option<Vec<f32>> {
        if self.slots.is_empty() || query.values.len() != self.dimensions || query.scale == 0.0 {
            return None;
        }
        let wide = query.widened();
        let rows = self.values.chunks_exact(self.dimensions).zip(&self.scales);
        Some(rows.map(|(row, scale)| dot(&wide, row) as f32 * scale * query.scale).collect())
    }

    fn link(&mut self, slot: u32, row: usize) {
        let slot = slot as usize;
        self.rows.resize(self.rows.len().max(slot + 1), None);
        self.rows[slot] = Some(row as u32);
    }
}
