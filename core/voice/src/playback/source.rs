//! The track as songbird's mixer reads it.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    sync::Arc,
};

use greenroom_domain::PLAYBACK_RATE;
use songbird::input::{
    AudioStream, Input, LiveInput, RawAdapter,
    codecs::{get_codec_registry, get_probe},
};
use symphonia::core::io::MediaSource;

use super::Track;

pub struct Source {
    track: Arc<Track>,
    /// A read never goes beyond it, or the mixer would hold sound that can no longer be ducked or stopped.
    frame: Cursor<Vec<u8>>,
    is_mixing: bool,
}

impl Source {
    /// It is parsed here, since the mixer would spend a thread and a frame's time on that.
    pub(super) fn input(track: Arc<Track>) -> Result<Input, String> {
        let source = Self { track, frame: Cursor::default(), is_mixing: false };
        let raw = LiveInput::Raw(AudioStream { input: Box::new(RawAdapter::new(source, PLAYBACK_RATE, 1)) });
        match raw.promote(get_codec_registry(), get_probe()) {
            Ok(parsed) => Ok(Input::Live(parsed, None)),
            Err(error) => Err(format!("the reply's track could not be made: {error}")),
        }
    }

    /// An empty frame ends the track. Songbird then sends only Opus's silence, which is never encrypted.
    fn next_frame(&mut self) -> Vec<u8> {
        self.track.queue.lock().confirm_sent();
        self.track.progressed.notify_waiters();
        self.is_mixing = self.track.line.interlock.begin_frame();
        if !self.is_mixing || self.track.check().is_err() {
            self.release();
            return Vec::new();
        }
        let frame = self.track.queue.lock().next_frame();
        frame.iter().flat_map(|sample| sample.to_le_bytes()).collect()
    }

    fn release(&mut self) {
        if std::mem::take(&mut self.is_mixing) {
            self.track.line.interlock.end_frame();
        }
        self.track.stop("the call has stopped taking audio");
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.release();
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.frame.position() >= self.frame.get_ref().len() as u64 {
            self.frame = Cursor::new(self.next_frame());
        }
        self.frame.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        false
    }

    fn byte_len(&self) -> Option<u64> {
        None
    }
}
