//! Ends a reply at a stop string, even one that spans tokens. No part of the stop string is ever released.

pub(super) struct StopScanner<'a> {
    stops: Vec<&'a str>,
    /// Text that may turn out to start a stop string.
    held: String,
    has_stopped: bool,
}

impl<'a> StopScanner<'a> {
    pub(super) fn new(stops: &'a [String]) -> Self {
        let stops = stops.iter().map(String::as_str).filter(|stop| !stop.is_empty()).collect();
        Self { stops, held: String::new(), has_stopped: false }
    }

    /// Gives the text that is now safe to show.
    pub(super) fn push(&mut self, text: &str) -> String {
        if self.has_stopped {
            return String::new();
        }
        self.held.push_str(text);
        // The stop that is completed first wins, as it would if the text came a character at a time.
        let found = self.stops.iter().filter_map(|stop| self.held.find(stop).map(|start| (start + stop.len(), start)));
        if let Some((_, start)) = found.min() {
            self.has_stopped = true;
            self.held.truncate(start);
            return std::mem::take(&mut self.held);
        }
        let mut starts = self.held.char_indices().map(|(start, _)| start);
        let doubtful = starts.find(|start| self.stops.iter().any(|stop| stop.starts_with(&self.held[*start..])));
        self.held.drain(..doubtful.unwrap_or(self.held.len())).collect()
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    /// The reply ended, so what was held back is ordinary text.
    pub(super) fn finish(self) -> String {
        self.held
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn scan(stops: &[String], pieces: &[impl AsRef<str>]) -> String {
        let mut scanner = StopScanner::new(stops);
        pieces.iter().map(|piece| scanner.push(piece.as_ref())).collect::<String>() + &scanner.finish()
    }

    #[track_caller]
    fn check(stop: &str, pieces: &[&str], shown: &str) {
        assert_eq!(scan(&[stop.into()], pieces), shown);
    }

    #[test]
    fn text_ends_where_a_stop_string_starts() {
        check("\nBram:", &["Hi.\n", "Br", "am: no", "more"], "Hi.");
        check("\nBram:", &["Hi.\n", "Br", "ead"], "Hi.\nBread");
        check("\nBram:", &["Hi.\nBr"], "Hi.\nBr");
        check("界界!", &["世界", "界界", "!"], "世界");
        check("", &["Hi."], "Hi.");
    }

    fn text() -> impl Strategy<Value = String> {
        vec(proptest::sample::select(vec!['a', 'b', '界']), 0..5).prop_map(String::from_iter)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn token_boundaries_do_not_matter(stops in vec(text(), 0..3), pieces in vec(text(), 0..8)) {
            let shown = scan(&stops, &pieces);
            prop_assert_eq!(&shown, &scan(&stops, &[pieces.concat()]));
            prop_assert!(pieces.concat().starts_with(&shown));
            prop_assert!(stops.iter().all(|stop| stop.is_empty() || !shown.contains(stop)));
        }
    }
}
