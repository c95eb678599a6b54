//! The life of a gateway session: inputs and the time go in, actions come out.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use greenroom_domain::{ChannelId, ServerId};
use rand::{SeedableRng, rngs::SmallRng};
use tokio::time::Instant;

use super::{
    backlog::Backlog,
    close::{self, Fatal, Remedy},
    frame::{Command, Frame},
    heart::{Heart, Pulse},
    presence::WantedPresence,
    session::{Checkpoint, Session},
};
use crate::{backoff::Backoff, wire::Event};

/// For the socket to open, for HELLO, and for each step towards READY or RESUMED.
pub const PATIENCE: Duration = Duration::from_secs(20);
/// For the next server after READY. One that is having an outage never comes.
pub const SERVER_PATIENCE: Duration = Duration::from_secs(10);
/// A connection that ends sooner counts as a failed attempt, even if it got as far as READY.
pub const STABLE_AFTER: Duration = Duration::from_secs(120);
/// A session is given up after so many RESUMEs in a row that bring nothing.
pub const MAX_FRUITLESS_RESUMES: u32 = 5;

const RETRY: Backoff = Backoff { base: Duration::from_secs(1), ceiling: Duration::from_secs(60) };
/// Discord resets a token at 1,000 IDENTIFYs a day, which one a minute would reach.
const RETRY_AFTER_IDENTIFY: Backoff = Backoff { ceiling: Duration::from_secs(300), ..RETRY };

#[derive(Debug)]
pub enum Input {
    Start,
    Opened,
    Frame(Frame),
    Closed(u16),
    /// The socket failed, or could not be opened.
    Lost(String),
    /// A frame was over the limit, and would be again if it were replayed.
    Oversized(String),
    /// The socket was not opened, to spare a quota.
    HeldBack(Hold),
    /// Time has passed, or the backlog has room again.
    Tick,
    /// The listener is gone, and with it the socket. The session stays.
    Stop,
    LogOut,
    Renew,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hold {
    pub why: String,
    pub time: Duration,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    /// Without a URL, ask `/gateway/bot` for one.
    Dial(Option<String>),
    Send(Command),
    /// Drop the socket in a way that leaves the session alive.
    HangUp {
        why: String,
        retry_in: Duration,
    },
    /// Close the socket in the way that ends the session.
    EndSession,
    GiveUp(Fatal),
}

pub struct Gateway {
    pub backlog: Backlog,
    pub presence: WantedPresence,
    phase: Phase,
    session: Option<Session>,
    /// Since the last stable connection.
    retries: u32,
    /// Whether the socket is being left unread.
    paused: bool,
    held_back: Option<String>,
    /// The voice channels to ask for. In each server only the last wish counts.
    seats: BTreeMap<ServerId, Option<ChannelId>>,
    rng: SmallRng,
}

enum Phase {
    Stopped,
    Waiting(Instant),
    Dialing(Instant),
    AwaitingHello(Instant),
    Online(Online),
}

struct Online {
    heart: Heart,
    identified: bool,
    /// When READY or RESUMED came.
    accepted: Option<Instant>,
    /// Until it has caught up: when Discord last got further.
    progressed: Option<Instant>,
}

impl Gateway {
    pub fn new(seed: u64) -> Self {
        let rng = SmallRng::seed_from_u64(seed);
        Self {
            backlog: Backlog::new(),
            presence: WantedPresence::default(),
            phase: Phase::Stopped,
            session: None,
            retries: 0,
            paused: false,
            held_back: None,
            seats: BTreeMap::new(),
            rng,
        }
    }

    /// Takes over an earlier process's session.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.backlog.restore(checkpoint.sequence);
        self.session = Some(Session::restored(checkpoint));
    }

    pub fn checkpoint(&self) -> Option<Checkpoint> {
        Some(self.session.as_ref()?.at(self.backlog.settled_sequence()?))
    }

    /// Without one, the next connection will IDENTIFY.
    pub fn has_session(&self) -> bool {
        self.session.is_some()
    }

    pub fn held_back(&self) -> Option<String> {
        self.held_back.clone()
    }

    pub fn ask_for_seat(&mut self, server: ServerId, channel: Option<ChannelId>) {
        self.seats.insert(server, channel);
    }

