//! Voice calls on songbird, and hearing people in them.
//!
//! Each call has a thread, and so has each room's hearing. The rules (`call::health`, `ears::reorder`,
//! `ears::segmenter`, `playback::queue`) know no socket and no clock.

mod call;
mod ears;
mod playback;
#[cfg(test)]
mod sounds;

use std::sync::{Arc, OnceLock};

use greenroom_domain::{
    ports::{Ears, Voices},
    spec::HearingSettings,
};
use songbird::driver::DisposalThread;

pub use self::call::encryption_witness;
use self::ears::RoomEars;

/// Makes each room's ears. Their calls are refused unless the process has installed [`encryption_witness`].
#[derive(Default)]
pub struct Songbird {
    disposer: Arc<OnceLock<DisposalThread>>,
}

impl Songbird {
    /// Does no I/O and starts no thread.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Voices for Songbird {
    fn ears(&self, settings: HearingSettings) -> Arc<dyn Ears> {
        Arc::new(RoomEars::new(settings, self.disposer.clone()))
    }
}
