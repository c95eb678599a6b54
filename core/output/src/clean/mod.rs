//! Turns a model's stream into segments that are safe to show: strip markup, mask secrets, cut, hold back silence.
//!
//! Stripping decides only what no later text can change, and the stages after it take one character at a time.
//! That is why the result does not depend on how the stream was cut.

mod aside;
mod markers;
mod matcher;
mod payload;
mod segment;
mod silence;
mod strip;

pub use aside::Aside;
use greenroom_domain::RawOutput;
pub use markers::{Marker, Pair};
pub use matcher::{Found, find as find_marker};

use self::{
    segment::Segmenter,
    silence::SilenceGate,
    strip::{Stripped, Stripper},
};
use crate::{Redactor, redact::StreamMask};

/// Cleans one reply.
pub struct Cleaner {
    stripper: Stripper,
    mask: StreamMask,
    segmenter: Segmenter,
    gate: SilenceGate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Release {
    /// More of the reply, up to the end of a line or sentence. The whitespace after that starts the next segment.
    Segment(String),
    /// A closing tag has shown that every segment so far was reasoning: discard them.
    Restart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finish {
    pub releases: Vec<Release>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Reply,
    /// The reply was only a silence token, which was never released.
    ChoseSilence,
    /// Nothing visible was left.
    Empty,
}

impl Release {
    /// Brings `text`, which is the reply so far, up to date.
    pub fn apply_to(self, text: &mut String) {
        match self {
            Self::Segment(segment) => text.push_str(&segment),
            Self::Restart => text.clear(),
        }
    }
}

impl Cleaner {
    /// With `starts_in_reasoning`, nothing is released before a closing tag.
    pub fn new(starts_in_reasoning: bool) -> Self {
        Self {
            stripper: Stripper::new(starts_in_reasoning),
            mask: StreamMask::default(),
            segmenter: Segmenter::default(),
            gate: SilenceGate::default(),
        }
    }

    /// Masks these secrets as well as the well-known token shapes. Call it before the first `push`.
    #[must_use]
    pub fn masking(self, redactor: Redactor) -> Self {
        Self { mask: StreamMask::new(redactor), ..self }
    }

    pub fn push(&mut self, output: &RawOutput) -> Vec<Release> {
        #[allow(clippy::disallowed_methods, reason = "this is the cleanup that `uncleaned` is kept for")]
        self.read(output.uncleaned(), false)
    }

    pub fn finish(mut self) -> Finish {
        let mut releases = self.read("", true);
        let held = self.mask.flush();
        self.pass_on(&held, &mut releases);
        if let Some(last) = self.segmenter.flush() {
            releases.extend(self.gate.push(last).into_iter().map(Release::Segment));
        }
        let (held, ending) = self.gate.finish();
        releases.extend(held.into_iter().map(Release::Segment));
        Finish { releases, ending }
    }

    fn read(&mut self, raw: &str, ended: bool) -> Vec<Release> {
        let mut releases = Vec::new();
        for stripped in self.stripper.push(raw, ended) {
            match stripped {
                Stripped::Char(c) => {
                    let masked = self.mask.push(c);
                    self.pass_on(&masked, &mut releases);
                }
                Stripped::Restart => {
                    releases.extend(self.gate.is_open().then_some(Release::Restart));
                    self.mask.flush();
                    self.segmenter = Segmenter::default();
                    self.gate = SilenceGate::default();
                }
            }
        }
        releases
    }

    fn pass_on(&mut self, masked: &str, releases: &mut Vec<Release>) {
        let segments = masked.chars().filter_map(|c| self.segmenter.push(c));
        releases.extend(segments.flat_map(|segment| self.gate.push(segment)).map(Release::Segment));
    }
}
