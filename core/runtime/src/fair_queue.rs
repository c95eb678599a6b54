//! A queue in which each key takes its turn, so that one with many entries cannot starve the rest.

use std::collections::VecDeque;

pub struct FairQueue<K, T> {
    lines: VecDeque<(K, VecDeque<T>)>,
    len: usize,
}

impl<K, T> Default for FairQueue<K, T> {
    fn default() -> Self {
        Self { lines: VecDeque::new(), len: 0 }
    }
}

impl<K: PartialEq, T> FairQueue<K, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, key: K, item: T) {
        self.len += 1;
        match self.lines.iter_mut().find(|(known, _)| *known == key) {
            Some((_, line)) => line.push_back(item),
            None => self.lines.push_back((key, [item].into())),
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let (key, mut line) = self.lines.pop_front()?;
        let item = line.pop_front();
        self.len -= 1;
        if !line.is_empty() {
            self.lines.push_back((key, line));
        }
        item
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.lines.retain_mut(|(_, line)| {
            line.retain(&keep);
            !line.is_empty()
        });
        self.len = self.lines.iter().map(|(_, line)| line.len()).sum();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_take_turns_and_each_keeps_its_order() {
        let mut queue = super::FairQueue::default();
        ["a1", "a2", "a3", "b1", "c1", "b2"].into_iter().for_each(|item| queue.push(&item[..1], item));
        queue.retain(|item| *item != "c1");
        assert_eq!(std::iter::from_fn(|| queue.pop()).collect::<Vec<_>>(), ["a1", "b1", "a2", "b2", "a3"]);
        assert_eq!(queue.len(), 0);
    }
}
