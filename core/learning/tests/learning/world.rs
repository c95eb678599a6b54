//! A fleet of Ada and Bram, as the feature sees it.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{ports::*, spec::*, *};
use greenroom_learning::Learning;
use greenroom_output::Redactor;
use greenroom_store::SledStore;
use greenroom_turn::{Aftermath, Backstage, Feature, Pondering};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

pub const SAM: UserId = UserId(7);
pub const KIM: UserId = UserId(8);
pub const STRANGER: UserId = UserId(9);
pub const PLACE: Place = Place { channel: ChannelId(5), parent: None, server: Some(ServerId(4)), thread_owner: None };
const KEEP: Keep = Keep { channel: 999, per_user: 999 };
const DEADLINE: std::time::Duration = std::time::Duration::from_secs(60);

pub type Reply = oneshot::Sender<Result<String, String>>;

pub struct World {
    pub stage: Arc<Stage>,
    pub learning: Arc<Learning>,
    questions: mpsc::Receiver<(Pondering, Reply)>,
    _folder: tempfile::TempDir,
}

pub struct Stage {
    pub fleet: watch::Sender<Arc<Fleet>>,
    pub clock: AtomicI64,
    pub lessons: Mutex<Vec<Lesson>>,
    pub troubles: Mutex<Vec<Option<String>>>,
    questions: mpsc::Sender<(Pondering, Reply)>,
    store: Arc<dyn Storage>,
    epoch: Epoch,
}

pub fn text(text: &str) -> HistoryText {
    Redactor::default().history_text(text)
}

pub fn author(id: UserId) -> Author {
    let name = if id == SAM { "Sam".into() } else { format!("user{id}") };
    Author { person: Person { id, name, kind: AccountKind::Human }, roles: Vec::new() }
}

impl World {
    pub async fn new(adjust: impl Fn(&mut BotSpec)) -> Self {
        let bot = |key| {
            let model = ModelChoice { model: "m".into(), settings: ModelSettings::default() };
            let mut bot = BotSpec::new(key, "", Secret::new(""), model);
            adjust(&mut bot);
            Arc::new(bot)
        };
        let fleet = Fleet { operators: [SAM, KIM].into(), bots: vec![bot("ada"), bot("bram")], ..Fleet::default() };
        let folder = tempfile::tempdir().unwrap();
        let store = Arc::new(SledStore::open(folder.path()).unwrap());
        let (sender, questions) = mpsc::channel(8);
        let stage = Arc::new(Stage {
            fleet: watch::Sender::new(Arc::new(fleet)),
            clock: AtomicI64::new(1_800_000_000_000),
            lessons: Mutex::default(),
            troubles: Mutex::default(),
            questions: sender,
            epoch: store.take_ownership().await.unwrap(),
            store,
        });
        let learning = Arc::new(Learning::new(stage.clone(), stage.clone()));
        tokio::spawn(learning.clone().run());
        Self { stage, learning, questions, _folder: folder }
    }

    /// A second later than the one before.
    pub fn row(&self, from: UserId, words: &str) -> HistoryRow {
        let id = MessageId::first_at(self.stage.clock.fetch_add(1000, Ordering::SeqCst));
        HistoryRow::new(id, author(from), text(words))
    }

    pub async fn write(&self, owner: UserId, row: HistoryRow) {
        let (added, channel) = (vec![(owner, row)], PLACE.channel);
        let amendment = Amendment { channel, edited: Vec::new(), added, removed: Vec::new(), keep: KEEP };
        self.stage.store.reconcile(self.stage.epoch, Vec::new(), vec![amendment], Vec::new()).await.unwrap();
    }

    /// Puts a question and Ada's "ok" in the history. The feature is not told.
    pub async fn exchange(&self, from: UserId, words: &str) -> Aftermath {
        let (asked, bot) = (self.row(from, words), self.stage.fleet().bots[0].clone());
        let answer = Some(AnswerTo { bot: bot.key.clone(), cause: asked.id });
        self.write(from, asked.clone()).await;
        self.write(from, HistoryRow { answer, ..self.row(UserId(100), "ok") }).await;
        let (quoted, attachments, aloud, errand) = Default::default();
        let turn = Turn {
            key: TurnKey { channel: PLACE.channel, cause: asked.id, bot: bot.key.clone() },
            exchange: asked.id,
            trigger: Trigger {
                occasion: None,
                place: PLACE,
                parts: vec![asked.id],
                row: asked,
                quoted,
                attachments,
                aloud,
                errand,
            },
            on_behalf_of: Some(author(from)),
            reply_place: PLACE,
            keep: KEEP,
            held: Vec::new(),
            rank: 0,
            attempts: 1,
            sent: Vec::new(),
            posting: None,
        };
        let scopes = Scopes::at(&self.stage.fleet(), &PLACE, Openness::Restricted, from);
        Aftermath { deeds: Vec::new(), turn, bot, scopes, reply: text("ok"), asides: Vec::new() }
    }

    pub fn settle(&self, aftermath: Aftermath) {
        self.learning.settled(&Arc::new(aftermath));
    }

    pub async fn question(&mut self) -> (Pondering, Reply) {
        tokio::time::timeout(DEADLINE, self.questions.recv()).await.unwrap().unwrap()
    }

    /// Gives `answer` to each question that the waiting jobs ask, and returns those once no job is left.
    pub async fn answer_all(&mut self, answer: Result<&str, &str>) -> Vec<Pondering> {
        let mut asked = Vec::new();
        loop {
            tokio::select! {
                Some((question, reply)) = self.questions.recv() => {
                    asked.push(question);
                    reply.send(answer.map(Into::into).map_err(Into::into)).unwrap();
                }
                done = tokio::time::timeout(DEADLINE, self.learning.idle()) => break done.unwrap(),
            }
        }
        asked
    }

    /// The text of each stored summary, by the end of its key.
    pub async fn summaries(&self) -> Vec<(String, String)> {
        let stored = self.stage.store.browse("learning/summary/".into(), None, 100).await.unwrap();
        let read = |(key, record): (String, Record)| {
            (key.replace("learning/summary/", ""), record.read::<Value>(&key).unwrap()["text"].as_str().unwrap().into())
        };
        stored.into_iter().map(read).collect()
    }
}

#[async_trait]
impl Backstage for Stage {
    fn fleet(&self) -> Arc<Fleet> {
        self.fleet.borrow().clone()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        &self.store
    }

    fn epoch(&self) -> Epoch {
        self.epoch
    }

    fn now(&self) -> UnixMs {
        self.clock.load(Ordering::SeqCst)
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        futures::stream::unfold(self.fleet.subscribe(), async |mut it| it.changed().await.ok().map(|()| ((), it)))
            .boxed()
    }

    fn link(&self, _: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        None
    }

    fn observe(&self, _: &str, trouble: Option<String>) {
        self.troubles.lock().push(trouble);
    }

    fn count_tokens(&self, _: &BotKey, text: &str) -> usize {
        text.len().div_ceil(4)
    }

    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String> {
        let (reply, answer) = oneshot::channel();
        self.questions.send((question, reply)).await.map_err(|_| "the test is over")?;
        answer.await.map_err(|_| "the test is over")?.map(|answer| text(&answer))
    }
}

#[async_trait]
impl Notebook for Stage {
    async fn note(&self, lesson: Lesson) -> StoreResult<()> {
        self.lessons.lock().push(lesson);
        Ok(())
    }
}
