//! A simulated person in a voice channel: a whole client, which reaches the voice server over its real sockets.
//! An even id speaks version 8 with AES, and an odd id version 4 with XChaCha, so that people exercise both.

mod ears;
mod keys;
mod line;
mod mouth;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ears::Ears;
pub use ears::HeardFrame;
use keys::Keys;
pub use keys::key_package;
use line::Line;
pub use line::Ticket;
use mouth::Mouth;
pub use mouth::Spoken;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::Stage;
use crate::error::{Result, voice_failure};

const SAMPLE_RATE: u32 = 48_000;
const DEADLINE: Duration = Duration::from_secs(60);
const SIGNAL_LIMIT: usize = 16;

/// Someone in a voice channel, from [`Stage::enter_voice`]. Audio is mono at 48 kHz. Dropping it leaves.
pub struct VoicePerson {
    seat: Seat,
    entered: Instant,
    head: Arc<Mutex<Head>>,
    mouth: tokio::sync::Mutex<Mouth>,
    /// Whether it is speaking, for opcode 5.
    signals: mpsc::Sender<bool>,
    _line: AbortOnDropHandle<()>,
}

/// What the handle shares with the task that serves its sockets.
struct Head {
    keys: Keys,
    ears: Ears,
}

/// Leaves the channel when dropped, even if connecting never finished.
struct Seat {
    stage: Stage,
    ticket: Ticket,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let Ticket { server, account, ref session, .. } = self.ticket;
        self.stage.shared.change(|state| {
            if state.world.voice_states.get(&(server, account)).is_some_and(|it| it.session == *session) {
                state.leave_voice(server, account);
            }
        });
    }
}

impl VoicePerson {
    pub(crate) async fn connect(stage: Stage, ticket: Ticket) -> Result<Self> {
        let (entered, seat) = (Instant::now(), Seat { stage, ticket: ticket.clone() });
        let keys = Keys::new(ticket.account, ticket.channel)?;
        let opened = tokio::time::timeout(DEADLINE, Line::open(ticket)).await;
        let line = opened.map_err(voice_failure("connect a person"))?.map_err(voice_failure("connect a person"))?;
        let mouth = Mouth::new(line.ssrc, line.media.clone(), line.transport.clone()).into();
        let head = Arc::new(Mutex::new(Head { keys, ears: Ears::default() }));
        let (signals, pending) = mpsc::channel(SIGNAL_LIMIT);
        let task = tokio::spawn(line.run(seat.stage.shared.clone(), head.clone(), pending));
        Ok(Self { seat, entered, head, mouth, signals, _line: AbortOnDropHandle::new(task) })
    }

    /// Until the group holds this person and everyone else who is connected, and no change of keys is under way.
    pub async fn until_encrypted(&self, deadline: Duration) -> Result {
        let Ticket { channel, account, .. } = self.seat.ticket;
        let is_encrypted = |stage: &Stage| {
            let epoch = self.head.lock().keys.epoch();
            let voice = &stage.shared.state.lock().voice;
            let group = voice.group(channel);
            group.contains(&account)
                && group.len() == voice.ssrcs(|link| link.channel == channel).len()
                && voice.groups.get(&channel).map(|group| group.epoch) == epoch
        };
        self.seat.stage.wait_until(deadline, is_encrypted).await
    }

    /// Every frame of speech so far, decrypted and decoded, in order of arrival. One that was overtaken is put back.
    pub fn heard(&self) -> Vec<HeardFrame> {
        self.head.lock().ears.frames.iter().cloned().collect()
    }

    /// How many frames [`VoicePerson::heard`] would return.
    pub fn frames_heard(&self) -> usize {
        self.head.lock().ears.frames.len()
    }

    /// When the latest frame of speech came.
    pub fn last_heard(&self) -> Option<Instant> {
        self.head.lock().ears.frames.back().map(|frame| frame.at)
    }

    /// One speaker's frames, end to end.
    pub fn heard_from(&self, speaker: u64) -> Vec<f32> {
        let frames = self.heard().into_iter().filter(|frame| frame.speaker == speaker);
        Vec::from_iter(frames.map(|frame| frame.samples)).concat()
    }

    /// Everyone else mixed, with silence where nobody spoke. It runs from [`VoicePerson::entered`] to the last frame.
    pub fn recording(&self) -> Vec<f32> {
        ears::mix(&self.heard(), self.entered)
    }

    pub fn entered(&self) -> Instant {
        self.entered
    }

    /// Packets that arrived but could not be decrypted or decoded.
    pub fn unreadable_frames(&self) -> u64 {
        self.head.lock().ears.unreadable
    }

    pub fn leave(self) {}
}
