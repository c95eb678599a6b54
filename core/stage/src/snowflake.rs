//! Discord's ids, whose upper 42 bits are the time of their making.

use jiff::Timestamp;

const DISCORD_EPOCH_MS: i64 = 1_420_070_400_000;
const TIME_SHIFT: u32 = 22;

#[derive(Default)]
pub struct Snowflakes {
    last: u64,
}

impl Snowflakes {
    /// Greater than every earlier one, even if the clock steps back.
    pub fn next(&mut self) -> u64 {
        let elapsed = u64::try_from(Timestamp::now().as_millisecond() - DISCORD_EPOCH_MS).unwrap_or(0);
        self.last = (elapsed << TIME_SHIFT).max(self.last + 1);
        self.last
    }
}

/// The time in an id, as Discord writes it.
pub fn timestamp(id: u64) -> String {
    written(made_at(id))
}

/// Tells apart the ids of one millisecond, for lists that are paged by time.
pub fn distinct_time(id: u64) -> Timestamp {
    let place = (id & ((1 << TIME_SHIFT) - 1)).min(999);
    Timestamp::from_microsecond(made_at(id).as_microsecond() + place.cast_signed()).unwrap_or_default()
}

pub fn written(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string()
}

fn made_at(id: u64) -> Timestamp {
    Timestamp::from_millisecond((id >> TIME_SHIFT).cast_signed() + DISCORD_EPOCH_MS).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_time_in_discords_own_example() {
        assert_eq!(timestamp(175_928_847_299_117_063), "2016-04-30T11:18:25.796000+00:00");
    }

    #[test]
    fn ids_rise_strictly_and_hold_the_present_time() {
        let before = Timestamp::now().as_millisecond();
        let mut source = Snowflakes::default();
        let ids: Vec<u64> = (0..10_000).map(|_| source.next()).collect();
        assert!(ids.is_sorted_by(|a, b| a < b));
        let made = timestamp(ids[0]).parse::<Timestamp>().unwrap().as_millisecond();
        assert!((before..=Timestamp::now().as_millisecond()).contains(&made));
    }
}
