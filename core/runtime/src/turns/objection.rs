//! Why a turn may not go on. This is asked of the newest generation, whichever one the turn began with.

use greenroom_conversation::{Access, may_use, serves};
use greenroom_domain::{Outcome, Reason, Turn, ports::StoreResult};

use crate::shared::Shared;

/// Completes once there is an objection.
pub async fn arises(shared: &Shared, turn: &Turn) -> StoreResult<Outcome> {
    let mut rechecks = shared.rechecks.subscribe();
    loop {
        if let Some(outcome) = revoked(shared, turn) {
            return Ok(outcome);
        }
        match shared.store.cancellation(turn.key.clone()).await? {
            Some(reason) => return Ok(Outcome::Silent(reason)),
            // `shared` holds the sender, so this cannot fail.
            None => drop(rechecks.changed().await),
        }
    }
}

pub fn revoked(shared: &Shared, turn: &Turn) -> Option<Outcome> {
    match &*shared.holds.borrow() {
        holds if holds.out || turn.key.cause.created_at() < holds.lifted_at => {
            return Some(Outcome::Silent(Reason::Out));
        }
        holds if holds.paused.contains(&turn.key.bot) => return Some(Outcome::Silent(Reason::Paused)),
        _ => {}
    }
    let generation = shared.generation();
    let Some(bot) = generation.bot(&turn.key.bot) else { return Some(Outcome::Silent(Reason::AccessRevoked)) };
    if let Some(cause) = bot.seat.parked.lock().as_ref() {
        return Some(Outcome::failed(Reason::SendFailed, format!("it is parked: {cause}")));
    }
    let (place, row) = (&turn.trigger.place, &turn.trigger.row);
    // A thread follows its channel, and may not exist yet.
    let echo = Some(&turn.reply_place).filter(|_| turn.trigger.aloud);
    if [place].into_iter().chain(echo).any(|place| bot.is_too_adult_for(place)) {
        return Some(Outcome::Silent(Reason::AdultOnly));
    }
    if turn.trigger.occasion.is_some() {
        let admits = |author| may_use(&generation.fleet, &bot.spec, place, author);
        let may_go_on = serves(&bot.spec, place) && turn.on_behalf_of.as_ref().is_none_or(admits);
        return (!may_go_on).then_some(Outcome::Silent(Reason::AccessRevoked));
    }
    let from_fleet = row.answer.is_some() || (!row.author.is_human() && generation.is_fleet_account(row.author.id()));
    let access = Access { place, author: &row.author, from_fleet, on_behalf_of: turn.on_behalf_of.as_ref() };
    let access = if turn.trigger.aloud { access.aloud() } else { access };
    access.check(&generation.fleet, &bot.spec).err().map(|_| Outcome::Silent(Reason::AccessRevoked))
}
