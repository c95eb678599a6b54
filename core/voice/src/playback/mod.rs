//! One reply's sound, from `push` to songbird's mixer.

mod queue;
mod source;

use std::{
    sync::{Arc, Once},
    time::Duration,
};

use async_trait::async_trait;
use greenroom_domain::{
    Audio,
    ports::{Playback, VoiceError},
};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::timeout};

use self::{queue::Queue, source::Source};
use crate::call::Line;

/// For the mixer to take its next frame.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Reply {
    track: Arc<Track>,
    /// The bot does not show as speaking until there is something to say.
    started: Once,
}

struct Track {
    line: Arc<Line>,
    group: u64,
    queue: Mutex<Queue>,
    /// Why no more of it will be sent.
    stopped: Mutex<Option<VoiceError>>,
    progressed: Notify,
}

impl Reply {
    pub fn new(line: Arc<Line>) -> Result<Self, VoiceError> {
        let group = line.status.borrow().group()?;
        let track =
            Track { line, group, queue: Mutex::default(), stopped: Mutex::default(), progressed: Notify::new() };
        Ok(Self { track: Arc::new(track), started: Once::new() })
    }

    fn start(&self) -> Result<(), String> {
        let input = Source::input(self.track.clone())?;
        self.track.line.interlock.expect_announcement();
        self.track.line.tracks.try_send(input).map_err(|_| "the call takes no audio".into())
    }
}

impl Track {
    /// Whether sound may be sent.
    fn check(&self) -> Result<(), VoiceError> {
        if self.line.status.borrow().group()? != self.group {
            return Err(VoiceError("the call lost its encryption during the reply".into()));
        }
        self.stopped.lock().clone().map_or(Ok(()), Err)
    }

    fn stop(&self, why: impl Into<String>) {
        self.stopped.lock().get_or_insert_with(|| VoiceError(why.into()));
        self.progressed.notify_waiters();
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.track.stop("the reply was stopped");
    }
}

#[async_trait]
impl Playback for Reply {
    fn push(&self, audio: Audio) {
        if audio.samples.is_empty() {
            return;
        }
        let mut outcome = self.track.queue.lock().push(audio);
        if outcome.is_ok() && self.track.check().is_ok() {
            self.started.call_once(|| outcome = self.start());
        }
        if let Err(why) = outcome {
            self.track.stop(why);
        }
    }

    fn duck(&self, is_ducked: bool) {
        self.track.queue.lock().is_ducked = is_ducked;
    }

    fn played(&self) -> Duration {
        self.track.queue.lock().played()
    }

    async fn drained_to(&self, left: Duration) -> Result<(), VoiceError> {
        let mut status = self.track.line.status.subscribe();
        loop {
            let progressed = self.track.progressed.notified();
            let unsent = self.track.queue.lock().unsent();
            // What has all been sent was a success, whatever became of the call afterwards.
            if !unsent.is_zero() || self.played().is_zero() {
                self.track.check()?;
            }
            if unsent <= left {
                return Ok(());
            }
            tokio::select! {
                _ = status.changed() => {}
                outcome = timeout(PATIENCE, progressed) => if outcome.is_err() {
                    self.track.stop("the call has stopped taking audio");
                },
            }
        }
    }
}
