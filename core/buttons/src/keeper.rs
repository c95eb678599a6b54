//! The actor: it expires, withdraws and prunes cards, and keeps their messages up to date. With no card it sets no timer.
//! In a cluster the lead does that, but each node withdraws the cards of its own turns.

use std::{convert::Infallible, time::Duration};

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use greenroom_domain::{
    MessageId, UnixMs,
    ports::{SendError, StoreResult},
};
use greenroom_turn::{Peer, on_duty};
use tokio::time::timeout;

use crate::{
    board::Board,
    card::{Card, Ending, after},
};

/// For a turn that asks again after a restart, and for a message that could not be edited yet.
const ENDED_KEPT: Duration = Duration::from_secs(24 * 3600);
const RETRY_AFTER: Duration = Duration::from_secs(15);
/// Discord knows a post by its nonce for a few minutes.
const POST_KNOWN_FOR: Duration = Duration::from_secs(120);
const PAINTS_AT_ONCE: usize = 8;

impl Board {
    pub async fn run(&self) -> StoreResult<Infallible> {
        let backstage = &*self.backstage;
        tokio::select! {
            ended = on_duty(backstage, "cards", || backstage.is(&Peer::Lead), || self.keep()) => ended?,
            ended = self.keep_withdrawing() => ended,
        }
    }

    async fn keep_withdrawing(&self) -> StoreResult<Infallible> {
        loop {
            self.withdraw_orphans().await?;
            self.doubts.notified().await;
        }
    }

    pub async fn withdraw_orphans(&self) -> StoreResult<()> {
        for card in self.select(|card| card.is_open() && card.turn.is_some()) {
            if self.has_outlived_its_turn(&card).await? {
                self.end(&card.id, Ending::Withdrawn).await?;
            }
        }
        Ok(())
    }

    async fn keep(&self) -> StoreResult<Infallible> {
        let mut changes = self.changed.subscribe();
        self.catch_up().await?;
        loop {
            changes.mark_unchanged();
            self.tidy().await?;
            let due = |card: &Card| card.repaint_at.unwrap_or(UnixMs::MAX).min(card.due());
            match self.least(due) {
                Some(time) => drop(timeout(self.time_until(time), changes.changed()).await),
                None => drop(changes.changed().await),
            }
        }
    }

    pub async fn tidy(&self) -> StoreResult<()> {
        let now = self.backstage.now();
        for card in self.select(|card| card.is_open() && card.due() <= now) {
            self.change(&card.id, |card| card.expire_if_due(now)).await?;
        }
        let stale = self.select(|card| card.repaint_at.is_some_and(|time| time <= now));
        stream::iter(stale).map(Ok).try_for_each_concurrent(PAINTS_AT_ONCE, |card| self.repaint(card)).boxed().await?;
        let is_old = |card: &Card| !card.is_open() && card.due() <= now;
        if !self.select(is_old).is_empty() {
            self.remove(is_old).await?;
        }
        Ok(())
    }

    async fn repaint(&self, card: Card) -> StoreResult<()> {
        let painted = self.paint(&card).await;
        if let Err(error @ SendError::Refused(_)) = &painted {
            tracing::warn!(%error, "a card could not be brought up to date");
        }
        let retry = matches!(painted, Err(SendError::Unavailable(_))).then(|| after(self.backstage.now(), RETRY_AFTER));
        let note = |now: &mut Card| {
            // Otherwise it has changed meanwhile, and is due again.
            if *now == card {
                now.repaint_at = retry;
            }
            now.message = now.message.or(painted.ok().flatten());
        };
        self.change(&card.id, note).await.map(drop)
    }

    /// A post that was cut short may have gone out. Repeating it finds the message, or else makes it.
    async fn paint(&self, card: &Card) -> Result<Option<MessageId>, SendError> {
        let notice = card.notice(&self.backstage.redactor());
        let message = match card.message {
            Some(message) => message,
            None if !card.is_open() && self.backstage.now() > after(card.opened, POST_KNOWN_FOR) => return Ok(None),
            None => self.backstage.post(&card.bot, &card.post_key(), notice.clone()).await?,
        };
        self.backstage.edit(&card.bot, message, notice).await.map(|()| Some(message))
    }
}

impl Card {
    pub fn expire_if_due(&mut self, now: UnixMs) {
        if self.until <= now {
            self.end(Ending::Expired, now);
        }
    }

    /// To expire, or else to be removed.
    fn due(&self) -> UnixMs {
        if self.is_open() { self.until } else { after(self.until, ENDED_KEPT) }
    }
}
