//! Plays the engine's part against a real store, and SillyTavern's against real files.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_characters::Characters;
use greenroom_domain::{ports::*, spec::*, *};
use greenroom_output::Redactor;
use greenroom_store::SledStore;
use greenroom_turn::{Feature, Offstage};
use serde_json::{Value, json};

pub const LOBBY: Place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };
pub const PAT: u64 = 100_000_000_000_000_001;
pub const SAM: u64 = 100_000_000_000_000_002;
pub const STRANGER: u64 = 100_000_000_000_000_003;
pub const SECRET: &str = "a-very-secret-token";
const KEEP: Keep = Keep { channel: 50, per_user: 50 };

pub fn now() -> UnixMs {
    jiff::Timestamp::now().as_millisecond()
}

pub struct Desk {
    pub store: Arc<SledStore>,
    pub characters: Arc<Characters>,
    pub user_dir: PathBuf,
    /// When the last message was sent.
    pub clock: Cell<UnixMs>,
    fleet: Fleet,
    epoch: Epoch,
    _folder: tempfile::TempDir,
}

impl Desk {
    /// Ada and Bram, who admit Pat and Sam.
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (store, user_dir) = (SledStore::open(&folder.path().join("store")).unwrap(), folder.path().join("user"));
        let bot = |key| {
            let model = ModelChoice { model: "m".into(), settings: ModelSettings::default() };
            let allow = Allow { users: [PAT, SAM].map(UserId).into(), ..Allow::default() };
            Arc::new(BotSpec {
                allow,
                persona: "A tester.".into(),
                ..BotSpec::new(key, "T", Secret::new(SECRET), model)
            })
        };
        let sillytavern = Some(SillyTavernSpec { user_dir: user_dir.clone(), mirror: true });
        let (bots, secrets) = (vec![bot("ada"), bot("bram")], vec![Secret::new(SECRET)]);
        let fleet = Fleet { bots, secrets, sillytavern, ..Fleet::default() };
        let (epoch, store) = (store.take_ownership().await.unwrap(), Arc::new(store));
        let characters = start(&fleet, &store, epoch).await;
        Self { store, characters, user_dir, clock: (now() - 40_000).into(), fleet, epoch, _folder: folder }
    }

    /// With Pat's question and Ada's answer in her chat.
    pub async fn after_one_answer() -> Self {
        let desk = Self::new().await;
        desk.converse(PAT, "one", "ada", &["first"]).await;
        desk.catch_up().await;
        desk
    }

    pub async fn restart(&mut self, change: impl FnOnce(&mut Fleet)) {
        change(&mut self.fleet);
        self.characters = start(&self.fleet, &self.store, self.epoch).await;
    }

    /// The second time passes on what a person changed in one file to the others.
    pub async fn catch_up(&self) {
        for _ in 0..2 {
            assert_eq!(self.characters.catch_up().await.unwrap(), None);
        }
    }

    fn next_id(&self) -> MessageId {
        self.clock.set(self.clock.get() + 5);
        MessageId::first_at(self.clock.get())
    }

    pub async fn say(&self, person: u64, text: &str) -> Message {
        let message = Message::plain(self.next_id(), LOBBY, author(person, AccountKind::Human), text);
        self.admit(message.clone()).await;
        message
    }

    pub async fn edit(&self, message: &Message, text: &str) {
        self.admit(Message { text: text.into(), edited_at: Some(now()), ..message.clone() }).await;
    }

    pub async fn delete(&self, id: MessageId) {
        self.store.delete(self.epoch, LOBBY.channel, vec![id]).await.unwrap();
    }

    async fn admit(&self, message: Message) -> Admission {
        let (row, seen_by) = (Redactor::default().history_row(&message), vec!["ada".into(), "bram".into()]);
        let copy = MessageCopy { seen_by, message, row, keep: KEEP, answerable_from: MessageId(0) };
        self.store.admit(self.epoch, copy).await.unwrap()
    }

    /// Returns the ids of the question, and of each chunk of the answer.
    pub async fn converse(&self, person: u64, text: &str, bot: &str, chunks: &[&str]) -> Vec<MessageId> {
        let (store, epoch) = (&self.store, self.epoch);
        let message = Message::plain(self.next_id(), LOBBY, author(person, AccountKind::Human), text);
        let Admission::Undecided(inbound) = self.admit(message.clone()).await else { panic!("it is new") };
        let trigger = json!({ "place": LOBBY, "row": inbound.row, "parts": [message.id], "attachments": [] });
        let decision = Decision { bot: bot.into(), verdict: Verdict::answer(Reason::Name) };
        let request = Reservation {
            trigger: serde_json::from_value(trigger).unwrap(),
            receipts: vec![inbound.receipt],
            origin: Origin::AllowedHuman { calls_a_bot: false },
            proposals: vec![Proposal { decision, allowances: vec![], rate_limit: None }],
            caps: Caps { max_bot_turns: 8, replies_per_bot: 1 },
            reply_place: LOBBY,
            keep: KEEP,
            spaces: vec![],
            traffic: None,
            is_transcript: false,
            now: now(),
        };
        let turn = store.reserve(epoch, request).await.unwrap().turns.remove(0).key;
        let chunk = |text: &&str| SentChunk { id: self.next_id(), text: Redactor::default().history_text(text) };
        let sent: Vec<_> = chunks.iter().map(chunk).collect();
        store.record_sent(epoch, turn.clone(), LOBBY, sent.clone()).await.unwrap();
        let settlement = Settlement {
            trail: Vec::new(),
            turn,
            outcome: Outcome::Answered,
            author: Some(author(7, AccountKind::Bot)),
            whole: Redactor::default().reply(&chunks.join(" ")),
            asks_question: false,
            said: None,
            shelved: Vec::new(),
            usage: Usage::default(),
            now: now(),
        };
        store.settle(epoch, settlement).await.unwrap();
        [message.id].into_iter().chain(sent.iter().map(|chunk| chunk.id)).collect()
    }

    /// What the next turn would read.
    pub async fn rows(&self) -> Vec<HistoryRow> {
        self.characters.take_changes(LOBBY.channel, UserId(PAT)).await;
        self.store.history(LOBBY, Lane::Channel, 99).await.unwrap()
    }

    pub async fn history(&self) -> Vec<String> {
        self.rows().await.iter().map(|row| row.text.as_str().into()).collect()
    }

    /// All that the feature has stored.
    pub async fn shelves(&self) -> String {
        format!("{:?}", self.store.browse("characters/".into(), None, 9999).await.unwrap())
    }

    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.user_dir.join(folder)).into_iter().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    /// The one chat in `folder`.
    pub fn open(&self, folder: &str) -> Tab {
        let [path] = &self.files(folder)[..] else { panic!("{folder} has {:?}", self.files(folder)) };
        Tab::open(path)
    }

    pub fn ada(&self) -> Tab {
        self.open("chats/Ada")
    }
}

