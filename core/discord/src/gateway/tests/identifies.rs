//! The pace and the budget of IDENTIFYs.

use std::time::Duration;

use crate::gateway::identifies::*;

const DAY: i64 = 86_400_000;

/// `ago`: when earlier ones were sent, in milliseconds. Discord says that `remaining` are left for `reset_after` s.
#[track_caller]
fn check(ago: &[i64], remaining: u32, reset_after: u64, wait: Option<Duration>) {
    let mut ledger = Ledger::default();
    ago.iter().for_each(|ago| ledger.count(2 * DAY - ago));
    let allowance = Allowance { total: 1000, remaining, reset_after: reset_after.saturating_mul(1000) };
    assert_eq!(ledger.hold(allowance, 2 * DAY).map(|hold| hold.time), wait);
}

fn seconds(seconds: u64) -> Option<Duration> {
    Some(Duration::from_secs(seconds))
}

#[test]
fn the_first_goes_at_once_and_the_next_five_seconds_later() {
    check(&[], 1000, 0, None);
    check(&[], 5, 80_000, None);
    check(&[0], 999, 80_000, Some(SHORTEST_GAP));
    check(&[4250], 999, 80_000, seconds(1));
    check(&[5250], 999, 80_000, None);
}

#[test]
fn the_gap_grows_as_the_budget_shrinks() {
    check(&[0], 500, 40_000, Some(SHORTEST_GAP));
    check(&[0], 400 + RESERVE, 40_000, seconds(100));
    check(&[0], 100 + RESERVE, 40_000, seconds(400));
    check(&[0], 5, 40_000, Some(LONGEST_GAP));
}

#[test]
fn the_reserve_waits_for_the_refill_by_either_count() {
    check(&[], RESERVE, 7200, seconds(7200));
    check(&[], 0, 0, Some(SHORTEST_GAP));
    check(&[], 0, u64::MAX, seconds(86_400));
    check(&[DAY - 60_000; 997], 1000, 0, seconds(60));
    check(&[DAY; 997], 1000, 0, None);
}

#[test]
fn a_clock_that_was_set_back_holds_nothing_up() {
    check(&[-DAY], 999, 80_000, None);
}

#[test]
fn a_day_of_crashes_never_reaches_the_reserve() {
    for start in [5, 1000] {
        let (mut ledger, mut remaining, mut now) = (Ledger::default(), start, 0);
        while now < DAY {
            match ledger.hold(Allowance { total: 1000, remaining, reset_after: (DAY - now) as u64 }, now) {
                Some(hold) => now += hold.time.as_millis() as i64 + 1,
                None => {
                    ledger.count(now);
                    remaining -= 1;
                }
            }
        }
        assert!((RESERVE..start).contains(&remaining), "{remaining} of {start}");
    }
}
