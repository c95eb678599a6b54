//! Entering and leaving a voice channel.

use std::time::Duration;

use greenroom_domain::{
    ChannelId, ServerId,
    ports::{SendError, VoiceTicket},
};
use serenity::model::Permissions;
use tokio::time::{Instant, timeout};

use super::MAX_JOINS_A_MINUTE;
use crate::link::Link;

/// For the gateway to be connected, and then for the ticket.
const PATIENCE: Duration = Duration::from_secs(10);
const LEAVE_PATIENCE: Duration = Duration::from_secs(3);

impl Link {
    pub async fn enter_voice(&self, server: ServerId, channel: ChannelId) -> Result<VoiceTicket, SendError> {
        let failed = |why: &str| format!("could not join voice channel {channel}: {why}");
        // Until it has caught up, the link knows neither its permissions nor whether it is in a channel already.
        let connected = self.wait_for(PATIENCE, || self.gateway.lock().backlog.is_connected().then_some(())).await;
        connected.ok_or_else(|| SendError::Unavailable(failed("the bot is not connected to Discord")))?;
        if self.directory.read().place(channel).is_none_or(|place| place.server != Some(server)) {
            return Err(SendError::Gone(failed("the bot knows no such channel. Check its id, and invite the bot.")));
        }
        let missing = self.missing(channel, Permissions::VIEW_CHANNEL | Permissions::CONNECT | Permissions::SPEAK);
        if !missing.is_empty() {
            return Err(SendError::Refused(failed(&format!(
                "the bot lacks {missing} there. Grant that to its role in the channel's permissions."
            ))));
        }
        if !self.voice.lock().afford_join(Instant::now()) {
            let why = format!("the bot has already joined {MAX_JOINS_A_MINUTE} times in the last minute");
            return Err(SendError::Unavailable(failed(&why)));
        }

        // Discord sends no ticket to a bot that it takes to be there already, as it does after a crash.
        self.exit_voice(server);
        self.wait_for(LEAVE_PATIENCE, || (!self.is_in_voice(server)).then_some(())).await;

        self.voice.lock().expect_call(server);
        self.ask_for_seat(server, Some(channel));
        let ticket = || self.voice.lock().ticket(server).filter(|ticket| ticket.channel == channel);
        self.wait_for(PATIENCE, ticket).await.ok_or_else(|| {
            self.exit_voice(server);
            SendError::Unavailable(failed("Discord did not answer. Check that it is a voice channel, and not full."))
        })
    }

    pub fn exit_voice(&self, server: ServerId) {
        let had_call = self.voice.lock().forget_call(server);
        if had_call || self.is_in_voice(server) {
            self.ask_for_seat(server, None);
        }
    }

    fn is_in_voice(&self, server: ServerId) -> bool {
        let me = self.directory.read().me();
        me.is_some_and(|me| self.voice.lock().occupancy.has(server, me))
    }

    fn ask_for_seat(&self, server: ServerId, channel: Option<ChannelId>) {
        self.gateway.lock().ask_for_seat(server, channel);
        self.seat_asked.notify_one();
    }

    async fn wait_for<T>(&self, patience: Duration, find: impl Fn() -> Option<T>) -> Option<T> {
        let found = async {
            loop {
                let changed = self.voice_changed.notified();
                match find() {
                    Some(found) => return found,
                    None => changed.await,
                }
            }
        };
        timeout(patience, found).await.ok()
    }
}
