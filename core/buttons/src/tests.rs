//! The cards on a real store, with a clock that the test sets, and a record in place of Discord.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst},
};

use futures::stream::BoxStream;
use greenroom_domain::{ports::*, spec::*, *};
use greenroom_store::SledStore;
use greenroom_turn::{ApprovalOption, Notice, Offstage, Pondering};
use serde_json::json;
use tokio::{sync::watch, task::JoinHandle};

use super::{Approval, ApprovalRequest, Approvals, Arc, Backstage, Cards, Feature, async_trait};
use crate::{board::MOST_OPEN, card, look};

const SECRET: &str = "hunter2-very-secret";
const HERE: ChannelId = ChannelId(5);
const OPERATOR: u64 = 100_000_000_000_000_001;
const SAM: u64 = 100_000_000_000_000_002;
const MINUTE: i64 = 60_000;

struct Wings {
    offstage: Offstage,
    now: AtomicI64,
    is_out: AtomicBool,
    /// By the message's id, each with the key of its post.
    shown: watch::Sender<BTreeMap<u64, (String, Notice)>>,
    _folder: tempfile::TempDir,
}

#[async_trait]
impl Backstage for Wings {
    fn fleet(&self) -> Arc<Fleet> {
        self.offstage.fleet()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        self.offstage.store()
    }

    fn epoch(&self) -> Epoch {
        self.offstage.epoch()
    }

    fn now(&self) -> UnixMs {
        self.now.load(SeqCst)
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        self.offstage.changes()
    }

    fn link(&self, _: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        None
    }

    fn observe(&self, _: &str, _: Option<String>) {}

    fn count_tokens(&self, _: &BotKey, text: &str) -> usize {
        text.len()
    }

    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String> {
        self.offstage.ponder(question).await
    }

    async fn post(&self, _: &BotKey, key: &str, notice: Notice) -> Result<MessageId, SendError> {
        self.reach()?;
        let known = self.shown.borrow().iter().find(|(_, (known, _))| known == key).map(|(id, _)| *id);
        let id = known.unwrap_or(self.shown.borrow().len() as u64 + 1);
        self.shown.send_modify(|shown| _ = shown.entry(id).or_insert((key.into(), notice)));
        Ok(MessageId(id))
    }

    async fn edit(&self, _: &BotKey, message: MessageId, notice: Notice) -> Result<(), SendError> {
        self.reach().map(|()| self.shown.send_modify(|shown| shown.get_mut(&message.0).unwrap().1 = notice))
    }
}

impl Wings {
    fn reach(&self) -> Result<(), SendError> {
        if self.is_out.load(SeqCst) { Err(SendError::Unavailable("the fleet is out".into())) } else { Ok(()) }
    }
}

/// The actor does not run: `pass` does one round of its work.
struct Bench {
    wings: Arc<Wings>,
    cards: Arc<Cards>,
}

impl Bench {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Arc::new(SledStore::open(&folder.path().join("store")).unwrap());
        let epoch = store.take_ownership().await.unwrap();
        let (operators, secrets) = ([UserId(OPERATOR)].into(), vec![Secret::new(SECRET)]);
        let fleet = Arc::new(Fleet { operators, secrets, ..Fleet::default() });
        let (offstage, (now, is_out, shown)) = (Offstage { fleet, store, epoch, clock: || 0 }, Default::default());
        let wings = Arc::new(Wings { offstage, now, is_out, shown, _folder: folder });
        Self { cards: Arc::new(Cards::new(wings.clone())), wings }
    }

    async fn restart(&mut self) {
        self.cards = Arc::new(Cards::new(self.wings.clone()));
        self.cards.load().await.unwrap();
    }

    /// Returns once one more card is up.
    async fn ask(&self, request: ApprovalRequest) -> JoinHandle<Approval> {
        let posted = || self.cards.0.select(|card| card.message.is_some()).len();
        let (cards, before, mut changes) = (self.cards.clone(), posted(), self.cards.0.changed.subscribe());
        let asking = tokio::spawn(async move { cards.ask(request).await });
        changes.wait_for(|()| posted() > before).await.unwrap();
        asking
    }

    async fn pass(&self, time: i64) {
        self.wings.now.fetch_add(time, SeqCst);
        self.cards.0.withdraw_orphans().await.unwrap();
        self.cards.0.tidy().await.unwrap();
    }

    fn shown(&self, message: u64) -> Notice {
        self.wings.shown.borrow()[&message].1.clone()
    }

    async fn tap(&self, button: &Button, by: u64) -> TapResponse {
        let person = Person { id: UserId(by), name: "Operator".into(), kind: AccountKind::Human };
        let tap = Tap {
            id: 1,
            token: Secret::new("token"),
            place: Place { channel: HERE, parent: None, server: None, thread_owner: None },
            message: MessageId(1),
            by: Author { person, roles: Vec::new() },
            button: button.id.clone(),
            text: None,
        };
        self.cards.tapped(&"ada".into(), &tap).await.unwrap()
    }

    async fn veto(&self, key: usize, undo: serde_json::Value) {
        let write =
            json!({ "key": key.to_string(), "bot": "ada", "channel": HERE, "title": "", "detail": "", "undo": undo });
        let (path, body) = (vec!["vetoes".into()], write.to_string().into_bytes());
        self.cards
            .serve(&ApiRequest { method: ApiMethod::Post, path, query: Vec::new(), body })
            .await
            .unwrap()
            .unwrap();
    }

    async fn records(&self, prefix: &str) -> usize {
        self.wings.store().browse(prefix.into(), None, 1000).await.unwrap().len()
    }
}

