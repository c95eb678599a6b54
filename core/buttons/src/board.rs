//! Every card, on the shelves and in RAM. One change is made at a time, and on the shelves first.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_domain::{
    TurnKey, UserId,
    ports::{Record, StoreError, StoreResult},
};
use greenroom_turn::Backstage;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use crate::{
    card::{Card, Ending},
    pen::UNDOS,
};

/// Of each kind.
pub const MOST_OPEN: usize = 200;
const MOST_ENDED: usize = 1000;
const PAGE: usize = 100;

pub struct Board {
    pub backstage: Arc<dyn Backstage>,
    pub cards: Arc<Mutex<BTreeMap<String, Card>>>,
    /// Held while `cards` is brought into line with the shelves.
    pub pen: Arc<tokio::sync::Mutex<()>>,
    pub changed: watch::Sender<()>,
    /// The turns that do nothing but wait at a card.
    pub on_hold: Mutex<Vec<TurnKey>>,
    /// Some card may have outlived its turn.
    pub doubts: Notify,
}

impl Board {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        let (cards, pen, changed, on_hold, doubts) = Default::default();
        Self { backstage, cards, pen, changed, on_hold, doubts }
    }

    pub fn doubt(&self) {
        self.doubts.notify_one();
    }

    pub fn get(&self, id: &str) -> Option<Card> {
        self.cards.lock().get(id).cloned()
    }

    /// Oldest first.
    pub fn select(&self, wanted: impl Fn(&Card) -> bool) -> Vec<Card> {
        let mut cards: Vec<_> = self.cards.lock().values().filter(|card| wanted(card)).cloned().collect();
        cards.sort_by_key(|card| card.opened);
        cards
    }

    pub fn least<T: Ord>(&self, measure: impl Fn(&Card) -> T) -> Option<T> {
        self.cards.lock().values().map(measure).min()
    }

    /// Returns the card that has this id already, if one does. A question is refused where too many are open, while a
    /// list or a veto makes room.
    pub async fn open(&self, card: Card, undo: Option<Record>) -> StoreResult<Card> {
        let pen = self.take_pen().await?;
        if let Some(known) = self.get(&card.id) {
            return Ok(known);
        }
        let kind = card.body.kind();
        let mut written = Vec::new();
        if let Some(mut oldest) = self.oldest_of(MOST_OPEN, |other| other.is_open() && other.body.kind() == kind) {
            if card.body.is_question() {
                return Err(StoreError::Refused(format!("{MOST_OPEN} {kind} cards are waiting already")));
            }
            oldest.end(Ending::Expired, self.backstage.now());
            written.push(oldest);
        }
        written.push(card.clone());
        let dropped = Vec::from_iter(self.oldest_of(MOST_ENDED, |other| !other.is_open()).map(|other| other.id));
        self.commit(pen, written, dropped, undo.map(|undo| (format!("{UNDOS}{}", card.id), undo))).await?;
        Ok(card)
    }

    /// Returns the card as it then is, with what `change` gave. Absent if there is no such card.
    pub async fn change<T>(&self, id: &str, change: impl FnOnce(&mut Card) -> T) -> StoreResult<Option<(Card, T)>> {
        let pen = self.take_pen().await?;
        let Some(old) = self.get(id) else { return Ok(None) };
        let mut new = old.clone();
        let result = change(&mut new);
        if new != old {
            self.commit(pen, vec![new.clone()], Vec::new(), None).await?;
        }
        Ok(Some((new, result)))
    }

    pub async fn end(&self, id: &str, ending: Ending) -> StoreResult<()> {
        self.change(id, |card| card.end(ending, self.backstage.now())).await.map(drop)
    }

    pub async fn remove(&self, unwanted: impl Fn(&Card) -> bool) -> StoreResult<u64> {
        let mut pen = self.take_pen().await?;
        let ids: Vec<_> = self.select(unwanted).into_iter().map(|card| card.id).collect();
        for batch in ids.chunks(PAGE) {
            pen = self.commit(pen, Vec::new(), batch.to_vec(), None).await?;
        }
        Ok(ids.len() as u64)
    }

    pub async fn undo_of(&self, id: &str) -> StoreResult<Option<Record>> {
        self.backstage.store().shelved(format!("{UNDOS}{id}")).await
    }

    /// Removes each card that has their id anywhere in it. An operator who was merely pinged is only taken off.
    pub async fn forget(&self, person: UserId) -> StoreResult<u64> {
        let id = person.to_string();
        let names_them = |record: &Record| record.0.get().split(|c: char| !c.is_ascii_digit()).any(|it| it == id);
        let mut theirs = Vec::new();
        for Card { id, .. } in self.select(|card| card.pings.contains(&person)) {
            self.change(&id, |card| card.pings.retain(|pinged| *pinged != person)).await?;
        }
        for card in self.select(|_| true) {
            if names_them(&Record::of(&card)?) || self.undo_of(&card.id).await?.as_ref().is_some_and(names_them) {
                theirs.push(card.id);
            }
        }
        self.remove(|card| theirs.contains(&card.id)).await
    }

    /// The one that is due first, if there are `most` of them.
    fn oldest_of(&self, most: usize, counts: impl Fn(&Card) -> bool) -> Option<Card> {
        let cards = self.cards.lock();
        let counted = || cards.values().filter(|card| counts(card));
        counted().min_by_key(|card| card.until).filter(|_| counted().count() >= most).cloned()
    }
}
