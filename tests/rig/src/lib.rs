//! The real `greenroom` program, between the stage and a scripted model. Everything is on loopback, and anything
//! that goes wrong panics.

mod cluster;
mod model;
mod postgres;
mod probe;
mod process;
mod relay;
mod speech;
mod studio;
mod world;

use std::{path::PathBuf, time::Duration};

use cluster::Seat;
pub use cluster::{Cluster, DATABASE_URL, LEASE, NODES, Node, Rigged, eventually};
use greenroom_stage::{Draft, Message, Stage};
pub use model::{Model, Piece, Request, call, malformed_call, text};
pub use postgres::{Database, Postgres, Shutdown};
pub use probe::Probe;
pub use process::{Process, Program};
pub use relay::Relay;
pub use rustix::process::Signal;
use serde_json::{Value, json};
pub use speech::{HUM_HZ, HUM_PER_WORD, Speech, babble, wav};
pub use studio::{BOOTH, HALL, Studio};
pub use world::*;

/// Reached only when something is broken.
pub const DEADLINE: Duration = Duration::from_secs(70);

pub struct Rig {
    pub stage: Stage,
    pub model: Model,
    pub program: Program,
    pub file: Value,
    process: Option<Process>,
    /// Its place in a cluster, if it is a node of one.
    seat: Option<Seat>,
}

impl Rig {
    /// Ada and Bram in `lobby`, `study` and `ops`, with `patch` merged into that file. Not yet started.
    pub async fn prepare(binary: &str, patch: Value) -> Self {
        let (stage, model) = (build_world().await, Model::start().await);
        let mut file = json!({
            "operators": [OPERATOR.to_string()],
            "listen": "127.0.0.1:0",
            "discord": { "api_url": stage.api_url() },
            "models": { "mock": { "provider": "openai", "url": model.url, "model": "mock" } },
            "channels": {
                "lobby": { "id": LOBBY.to_string() },
                "study": { "id": STUDY.to_string() },
                "ops": { "id": OPS.to_string(), "mode": "ops" },
            },
            "defaults": { "model": "mock", "allow": { "users": [MEMBER.to_string()], "bots": "fleet" } },
            "bots": { "ada": bot("ada"), "bram": bot("bram") },
        });
        merge(&mut file, patch);
        let rig = Self { stage, model, program: Program::new(binary), file, process: None, seat: None };
        rig.save(".env", BOTS.map(|(key, _)| format!("{}={}\n", token_env(key), token(key))).concat());
        rig.save("fleet.yaml", format!("{:#}", rig.file));
        rig
    }

    /// Returns once the fleet is ready.
    pub async fn start(&mut self) {
        self.launch().await;
        until("the fleet is ready", async || self.process().get("/readyz").await.0 == 200).await;
    }