fn request(key: &str, detail: &str) -> ApprovalRequest {
    ApprovalRequest {
        key: key.into(),
        bot: "ada".into(),
        channel: HERE,
        turn: None,
        requester: Some(UserId(SAM)),
        title: "Ada wants to use files.write_file".into(),
        detail: detail.into(),
        options: ApprovalOption::allow_or_deny(),
    }
}

fn is_allowed(approval: &Approval) -> bool {
    matches!(approval, Approval::Chosen { option, by } if option.allows && by.0 == OPERATOR)
}

#[tokio::test]
async fn a_tap_that_comes_before_the_question_is_asked_again_is_its_answer() {
    let mut bench = Bench::new().await;
    bench.ask(request("a", "x")).await.abort();
    bench.restart().await;
    assert!(matches!(bench.tap(&bench.shown(1).buttons[0], OPERATOR).await, TapResponse::Update(_)));
    bench.restart().await;
    assert!(is_allowed(&bench.cards.ask(request("a", "x")).await));

    // The response never reached Discord, and neither does the first edit.
    bench.wings.is_out.store(true, SeqCst);
    bench.pass(MINUTE).await;
    bench.wings.is_out.store(false, SeqCst);
    bench.pass(MINUTE).await;
    assert!(bench.shown(1).text.ends_with("chose: Allow") && bench.shown(1).buttons.is_empty());
    assert_eq!(bench.wings.shown.borrow().len(), 1);
    bench.pass(24 * 60 * MINUTE).await;
    assert_eq!(bench.records("cards/").await, 0);
}

#[tokio::test]
async fn a_turn_is_not_too_old_until_an_hour_after_its_card_has_ended() {
    let mut bench = Bench::new().await;
    let turn = |cause| TurnKey { channel: HERE, cause: MessageId(cause), bot: "ada".into() };
    bench.ask(ApprovalRequest { turn: Some(turn(9)), ..request("a", "x") }).await.abort();
    bench.restart().await;
    for (minutes, is_detained) in [(74, true), (75, false)] {
        bench.wings.now.store(minutes * MINUTE, SeqCst);
        assert_eq!([9, 8].map(|cause| bench.cards.has_detained(&turn(cause))), [is_detained, false]);
    }
}

#[tokio::test]
async fn an_answer_holds_only_for_what_was_shown() {
    let bench = Bench::new().await;
    let first = bench.ask(request("a", "ls")).await;
    bench.tap(&bench.shown(1).buttons[0], OPERATOR).await;
    assert!(is_allowed(&first.await.unwrap()));
    let second = bench.ask(request("a", "rm")).await;
    let third = bench.ask(request("a", "mv")).await;
    bench.cards.withdraw("a").await;
    for asking in [second, third] {
        assert_eq!(asking.await.unwrap(), Approval::Failed("the card was withdrawn".into()));
    }
}

#[tokio::test]
async fn a_tap_after_the_expiry_allows_nothing_even_if_it_is_the_first_to_notice() {
    let bench = Bench::new().await;
    let asking = bench.ask(request("a", "x")).await;
    bench.wings.now.store(15 * MINUTE, SeqCst);
    let response = bench.tap(&bench.shown(1).buttons[0], OPERATOR).await;
    assert!(matches!(response, TapResponse::Update(shown) if shown.text.as_str().contains("expired")));
    assert_eq!(asking.await.unwrap(), Approval::Expired);
}

