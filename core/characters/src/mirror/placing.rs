//! Ids for the rows that a person adds. They must sort between their neighbours, and be no message's.
//!
//! A snowflake is a millisecond and 22 more bits. Speech has the ids in which the first ten of those are set, and counts
//! up from the lowest. The upper half of that range is used here, as 2,048 slots in each millisecond.

use greenroom_domain::MessageId;

const FIRST: u64 = 0x3f_f800;
const SLOT_BITS: u32 = 11;
/// Leaves room for rows that are put between these later.
const STRIDE: u64 = 8;

/// Hands out rising ids.
pub struct Places {
    slot: u64,
    stride: u64,
}

impl Places {
    /// Where `count` rows do not fit before `next`, the rest come just after it.
    pub fn between(previous: MessageId, next: Option<MessageId>, count: usize) -> Self {
        let slot = slot_after(previous);
        let room = next.map_or(u64::MAX, |next| slot_after(MessageId(next.0.saturating_sub(1))).saturating_sub(slot));
        let stride = (room / (count as u64 + 1)).clamp(1, STRIDE);
        Self { slot: slot + stride - 1, stride }
    }

    /// As late as `count` rows can come between `start` and `next`.
    pub fn just_before(start: MessageId, next: MessageId, count: usize) -> Self {
        let millis = ((count as u64 * STRIDE) >> SLOT_BITS) + 2;
        Self::between(start.max(MessageId(next.0.saturating_sub(millis << 22))), Some(next), count)
    }

    /// The first that `is_taken` does not refuse.
    pub async fn take<E, F>(&mut self, is_taken: impl Fn(MessageId) -> F) -> Result<MessageId, E>
    where
        F: Future<Output = Result<bool, E>>,
    {
        while is_taken(id_of(self.slot)).await? {
            self.slot += 1;
        }
        self.slot += self.stride;
        Ok(id_of(self.slot - self.stride))
    }
}

fn slot_after(id: MessageId) -> u64 {
    (id.0 >> 22 << SLOT_BITS) + ((id.0 & 0x3f_ffff) + 1).saturating_sub(FIRST)
}

fn id_of(slot: u64) -> MessageId {
    MessageId((slot >> SLOT_BITS << 22) | FIRST | (slot & 0x7ff))
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn ids_rise_between_their_neighbours(
            previous in 1u64 << 50..1 << 62, millis in 2u64..9, count in 1usize..999, is_first: bool,
        ) {
            let (previous, next) = (MessageId(previous), MessageId(previous + (millis << 22)));
            let mut places = match is_first {
                true => Places::just_before(previous, next, count),
                false => Places::between(previous, Some(next), count),
            };
            let mut take = || places.take(|_| async { Ok::<_, ()>(false) }).now_or_never().unwrap().unwrap();
            let ids: Vec<_> = (0..count).map(|_| take()).collect();
            prop_assert!(ids.iter().all(|id| id.0 & FIRST == FIRST));
            prop_assert!([vec![previous], ids, vec![next]].concat().is_sorted_by(|a, b| a < b));
        }
    }
}