    /// Returns once the program listens, which is before its bots connect.
    pub async fn launch(&mut self) {
        let process = self.program.run().await;
        self.seat.iter().for_each(|seat| seat.enrol(&process));
        self.process = Some(process);
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    pub fn process(&self) -> &Process {
        self.process.as_ref().expect("the rig is running")
    }

    /// As by `kill -9`.
    pub async fn crash(&mut self) {
        self.process().signal(Signal::KILL);
        self.take_process().wait().await;
    }

    pub fn take_process(&mut self) -> Process {
        self.process.take().expect("the rig is running")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.program.folder.path().join(name)
    }

    /// By rename, as editors do.
    pub fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path("draft.tmp"), contents).unwrap();
        std::fs::rename(self.path("draft.tmp"), self.path(name)).unwrap();
    }

    /// Does `change`, and returns the log entry of the reload that follows, whether adopted or rejected.
    pub async fn reloading(&self, change: impl FnOnce(&Self)) -> Value {
        let before = self.process().log_length();
        change(self);
        let is_reload = |entry: &Value| {
            entry["message"] == "reloaded" || entry["message"].to_string().contains("change was rejected")
        };
        self.process().logged_after(before, is_reload).await
    }

    /// Merges `patch` into the file, and returns once the change is live.
    pub async fn reconfigure(&mut self, patch: Value) {
        merge(&mut self.file, patch);
        let entry = self.reloading(|rig| rig.save("fleet.yaml", format!("{:#}", rig.file))).await;
        assert_eq!(entry["message"], "reloaded");
    }

    /// As the operator, in the lobby.
    pub fn say(&self, draft: impl Into<Draft>) -> u64 {
        self.stage.say(LOBBY, OPERATOR, draft).unwrap()
    }

    /// Says it, waits for all that follows from it, and returns the replies.
    pub async fn ask(&self, draft: impl Into<Draft>) -> Vec<String> {
        self.ask_as(LOBBY, OPERATOR, draft).await
    }

    pub async fn ask_as(&self, channel: u64, author: u64, draft: impl Into<Draft>) -> Vec<String> {
        let message = self.stage.say(channel, author, draft).unwrap();
        self.rest_after(message).await;
        self.replies_after(channel, message)
    }

    /// Waits until `message` has been decided and the fleet has nothing left to do.
    pub async fn rest_after(&self, message: u64) {
        self.logged(|entry| is_decision_on(entry, message)).await;
        self.rest().await;
    }

    pub async fn rest(&self) {
        match &self.seat {
            Some(seat) => seat.rest().await,
            None => until("the fleet is idle", async || self.process().api("/api/idle").await["idle"] == true).await,
        }
    }

    /// An entry of which `holds` is true, once there is one. In a cluster it is from any process that there has been.
    pub async fn logged(&self, holds: impl Fn(&Value) -> bool) -> Value {
        match &self.seat {
            Some(seat) => seat.logged(holds).await,
            None => self.process().logged(holds).await,
        }
    }

    /// Each as "bot: text".
    pub fn replies_after(&self, channel: u64, message: u64) -> Vec<String> {
        let posts = self.stage.messages(channel).into_iter().filter(|post| post.id > message);
        posts.filter_map(|post| Some(format!("{}: {}", bot_key(post.author)?, post.text))).collect()
    }

    /// The first message in `channel` of which `holds` is true, once there is one.
    pub async fn posted(&self, channel: u64, holds: impl Fn(&Message) -> bool) -> Message {
        self.stage.wait_for(DEADLINE, |stage| stage.messages(channel).into_iter().find(&holds)).await.unwrap()
    }

    pub fn reactions(&self, message: u64) -> Vec<String> {
        self.stage.message(message).unwrap().reactions.into_iter().map(|reaction| reaction.emoji).collect()
    }

    /// The stored reason for a bot's verdict, once it has one; or that of its turn's ending, if not an answer.
    pub async fn reason(&self, message: u64, bot: &str) -> String {
        let is_verdict = |entry: &Value| is_decision_on(entry, message) && entry["bot"] == bot;
        self.logged(is_verdict).await;
        let probe = self.seat.as_ref().map_or_else(|| Probe::clone(self.process()), Seat::any_present);
        let report = probe.api(&format!("/api/messages/{message}")).await;
        let entry = report["bots"].as_array().unwrap().iter().find(|entry| entry["bot"] == bot).unwrap();
        let reasons = [&entry["outcome"]["silent"], &entry["outcome"]["failed"]["reason"], &entry["verdict"]["reason"]];
        reasons.into_iter().find_map(Value::as_str).unwrap().into()
    }
}

/// For what only the HTTP routes show, and so cannot be awaited as an event.
pub async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let deadline = tokio::time::Instant::now() + DEADLINE;
    while !holds().await {
        assert!(tokio::time::Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// An entry of `bots`. The model tells bots apart by the request's `user`.
pub fn bot(key: &str) -> Value {
    json!({ "token_env": token_env(key), "model_settings": { "extra": { "user": key } } })
}

/// A committed plugin, by its path under `plugins/dist`.
pub fn plugin(name: &str) -> String {
    format!("{}/../../plugins/dist/{name}.wasm", env!("CARGO_MANIFEST_DIR"))
}

fn is_decision_on(entry: &Value, message: u64) -> bool {
    entry["message"] == "decided" && entry["id"].as_str().and_then(|id| id.parse().ok()) == Some(message)
}

/// As in a JSON merge patch: maps merge, and null removes.
pub fn merge(target: &mut Value, patch: Value) {
    match (target.as_object_mut(), patch) {
        (Some(target), Value::Object(patch)) => {
            for (key, value) in patch {
                match value {
                    Value::Null => drop(target.remove(&key)),
                    value => merge(target.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (_, patch) => *target = patch,
    }
}
