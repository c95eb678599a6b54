//! Faults, each aimed at one bot. A fault takes effect before its method returns, after the events already sent.

use std::time::Duration;

use serde_json::Value;

use super::Stage;
use crate::bot::BotState;
use crate::error::{Result, ensure};
use crate::gateway::{SESSION_TIMED_OUT, SocketId, op};
use crate::state::State;
use crate::{Failure, Route, StageError};

impl Stage {
    /// Cuts the connection with no close frame. The session can be resumed.
    pub fn drop_socket(&self, bot: u64) -> Result {
        self.on_sockets(bot, |state, socket| state.hang_up(socket, None))
    }

    /// The session ends with 1000, 4003, 4004, 4007 and 4009 to 4014. After any other code it can be resumed.
    pub fn close_socket(&self, bot: u64, code: u16) -> Result {
        self.on_sockets(bot, |state, socket| state.hang_up(socket, Some(code)))
    }

    /// Sends RECONNECT.
    pub fn ask_to_reconnect(&self, bot: u64) -> Result {
        self.on_sockets(bot, |state, socket| state.send_op(socket, op::RECONNECT, Value::Null))
    }

    /// Sends INVALID_SESSION. If the bot is away, and it is not `resumable`, its next RESUME is refused.
    pub fn invalidate_session(&self, bot: u64, resumable: bool) -> Result {
        self.shared.change(|state| {
            state.bot(bot)?;
            for socket in state.gateway.sockets_of(bot) {
                state.send_op(socket, op::INVALID_SESSION, resumable.into());
                state.detach(socket, None, false);
            }
            state.gateway.sessions.retain(|session| resumable || session.bot != bot);
            state.end_orphaned_voice_states();
            Ok(())
        })
    }

    /// Leaves the bot nothing to resume. If it is connected, its socket is closed with 4009.
    pub fn expire_session(&self, bot: u64) -> Result {
        self.shared.change(|state| {
            state.bot(bot)?;
            state.end_sessions(bot, SESSION_TIMED_OUT);
            Ok(())
        })
    }

    /// The present session gets no more events, even if it is resumed, but its heartbeats are acknowledged. A new
    /// session is healthy.
    pub fn deafen(&self, bot: u64) -> Result {
        self.on_sockets(bot, |state, socket| {
            state.gateway.sessions.iter_mut().filter(|it| it.socket == Some(socket)).for_each(|it| it.deaf = true);
        })
    }

    /// Asks for a heartbeat at once.
    pub fn request_heartbeat(&self, bot: u64) -> Result {
        self.on_sockets(bot, |state, socket| state.send_op(socket, op::HEARTBEAT, Value::Null))
    }

    /// The present socket acknowledges no more heartbeats. The next one will.
    pub fn ignore_heartbeats(&self, bot: u64) -> Result {
        self.on_sockets(bot, |state, socket| {
            state.gateway.sockets.entry(socket).and_modify(|socket| socket.acknowledges = false);
        })
    }

    /// Keeps events back until they are released. Heartbeats, logins and resumes still work.
    pub fn hold_events(&self, bot: u64) -> Result {
        self.on_bot(bot, |bot| bot.holds_events = true)
    }

    pub fn release_events(&self, bot: u64) -> Result {
        self.release(bot, false)
    }

    /// Newest first, under rising sequence numbers.
    pub fn release_events_reversed(&self, bot: u64) -> Result {
        self.release(bot, true)
    }

    /// While on, each event is sent twice, under two sequence numbers.
    pub fn duplicate_events(&self, bot: u64, on: bool) -> Result {
        self.on_bot(bot, |bot| bot.duplicates_events = on)
    }

    /// How many IDENTIFYs are left today. One more than that resets the token.
    pub fn set_session_starts(&self, bot: u64, remaining: u32) -> Result {
        self.on_bot(bot, |bot| bot.session_starts().remaining = remaining)
    }

    /// When the IDENTIFYs refill, at most a day from now.
    pub fn reset_session_starts_after(&self, bot: u64, time: Duration) -> Result {
        self.on_bot(bot, |bot| bot.session_starts().reset_after(time))
    }

    /// As if the window of `enforce_nonce` had passed.
    pub fn forget_nonces(&self, bot: u64) -> Result {
        self.on_bot(bot, |bot| bot.nonces.clear())
    }

    /// Spoils the bot's next `times` requests to a route, after any failures already set there.
    pub fn fail(&self, bot: u64, route: Route, failure: Failure, times: u32) -> Result {
        if let Failure::Status(status) = failure {
            ensure((400..600).contains(&status), || format!("{status} is no failure; use a status from 400 to 599"))?;
        }
        self.on_bot(bot, |bot| bot.failures.entry(route).or_default().extend((times > 0).then_some((failure, times))))
    }

    /// Withdraws the failures that have not happened yet.
    pub fn clear_failures(&self, bot: u64) -> Result {
        self.on_bot(bot, |bot| bot.failures.clear())
    }

    /// Requests to the route take effect and are announced, but get no response until released, or for ten minutes.
    pub fn hold_responses(&self, bot: u64, route: Route) -> Result {
        self.on_bot(bot, |bot| {
            bot.held_routes.entry(route).or_default();
        })
    }

    pub fn release_responses(&self, bot: u64, route: Route) -> Result {
        self.on_bot(bot, |bot| {
            if let Some(hold) = bot.held_routes.remove(&route) {
                hold.cancel();
            }
        })
    }

    fn release(&self, bot: u64, reversed: bool) -> Result {
        self.shared.change(|state| {
            state.bot(bot)?.holds_events = false;
            state.release_events(bot, reversed);
            Ok(())
        })
    }

    fn on_bot(&self, bot: u64, change: impl FnOnce(&mut BotState)) -> Result {
        self.shared.change(|state| state.bot(bot).map(change))
    }

    /// A fault that hit nothing would let a test pass for no reason, so that is an error.
    fn on_sockets(&self, bot: u64, fault: impl Fn(&mut State, SocketId)) -> Result {
        self.shared.change(|state| {
            let sockets = state.gateway.sockets_of(bot);
            sockets.iter().for_each(|socket| fault(state, *socket));
            if sockets.is_empty() { Err(StageError::NotConnected(bot)) } else { Ok(()) }
        })
    }
}