#[tokio::test]
async fn a_card_whose_turn_ended_in_a_crash_is_withdrawn_even_if_its_post_was_never_recorded() {
    let mut bench = Bench::new().await;
    let turn = Some(TurnKey { channel: HERE, cause: MessageId(9), bot: "ada".into() });
    bench.ask(ApprovalRequest { turn, ..request("a", "x") }).await.abort();
    let id = bench.cards.0.select(|_| true).remove(0).id;
    bench.cards.0.change(&id, |card| card.message = None).await.unwrap();
    bench.restart().await;
    bench.pass(0).await;
    assert!(bench.shown(1).text.contains("Withdrawn") && bench.shown(1).buttons.is_empty());
}

#[tokio::test]
async fn what_cannot_be_posted_or_is_one_too_many_fails_at_once() {
    let bench = Bench::new().await;
    bench.wings.is_out.store(true, SeqCst);
    assert_eq!(bench.cards.ask(request("a", "x")).await, Approval::Failed("the fleet is out".into()));
    assert_eq!(bench.records("cards/").await, 0);
    bench.wings.is_out.store(false, SeqCst);
    for key in 0..MOST_OPEN {
        bench.ask(request(&key.to_string(), "x")).await.abort();
    }
    assert!(matches!(bench.cards.ask(request("a", "x")).await, Approval::Failed(why) if why.contains("200 approval")));
}

#[tokio::test]
async fn vetoes_make_room_expire_and_are_forgotten_with_what_they_kept() {
    let bench = Bench::new().await;
    for key in 0..=MOST_OPEN {
        bench.veto(key, json!({ "replaced": if key == 7 { format!("<@{SAM}>") } else { format!("{SAM}0") } })).await;
        bench.pass(1).await;
    }
    assert!(bench.shown(1).text.contains("expired") && bench.shown(2).buttons.len() == 1);
    assert_eq!(bench.cards.forget(UserId(SAM)).await, Ok(1));
    assert_eq!(bench.records("cards/undo/").await, MOST_OPEN - 1);
    assert!(matches!(bench.tap(&bench.shown(8).buttons[0], OPERATOR).await, TapResponse::Whisper(_)));
    bench.pass(24 * 60 * MINUTE).await;
    assert!(bench.shown(2).text.contains("expired") && bench.records("cards/undo/").await == 0);
}

#[tokio::test]
async fn all_that_is_approved_can_be_read_and_is_masked_before_it_is_cut() {
    let bench = Bench::new().await;
    let (title, padding) = (format!("**<@1>**\n{}", "t".repeat(300)), "a".repeat(look::DETAIL - 330));
    let detail = format!("```\u{202e}{padding}{SECRET}{}end", "b".repeat(100));
    bench.ask(ApprovalRequest { title: title.clone(), ..request("a", &detail) }).await.abort();
    let Notice { text, files, pings, .. } = bench.shown(1);
    assert!(text.starts_with(r"🔐 \*\*\<@1>") && text.matches("```").count() == 2 && !text.contains("hunt"), "{text}");
    let whole = format!("{title}\n\n{}", detail.replace(SECRET, "[redacted]").replace('\u{202e}', r"\u{202e}"));
    assert_eq!((&*files[0].bytes, pings), (whole.as_bytes(), vec![UserId(SAM), UserId(OPERATOR)]));
}

#[test]
fn the_largest_cards_fit_one_message() {
    use card::{Body, Card, Ending, Item};
    let (long, by) = ("*👀`".repeat(2000), UserId(u64::MAX));
    let items = vec![Item { number: u32::MAX, text: long.clone(), is_done: true }; look::ITEMS];
    let options = vec![(long.clone(), true)];
    for body in [
        Body::Approval { title: long.clone(), detail: long.clone(), is_attached: true, options },
        Body::Choice { question: long.clone(), options: vec![long.clone()] },
        Body::Todo { title: long.clone(), items, last_number: 0 },
        Body::Veto { title: long.clone(), detail: long.clone() },
    ] {
        let answer = match body {
            Body::Approval { .. } => Ending::Picked { option: 0, by },
            Body::Choice { .. } => Ending::Typed { text: long.clone(), by },
            _ => Ending::Expired,
        };
        let card = Card::new(card::digest("").repeat(2), "ada".into(), HERE, body, i64::MAX, card::VETO_LASTS);
        for ending in [None, Some(answer)] {
            let card = Card { ending, pings: vec![by; look::PINGS + 1], ..card.clone() };
            let notice = card.notice(&greenroom_output::Redactor::new(&[]));
            assert!(
                greenroom_output::units(&notice.text) <= 1950
                    && notice.buttons.iter().all(|button| button.id.len() <= 100)
            );
        }
    }
}
