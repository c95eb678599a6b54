//! One contender with any number of bots, on a stage and an instant model of its own. Both get the same.

use std::{
    fs::{self, File},
    process::Stdio,
    time::{Duration, Instant},
};

use greenroom_rig::{DEADLINE, MEMBER, Model, OPERATOR, Program, text, token, token_env};
use greenroom_stage::{Activity, Bot, Stage};
use serde_json::{Map, json};
use tokio::{
    process::{Child, Command},
    time::{sleep, timeout},
};

use crate::{BINARY, usage::Usage};

pub const REPLY: &str = "It looks sound to me, though I would test the second step first.";
const QUIET_FOR: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Debug)]
pub enum Contender {
    Greenroom,
    Baseline,
}

/// Runs `measure` for one and then the other.
pub async fn each<T>(measure: impl AsyncFn(Contender) -> T) -> [T; 2] {
    [measure(Contender::Greenroom).await, measure(Contender::Baseline).await]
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

pub struct Arena {
    pub stage: Stage,
    pub seats: Vec<Seat>,
    pub usage: Usage,
    pub spawned_at: Instant,
    _child: Child,
    program: Program,
}

impl Arena {
    /// Returns once the stage has given every bot its session.
    pub async fn open(contender: Contender, layout: Layout) -> Self {
        let (stage, model, program) = (Stage::start().await.unwrap(), Model::start().await, Program::new(BINARY));
        model.always([text(REPLY)]);
        model.forget_requests();
        let (keys, seats) = populate(&stage, layout);
        let mut command = match contender {
            Contender::Greenroom => greenroom(&program, &stage, &model, &keys),
            Contender::Baseline => baseline(&stage, &model, &keys),
        };
        let log = File::create(program.folder.path().join("log")).unwrap();
        let (mut feed, spawned_at) = (stage.subscribe(), Instant::now());
        let child = command.stdout(Stdio::null()).stderr(log).kill_on_drop(true).spawn().unwrap();
        let arena = Self { stage, seats, usage: Usage(child.id().unwrap()), spawned_at, _child: child, program };
        for _ in &keys {
            let connection = async { while !matches!(feed.recv().await.unwrap(), Activity::Connected { .. }) {} };
            timeout(DEADLINE, connection).await.expect("every bot connects");
        }
        arena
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

    /// Waits until the contender has dealt with all that it was sent. The pause also keeps a lone bot under Discord's
    /// 50 requests a second.
    pub async fn await_quiet(&self) {
        let began = Instant::now();
        sleep(QUIET_FOR).await;
        while self.usage.is_busy() {
            assert!(began.elapsed() < DEADLINE, "the contender never rests");
            sleep(QUIET_FOR).await;
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.program.folder.path().join("log")).unwrap_or_default();
            log.lines().skip(log.lines().count().saturating_sub(40)).for_each(|line| eprintln!("{line}"));
        }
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

/// All is at its default, logging included, but that the model takes as many requests at once as the baseline's.
fn greenroom(program: &Program, stage: &Stage, model: &Model, keys: &[String]) -> Command {
    let file = json!({
        "operators": [OPERATOR.to_string()],
        "listen": "127.0.0.1:0",
        "discord": { "api_url": stage.api_url() },
        "models": { "mock": { "provider": "openai", "url": model.url, "model": "mock", "concurrency": 100 } },
        "defaults": { "model": "mock", "allow": { "users": [MEMBER.to_string()] } },
        "bots": Map::from_iter(keys.iter().map(|key| (key.clone(), json!({ "token_env": token_env(key) })))),
    });
    fs::write(program.folder.path().join("fleet.yaml"), format!("{file:#}")).unwrap();
    let mut command = program.command(&["run"]);
    command.envs(keys.iter().map(|key| (token_env(key), token(key))));
    command
}

fn baseline(stage: &Stage, model: &Model, keys: &[String]) -> Command {
    let python =
        std::env::var("GREENROOM_PYTHON").expect("GREENROOM_PYTHON names a Python with discord.py; use `make bench`");
    let mut command = Command::new(python);
    command.args(["-c", include_str!("baseline.py"), &stage.api_url(), &stage.gateway_url(), &model.url]);
    command.args(keys.iter().map(|key| token(key)));
    command
}