    /// What is to be sent besides the actions. It is held until Discord has accepted the connection.
    pub fn take_requests(&mut self) -> Vec<Command> {
        if !matches!(self.phase, Phase::Online(Online { accepted: Some(_), .. })) {
            return Vec::new();
        }
        let seats = std::mem::take(&mut self.seats).into_iter();
        let seats = seats.map(|(server, channel)| Command::Seat { server, channel });
        seats.chain(self.presence.take_untold().map(Command::Presence)).collect()
    }

    pub fn handle(&mut self, input: Input, now: Instant) -> Option<Action> {
        if let (true, Phase::Online(online)) = (self.paused, &mut self.phase) {
            // Discord cannot be blamed for answers that were left unread.
            online.heart.answered();
            online.progressed = online.progressed.map(|_| now);
        }
        let action = match input {
            Input::Start => Some(self.dial(now)),
            Input::Opened => {
                (self.phase, self.held_back) = (Phase::AwaitingHello(now + PATIENCE), None);
                None
            }
            Input::Frame(frame) => self.receive(frame, now),
            Input::Closed(code) => {
                Some(self.fail(close::remedy(code), format!("Discord closed the connection with code {code}"), now))
            }
            Input::Lost(why) => Some(self.fail(Remedy::Resume, why, now)),
            Input::Oversized(why) => Some(self.fail(Remedy::NewSession, why, now)),
            Input::HeldBack(Hold { why, time }) => {
                (self.phase, self.held_back) = (Phase::Waiting(now + time), Some(why));
                None
            }
            Input::Renew => self.has_session().then(|| {
                self.fail(Remedy::NewSession, String::new(), now);
                Action::EndSession
            }),
            Input::Tick => self.tick(now),
            Input::Stop => {
                self.leave(now);
                None
            }
            Input::LogOut => {
                self.leave(now);
                self.forget_session();
                Some(Action::EndSession)
            }
        };
        self.paused = matches!(self.phase, Phase::Online(_)) && self.backlog.is_full();
        action
    }

