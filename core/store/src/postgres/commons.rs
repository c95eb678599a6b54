//! Leases, locks and mail. The rules are in `migrations/1_commons.sql`.

use std::time::Duration;

use async_trait::async_trait;
use greenroom_domain::{BotKey, NodeCard, NodeReport, Offer, ports::*};
use serde::Serialize;
use tokio_postgres::{Row, types::FromSqlOwned};

use super::{
    fault::{Fault, Tried},
    line::Line,
    listen::Listener,
    number, roll,
    shelf_log::Bookmark,
};
use crate::PostgresStore;

const JOIN: &str = "
    SELECT epoch, slot, pg_current_snapshot()::text AS snapshot, clock_timestamp() AS time
    FROM fleet LEFT JOIN join_fleet($1, $2, $3, $4, $5, $6) ON true";

/// Of whoever joined last.
pub struct Membership {
    epoch: Epoch,
    lease: Duration,
    bookmark: Bookmark,
    _listener: Listener,
}

#[async_trait]
impl Commons for PostgresStore {
    async fn join(&self, card: NodeCard, lease: Duration) -> StoreResult<Admitted> {
        let (engine, ticket, json) = (&self.engine, rand::random::<i64>(), json(&card)?);
        let join = move |line: &mut Line| {
            let row = line.signed(JOIN, &[&ticket, &card.name, &json, &lease.as_secs_f64(), &(MOST_NODES as i32)])?;
            let full = || StoreError::Refused(format!("the cluster has {MOST_NODES} nodes already; stop one of them"));
            let epoch = Epoch(row.try_get::<_, Option<i64>>(0)?.ok_or_else(full)? as u64);
            Ok((Admitted { epoch, slot: row.try_get::<_, i32>(1)? as u8 }, Bookmark::of(&row)?))
        };
        engine.renewer.connect().await?;
        let (admitted, bookmark) = engine.workers.call(join).await?;
        let epoch = admitted.epoch;
        let listener = Listener::start(&engine.database, epoch, engine.mailbox.clone(), self.news.clone())?;
        *engine.membership.lock() = Some(Membership { epoch, lease, bookmark, _listener: listener });
        Ok(admitted)
    }

    async fn renew(&self, epoch: Epoch) -> StoreResult<()> {
        let lease = self.engine.membership.lock().as_ref().map_or(Duration::ZERO, |joined| joined.lease);
        self.engine.renewer.renew(epoch, lease).await
    }

    async fn leave(&self, epoch: Epoch) -> StoreResult<()> {
        self.engine.workers.call(move |line| line.query("SELECT leave_fleet($1)", &[&number(epoch)]).map(drop)).await
    }

    async fn publish(&self, epoch: Epoch, card: Option<NodeCard>, report: Option<NodeReport>) -> StoreResult<()> {
        let name = card.as_ref().map(|card| card.name.clone());
        let (card, report) = (card.as_ref().map(json).transpose()?, report.as_ref().map(json).transpose()?);
        let sql = "SELECT publish($1, $2, $3, $4, $5)";
        self.engine.workers.call(move |line| done(line.signed(sql, &[&number(epoch), &name, &card, &report])?)).await
    }

    async fn roll(&self) -> StoreResult<Roll> {
        let last = self.engine.last_roll.clone();
        self.engine.lookouts.call(move |line| roll::read(line, &last)).await
    }

    async fn take(&self, epoch: Epoch, bots: Vec<Offer>) -> StoreResult<Vec<BotKey>> {
        let (bots, logins): (Vec<_>, Vec<_>) = bots.into_iter().map(|it| (it.bot.to_string(), it.login)).unzip();
        let sql = "SELECT take_bots($1, $2, $3, $4)";
        let take = move |line: &mut Line| unless_fenced(line.signed(sql, &[&number(epoch), &bots, &logins])?);
        let held: Vec<String> = self.engine.workers.call(take).await?;
        Ok(held.iter().map(|bot| bot.as_str().into()).collect())
    }

    async fn release(&self, epoch: Epoch, bots: Vec<BotKey>) -> StoreResult<()> {
        let (bots, sql) = (bots.iter().map(BotKey::to_string).collect::<Vec<_>>(), "SELECT release_bots($1, $2, $3)");
        self.engine.workers.call(move |line| done(line.signed(sql, &[&number(epoch), &bots])?)).await
    }

    async fn confirm(&self, epoch: Epoch, bot: BotKey) -> StoreResult<()> {
        let sql = "SELECT nullif(passes_fence($1, $2), false)";
        self.engine.lookouts.call(move |line| done(line.row(sql, &[&number(epoch), &bot.as_str()])?)).await
    }

    async fn try_lock(&self, epoch: Epoch, name: String) -> StoreResult<bool> {
        let sql = "SELECT try_lock($1, $2, $3)";
        self.engine
            .workers
            .call(move |line| unless_fenced(line.signed(sql, &[&number(epoch), &name.as_bytes()])?))
            .await
    }

    async fn unlock(&self, epoch: Epoch, name: String) -> StoreResult<()> {
        let sql = "SELECT unlock($1, $2, $3)";
        self.engine.workers.call(move |line| done(line.signed(sql, &[&number(epoch), &name.as_bytes()])?)).await
    }

    async fn send(&self, from: Epoch, to: Option<Epoch>, letter: String) -> StoreResult<()> {
        self.engine.post.send(from, to, letter).await
    }

    async fn receive(&self) -> Mail {
        self.engine.mailbox.take().await
    }

    async fn shelf_changes(&self, epoch: Epoch) -> StoreResult<ShelfChanges> {
        let (membership, is_it) = (&self.engine.membership, |joined: &Membership| joined.epoch == epoch);
        let bookmark = membership.lock().as_ref().filter(|it| is_it(it)).map(|joined| joined.bookmark.clone());
        let bookmark = bookmark.ok_or(StoreError::Fenced)?;
        let (changes, next) = self.engine.lookouts.call(move |line| bookmark.read_on(line, epoch)).await?;
        // Only now, so that a caller who gave up has missed nothing.
        if let Some(joined) = membership.lock().as_mut().filter(|it| is_it(it)) {
            joined.bookmark = next;
        }
        Ok(changes)
    }
}

pub fn unless_fenced<T: FromSqlOwned>(row: Row) -> Tried<T> {
    row.try_get::<_, Option<T>>(0)?.ok_or(Fault::Verdict(StoreError::Fenced))
}

pub fn done(row: Row) -> Tried<()> {
    unless_fenced::<bool>(row).map(drop)
}

fn json(value: &impl Serialize) -> StoreResult<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| StoreError::Refused(error.to_string()))
}
