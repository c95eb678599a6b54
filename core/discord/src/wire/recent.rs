//! The messages and voice states parsed last. Every bot is sent the same bytes, and only the first need parse them.

use std::{cell::RefCell, collections::VecDeque, sync::Arc};

use super::Event;

const KEPT: usize = 64;
const MAX_BYTES: usize = 16 << 10;

thread_local! {
    /// Newest first. Kept for each thread, so that no bot waits for another.
    static RECENT: RefCell<VecDeque<(Box<str>, Arc<Event>)>> = const { RefCell::new(VecDeque::new()) };
}

impl Event {
    pub fn parse_shared(name: &str, data: &str) -> serde_json::Result<Arc<Self>> {
        if !matches!(name, "MESSAGE_CREATE" | "VOICE_STATE_UPDATE") || data.len() > MAX_BYTES {
            return Self::parse(name, data).map(Arc::new);
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some((_, event)) = recent.iter().find(|(known, _)| **known == *data) {
                return Ok(event.clone());
            }
            let event = Arc::new(Self::parse(name, data)?);
            recent.truncate(KEPT - 1);
            recent.push_front((data.into(), event.clone()));
            Ok(event)
        })
    }
}
