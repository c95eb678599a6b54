//! What a call's handle, its thread, its witness and its mixer share.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use greenroom_domain::ports::{CallState, VoiceError};
use parking_lot::Mutex;
use songbird::{events::context_data::RtpData, input::Input};
use tokio::sync::{mpsc, watch};

use super::{
    health::Health,
    interlock::Interlock,
    packet::{Content, Rtp},
};
use crate::ears::{Inbox, Packet};

pub struct Line {
    pub status: watch::Sender<Status>,
    pub interlock: Interlock,
    pub tracks: mpsc::Sender<Input>,
    pub(super) health: Mutex<Health>,
    inbox: Arc<Inbox>,
    /// Counted by the ears.
    undecodable: Arc<AtomicU64>,
    last_check: Mutex<Instant>,
}

#[derive(Default)]
pub struct Status {
    /// How often the group's keys have been made from nothing.
    groups: u64,
    is_encrypted: bool,
    has_heard: bool,
    is_deaf: bool,
    ended: Option<String>,
}

impl Status {
    /// Which group speech is encrypted for, or why none may be sent.
    pub fn group(&self) -> Result<u64, VoiceError> {
        match &self.ended {
            Some(why) => Err(VoiceError(format!("the call is over: {why}"))),
            None if self.is_encrypted => Ok(self.groups),
            None => Err(VoiceError("the call is not encrypted, as it never is while the bot is alone".into())),
        }
    }
}

impl Line {
    pub(super) fn new(inbox: Arc<Inbox>, tracks: mpsc::Sender<Input>) -> Self {
        Self {
            status: watch::Sender::default(),
            interlock: Interlock::default(),
            tracks,
            health: Mutex::default(),
            inbox,
            undecodable: Arc::default(),
            last_check: Mutex::new(Instant::now()),
        }
    }

    pub(super) fn state(&self) -> CallState {
        let (frames, bad_frames) = self.health.lock().counts();
        let status = self.status.borrow();
        CallState {
            is_encrypted: status.is_encrypted,
            has_heard: status.has_heard,
            is_deaf: status.is_deaf,
            frames,
            bad_frames: bad_frames + self.undecodable.load(Ordering::Relaxed),
            ended: status.ended.clone(),
        }
    }

    /// The first reason stands.
    pub(super) fn end(&self, why: String) {
        self.status.send_if_modified(|status| {
            status.is_encrypted = false;
            status.ended.is_none() && status.ended.replace(why).is_none()
        });
    }

    pub(super) fn keys_made(&self) {
        self.health.lock().keys_made(Instant::now());
        self.status.send_modify(|status| status.is_encrypted = status.ended.is_none());
    }

    pub(super) fn keys_lost(&self) {
        self.health.lock().keys_lost();
        self.status.send_modify(|status| (status.is_encrypted, status.groups) = (false, status.groups + 1));
    }

    pub(super) fn receive(&self, data: &RtpData) {
        let (rtp, arrived) = (Rtp::read(data), Instant::now());
        let speaker = self.health.lock().packet(rtp.ssrc, rtp.sequence, &rtp.content, arrived);
        let Some(speaker) = speaker else { return };
        let (opus, samples) = match rtp.content {
            Content::Speech { opus, samples } => {
                self.status.send_if_modified(|status| {
                    let before = (status.has_heard, status.is_deaf);
                    (status.has_heard, status.is_deaf) = (true, false);
                    before != (true, false)
                });
                (Some(opus), samples)
            }
            Content::Silence => (None, Packet::USUAL_SAMPLES),
            Content::Padding | Content::Unusable => return,
        };
        self.inbox.offer(speaker, rtp.ssrc, rtp.timestamp, || Packet {
            ssrc: rtp.ssrc,
            timestamp: rtp.timestamp,
            samples,
            opus: opus.map(Box::from),
            arrived,
            undecodable: self.undecodable.clone(),
        });
    }

    /// Looks for deafness.
    pub(super) fn check(&self) {
        let now = Instant::now();
        *self.last_check.lock() = now;
        let speaking = self.inbox.speaking(now);
        let is_deaf = self.health.lock().check(&speaking, |speaker| self.inbox.wants(speaker), now);
        self.status.send_if_modified(|status| std::mem::replace(&mut status.is_deaf, is_deaf) != is_deaf);
    }

    pub(super) fn since_last_check(&self) -> Duration {
        self.last_check.lock().elapsed()
    }
}
