//! A stage with any number of bots, and an instant model.

use std::{
    fs,
    time::{Duration, Instant},
};

use greenroom_rig::{DEADLINE, MEMBER, Model, OPERATOR, Program, merge, text, token, token_env};
use greenroom_stage::{Activity, Bot, Stage};
use serde_json::{Map, Value, json};
use tokio::time::{sleep, timeout};

use crate::{BINARY, usage::Usage};

const REPLY: &str = "It looks sound to me, though I would test the second step first.";
const QUIET_FOR: Duration = Duration::from_millis(60);

pub struct Scene {
    pub stage: Stage,
    pub model: Model,
    pub keys: Vec<String>,
    /// In the order of the keys.
    pub seats: Vec<Seat>,
}

/// Every bot of a server is in all its channels.
#[derive(Clone, Copy)]
pub struct Layout {
    pub servers: usize,
    pub bots_each: usize,
    pub channels_each: usize,
}

impl Layout {
    pub fn one_channel(bots: usize) -> Self {
        Self { servers: 1, bots_each: bots, channels_each: 1 }
    }
}

/// A bot in a channel.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seat {
    pub bot: u64,
    pub channel: u64,
}

impl Seat {
    /// Where `activity` shows a complete reply.
    pub fn answered_in(activity: &Activity) -> Option<Self> {
        let (Activity::Posted { channel, author, text, .. } | Activity::Edited { channel, author, text, .. }) =
            activity
        else {
            return None;
        };
        (text == REPLY).then_some(Self { bot: *author, channel: *channel })
    }
}

impl Scene {
    pub async fn set(layout: Layout) -> Self {
        let (stage, model) = (Stage::start().await.unwrap(), Model::start().await);
        model.always([text(REPLY)]);
        model.forget_requests();
        let (keys, seats) = populate(&stage, layout);
        Self { stage, model, keys, seats }
    }

    /// Apart from `patch` all is at its default, but that the model takes as many requests at once as the baseline's.
    pub fn program(&self, patch: Value) -> Program {
        let mut file = json!({
            "operators": [OPERATOR.to_string()],
            "listen": "127.0.0.1:0",
            "discord": { "api_url": self.stage.api_url() },
            "models": { "mock": { "provider": "openai", "url": self.model.url, "model": "mock", "concurrency": 100 } },
            "defaults": { "model": "mock", "allow": { "users": [MEMBER.to_string()] } },
            "bots": Map::from_iter(self.keys.iter().map(|key| (key.clone(), json!({ "token_env": token_env(key) })))),
        });
        merge(&mut file, patch);
        let mut program = Program::new(BINARY);
        fs::write(program.folder.path().join("fleet.yaml"), format!("{file:#}")).unwrap();
        program.env.extend(self.keys.iter().map(|key| (token_env(key), token(key))));
        program
    }

    pub fn ask(&self, seat: Seat) {
        self.stage
            .say(seat.channel, MEMBER, format!("<@{}> what do you make of the plan for today?", seat.bot))
            .unwrap();
    }

    pub async fn converse(&self, seat: Seat) {
        let mut feed = self.stage.subscribe();
        self.ask(seat);
        let answer = async { while Seat::answered_in(&feed.recv().await.unwrap()) != Some(seat) {} };
        timeout(DEADLINE, answer).await.expect("the bot answers");
    }
}

/// Waits until these processes have dealt with all that they were sent. The pause also keeps a lone bot under
/// Discord's 50 requests a second.
pub async fn await_quiet(processes: &[Usage]) {
    let began = Instant::now();
    sleep(QUIET_FOR).await;
    while processes.iter().any(|process| process.is_busy()) {
        assert!(began.elapsed() < DEADLINE, "the contender never rests");
        sleep(QUIET_FOR).await;
    }
}

/// Returns the bots' keys, and every seat.
fn populate(stage: &Stage, layout: Layout) -> (Vec<String>, Vec<Seat>) {
    let (mut keys, mut seats) = (Vec::new(), Vec::new());
    stage.add_human(MEMBER, "Member").unwrap();
    for _ in 0..layout.servers {
        let server = stage.next_id();
        stage.add_server(server, "Home").unwrap();
        stage.join(server, MEMBER).unwrap();
        let channels: Vec<u64> = (0..layout.channels_each).map(|_| stage.next_id()).collect();
        channels.iter().for_each(|channel| stage.add_text_channel(server, *channel, "talk").unwrap());
        for _ in 0..layout.bots_each {
            let (bot, key) = (stage.next_id(), format!("bot{}", keys.len()));
            stage.add_bot(Bot::new(bot, &key, token(&key))).unwrap();
            stage.join(server, bot).unwrap();
            seats.extend(channels.iter().map(|&channel| Seat { bot, channel }));
            keys.push(key);
        }
    }
    (keys, seats)
}
