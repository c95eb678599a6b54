//! The private ledger of claims and handoffs. `book` has the rules, `desk` stores what they decide, and `errands` does
//! what follows: wakes, cards, and the telling of outcomes.

mod api;
mod book;
mod claim;
mod desk;
mod errands;
mod order;
mod party;
mod reply;
mod secrets;
mod task;
mod tools;
mod verbs;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    Deed, Outcome, Reason, Turn, UserId,
    ports::{ApiError, ApiRequest, ApiResult, Record, StoreResult},
};
use greenroom_turn::{Aftermath, Approvals, Backstage, Brief, Feature, Peer, Tool};
use serde_json::Value;
pub use verbs::descriptions;

use crate::{
    book::HOUR,
    desk::{Desk, reply_key},
    errands::Office,
    order::cut,
    reply::Reply,
    task::{Asker, State, Task},
    tools::LedgerTool,
};

const NAME: &str = "ledger";
const VOUCHED_FOR: i64 = 24 * HOUR;
const MOST_VOUCHED: usize = 16;

pub struct Ledger {
    desk: Arc<Desk>,
    office: Office,
}

impl Ledger {
    pub fn new(backstage: Arc<dyn Backstage>, approvals: Arc<dyn Approvals>) -> Self {
        let desk = Arc::new(Desk::new(backstage));
        Self { office: Office::new(desk.clone(), approvals), desk }
    }

    /// The task that awaits the end of this turn.
    fn awaiting(&self, turn: &Turn) -> Option<u64> {
        turn.trigger.occasion.as_ref().filter(|occasion| occasion.reason == Reason::Handoff)?;
        let is_its_wake = |task: &&Task| task.wake().is_some_and(|wake| wake.summons == Some(turn.key.cause));
        self.desk.book.read().tasks.values().find(is_its_wake).map(|task| task.id)
    }
}

#[async_trait]
impl Feature for Ledger {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn load(&self) -> StoreResult<()> {
        self.desk.load().await
    }

    fn follows(&self) -> &'static [&'static str] {
        &[desk::SHELF]
    }

    async fn catch_up(&self) -> StoreResult<()> {
        self.desk.catch_up().await
    }

    /// Its one message is that a turn has ended on another node.
    async fn asked(&self, _: Value) -> Result<Value, String> {
        self.office.turn_ended.send_replace(());
        Ok(Value::Null)
    }

    async fn run(self: Arc<Self>) -> String {
        let Err(error) = self.office.run().await;
        error.to_string()
    }

    fn deeds(&self, brief: &Brief) -> Vec<Deed> {
        let book = self.desk.book.read();
        if book.tasks.is_empty() {
            return Vec::new();
        }
        let (since, scopes) = (self.desk.backstage.now() - VOUCHED_FOR, brief.scopes());
        let done = book.tasks.values().rev().filter(|task| task.state == State::Done && scopes.admit(&task.audience));
        let done = done.filter_map(|task| Some((task, task.entries.last()?)));
        let proven = done.filter(|(_, it)| it.at > since && !it.proof.is_empty() && scopes.admit(&it.audience));
        let deeds = proven.take(MOST_VOUCHED).map(|(task, entry)| {
            let [text, proof] = [&entry.text, &entry.proof].map(|text| cut(&brief.redactor.mask(text), 400));
            let detail = brief.redactor.history_text(&format!("{text}\n{proof}"));
            Deed { name: task.title.clone(), detail, is_read_only: false }
        });
        deeds.collect()
    }

    fn settling(&self, aftermath: &Aftermath) -> Option<(String, Record)> {
        let key = reply_key(self.awaiting(&aftermath.turn)?);
        Some((key, Record::of(&Reply::of(aftermath, &self.desk.backstage.redactor())).ok()?))
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        let asked_in_it = |task: &Task| matches!(task.asker, Some(Asker::Bot { cause, .. }) if cause == turn.key.cause);
        let is_lead = self.desk.backstage.is(&Peer::Lead);
        let is_watched = !is_lead || self.office.turn_ended.receiver_count() > 0;
        if is_watched && (self.awaiting(turn).is_some() || self.desk.book.read().tasks.values().any(asked_in_it)) {
            match is_lead {
                true => self.office.turn_ended.send_replace(()),
                false => self.office.news_for_lead.notify_one(),
            }
        }
    }

    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        verbs::VERBS.iter().map(|verb| Arc::new(LedgerTool(self.desk.clone(), verb)) as _).collect()
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        let (_, path) = request.path.split_first().filter(|(route, _)| *route == NAME)?;
        Some(api::serve(&self.desk, request, path).await)
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        let mut total = 0;
        loop {
            let batch = self.desk.change(move |book, _| {
                let changes = book.without(person);
                let count = changes.len() as u64;
                let cards = changes.removed.iter().filter_map(|id| book.tasks.get(id)).flat_map(Task::cards);
                let cards: Vec<_> = cards.collect();
                Ok((changes, (count, cards)))
            });
            let (count, cards) = batch.await?;
            for card in cards {
                self.office.approvals.withdraw(&card).await;
            }
            match count {
                0 => return Ok(total),
                count => total += count,
            }
        }
    }
}
