//! Keeps the cards in RAM true to the shelves, where other nodes change them too.

use greenroom_domain::ports::{Record, StoreError, StoreResult};
use greenroom_turn::Lock;
use tokio::sync::OwnedMutexGuard;

use crate::{board::Board, card::Card};

pub const CARDS: &str = "cards/card/";
/// What it takes to undo a write. It may be large, so it stays out of RAM.
pub const UNDOS: &str = "cards/undo/";

/// Whoever has it sees every card as it is, and nobody else can change one.
pub struct Pen {
    _here: OwnedMutexGuard<()>,
    _elsewhere: Lock,
}

impl Board {
    pub async fn take_pen(&self) -> StoreResult<Pen> {
        // In this order, so that a lock which a dead node still has holds up no reader.
        let _elsewhere = self.backstage.lock("cards").await?;
        let _here = self.pen.clone().lock_owned().await;
        self.read_changes().await?;
        Ok(Pen { _here, _elsewhere })
    }

    pub async fn load(&self) -> StoreResult<()> {
        let _here = self.pen.lock().await;
        let cards = self.backstage.shelf().readable::<Card>(CARDS).await?;
        *self.cards.lock() = cards.into_iter().map(|(_, card)| (card.id.clone(), card)).collect();
        self.changed.send_replace(());
        self.doubt();
        Ok(())
    }

    pub async fn catch_up(&self) -> StoreResult<()> {
        let _here = self.pen.lock().await;
        self.read_changes().await
    }

    async fn read_changes(&self) -> StoreResult<()> {
        let changed = self.backstage.changed_elsewhere(CARDS).await?;
        for key in &changed.keys {
            let record = self.backstage.store().shelved(key.clone()).await?;
            let id = key.trim_start_matches(CARDS);
            match record.and_then(|record| record.read::<Card>(key).ok()) {
                Some(card) => self.cards.lock().insert(id.into(), card),
                None => self.cards.lock().remove(id),
            };
            self.changed.send_replace(());
        }
        self.backstage.caught_up(CARDS, &changed);
        Ok(())
    }

    /// Gives the pen back.
    pub async fn commit(
        &self,
        pen: Pen,
        written: Vec<Card>,
        dropped: Vec<String>,
        undo: Option<(String, Record)>,
    ) -> StoreResult<Pen> {
        let mut changes = Vec::from_iter(undo.map(|(key, undo)| (key, Some(undo))));
        for card in &written {
            changes.push((format!("{CARDS}{}", card.id), Some(Record::of(card)?)));
            changes.extend((!card.is_open()).then(|| (format!("{UNDOS}{}", card.id), None)));
        }
        changes.extend(dropped.iter().flat_map(|id| [CARDS, UNDOS].map(|shelf| (format!("{shelf}{id}"), None))));

        let (shelf, cards, changed) = (self.backstage.shelf(), self.cards.clone(), self.changed.clone());
        // A caller that is cancelled must neither give up the pen early, nor leave the shelves ahead of RAM.
        let committing = tokio::spawn(async move {
            shelf.change(changes).await?;
            let mut cards = cards.lock();
            dropped.iter().for_each(|id| drop(cards.remove(id)));
            for card in written {
                if let Some(ending) = card.ending.as_ref().filter(|_| cards.get(&card.id).is_some_and(Card::is_open)) {
                    metrics::counter!("greenroom_cards_total", "kind" => card.body.kind(), "ending" => ending.label())
                        .increment(1);
                }
                cards.insert(card.id.clone(), card);
            }
            changed.send_replace(());
            Ok(pen)
        });
        committing.await.map_err(|error| StoreError::Unavailable(format!("a card's change was cut short: {error}")))?
    }
}
