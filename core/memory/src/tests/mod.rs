//! The memory on a real store, with a scripted embedding model.

mod embedding;
mod files;
mod knowledge;
mod learning;
mod memories;
mod model;
mod prompts;
mod records;
mod tools;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{ports::*, spec::*, *};
use greenroom_output::Redactor;
use greenroom_store::SledStore;
use greenroom_turn::{Backstage, Feature, Material, Offstage, Pondering};
use model::{Health, Model};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::watch, task::JoinSet};

use crate::{Memory, prompting::Occasion};

const SECRET: &str = "hunter2-very-secret";
const SAM: UserId = UserId(100_000_000_000_000_002);
const KIM: UserId = UserId(100_000_000_000_000_003);
const NOTHING: [&str; 0] = [];

/// `Offstage`, with a file that can change, and a record of alerts and of uses of the store.
struct Wings {
    offstage: Offstage,
    fleet: watch::Sender<Arc<Fleet>>,
    alerts: Mutex<BTreeMap<String, String>>,
    store_uses: AtomicUsize,
}

#[async_trait]
impl Backstage for Wings {
    fn fleet(&self) -> Arc<Fleet> {
        self.fleet.borrow().clone()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        self.store_uses.fetch_add(1, Ordering::Relaxed);
        self.offstage.store()
    }

    fn epoch(&self) -> Epoch {
        self.offstage.epoch()
    }

    fn now(&self) -> UnixMs {
        self.offstage.now()
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        futures::stream::unfold(self.fleet.subscribe(), async |mut it| it.changed().await.ok().map(|()| ((), it)))
            .boxed()
    }

    fn link(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        self.offstage.link(bot)
    }

    fn observe(&self, subject: &str, trouble: Option<String>) {
        match trouble {
            Some(trouble) => self.alerts.lock().insert(subject.into(), trouble),
            None => self.alerts.lock().remove(subject),
        };
    }

    fn count_tokens(&self, bot: &BotKey, text: &str) -> usize {
        self.offstage.count_tokens(bot, text)
    }

    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String> {
        self.offstage.ponder(question).await
    }
}

struct Bench {
    memory: Arc<Memory>,
    wings: Arc<Wings>,
    model: Model,
    running: JoinSet<String>,
    folder: tempfile::TempDir,
}

