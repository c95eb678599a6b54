//! The store on one machine. Each operation is a plain function of a transaction, and one thread runs them in turn.

mod archive;
mod keys;
mod ops;
mod records;
mod shelves;
mod sled_db;
mod txn;
mod writer;

use std::path::Path;

use async_trait::async_trait;
use greenroom_domain::{ports::*, *};
use tokio::sync::Notify;

use crate::{
    ops::{history, inbox, owner, plugin_state, posts, reserve, turns},
    txn::Txn,
    writer::Writer,
};

pub struct SledStore {
    writer: Writer,
    /// Told of each operation that may have changed a history.
    news: Notify,
}

impl SledStore {
    /// Creates the folder if need be. Blocks.
    pub fn open(folder: &Path) -> StoreResult<Self> {
        Writer::start(sled_db::Db::open(folder)?).map(|writer| Self { writer, news: Notify::new() })
    }

    async fn write<T: Send + 'static>(
        &self,
        epoch: Epoch,
        op: impl FnOnce(&mut Txn) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.writer.run(move |txn| owner::check_epoch(txn, epoch).and_then(|()| op(txn))).await
    }

    async fn write_history<T: Send + 'static>(
        &self,
        epoch: Epoch,
        op: impl FnOnce(&mut Txn) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.write(epoch, op).await.inspect(|_| self.news.notify_one())
    }
}

#[async_trait]
impl Store for SledStore {
    async fn take_ownership(&self) -> StoreResult<Epoch> {
        self.writer.run(owner::take_ownership).await
    }

    async fn admit(&self, epoch: Epoch, copy: MessageCopy) -> StoreResult<Admission> {
        self.write_history(epoch, |txn| inbox::admit(txn, copy)).await
    }

    async fn reserve(&self, epoch: Epoch, request: Reservation) -> StoreResult<Reserved> {
        self.write_history(epoch, |txn| reserve::reserve(txn, request)).await
    }

    async fn note(&self, epoch: Epoch, about: About, decisions: Vec<Decision>) -> StoreResult<Vec<Decision>> {
        self.write(epoch, move |txn| inbox::note(txn, about, decisions)).await
    }

    async fn claim(&self, epoch: Epoch, turn: TurnKey, now: UnixMs) -> StoreResult<Claim> {
        self.write_history(epoch, move |txn| turns::claim(txn, &turn, now)).await
    }

    async fn cancellation(&self, turn: TurnKey) -> StoreResult<Option<Reason>> {
        self.writer.run(move |txn| turns::cancellation(txn, &turn)).await
    }

    async fn begin_send(&self, epoch: Epoch, intent: SendIntent) -> StoreResult<Option<Reason>> {
        self.write(epoch, |txn| posts::begin_send(txn, intent)).await
    }

    async fn record_sent(&self, epoch: Epoch, turn: TurnKey, place: Place, sent: Vec<SentChunk>) -> StoreResult<()> {
        self.write(epoch, move |txn| posts::record_sent(txn, &turn, place, sent)).await
    }

    async fn record_notice(&self, epoch: Epoch, message: MessageId) -> StoreResult<()> {
        self.write(epoch, move |txn| posts::mark_ours(txn, message)).await
    }

    async fn settle(&self, epoch: Epoch, settlement: Settlement) -> StoreResult<Option<Inbound>> {
        self.write_history(epoch, |txn| turns::settle(txn, settlement)).await
    }

    async fn hold_budget(&self, epoch: Epoch, held: Vec<Allowance>, now: UnixMs) -> StoreResult<Result<(), String>> {
        self.write(epoch, move |txn| ops::budgets::hold(txn, &held, now)).await
    }

    async fn square_budget(&self, epoch: Epoch, held: Vec<Allowance>, usage: Usage, now: UnixMs) -> StoreResult<()> {
        self.write(epoch, move |txn| ops::budgets::square(txn, &held, usage, now)).await
    }

    async fn stop(&self, epoch: Epoch, stop: Stop) -> StoreResult<()> {
        self.write(epoch, |txn| ops::exchanges::stop(txn, stop)).await
    }

    async fn delete(&self, epoch: Epoch, channel: ChannelId, messages: Vec<MessageId>) -> StoreResult<()> {
        self.write_history(epoch, move |txn| inbox::delete(txn, channel, messages)).await
    }

    async fn inbox(&self, epoch: Epoch, channel: ChannelId) -> StoreResult<Vec<Inbound>> {
        self.write(epoch, move |txn| inbox::read_back(txn, channel)).await
    }

    async fn open_turns(&self, channel: ChannelId) -> StoreResult<Vec<Turn>> {
        self.writer.run(move |txn| turns::open_turns(txn, channel)).await
    }

    async fn busy_places(&self) -> StoreResult<Vec<Place>> {
        self.writer.run(turns::busy_places).await
    }

    async fn history(&self, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>> {
        self.writer.run(move |txn| history::read(txn, place, lane, limit)).await
    }

    async fn report(&self, message: MessageId) -> StoreResult<Option<MessageReport>> {
        self.writer.run(move |txn| Ok(txn.get(&keys::message(message))?.map(records::MessageRecord::report))).await
    }

    async fn spaces(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        self.writer.run(move |txn| keys.iter().map(|key| plugin_state::read(txn, key)).collect()).await
    }

    async fn write_spaces(&self, epoch: Epoch, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        self.write(epoch, move |txn| match plugin_state::is_current(txn, &changes)? {
            true => plugin_state::write(txn, changes).map(|()| true),
            false => Ok(false),
        })
        .await
    }

    async fn write_roster(&self, epoch: Epoch, roster: Roster) -> StoreResult<()> {
        let key = keys::rosters().id(roster.server.map_or(0, |server| server.0));
        self.write(epoch, move |txn| txn.put(key, &roster, txn::KEPT)).await
    }

    async fn traffic(&self, before: Option<TrafficCursor>) -> StoreResult<TrafficPage> {
        self.writer.run(move |txn| ops::traffic::page(txn, before)).await
    }

    async fn holds(&self) -> StoreResult<Holds> {
        self.writer.run(|txn| Ok(txn.get(&keys::holds())?.unwrap_or_default())).await
    }

    async fn change_holds(&self, epoch: Epoch, change: HoldChange, now: UnixMs) -> StoreResult<Holds> {
        self.write(epoch, move |txn| {
            let mut holds = txn.get(&keys::holds())?.unwrap_or_default();
            holds.apply(change, now);
            txn.put(keys::holds(), &holds, txn::KEPT).map(|()| holds)
        })
        .await
    }

    async fn memo(&self, key: String) -> StoreResult<Option<String>> {
        self.writer.run(move |txn| txn.get(&keys::memo(&key))).await
    }

    async fn write_memo(&self, epoch: Epoch, key: String, value: Option<String>, now: UnixMs) -> StoreResult<()> {
        self.write(epoch, move |txn| {
            txn.remove(keys::memo(&key));
            value.map_or(Ok(()), |value| txn.put(keys::memo(&key), &value, now))
        })
        .await
    }
}
