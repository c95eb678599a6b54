//! The gateway's part in voice: who is in which channel, and getting the ticket for a call.

mod joining;
mod occupancy;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use greenroom_domain::{ChannelId, Secret, ServerId, UserId, ports::VoiceTicket};
use tokio::time::Instant;

pub use self::occupancy::Occupancy;
use crate::wire::Event;

/// Each takes up to three commands, and Discord closes a connection that sends over 120 in a minute.
const MAX_JOINS_A_MINUTE: usize = 30;

#[derive(Default)]
pub struct Voice {
    pub occupancy: Occupancy,
    /// Rises with every change of `occupancy`.
    pub revision: u64,
    /// Whether the sink is owed a `DiscordEvent::Voice`.
    pub is_untold: bool,
    /// Only those that this process asked for: a resume can replay the spent ticket of an earlier one.
    calls: BTreeMap<ServerId, Call>,
    joins: VecDeque<Instant>,
}

/// The two halves of a ticket, which come in either order.
#[derive(Default)]
struct Call {
    seat: Option<Seat>,
    host: Option<Host>,
}

struct Seat {
    channel: ChannelId,
    user: UserId,
    session: String,
}

struct Host {
    endpoint: String,
    token: Secret,
}

impl Voice {
    pub fn apply(&mut self, event: &Event, me: Option<UserId>) {
        let before = self.tickets();
        match event {
            // A call ends with the session that made it.
            Event::Ready(_) => self.calls.clear(),
            Event::ServerLeft(guild) if *guild.unavailable != Some(true) => {
                self.calls.remove(&ServerId(guild.id.get()));
            }
            Event::VoiceStateChanged(state) if me == Some(UserId(state.user_id.get())) => {
                if let Some(call) = state.guild_id.and_then(|id| self.calls.get_mut(&ServerId(id.get()))) {
                    call.seat = state.channel_id.zip(state.session_id.clone()).map(|(channel, session)| Seat {
                        channel: ChannelId(channel.get()),
                        user: UserId(state.user_id.get()),
                        session,
                    });
                    call.host.take_if(|_| call.seat.is_none());
                }
            }
            Event::VoiceServerChanged(server) => {
                if let Some(call) = self.calls.get_mut(&ServerId(server.guild_id.get())) {
                    call.host = server.endpoint.clone().map(|endpoint| Host { endpoint, token: server.token.clone() });
                }
            }
            _ => {}
        }
        let moved = self.occupancy.apply(event);
        self.revision += u64::from(moved);
        self.is_untold |= moved || before != self.tickets();
    }

    pub fn ticket(&self, server: ServerId) -> Option<VoiceTicket> {
        let Call { seat: Some(seat), host: Some(host) } = self.calls.get(&server)? else { return None };
        Some(VoiceTicket {
            server,
            channel: seat.channel,
            user: seat.user,
            session: seat.session.clone(),
            endpoint: host.endpoint.clone(),
            token: host.token.clone(),
        })
    }

    fn tickets(&self) -> Vec<VoiceTicket> {
        self.calls.keys().filter_map(|server| self.ticket(*server)).collect()
    }

    fn expect_call(&mut self, server: ServerId) {
        self.calls.insert(server, Call::default());
    }

    /// Returns whether there was one.
    fn forget_call(&mut self, server: ServerId) -> bool {
        self.calls.remove(&server).is_some()
    }

    /// Counts the join, unless it is one too many.
    fn afford_join(&mut self, now: Instant) -> bool {
        self.joins.retain(|at| now < *at + Duration::from_secs(60));
        let affordable = self.joins.len() < MAX_JOINS_A_MINUTE;
        self.joins.extend(affordable.then_some(now));
        affordable
    }
}