impl Bench {
    /// Ada and Bram, who may learn anything, and the channels `staff` (named `crew`) and `lobby`. It is stopped.
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Arc::new(SledStore::open(&folder.path().join("store")).unwrap());
        let epoch = store.take_ownership().await.unwrap();
        let bot = |key| {
            let model = ModelChoice { model: "mock".into(), settings: ModelSettings::default() };
            let learn = LearnSettings { profile: Learn::Always, discoveries: Learn::Always };
            Arc::new(BotSpec { learn, ..BotSpec::new(key, "TOKEN", Secret::new(SECRET), model) })
        };
        let channel = |name: &str, id, scope: Option<&str>| ChannelSpec {
            agent: Default::default(),
            name: name.into(),
            id: ChannelId(id),
            mode: ChannelMode::Shared,
            scope: scope.map(Into::into),
            settings: ChannelSettings::default(),
        };
        let fleet = Arc::new(Fleet {
            bots: vec![bot("ada"), bot("bram")],
            channels: vec![channel("staff", 3, Some("crew")), channel("lobby", 1, None)],
            secrets: vec![Secret::new(SECRET)],
            ..Fleet::default()
        });
        let offstage = Offstage { fleet: fleet.clone(), store, epoch, clock: || 1_777_665_600_000 };
        let (fleet, alerts, store_uses) = (watch::Sender::new(fleet), Mutex::default(), AtomicUsize::new(0));
        let (wings, model) = (Arc::new(Wings { offstage, fleet, alerts, store_uses }), Model::default());
        let memory = Arc::new(Memory::new(wings.clone(), Arc::new(model.clone())));
        memory.load().await.unwrap();
        Self { memory, wings, model, running: JoinSet::new(), folder }
    }

    fn run(&mut self) {
        self.memory.0.has_run.store(true, Ordering::Relaxed);
        self.running.spawn(self.memory.clone().run());
    }

    /// Only the store is left of what went before. It is stopped.
    async fn restart(&mut self) {
        self.running.shutdown().await;
        drop(self.memory.0.desk().await.unwrap());
        self.memory = Arc::new(Memory::new(self.wings.clone(), Arc::new(self.model.clone())));
        self.memory.load().await.unwrap();
    }

    fn configure(&self, change: impl FnOnce(&mut Fleet)) {
        self.wings.fleet.send_modify(|fleet| change(Arc::make_mut(fleet)));
    }

    fn configure_ada(&self, change: impl FnOnce(&mut BotSpec)) {
        self.configure(|fleet| change(Arc::make_mut(&mut fleet.bots[0])));
    }

    fn use_model(&self, name: &str) {
        let source = LocalSource::Hub { repo: name.into(), revision: None };
        self.configure(|fleet| fleet.memory.embeddings = Some(EmbeddingSpec::Local(source)));
    }

    /// `line` is such as "GET memories?tag=a", with nothing escaped.
    async fn send(&self, line: &str, body: &[u8]) -> ApiResult {
        let (method, target) = line.split_once(' ').unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let methods = [ApiMethod::Get, ApiMethod::Post, ApiMethod::Put, ApiMethod::Patch, ApiMethod::Delete];
        let request = ApiRequest {
            method: methods.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(method)).unwrap(),
            path: path.split('/').map(Into::into).collect(),
            query: query.split('&').filter_map(|it| it.split_once('=')).map(|(k, v)| (k.into(), v.into())).collect(),
            body: body.into(),
        };
        self.memory.serve(&request).await.unwrap()
    }

    async fn upload(&self, line: &str, body: &[u8]) -> Value {
        match self.send(line, body).await.unwrap() {
            ApiReply::Json(answer) => answer,
            ApiReply::File { name, .. } => panic!("{line} gave the file {name}"),
        }
    }

    async fn api(&self, line: &str, body: Value) -> Value {
        self.upload(line, body.to_string().as_bytes()).await
    }

    async fn ask(&self, line: &str) -> Value {
        self.upload(line, b"").await
    }

    /// As "Invalid: why".
    async fn refusal(&self, line: &str, body: Value) -> String {
        let error = self.send(line, body.to_string().as_bytes()).await.unwrap_err();
        format!("{}: {error}", format!("{error:?}").split('(').next().unwrap())
    }

    async fn add(&self, body: Value) -> u64 {
        self.api("POST memories", body).await["id"].as_u64().unwrap()
    }

    /// That field of each item.
    async fn column(&self, line: &str, field: &str) -> Vec<String> {
        let answer = self.ask(line).await;
        answer["items"].as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
    }

    async fn texts(&self, line: &str) -> Vec<String> {
        self.column(line, "text").await
    }

    async fn contribute(&self, bot: &str, scopes: Scopes, mut material: Material) -> Material {
        let (fleet, count_tokens) = (self.wings.fleet(), &|text: &str| text.len().div_ceil(3));
        let (bot, redactor) = (fleet.bot(&bot.into()).unwrap(), &Redactor::new(&fleet.secrets));
        let occasion = Occasion { bot, scopes, quoted: None, redactor, count_tokens };
        self.memory.0.prompt(occasion, &mut material).await.unwrap();
        material
    }

    /// The items that a bot is shown when Sam says `text`.
    async fn recalled(&self, bot: &str, scopes: Scopes, text: &str) -> Vec<String> {
        let notes = self.contribute(bot, scopes, material(SAM, text)).await.notes;
        let lines = notes.iter().flat_map(|note| note.as_str().lines());
        lines.filter_map(|line| line.strip_prefix("- ")).map(Into::into).collect()
    }

    /// Every record, as "key value".
    async fn shelves(&self) -> Vec<String> {
        let keep = |all: &mut Vec<String>, key: String, value: Value| all.push(format!("{key} {value}"));
        self.memory.0.scan("", Vec::new(), keep).await.unwrap().0
    }

    async fn shelved(&self, prefix: &str) -> usize {
        self.shelves().await.iter().filter(|record| record.starts_with(prefix)).count()
    }

    fn alert(&self, subject: &str) -> Option<String> {
        self.wings.alerts.lock().iter().find(|(it, _)| it.contains(subject)).map(|(_, trouble)| trouble.clone())
    }

    async fn indexed(&self, passages: usize) {
        until("all is embedded", async || self.ask("GET knowledge").await["index"]["embedded"] == passages).await;
    }
}

async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let deadline = tokio::time::Instant::now() + Duration::from_secs(70);
    while !holds().await {
        assert!(tokio::time::Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// A conversation in `own`, which may also read `fleet` and `wider`.
fn within(own: &str, wider: &[&str]) -> Scopes {
    let readable = ["fleet", own].iter().chain(wider).map(|scope| scope.parse().unwrap()).collect();
    Scopes { own: own.parse().unwrap(), readable }
}

fn lobby() -> Scopes {
    within("server:1", &["channel:1"])
}

fn row(id: UserId, name: &str, kind: AccountKind, text: &str) -> HistoryRow {
    let author = Author { person: Person { id, name: name.into(), kind }, roles: Vec::new() };
    HistoryRow::new(MessageId(7), author, Redactor::default().history_text(text))
}

fn material(speaker: UserId, text: &str) -> Material {
    Material::new("You are Ada.".into(), row(speaker, "Member", AccountKind::Human, text), false)
}

fn lesson(text: &str, source: UserId, scope: &str) -> Lesson {
    let (text, scope) = (Redactor::default().history_text(text), scope.parse().unwrap());
    Lesson { text, is_profile: false, is_proposal: false, bot: "ada".into(), source, cause: MessageId(7), scope }
}

/// Paragraphs of nothing much, with `words` in the last.
fn long_text(paragraphs: usize, words: &str) -> String {
    let filler = (0..paragraphs).map(|n| format!("Paragraph {n} {}.\n\n", "goes on and on ".repeat(40)));
    filler.chain([format!("## Last\n\n{words}")]).collect()
}
