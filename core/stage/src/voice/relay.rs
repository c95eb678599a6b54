//! Media: a packet is opened with its speaker's transport key, checked, perhaps spoiled, and sealed for each listener.

use std::net::SocketAddr;

use super::frame::Frame;
use super::rtp::{self, Packet};
use crate::state::State;
use crate::{Activity, Permission};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VoiceStats {
    /// Accepted IDENTIFYs on the voice server.
    pub connections: u32,
    pub resumes: u32,
    /// Frames of speech that it has sent, encrypted or not. Opus silence is not counted.
    pub frames: u64,
    pub connected: bool,
    /// Its latest opcode 5.
    pub speaking: bool,
}

/// Each field spoils every nth frame of speech; 0 spoils none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Impairment {
    pub lose_every: u32,
    /// Sent after the packet that follows it.
    pub reorder_every: u32,
    /// RTP padding, which is no damage: the frame must still decode.
    pub pad_every: u32,
    /// A flipped bit in the DAVE ciphertext, under sound transport encryption.
    pub corrupt_every: u32,
    /// A flipped bit in the datagram, so that transport decryption fails.
    pub garble_every: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deafness {
    #[default]
    Cured,
    /// Until its next IDENTIFY on the voice server. A resume does not help.
    UntilRejoin,
    ForGood,
}

/// An account's counters and the faults aimed at it, across its voice sessions.
#[derive(Default)]
pub struct Traffic {
    pub stats: VoiceStats,
    pub unencrypted: u64,
    pub impairment: Impairment,
    /// Frames of speech since `impairment` was set.
    pub impaired: u64,
    /// How many more packets go out before its opcode 5 may.
    pub unmapped_packets: u32,
    pub deafness: Deafness,
}

impl State {
    /// Anything that is neither discovery nor authentic audio is ignored, keepalives included.
    pub(super) fn receive_datagram(&mut self, datagram: &[u8], from: SocketAddr) -> Option<()> {
        if let Some(ssrc) = rtp::discovery_request(datagram) {
            let link = self.voice.links.get_mut(&ssrc)?;
            if link.transport.is_none() {
                link.address = Some(from);
            }
            self.voice.server.as_ref()?.send(&rtp::discovery(ssrc, Some(from)), from);
            return Some(());
        }
        let link = self.voice.links.get_mut(&rtp::ssrc_of(datagram)?)?;
        let mut packet = link.transport.as_ref()?.open(datagram)?;
        let (ssrc, account, channel) = (link.ssrc, link.account, link.channel);
        let traffic = self.voice.traffic.entry(account).or_default();
        let is_speech = !packet.payload.is_empty() && packet.payload != rtp::SILENCE;
        if is_speech {
            traffic.stats.frames += 1;
            traffic.impaired += 1;
            if !rtp::is_dave_frame(&packet.payload) {
                traffic.unencrypted += 1;
                if traffic.unencrypted == 1 {
                    self.log.record(Activity::SpokeUnencrypted { channel, account });
                }
            }
        }

        let (count, impairment) = (traffic.impaired, traffic.impairment);
        let due = |every: u32| is_speech && count.is_multiple_of(every.into());
        if due(impairment.lose_every) || !self.world.may(account, channel, Permission::Speak) {
            return None;
        }
        if due(impairment.pad_every) {
            packet.padding = rand::random_range(1..=u8::MAX);
        }
        if due(impairment.corrupt_every) {
            *packet.payload.first_mut()? ^= 1;
        }
        let (current, overtaken) = ((packet, due(impairment.garble_every)), link.overtaken.take());
        if due(impairment.reorder_every) && overtaken.is_none() {
            link.overtaken = Some(current);
            return None;
        }
        for (packet, garbled) in [current].into_iter().chain(overtaken) {
            self.forward(channel, &packet, garbled);
            let traffic = self.voice.traffic.get_mut(&account)?;
            let mapping_is_due = traffic.unmapped_packets == 1;
            traffic.unmapped_packets = traffic.unmapped_packets.saturating_sub(1);
            if mapping_is_due && let Some(frame) = self.mapping_of(ssrc) {
                self.tell_peers(channel, ssrc, &frame);
            }
        }
        Some(())
    }

    /// Its opcode 5, unless it has sent none or that is being delayed.
    pub(super) fn mapping_of(&self, ssrc: u32) -> Option<Frame> {
        let link = self.voice.links.get(&ssrc)?;
        link.speaking_frame()
            .filter(|_| self.voice.traffic.get(&link.account).is_none_or(|it| it.unmapped_packets == 0))
    }

    fn forward(&mut self, channel: u64, packet: &Packet, garbled: bool) {
        let Some(server) = &self.voice.server else { return };
        for link in self.voice.links.values_mut().filter(|link| link.channel == channel && link.ssrc != packet.ssrc) {
            let deaf = self.voice.traffic.get(&link.account).is_some_and(|it| it.deafness != Deafness::Cured)
                || self.world.voice_states.get(&(link.server, link.account)).is_some_and(|it| it.self_deaf);
            if !deaf
                && let (Some(address), Some(transport)) = (link.address, &mut link.transport)
                && let Some(mut datagram) = transport.seal(packet)
            {
                // The last byte of the tag, just before the counter.
                if garbled && let [.., tag, _, _, _, _] = &mut datagram[..] {
                    *tag ^= 1;
                }
                server.send(&datagram, address);
            }
        }
    }
}
