//! Voice channels, the people in them, and what the voice server has seen. Audio is mono `f32` at 48 kHz.
//! The faults are in `voice_faults.rs`, and what a person can do is in `person/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Stage;
use crate::error::{Result, ensure, unknown};
use crate::person::Ticket;
use crate::state::{Shared, State};
use crate::voice::Server;
use crate::world::{AccountKind, ChannelKind, VoiceState};
use crate::{Permission, VoicePerson, VoiceStats};

impl Stage {
    /// It also has a text chat, under the same id. The first one starts the voice server.
    pub fn add_voice_channel(&self, server: u64, id: u64, name: &str) -> Result {
        self.shared.change(|state| {
            let _runtime = self.runtime.enter();
            let running = state.voice.server.take().map_or_else(|| Server::start(&self.shared), Ok)?;
            let group = state.voice.server.insert(running).new_group(id);
            state.add_channel(server, id, name, ChannelKind::Voice)?;
            state.voice.groups.insert(id, group);
            Ok(())
        })
    }

    /// Returns once connected, which is before encryption is up: that takes a second participant. Someone who is
    /// already in one of the server's channels moves, and their earlier handle goes dead.
    pub async fn enter_voice(&self, channel: u64, human: u64) -> Result<VoicePerson> {
        let ticket = self.shared.change(|state| -> Result<Ticket> {
            let server = state.voice_channel(channel)?;
            let is_human = state.world.account(human)?.kind == AccountKind::Human && !state.bots.contains_key(&human);
            ensure(is_human, || format!("account {human} is not a human; a bot joins through the gateway"))?;
            state.check_present(channel, human)?;
            let may_connect = state.world.may(human, channel, Permission::Connect);
            ensure(may_connect, || format!("account {human} may not connect to channel {channel}; `allow` it first"))?;
            let endpoint = state.voice.server.as_ref().ok_or(unknown("voice channel", channel))?.address;
            let session = format!("{:032x}", rand::random::<u128>());
            let seat = VoiceState { channel, session: session.clone(), ..VoiceState::default() };
            state.set_voice_state(server, human, seat);
            let token = state.world.voice_states.get(&(server, human)).and_then(|it| it.token.clone());
            Ok(Ticket { endpoint, server, channel, account: human, session, token: token.unwrap_or_default() })
        })?;
        // Boxed, or a dozen of these futures would overflow the stack of a debug build.
        Box::pin(VoicePerson::connect(self.clone(), ticket)).await
    }

    /// Whom the gateway shows in the channel, by id.
    pub fn voice_occupants(&self, channel: u64) -> Vec<u64> {
        self.shared.state.lock().world.occupants(channel)
    }

    /// Who is in the channel's encrypted group, by id. Empty while its keys are changing, and for someone alone.
    pub fn voice_group(&self, channel: u64) -> Vec<u64> {
        self.shared.state.lock().voice.group(channel)
    }

    pub fn voice_stats(&self, account: u64) -> VoiceStats {
        let voice = &self.shared.state.lock().voice;
        let links = || voice.links.values().filter(|link| link.account == account);
        VoiceStats {
            connected: links().any(|link| link.socket.is_some() && link.transport.is_some()),
            speaking: links().any(|link| link.speaking.is_some_and(|flags| flags != 0)),
            ..voice.traffic.get(&account).map(|traffic| traffic.stats).unwrap_or_default()
        }
    }

    /// How many frames of speech each account has sent without DAVE encryption. If there are some and this has never
    /// shown any, dropping the last `Stage` panics in a debug build, so a test cannot forget to look.
    #[must_use]
    pub fn unencrypted_frames(&self) -> BTreeMap<u64, u64> {
        let voice = &mut self.shared.state.lock().voice;
        let frames = voice.unencrypted_frames();
        voice.unencrypted_reported |= !frames.is_empty();
        frames
    }
}

impl State {
    /// Its server.
    pub(super) fn voice_channel(&self, id: u64) -> Result<u64> {
        let channel = self.world.channels.get(&id).filter(|channel| channel.kind == ChannelKind::Voice);
        channel.and_then(|channel| channel.server).ok_or(unknown("voice channel", id))
    }
}

/// Fails a test in which speech went out unencrypted and nobody looked.
pub(super) struct EncryptionCheck(pub Arc<Shared>);

impl Drop for EncryptionCheck {
    fn drop(&mut self) {
        let voice = &self.0.state.lock().voice;
        let frames = voice.unencrypted_frames();
        debug_assert!(
            frames.is_empty() || voice.unencrypted_reported || std::thread::panicking(),
            "speech was sent without DAVE encryption; frames by account: {frames:?}"
        );
    }
}
