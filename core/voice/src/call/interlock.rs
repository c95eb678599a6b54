//! Keeps a call's keys from changing between the reading of a frame and its encryption.
//!
//! Songbird sends a frame in the clear if the keys are gone by then, as they are once the last person leaves. Only
//! the next read shows that the mixer is done with a frame, so during speech the voice server's messages are handled
//! at the start of a read. The mixer is this call's alone and works a frame ahead, so that wait delays no sound.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// For the other side, which takes 20 ms at most unless it is stuck.
const PATIENCE: Duration = Duration::from_secs(5);
const ANNOUNCEMENT_PATIENCE: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Interlock {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    is_mixing: bool,
    /// Or waiting to.
    is_signalling: bool,
    owes_announcement: bool,
}

impl Interlock {
    pub(super) fn begin_signalling(&self) {
        let mut state = self.state.lock();
        state.is_signalling = true;
        self.changed.wait_while_for(&mut state, |state| state.is_mixing, PATIENCE);
        state.is_mixing = false;
    }

    pub(super) fn end_signalling(&self) {
        let mut state = self.state.lock();
        (state.is_signalling, state.owes_announcement) = (false, false);
        self.changed.notify_all();
    }

    /// Lets the message that says the bot is speaking go ahead of the next frame.
    pub fn expect_announcement(&self) {
        self.state.lock().owes_announcement = true;
    }

    /// Ends the last frame too. Returns whether the keys now stay as they are until the frame ends.
    pub fn begin_frame(&self) -> bool {
        let mut state = self.state.lock();
        state.is_mixing = false;
        self.changed.notify_all();
        self.changed.wait_while_for(&mut state, |state| state.owes_announcement, ANNOUNCEMENT_PATIENCE);
        state.owes_announcement = false;
        self.changed.wait_while_for(&mut state, |state| state.is_signalling, PATIENCE);
        state.is_mixing = !state.is_signalling;
        state.is_mixing
    }

    pub fn end_frame(&self) {
        self.state.lock().is_mixing = false;
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
        thread,
    };

    use super::*;

    #[test]
    fn keys_never_change_during_a_frame() {
        let (interlock, changes, done) = (Interlock::default(), AtomicU32::new(0), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                for _ in 0..100 {
                    interlock.begin_signalling();
                    changes.fetch_add(1, SeqCst);
                    interlock.end_signalling();
                    thread::yield_now();
                }
                done.store(true, SeqCst);
            });
            while !done.load(SeqCst) {
                assert!(interlock.begin_frame());
                let before = changes.load(SeqCst);
                thread::yield_now();
                assert_eq!(changes.load(SeqCst), before);
            }
            interlock.end_frame();
        });
    }
}
