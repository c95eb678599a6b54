//! Calls in a voice room, and what is heard through them.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use async_trait::async_trait;

use crate::{Audio, ChannelId, Secret, ServerId, UserId, spec::HearingSettings};

pub trait Voices: Send + Sync {
    /// Does no I/O. They hear nobody until told whom.
    fn ears(&self, settings: HearingSettings) -> Arc<dyn Ears>;
}

/// One room's hearing. Every call made through them feeds them, and each utterance still comes out once.
#[async_trait]
pub trait Ears: Send + Sync {
    /// Returns once the voice server has accepted the bot, which is before encryption is up.
    async fn call(&self, ticket: VoiceTicket) -> Result<Arc<dyn VoiceCall>, VoiceError>;

    /// Nobody else's audio is decoded. What is buffered of anyone else is dropped, with a [`Heard::Nothing`].
    fn listen_to(&self, speakers: BTreeSet<UserId>);

    fn configure(&self, settings: HearingSettings);

    /// For one reader at a time. Cancelling it loses nothing.
    async fn next(&self) -> Heard;
}

/// Each `Began` is followed, in the end, by one `Said` or one `Nothing` for that speaker.
#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// About 100 ms of voice: enough to duck for.
    Began(UserId),
    /// More voice than a "mhm" has: enough to stop for. At most once for each `Began`.
    GoesOn(UserId),
    Said(Utterance),
    /// It was a click or steady noise.
    Nothing(UserId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Utterance {
    pub speaker: UserId,
    /// At [`crate::HEARING_RATE`], with its pre-roll.
    pub audio: Arc<Audio>,
    /// How much of it is voice.
    pub voiced: Duration,
    /// The root mean square of that voice, from 0 to 1.
    pub loudness: f32,
    /// It reached `longest_utterance`, and the speaker goes on with a new `Began`.
    pub is_cut: bool,
}

/// What Discord's gateway gives a bot for one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VoiceTicket {
    pub server: ServerId,
    pub channel: ChannelId,
    pub user: UserId,
    pub session: String,
    /// `host:port`.
    pub endpoint: String,
    pub token: Secret,
}

/// Dropping the last handle hangs up.
#[async_trait]
pub trait VoiceCall: Send + Sync {
    fn state(&self) -> CallState;

    /// Completes with the state once `is_encrypted`, `has_heard`, `is_deaf` or `ended` differs from `known`.
    async fn changed(&self, known: &CallState) -> CallState;

    /// Refused unless the call is encrypted. The caller sees to it that there is one at a time.
    fn play(&self) -> Result<Box<dyn Playback>, VoiceError>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallState {
    /// There is evidence of end-to-end encryption since the last reconnect, and since the bot was last alone.
    pub is_encrypted: bool,
    /// A frame has been decrypted.
    pub has_heard: bool,
    /// Someone is known to speak, and for seconds no frame of theirs could be used. The next good frame clears it.
    pub is_deaf: bool,
    /// Frames of speech that were decrypted.
    pub frames: u64,
    /// Frames that arrived and could not be decrypted or decoded.
    pub bad_frames: u64,
    /// Why the call is over for good.
    pub ended: Option<String>,
}

/// One reply's sound. Dropping it stops the sound at once.
#[async_trait]
pub trait Playback: Send + Sync {
    /// Queues audio at [`crate::PLAYBACK_RATE`]. Silence is sent while the queue is empty.
    fn push(&self, audio: Audio);

    fn duck(&self, is_ducked: bool);

    /// How much of what was pushed has been sent.
    fn played(&self) -> Duration;

    /// Completes once at most `left` of what was pushed remains unsent. Fails if the call ends, loses its encryption,
    /// or stops taking audio.
    async fn drained_to(&self, left: Duration) -> Result<(), VoiceError>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct VoiceError(pub String);
