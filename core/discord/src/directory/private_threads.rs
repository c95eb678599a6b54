//! The private threads that any bot has lately seen.
//!
//! Discord tells a bot nothing of a private thread that it is not in, and a `Place` does not say that it is
//! private. Without this list, such a thread would look like a public one whose news is still on its way.

use std::{collections::VecDeque, sync::Arc};

use greenroom_domain::ChannelId;
use parking_lot::Mutex;

const CAPACITY: usize = 4096;

/// The most recently used comes first.
#[derive(Clone, Default)]
pub struct PrivateThreads(Arc<Mutex<VecDeque<ChannelId>>>);

impl PrivateThreads {
    pub fn note(&self, thread: ChannelId) {
        let mut threads = self.0.lock();
        if let Some(index) = threads.iter().position(|known| *known == thread) {
            threads.remove(index);
        }
        threads.truncate(CAPACITY - 1);
        threads.push_front(thread);
    }

    pub fn contains(&self, thread: ChannelId) -> bool {
        self.0.lock().contains(&thread)
    }
}
