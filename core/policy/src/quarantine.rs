//! Takes out a plugin that keeps failing. Its record passes from chain to chain for as long as its entry is unchanged.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use greenroom_domain::ports::Quarantined;
use parking_lot::Mutex;

/// By fingerprint.
#[derive(Default)]
pub(crate) struct Records(Mutex<HashMap<String, Weak<Record>>>);

pub(crate) struct Record {
    plugin: Arc<str>,
    most_failures: u32,
    /// One bit for each use, set if it failed. Failures need not be in a row: a persona may shape every prompt and
    /// crash on every reply.
    recent: AtomicU64,
    cause: OnceLock<String>,
}

impl Records {
    pub(crate) fn open(&self, fingerprint: String, plugin: Arc<str>, most_failures: u32) -> Arc<Record> {
        let mut records = self.0.lock();
        records.get(&fingerprint).and_then(Weak::upgrade).unwrap_or_else(|| {
            records.retain(|_, record| record.strong_count() > 0);
            let record = Arc::new(Record { plugin, most_failures, recent: 0.into(), cause: OnceLock::new() });
            records.insert(fingerprint, Arc::downgrade(&record));
            record
        })
    }

    pub(crate) fn quarantined(&self) -> Vec<Quarantined> {
        let taken_out = |(fingerprint, record): (&String, &Weak<Record>)| {
            let record = record.upgrade()?;
            let cause = record.cause.get()?.clone();
            Some(Quarantined { fingerprint: fingerprint.clone(), plugin: record.plugin.to_string(), cause })
        };
        let mut all: Vec<_> = self.0.lock().iter().filter_map(taken_out).collect();
        all.sort_by(|one, other| one.fingerprint.cmp(&other.fingerprint));
        all
    }

    pub(crate) fn resume(&self, earlier: Vec<Quarantined>) {
        for Quarantined { fingerprint, cause, .. } in earlier {
            if let Some(record) = self.0.lock().get(&fingerprint).and_then(Weak::upgrade) {
                _ = record.cause.set(cause);
            }
        }
    }
}

impl Record {
    /// The failure that took it out, if one has.
    pub(crate) fn quarantined_for(&self) -> Option<&String> {
        self.cause.get()
    }

    pub(crate) fn note(&self, failure: Option<String>) {
        let shift = |recent: u64| recent << 1 | u64::from(failure.is_some());
        let (Ok(before) | Err(before)) = self.recent.fetch_update(Relaxed, Relaxed, |recent| Some(shift(recent)));
        let window = u64::MAX >> u64::BITS.saturating_sub(self.most_failures.max(1).saturating_mul(2));
        let failures = (shift(before) & window).count_ones();
        if let Some(cause) = failure.filter(|_| failures >= self.most_failures) {
            _ = self.cause.set(cause);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `x` is a failure. Returns at which use it was taken out.
    fn taken_out_at(most_failures: u32, uses: &str) -> Option<usize> {
        let record = Records::default().open("f".into(), "p".into(), most_failures);
        uses.chars().position(|outcome| {
            record.note((outcome == 'x').then(|| "crashed".into()));
            record.quarantined_for().is_some()
        })
    }

    #[test]
    fn it_takes_failing_half_of_the_time() {
        assert_eq!(taken_out_at(3, "xxx"), Some(2));
        assert_eq!(taken_out_at(3, ".x.x.x"), Some(5));
        assert_eq!(taken_out_at(3, &"x..".repeat(100)), None);
        assert_eq!(taken_out_at(1, "..x"), Some(2));
        assert_eq!(taken_out_at(32, &".x".repeat(40)), Some(63));
    }
}
