//! A turn that no message causes, from a feature's summons to its stored row.

use greenroom_conversation::{may_use, serves};
use greenroom_domain::{ports::*, *};
use greenroom_turn::Summons;

use super::{backlog::Backlog, reserving};
use crate::{Generation, generation::Bot, shared::Shared};

/// The verdict is absent if this summons has been made before.
pub async fn reserve(
    shared: &Shared,
    summons: Summons,
    backlog: &Backlog,
) -> StoreResult<(Option<Verdict>, Vec<Turn>)> {
    let generation = shared.generation();
    let Some(bot) = generation.bot(&summons.bot) else {
        return Ok((Some(Verdict::silent(Reason::AccessRevoked)), Vec::new()));
    };
    let verdict = match gate(shared, &generation, bot, &summons) {
        Ok(()) if backlog.has_room(shared, bot) => {
            Verdict::answer(summons.occasion.reason).with_detail(&summons.occasion.name)
        }
        Ok(()) => Verdict::silent(Reason::Overloaded),
        Err(reason) => Verdict::silent(reason),
    };
    let Summons { id, place, speaker, text, attachments, occasion, on_behalf_of, exchange, aloud, .. } = summons;
    let author = speaker.unwrap_or_else(|| Author::from_elsewhere(&occasion.name));
    let row = HistoryRow::new(id, author, generation.redactor.history_text(&text));
    let occasion = Some(occasion);
    let trigger = Trigger { place, row, parts: vec![id], quoted: None, attachments, aloud, errand: None, occasion };
    let origin = match exchange {
        Some(exchange) => Origin::Handoff { exchange, on_behalf_of },
        None => Origin::Occasion { on_behalf_of },
    };
    let receipts = vec![Receipt { message: id, fingerprint: 0, serial: 0 }];
    let request = reserving::request(&generation, trigger, receipts, origin, vec![(bot, verdict)]);
    let reserved = shared.store.reserve(shared.epoch(), request).await?;
    let verdict = reserved.decisions.first().map(|decision| decision.verdict.clone());
    Ok((verdict, reserving::announce(shared, id, reserved)))
}

fn gate(shared: &Shared, generation: &Generation, bot: &Bot, summons: &Summons) -> Result<(), Reason> {
    let (holds, place) = (shared.holds.borrow(), &summons.place);
    match &summons.on_behalf_of {
        _ if holds.out => Err(Reason::Out),
        _ if holds.paused.contains(bot.key()) => Err(Reason::Paused),
        _ if !serves(&bot.spec, place) => Err(Reason::OtherChannel),
        _ if bot.is_too_adult_for(place) => Err(Reason::AdultOnly),
        Some(person) if !may_use(&generation.fleet, &bot.spec, place, person) => Err(Reason::OpenerNotAllowed),
        _ => Ok(()),
    }
}
