//! What has been heard and not yet read. If nobody reads, it sheds whole utterances and keeps their events paired.

use std::collections::{BTreeSet, VecDeque};

use greenroom_domain::{UserId, ports::Heard};
use parking_lot::Mutex;
use tokio::sync::Notify;

const MAX_EVENTS: usize = 256;
const MAX_UTTERANCES: usize = 32;

#[derive(Default)]
pub struct Outbox {
    state: Mutex<State>,
    filled: Notify,
}

#[derive(Default)]
struct State {
    events: VecDeque<Heard>,
    /// Those whose `Began` was shed.
    shed: BTreeSet<UserId>,
}

impl Outbox {
    pub fn push(&self, heard: Heard) {
        let State { events, shed } = &mut *self.state.lock();
        let kept = match heard {
            Heard::Began(speaker) if events.len() >= MAX_EVENTS => {
                shed.insert(speaker);
                return warn_of_shedding(speaker);
            }
            Heard::GoesOn(speaker) if shed.contains(&speaker) => return,
            Heard::Nothing(speaker) if shed.remove(&speaker) => return,
            Heard::Said(utterance) if shed.remove(&utterance.speaker) => return,
            Heard::Said(utterance)
                if events.iter().filter(|event| matches!(event, Heard::Said(_))).count() >= MAX_UTTERANCES =>
            {
                warn_of_shedding(utterance.speaker);
                Heard::Nothing(utterance.speaker)
            }
            other => other,
        };
        events.push_back(kept);
        self.filled.notify_one();
    }

    pub async fn next(&self) -> Heard {
        loop {
            if let Some(heard) = self.state.lock().events.pop_front() {
                return heard;
            }
            self.filled.notified().await;
        }
    }
}

fn warn_of_shedding(speaker: UserId) {
    tracing::warn!(%speaker, "an utterance was dropped, because the room has yet to take the earlier ones");
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{Audio, ports::Utterance};

    use super::*;

    #[test]
    fn unread_events_are_bounded_and_stay_paired() {
        let (outbox, speaker) = (Outbox::default(), UserId(3));
        let audio = Audio { rate: 1, samples: Vec::new() }.into();
        let said = Heard::Said(Utterance { speaker, audio, voiced: Default::default(), loudness: 0.0, is_cut: false });
        for heard in [Heard::Began(speaker), Heard::GoesOn(speaker), said.clone()].iter().cycle().take(3000) {
            outbox.push(heard.clone());
        }
        let events = Vec::from(std::mem::take(&mut outbox.state.lock().events));
        assert!(events.len() <= MAX_EVENTS + 2);
        assert_eq!(events.iter().filter(|event| **event == said).count(), MAX_UTTERANCES);
        assert!(events.chunks(3).all(|it| matches!(it, [Heard::Began(_), _, Heard::Said(_) | Heard::Nothing(_)])));
    }
}
