//! Which operation serves each call of the port, and what its caller must hold.

use async_trait::async_trait;
use greenroom_domain::{ports::*, *};

use crate::{
    StoreOn,
    engine::{Engine, Fence},
    keys,
    ops::{self, history, inbox, plugin_state, posts, reserve, turns},
    records, txn,
};

#[async_trait]
impl<E: Engine> Store for StoreOn<E> {
    async fn take_ownership(&self) -> StoreResult<Epoch> {
        self.engine.take_ownership().await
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
        self.write_history(Fence::Holder(epoch, turn.bot.clone()), move |txn| turns::claim(txn, &turn, now)).await
    }

    async fn cancellation(&self, turn: TurnKey) -> StoreResult<Option<Reason>> {
        self.engine.read(move |txn| turns::cancellation(txn, &turn)).await
    }

    async fn begin_send(&self, epoch: Epoch, intent: SendIntent) -> StoreResult<Option<Reason>> {
        let fence = intent.turn.as_ref().map_or(epoch.into(), |(turn, _)| Fence::Holder(epoch, turn.bot.clone()));
        self.write(fence, |txn| posts::begin_send(txn, intent)).await
    }

    async fn record_sent(&self, epoch: Epoch, turn: TurnKey, place: Place, sent: Vec<SentChunk>) -> StoreResult<()> {
        self.write(Fence::Holder(epoch, turn.bot.clone()), move |txn| posts::record_sent(txn, &turn, place, sent)).await
    }

    async fn record_notice(&self, epoch: Epoch, message: MessageId) -> StoreResult<()> {
        self.write(epoch, move |txn| posts::mark_ours(txn, message)).await
    }

    async fn settle(&self, epoch: Epoch, settlement: Settlement) -> StoreResult<Option<Inbound>> {
        self.write_history(Fence::NoOtherHolder(epoch, settlement.turn.bot.clone()), |txn| {
            turns::settle(txn, settlement)
        })
        .await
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
        self.engine.read(move |txn| turns::open_turns(txn, channel)).await
    }

    async fn busy_places(&self) -> StoreResult<Vec<Place>> {
        self.engine.read(turns::busy_places).await
    }

    async fn history(&self, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>> {
        self.engine.read(move |txn| history::read(txn, place, lane, limit)).await
    }

    async fn report(&self, message: MessageId) -> StoreResult<Option<MessageReport>> {
        self.engine.read(move |txn| Ok(txn.get(&keys::message(message))?.map(records::MessageRecord::report))).await
    }

    async fn spaces(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        self.engine.read(move |txn| keys.iter().map(|key| plugin_state::read(txn, key)).collect()).await
    }

    async fn write_spaces(&self, epoch: Epoch, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        self.write(epoch, move |txn| match plugin_state::is_current(txn, &changes)? {
            true => plugin_state::write(txn, changes).map(|()| true),
            false => Ok(false),
        })
        .await
    }

    async fn write_roster(&self, epoch: Epoch, roster: Roster) -> StoreResult<()> {
        let server = roster.server.map_or(0, |server| server.0);
        self.write(epoch, move |txn| txn.put(keys::rosters().id(server), &roster, txn::KEPT)).await
    }

    async fn traffic(&self, before: Option<TrafficCursor>) -> StoreResult<TrafficPage> {
        self.engine.read(move |txn| ops::traffic::page(txn, before)).await
    }

    async fn holds(&self) -> StoreResult<Holds> {
        self.engine.read(|txn| Ok(txn.get(&keys::holds())?.unwrap_or_default())).await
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
        self.engine.read(move |txn| txn.get(&keys::memo(&key))).await
    }

    async fn write_memo(&self, epoch: Epoch, key: String, value: Option<String>, now: UnixMs) -> StoreResult<()> {
        self.write(epoch, move |txn| {
            txn.remove(keys::memo(&key));
            value.map_or(Ok(()), |value| txn.put(keys::memo(&key), &value, now))
        })
        .await
    }
}
