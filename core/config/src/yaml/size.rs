//! How much a tree holds, as a measure of what one more copy of it would take.

use std::{iter::Sum, ops::Add};

use super::{Node, Value};

/// The fewest digits of a Discord id.
const ID_DIGITS: usize = 17;

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub values: u64,
    pub bytes: u64,
}

impl Size {
    pub fn text(bytes: usize) -> Self {
        Self { values: 0, bytes: bytes as u64 }
    }

    fn value(text: &str) -> Self {
        Self { values: 1, ..Self::text(text.len()) }
    }
}

impl Node {
    pub fn size(&self) -> Size {
        match &self.value {
            Value::Null => Size::value(""),
            // Long lists of ids are what real fleets share, and an id takes less room than its digits.
            Value::Scalar { text, .. } if text.len() >= ID_DIGITS && text.parse::<u64>().is_ok() => {
                Size::text(text.len())
            }
            Value::Scalar { text, .. } => Size::value(text),
            Value::List(nodes) => Size::value("") + nodes.iter().map(Self::size).sum(),
            Value::Map(entries) => {
                Size::value("") + entries.iter().map(|entry| Size::value(&entry.key) + entry.node.size()).sum()
            }
        }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { values: self.values.saturating_add(other.values), bytes: self.bytes.saturating_add(other.bytes) }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}
