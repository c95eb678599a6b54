//! Remembers recent token sequences, so that a prompt that starts like one of them need not be read again.
//! Bots that share a model take turns, so one remembered sequence would not do.

const MAX_SEQUENCES: usize = 8;

pub(super) struct Prefixes<T> {
    /// Oldest first.
    kept: Vec<T>,
    max_tokens: usize,
}

impl<T: AsRef<[u32]>> Prefixes<T> {
    pub(super) fn new(max_tokens: usize) -> Self {
        Self { kept: Vec::new(), max_tokens }
    }

    /// The sequence that shares the longest start with `prompt`, and the length of that start.
    pub(super) fn longest_match(&self, prompt: &[u32]) -> Option<(&T, usize)> {
        let matches = self.kept.iter().map(|sequence| (sequence, shared(sequence.as_ref(), prompt)));
        matches.max_by_key(|(_, length)| *length).filter(|(_, length)| *length > 0)
    }

    /// The newest sequence stays even if it alone is over the limit.
    pub(super) fn keep(&mut self, newest: T) {
        self.kept.retain(|older| !newest.as_ref().starts_with(older.as_ref()));
        self.kept.push(newest);
        while (self.kept.len() > MAX_SEQUENCES || self.tokens() > self.max_tokens)
            && let Some(index) = (0..self.kept.len() - 1).min_by_key(|index| self.worth(*index))
        {
            self.kept.remove(index);
        }
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }

    fn tokens(&self) -> usize {
        self.kept.iter().map(|sequence| sequence.as_ref().len()).sum()
    }

    /// The share of a sequence, in percent, that no newer one holds. So a busy bot's earlier turns go before a quiet
    /// bot's only one. Past one half all are equal, and the oldest goes.
    fn worth(&self, index: usize) -> usize {
        let sequence = self.kept[index].as_ref();
        let held = self.kept[index + 1..].iter().map(|newer| shared(newer.as_ref(), sequence)).max().unwrap_or(0);
        (100 * (sequence.len() - held) / sequence.len().max(1)).min(50)
    }
}

fn shared(one: &[u32], other: &[u32]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is a token.
    #[track_caller]
    fn check(max_tokens: usize, earlier: &[&str], prompt: &str, reused: usize) {
        let tokens = |text: &str| text.chars().map(u32::from).collect::<Vec<_>>();
        let mut prefixes = Prefixes::new(max_tokens);
        earlier.iter().for_each(|text| prefixes.keep(tokens(text)));
        assert_eq!(prefixes.longest_match(&tokens(prompt)).map_or(0, |(_, length)| length), reused);
    }

    #[test]
    fn the_longest_shared_start_is_reused() {
        check(99, &["ada:hi", "bram:hi", "adam"], "ada:ho", 5);
        check(99, &["ada:hi"], "mira", 0);
    }

    #[test]
    fn a_busy_bot_does_not_push_out_a_quiet_one() {
        let busy: Vec<_> = (10..40).map(|turn| format!("bram's persona {turn}")).collect();
        let earlier: Vec<_> = ["ada:hi"].into_iter().chain(busy.iter().map(String::as_str)).collect();
        check(999, &earlier, "ada:hi there", 6);
    }

    #[test]
    fn memory_is_bounded_and_the_oldest_goes() {
        check(8, &["aaaa", "bbbb", "cccc"], "aaaa", 0);
        check(8, &["aaaa", "bbbb", "cccc"], "bbbb", 4);
        check(99, &["a", "b", "c", "d", "e", "f", "g", "h", "i"], "a", 0);
        check(2, &["aaaa"], "aaaa", 4);
    }
}
