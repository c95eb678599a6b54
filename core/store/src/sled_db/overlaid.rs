//! A range of sled's records with newer changes laid over it, from either end.

use std::{cmp::Ordering, collections::VecDeque, iter::Fuse};

use greenroom_domain::ports::StoreResult;

use super::{Bytes, journal::Change};

type Record = (Bytes, Bytes);

pub struct Overlaid<I> {
    stored: Fuse<I>,
    /// Taken from `stored` at the front and at the back, and not yet given out.
    peeked: [Option<Record>; 2],
    changes: VecDeque<Change>,
}

impl<I: DoubleEndedIterator<Item = StoreResult<Record>>> Overlaid<I> {
    /// Both are in the order of their keys.
    pub fn new(stored: I, changes: VecDeque<Change>) -> Self {
        Self { stored: stored.fuse(), peeked: [None, None], changes }
    }

    fn step(&mut self, backwards: bool) -> StoreResult<Option<Record>> {
        let (near, far) = (usize::from(backwards), usize::from(!backwards));
        loop {
            if self.peeked[near].is_none() {
                let next = if backwards { self.stored.next_back() } else { self.stored.next() };
                self.peeked[near] = next.transpose()?.or_else(|| self.peeked[far].take());
            }
            let change = if backwards { self.changes.back() } else { self.changes.front() };
            let stored_comes = match (&self.peeked[near], change) {
                (_, None) => Ordering::Less,
                (None, _) => Ordering::Greater,
                (Some((stored, _)), Some((changed, _))) if backwards => changed.cmp(stored),
                (Some((stored, _)), Some((changed, _))) => stored.cmp(changed),
            };
            match stored_comes {
                Ordering::Less => return Ok(self.peeked[near].take()),
                Ordering::Equal => self.peeked[near] = None,
                Ordering::Greater => {}
            }
            if let Some((key, Some(value))) = if backwards { self.changes.pop_back() } else { self.changes.pop_front() }
            {
                return Ok(Some((key, value)));
            }
        }
    }
}

impl<I: DoubleEndedIterator<Item = StoreResult<Record>>> Iterator for Overlaid<I> {
    type Item = StoreResult<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step(false).transpose()
    }
}

impl<I: DoubleEndedIterator<Item = StoreResult<Record>>> DoubleEndedIterator for Overlaid<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.step(true).transpose()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Each of four keys is stored or not, and unchanged, written or removed, and is read from every mix of ends.
    #[test]
    fn it_reads_as_a_map_with_the_changes_made() {
        for (case, ends) in (0..6_u32.pow(4)).flat_map(|case| (0..32).map(move |ends| (case, ends))) {
            let (mut stored, mut changes, mut expected) =
                (Vec::new(), VecDeque::new(), BTreeMap::<Bytes, Bytes>::new());
            for position in 0..4 {
                let (key, state) = (Bytes::from(&[position as u8]), case / 6_u32.pow(position) % 6);
                let (old, new) =
                    ((state % 2 == 1).then(|| Bytes::from("old")), (state / 2 == 1).then(|| Bytes::from("new")));
                stored.extend(old.clone().map(|old| Ok((key.clone(), old))));
                changes.extend((state >= 2).then(|| (key.clone(), new.clone())));
                expected.extend((if state >= 2 { new } else { old }).map(|value| (key, value)));
            }
            let mut overlaid = Overlaid::new(stored.into_iter(), changes);
            for backwards in (0..5).map(|bit| ends >> bit & 1 == 1) {
                assert_eq!(
                    overlaid.step(backwards).unwrap(),
                    if backwards { expected.pop_last() } else { expected.pop_first() }
                );
            }
        }
    }
}
