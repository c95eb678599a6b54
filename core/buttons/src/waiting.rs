//! Puts a card up, and waits for its answer.

use std::time::Duration;

use greenroom_domain::{
    Turn, TurnKey, UnixMs, UserId,
    ports::{Record, SendError, StoreResult, Upload},
};
use greenroom_turn::Notice;
use tokio::time::timeout;

use crate::{
    board::Board,
    card::{Card, Ending, after},
    look::PINGS,
};

/// A timer does not see the clock being set, or the machine sleeping.
const LOOK_AT_THE_CLOCK_EVERY: Duration = Duration::from_secs(60);
/// After this, the actor takes over the post.
const SHOWN_WITHIN: Duration = Duration::from_secs(10);
/// From a card's answer or expiry.
const TAKEN_UP_WITHIN: Duration = Duration::from_secs(60 * 60);

impl Board {
    /// For an approval or a choice. One that is up already is not posted again.
    pub async fn ask(&self, card: Card, files: Vec<Upload>) -> Result<Card, String> {
        let card = self.open(card, None).await.map_err(|error| error.to_string())?;
        // Its turn may have ended a moment ago.
        self.doubt();
        if card.is_open() && card.message.is_none() {
            self.put_up(&card, files).await?;
        }
        let mut changes = self.changed.subscribe();
        let _on_hold = card.turn.as_ref().filter(|turn| self.works_alone(turn)).map(|turn| OnHold::new(self, turn));
        loop {
            let mut card = self.get(&card.id).ok_or("the card was removed")?;
            let now = self.backstage.now();
            if card.is_open() && now >= card.until {
                // No tap counts from now on, whether or not this is stored.
                let expire = |card: &mut Card| card.end(Ending::Expired, now);
                match self.change(&card.id.clone(), expire).await {
                    Ok(Some((stored, ()))) => card = stored,
                    _ => expire(&mut card),
                }
            }
            if !card.is_open() {
                return Ok(card);
            }
            let _ = timeout(self.time_until(card.until), changes.changed()).await;
        }
    }

    /// While one member waits, another may be at work. And a coding agent does not take up its work again.
    fn works_alone(&self, turn: &TurnKey) -> bool {
        let fleet = self.backstage.fleet();
        fleet.bot(&turn.bot).is_some_and(|bot| bot.team.members.is_empty() && fleet.agent_of(bot).is_none())
    }

    pub fn has_detained(&self, turn: &TurnKey) -> bool {
        let now = self.backstage.now();
        !self.select(|card| card.turn.as_ref() == Some(turn) && now < after(card.until, TAKEN_UP_WITHIN)).is_empty()
    }

    /// For a list or a veto.
    pub async fn show(&self, card: Card, undo: Option<Record>) -> Result<(), String> {
        let card = Card { repaint_at: Some(after(card.opened, SHOWN_WITHIN)), ..card };
        let card = self.open(card, undo).await.map_err(|error| error.to_string())?;
        timeout(SHOWN_WITHIN, self.put_up(&card, Vec::new())).await.unwrap_or(Ok(()))
    }

    async fn put_up(&self, card: &Card, files: Vec<Upload>) -> Result<(), String> {
        let notice = Notice { files, ..card.notice(&self.backstage.redactor()) };
        match self.backstage.post(&card.bot, &card.post_key(), notice).await {
            Ok(message) => {
                let posted = |now: &mut Card| {
                    now.repaint_at = now.repaint_at.filter(|_| now != card);
                    now.message.get_or_insert(message);
                };
                self.change(&card.id, posted).await.map(drop).map_err(|error| error.to_string())
            }
            // A tap has shown that it is there after all.
            Err(_) if self.get(&card.id).is_some_and(|card| card.message.is_some()) => Ok(()),
            Err(SendError::Gone(why) | SendError::Refused(why) | SendError::Unavailable(why)) => {
                let _ = self.remove(|other| other.id == card.id).await;
                Err(why)
            }
        }
    }

    /// Absent once it has settled or been stopped.
    pub async fn live_turn(&self, key: &TurnKey) -> StoreResult<Option<Turn>> {
        let store = self.backstage.store();
        let Some(turn) = store.open_turns(key.channel).await?.into_iter().find(|turn| turn.key == *key) else {
            return Ok(None);
        };
        Ok(store.cancellation(key.clone()).await?.is_none().then_some(turn))
    }

    pub async fn has_outlived_its_turn(&self, card: &Card) -> StoreResult<bool> {
        match &card.turn {
            Some(turn) if card.is_open() => Ok(self.live_turn(turn).await?.is_none()),
            _ => Ok(false),
        }
    }

    /// `owner`, and the operators unless that one can answer.
    pub fn pings(&self, owner: Option<UserId>, can_answer: bool) -> Vec<UserId> {
        let fleet = self.backstage.fleet();
        let operators = fleet.operators.iter().copied().filter(|it| !can_answer && Some(*it) != owner);
        owner.into_iter().chain(operators.take(PINGS)).collect()
    }

    pub fn time_until(&self, time: UnixMs) -> Duration {
        let left = u64::try_from(time.saturating_sub(self.backstage.now())).unwrap_or(0);
        Duration::from_millis(left).min(LOOK_AT_THE_CLOCK_EVERY)
    }
}

/// Lists a turn as on hold until it is dropped.
struct OnHold<'a>(&'a Board, &'a TurnKey);

impl<'a> OnHold<'a> {
    fn new(board: &'a Board, turn: &'a TurnKey) -> Self {
        board.on_hold.lock().push(turn.clone());
        Self(board, turn)
    }
}

impl Drop for OnHold<'_> {
    fn drop(&mut self) {
        let mut turns = self.0.on_hold.lock();
        if let Some(position) = turns.iter().position(|turn| turn == self.1) {
            turns.swap_remove(position);
        }
    }
}

impl Card {
    /// A card that is opened anew under an old id must not be taken for the old message.
    pub fn post_key(&self) -> String {
        format!("cards/{}/{}", self.id, self.opened)
    }
}
