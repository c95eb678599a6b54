//! The gateway's state machine on simulated time.

mod delivery;
mod identifies;
mod lifecycle;
mod sessions;

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    backlog::Due,
    frame::{Command, Frame},
    machine::{Action, Gateway, Input},
};
use crate::wire::Event;

const INTERVAL: Duration = Duration::from_secs(40);
const RESUME_URL: &str = "ws://resume.test";

struct Sim {
    gateway: Gateway,
    now: Instant,
}

/// What the sink has taken.
#[derive(Debug, PartialEq)]
enum Got {
    Connected(bool),
    NewSession,
    Numbered(u64),
}

impl Sim {
    fn started(seed: u64) -> Self {
        let mut sim = Self { gateway: Gateway::new(seed), now: Instant::now() };
        assert_eq!(sim.input(Input::Start), Some(Action::Dial(None)));
        sim
    }

    fn awaiting(servers: &[&str]) -> Self {
        let mut sim = Self::started(0);
        sim.greet();
        sim.ready(servers);
        sim
    }

    /// With READY, number 1, taken.
    fn connected(seed: u64) -> Self {
        let mut sim = Self::started(seed);
        assert_eq!(sim.greet(), Command::Identify);
        sim.ready(&[]);
        assert_eq!(sim.take_all(), [Got::NewSession, Got::Connected(true)]);
        sim
    }

    fn input(&mut self, input: Input) -> Option<Action> {
        self.gateway.handle(input, self.now)
    }

    fn frame(&mut self, frame: Value) -> Option<Action> {
        self.input(Input::Frame(Frame::read(frame.to_string().as_bytes()).unwrap()))
    }

    fn dispatch(&mut self, sequence: u64, name: &str, data: Value) {
        assert_eq!(self.frame(json!({ "op": 0, "s": sequence, "t": name, "d": data })), None);
    }

    /// An event that can be told apart when it comes out.
    fn numbered(&mut self, sequence: u64) {
        self.dispatch(sequence, "MESSAGE_DELETE", json!({ "id": sequence.to_string(), "channel_id": "9" }));
    }

    fn greet(&mut self) -> Command {
        self.input(Input::Opened);
        match self.frame(json!({ "op": 10, "d": { "heartbeat_interval": INTERVAL.as_millis() as u64 } })) {
            Some(Action::Send(command)) => command,
            other => panic!("HELLO led to {other:?}"),
        }
    }

    fn ready(&mut self, servers: &[&str]) {
        let guilds: Vec<_> = servers.iter().map(|id| json!({ "id": id })).collect();
        let ready =
            json!({ "user": { "id": "7" }, "session_id": "s", "resume_gateway_url": RESUME_URL, "guilds": guilds });
        self.dispatch(1, "READY", ready);
    }

    /// Moves to the next deadline, and returns how far that was.
    fn tick(&mut self) -> (Duration, Option<Action>) {
        let wait = self.gateway.deadline().unwrap().saturating_duration_since(self.now);
        self.now += wait;
        (wait, self.input(Input::Tick))
    }

    /// Acknowledges heartbeats until `time` has passed or something else happens.
    fn idle(&mut self, time: Duration) -> Option<Action> {
        let end = self.now + time;
        while self.gateway.deadline().unwrap() <= end {
            match self.tick().1 {
                Some(Action::Send(Command::Heartbeat { .. })) => drop(self.frame(json!({ "op": 11 }))),
                None => {}
                other => return other,
            }
        }
        self.now = end;
        None
    }

    /// Sits out the backoff, and returns it with the answer to the next HELLO.
    fn reconnect(&mut self) -> (Duration, Command) {
        let (wait, action) = self.tick();
        assert!(matches!(action, Some(Action::Dial(_))), "{action:?}");
        (wait, self.greet())
    }

    fn take(&mut self) -> Option<Got> {
        loop {
            let due = self.gateway.backlog.due()?;
            self.gateway.backlog.taken(&due);
            match &due {
                Due::Connected(connected) => return Some(Got::Connected(*connected)),
                Due::NewSession => return Some(Got::NewSession),
                Due::Event(event) => {
                    if let Event::MessagesDeleted(deletion) = &**event {
                        return Some(Got::Numbered(deletion.messages()[0].0));
                    }
                }
            }
        }
    }

    fn take_all(&mut self) -> Vec<Got> {
        std::iter::from_fn(|| self.take()).collect()
    }
}

fn resume(sequence: u64) -> Command {
    Command::Resume { session: "s".into(), sequence }
}

fn hung_up(action: &Option<Action>, words: &str) -> bool {
    matches!(action, Some(Action::HangUp { why, .. }) if why.contains(words))
}