    /// When the next `Tick` is due.
    pub fn deadline(&self) -> Option<Instant> {
        match &self.phase {
            Phase::Stopped => None,
            Phase::Waiting(until) | Phase::Dialing(until) | Phase::AwaitingHello(until) => Some(*until),
            Phase::Online(online) => online.catch_up_deadline().into_iter().chain([online.heart.next()]).min(),
        }
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    fn tick(&mut self, now: Instant) -> Option<Action> {
        if self.deadline().is_none_or(|deadline| now < deadline) {
            return None;
        }
        let why = match &mut self.phase {
            Phase::Stopped => return None,
            Phase::Waiting(_) => return Some(self.dial(now)),
            Phase::Dialing(_) => "the connection did not open in time",
            Phase::AwaitingHello(_) => "Discord sent no HELLO",
            Phase::Online(online) => match online.heart.check(now) {
                Pulse::Beat => return Some(self.heartbeat()),
                Pulse::Dead => "Discord did not acknowledge a heartbeat",
                Pulse::NotYet if online.accepted.is_none() => "Discord sent neither READY nor RESUMED",
                Pulse::NotYet => {
                    self.session.iter_mut().for_each(|session| session.awaited_servers.clear());
                    self.check_caught_up();
                    return None;
                }
            },
        };
        Some(self.fail(Remedy::Resume, why.into(), now))
    }

    fn receive(&mut self, frame: Frame, now: Instant) -> Option<Action> {
        match (frame, &mut self.phase) {
            (Frame::Hello { interval }, Phase::AwaitingHello(_)) => return Some(self.greet(interval, now)),
            (Frame::HeartbeatRequest, Phase::Online(_)) => return Some(self.heartbeat()),
            (Frame::HeartbeatAck, Phase::Online(online)) => online.heart.answered(),
            (Frame::Dispatch { sequence, event, bytes }, Phase::Online(_)) => {
                self.dispatch(event, sequence, bytes, now)
            }
            (Frame::Reconnect, _) => return Some(self.fail(Remedy::Resume, "Discord asked to reconnect".into(), now)),
            (Frame::InvalidSession { resumable }, _) => {
                let remedy = if resumable { Remedy::Resume } else { Remedy::NewSession };
                return Some(self.fail(remedy, "Discord invalidated the session".into(), now));
            }
            _ => {}
        }
        None
    }

    fn dial(&mut self, now: Instant) -> Action {
        self.phase = Phase::Dialing(now + PATIENCE);
        // The session's own host may be what failed, and the general one can resume it too.
        let session = self.session.as_ref().filter(|session| session.failed_dials % 3 != 2);
        Action::Dial(session.and_then(|session| session.resume_url.clone()))
    }

    fn greet(&mut self, interval: Duration, now: Instant) -> Action {
        let heart = Heart::new(interval, now, &mut self.rng);
        let identified = self.session.is_none();
        self.phase = Phase::Online(Online { heart, identified, accepted: None, progressed: Some(now) });
        Action::Send(match &mut self.session {
            Some(session) => {
                session.failed_dials = 0;
                Command::Resume { session: session.id.clone(), sequence: self.backlog.sequence().unwrap_or(0) }
            }
            None => Command::Identify,
        })
    }

    fn heartbeat(&self) -> Action {
        Action::Send(Command::Heartbeat { sequence: self.backlog.sequence() })
    }

    fn dispatch(&mut self, event: Arc<Event>, sequence: Option<u64>, bytes: usize, now: Instant) {
        let Phase::Online(online) = &mut self.phase else { return };
        let is_ready = matches!(*event, Event::Ready(_));
        if let Event::Ready(ready) = &*event {
            self.session = Some(Session::new(ready));
            self.backlog.renumber_from(sequence);
        }
        let Some(session) = &mut self.session else { return };
        let is_awaited_server = match &*event {
            Event::ServerArrived(guild) | Event::ServerLeft(guild) => session.awaited_servers.remove(&guild.id),
            _ => false,
        };
        if online.accepted.is_none() || is_awaited_server {
            online.progressed = online.progressed.map(|_| now);
        }
        if is_ready || matches!(*event, Event::Resumed) {
            online.accepted.get_or_insert(now);
            self.presence.connected(is_ready);
            session.fruitless_resumes = 0;
        }
        if is_ready || !self.backlog.has_had(sequence) {
            session.fruitless_resumes = 0;
            self.backlog.push(event, sequence, bytes);
        }
        self.check_caught_up();
    }

    fn check_caught_up(&mut self) {
        if let (Phase::Online(online), Some(session)) = (&mut self.phase, &self.session)
            && online.accepted.is_some()
            && (session.awaited_servers.is_empty() || self.backlog.is_overdue())
            && online.progressed.take().is_some()
        {
            self.backlog.caught_up();
        }
    }

    fn fail(&mut self, remedy: Remedy, why: String, now: Instant) -> Action {
        let online = self.leave(now);
        let mut hopeless = false;
        if let Some(session) = &mut self.session {
            session.failed_dials += u32::from(online.is_none());
            session.fruitless_resumes += u32::from(online.as_ref().is_some_and(|online| online.accepted.is_none()));
            hopeless = session.fruitless_resumes >= MAX_FRUITLESS_RESUMES;
        }
        if hopeless || remedy != Remedy::Resume {
            self.forget_session();
        }
        if let Remedy::GiveUp(fatal) = remedy {
            return Action::GiveUp(fatal);
        }
        let backoff = if online.is_some_and(|online| online.identified) { RETRY_AFTER_IDENTIFY } else { RETRY };
        let retry_in = backoff.delay(self.retries, &mut self.rng);
        self.retries = self.retries.saturating_add(1);
        self.phase = Phase::Waiting(now + retry_in);
        Action::HangUp { why, retry_in }
    }

    /// Returns the connection that ended, if it had got past HELLO.
    fn leave(&mut self, now: Instant) -> Option<Online> {
        self.backlog.disconnect();
        self.held_back = None;
        let Phase::Online(online) = std::mem::replace(&mut self.phase, Phase::Stopped) else { return None };
        if online.accepted.is_some_and(|since| now >= since + STABLE_AFTER) {
            self.retries = 0;
        }
        Some(online)
    }

    fn forget_session(&mut self) {
        self.session = None;
        self.backlog.renumber_from(None);
    }
}

impl Online {
    fn catch_up_deadline(&self) -> Option<Instant> {
        self.progressed.map(|at| at + if self.accepted.is_some() { SERVER_PATIENCE } else { PATIENCE })
    }
}
