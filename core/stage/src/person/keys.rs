//! A person's side of the DAVE handshake: frames in, answers out. davey does the cryptography.

use std::num::NonZeroU16;

use davey::{DaveSession, MediaType, ProposalsOperationType};
use serde_json::json;

use crate::error::{Result, voice_failure};
use crate::voice::frame::{Frame, id, op};

const VERSION: NonZeroU16 = NonZeroU16::MIN;

pub struct Keys {
    session: DaveSession,
    /// Who the server says is in the call. Nobody else may be added.
    present: Vec<u64>,
}

/// For someone who will never use it.
pub fn key_package(account: u64, channel: u64) -> Result<Vec<u8>> {
    Keys::new(account, channel)?.session.create_key_package().map_err(voice_failure("make a key package"))
}

impl Keys {
    pub fn new(account: u64, channel: u64) -> Result<Self> {
        let session = DaveSession::new(VERSION, account, channel, None).map_err(voice_failure("start DAVE"))?;
        Ok(Self { session, present: Vec::new() })
    }

    /// Absent until it is in a group.
    pub fn epoch(&self) -> Option<u64> {
        self.session.epoch().filter(|_| self.session.is_ready()).map(|epoch| epoch.as_u64())
    }

    pub fn encrypt(&mut self, opus: &[u8]) -> Option<Vec<u8>> {
        self.session.encrypt_opus(opus).ok().map(Into::into)
    }

    pub fn decrypt(&mut self, speaker: u64, frame: &[u8]) -> Option<Vec<u8>> {
        self.session.decrypt(speaker, MediaType::AUDIO, frame).ok()
    }

    pub fn answer(&mut self, frame: &Frame) -> Vec<Frame> {
        match frame {
            Frame::Json(op::CLIENTS_CONNECT, data) => {
                self.present.extend(data["user_ids"].as_array().into_iter().flatten().filter_map(id));
                Vec::new()
            }
            Frame::Json(op::CLIENT_DISCONNECT, data) => {
                self.present.retain(|account| Some(*account) != id(&data["user_id"]));
                Vec::new()
            }
            Frame::Json(op::PREPARE_EPOCH, data) if data["epoch"] == 1 => Vec::from_iter(self.start_over()),
            Frame::Binary(op::EXTERNAL_SENDER, sender) => {
                Vec::from_iter(self.session.set_external_sender(sender).ok().and_then(|()| self.offer()))
            }
            Frame::Binary(op::PROPOSALS, payload) => Vec::from_iter(self.commit(payload)),
            Frame::Binary(kind @ (op::ANNOUNCE_COMMIT | op::WELCOME), payload) => {
                let Some((transition, body)) = payload.split_first_chunk() else { return Vec::new() };
                let transition = u16::from_be_bytes(*transition);
                let accepted = match *kind {
                    op::WELCOME => self.session.process_welcome(body).is_ok(),
                    _ => self.session.process_commit(body).is_ok(),
                };
                let verdict = |op| Frame::Json(op, json!({ "transition_id": transition }));
                match (accepted, transition) {
                    (true, 0) => Vec::new(),
                    (true, _) => vec![verdict(op::TRANSITION_READY)],
                    (false, _) => [verdict(op::INVALID_COMMIT_WELCOME)].into_iter().chain(self.start_over()).collect(),
                }
            }
            _ => Vec::new(),
        }
    }

    fn commit(&mut self, payload: &[u8]) -> Option<Frame> {
        let (operation, proposals) = match payload.split_first()? {
            (0, proposals) => (ProposalsOperationType::APPEND, proposals),
            (_, references) => (ProposalsOperationType::REVOKE, references),
        };
        let made = self.session.process_proposals(operation, proposals, Some(&self.present));
        let made = made.inspect_err(|error| tracing::warn!(%error, "a simulated person refused proposals")).ok()??;
        Some(Frame::Binary(op::COMMIT_WELCOME, [made.commit, made.welcome.unwrap_or_default()].concat().into()))
    }

    fn start_over(&mut self) -> Option<Frame> {
        self.session.reinit(VERSION, self.session.user_id(), self.session.channel_id(), None).ok()?;
        self.offer()
    }

    fn offer(&mut self) -> Option<Frame> {
        Some(Frame::Binary(op::KEY_PACKAGE, self.session.create_key_package().ok()?.into()))
    }
}