async fn start(fleet: &Fleet, store: &Arc<SledStore>, epoch: Epoch) -> Arc<Characters> {
    let offstage = Offstage { fleet: Arc::new(fleet.clone()), store: store.clone(), epoch, clock: now };
    let characters = Arc::new(Characters::new(Arc::new(offstage)));
    characters.load().await.unwrap();
    characters
}

fn author(id: u64, kind: AccountKind) -> Author {
    let name = [(PAT, "Pat"), (SAM, "Sam")].iter().find(|(known, _)| *known == id).map_or("Other", |(_, name)| name);
    Author { person: Person { id: UserId(id), name: name.into(), kind }, roles: vec![] }
}

/// A chat as a browser holds it.
#[derive(Clone)]
pub struct Tab {
    pub path: PathBuf,
    pub header: Value,
    pub rows: Vec<Value>,
}

impl Tab {
    pub fn open(path: &Path) -> Self {
        let file = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let mut rows: Vec<Value> = file.split('\n').filter_map(|line| serde_json::from_str(line).ok()).collect();
        Self { path: path.into(), header: rows.remove(0), rows }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.rows.iter().filter_map(|row| row["mes"].as_str()).collect()
    }

    pub fn lines(&self) -> Vec<String> {
        [&self.header].into_iter().chain(&self.rows).map(Value::to_string).collect()
    }

    /// By rename, and with no newline at the end.
    pub fn save(&self) {
        self.save_as(self.lines().join("\n"));
    }

    pub fn save_as(&self, contents: impl AsRef<[u8]>) {
        let draft = self.path.with_extension("draft");
        fs::write(&draft, contents).unwrap();
        fs::rename(draft, &self.path).unwrap();
    }
}

/// All have one date, as rows written within a minute have in the older spelling.
pub fn typed(name: &str, text: &str) -> Value {
    json!({ "name": name, "is_user": name == "You", "send_date": "March 4, 2026 9:05am", "mes": text, "extra": {} })
}
