//! Faults in a call. They hit people as well as bots, and one that would hit nothing is an error.

use tokio::time::Instant;

use super::Stage;
use crate::error::{Result, ensure, unknown, voice_failure};
use crate::person::key_package;
use crate::state::State;
use crate::voice::frame::close;
use crate::voice::{SocketId, Traffic};
use crate::world::VoiceState;
use crate::{Deafness, Impairment, StageError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rekey {
    /// Two epochs, in which a stranger is added and removed, under transitions that every member acknowledges.
    Announced,
    /// The same under transition id 0, which takes effect at once.
    Immediate,
    /// Opcode 24 with epoch 1, then opcode 21 with id 0: the group is made again from nothing.
    NewGroup,
}

impl Stage {
    /// Spoils what `speaker` sends from now on, for every listener. `Impairment::default()` ends it.
    pub fn impair_voice(&self, speaker: u64, impairment: Impairment) -> Result {
        self.shared.change(|state| state.traffic(speaker).map(|it| (it.impairment, it.impaired) = (impairment, 0)))
    }

    /// Listeners get this many packets of `speaker` before the opcode 5 that says whose they are. Set it before the
    /// speaker's first opcode 5.
    pub fn delay_speaker_mapping(&self, speaker: u64, packets: u32) -> Result {
        self.shared.change(|state| state.traffic(speaker).map(|traffic| traffic.unmapped_packets = packets))
    }

    /// The listener gets speaking events, but no packets.
    pub fn deafen_voice(&self, listener: u64, deafness: Deafness) -> Result {
        self.shared.change(|state| {
            if deafness == Deafness::UntilRejoin {
                state.voice_sockets(listener)?;
            }
            state.traffic(listener).map(|traffic| traffic.deafness = deafness)
        })
    }

    /// Changes the keys of a channel's group. Wait for [`Stage::voice_group`] to fill again.
    pub fn rekey(&self, channel: u64, how: Rekey) -> Result {
        let stranger = self.next_id();
        let package = key_package(stranger, channel)?;
        self.shared.change(|state| {
            state.voice_channel(channel)?;
            ensure(!state.voice.group(channel).is_empty(), || {
                format!("channel {channel} has no settled group; wait for `voice_group` first")
            })?;
            let begun = state.with_group(channel, |group| match how {
                Rekey::NewGroup => {
                    group.dissolve();
                    Some(())
                }
                _ => group.rekey(stranger, &package, how == Rekey::Immediate, Instant::now()),
            });
            begun.flatten().ok_or("its own key package was refused").map_err(voice_failure("change the keys"))
        })
    }

    /// While held, nobody is added to the channel's group: they connect, but their encryption does not come up.
    pub fn hold_encryption(&self, channel: u64, held: bool) -> Result {
        let found = self.shared.change(|state| state.with_group(channel, |group| group.held = held));
        found.ok_or(unknown("voice channel", channel))
    }

    /// Cuts the voice WebSocket with no close frame. It can be resumed for 30 s, and media flows meanwhile.
    pub fn drop_voice_socket(&self, account: u64) -> Result {
        self.shared.change(|state| {
            state.voice_sockets(account)?.into_iter().for_each(|(socket, _)| state.hang_up_voice(socket, None));
            Ok(())
        })
    }

    /// After 4015 it can be resumed, and after 4009 the token still allows a new IDENTIFY. Any other code, such as
    /// 4006, ends the token too: the account stays in the channel, and must ask the gateway again.
    pub fn close_voice_socket(&self, account: u64, code: u16) -> Result {
        self.shared.change(|state| {
            for (socket, server) in state.voice_sockets(account)? {
                state.hang_up_voice(socket, Some(code));
                if !matches!(code, close::SERVER_CRASHED | close::SESSION_TIMED_OUT) {
                    state.world.voice_states.entry((server, account)).and_modify(|it| it.token = None);
                }
            }
            Ok(())
        })
    }

    /// As a moderator would: VOICE_STATE_UPDATE, close 4014, and a new VOICE_SERVER_UPDATE.
    pub fn move_in_voice(&self, bot: u64, to_channel: u64) -> Result {
        self.shared.change(|state| {
            state.bot(bot)?;
            let server = state.voice_channel(to_channel)?;
            let old = state.world.voice_states.get(&(server, bot)).ok_or(StageError::NotInVoice(bot))?.clone();
            ensure(old.channel != to_channel, || format!("bot {bot} is already in channel {to_channel}"))?;
            state.set_voice_state(server, bot, VoiceState { channel: to_channel, ..old });
            Ok(())
        })
    }

    /// As a moderator would: VOICE_STATE_UPDATE with no channel, and close 4014.
    pub fn kick_from_voice(&self, server: u64, account: u64) -> Result {
        self.shared.change(|state| {
            state.world.voice_states.get(&(server, account)).ok_or(StageError::NotInVoice(account))?;
            state.leave_voice(server, account);
            Ok(())
        })
    }
}

impl State {
    fn traffic(&mut self, account: u64) -> Result<&mut Traffic> {
        self.world.account(account)?;
        Ok(self.voice.traffic.entry(account).or_default())
    }

    /// Each with its server.
    fn voice_sockets(&self, account: u64) -> Result<Vec<(SocketId, u64)>> {
        let links = self.voice.links.values().filter(|link| link.account == account);
        let sockets: Vec<_> = links.filter_map(|link| Some((link.socket?, link.server))).collect();
        if sockets.is_empty() { Err(StageError::NotInVoice(account)) } else { Ok(sockets) }
    }
}
