//! A turn that no message causes, from a feature's summons to its stored row.

use greenroom_conversation::{Access, allowances, serves};
use greenroom_domain::{ports::*, *};
use greenroom_turn::Summons;

use crate::{Generation, generation::Bot, shared::Shared};

/// The verdict is absent if this summons has been made before.
pub async fn reserve(shared: &Shared, summons: Summons, has_room: bool) -> StoreResult<(Option<Verdict>, Vec<Turn>)> {
    let generation = shared.generation();
    let Some(bot) = generation.bot(&summons.bot) else {
        return Ok((Some(Verdict::silent(Reason::AccessRevoked)), Vec::new()));
    };
    let verdict = match gate(shared, &generation, bot, &summons) {
        Ok(()) if has_room => Verdict::answer(summons.occasion.reason).with_detail(&summons.occasion.name),
        Ok(()) => Verdict::silent(Reason::Overloaded),
        Err(reason) => Verdict::silent(reason),
    };
    let Summons { id, place, speaker, text, attachments, occasion, on_behalf_of, exchange, aloud, .. } = summons;
    let author = speaker.unwrap_or_else(|| Author::from_elsewhere(&occasion.name));
    let (now, settings) = (generation.now(), generation.fleet.settings_at(&place));
    let payer = on_behalf_of.as_ref().unwrap_or(&author).id();
    let proposal = Proposal {
        allowances: allowances(&generation.fleet, &bot.spec, payer, &now.date().to_string()),
        rate_limit: bot.spec.rate_limit.filter(|_| author.id() != FROM_ELSEWHERE),
        decision: Decision { bot: bot.key().clone(), verdict },
    };
    let row = HistoryRow::new(id, author, generation.redactor.history_text(&text));
    let echo = generation.fleet.channel_at(&place).and_then(|channel| channel.room()?.echo).filter(|_| aloud);
    let occasion = Some(occasion);
    let request = Reservation {
        trigger: Trigger { place, row, parts: vec![id], quoted: None, attachments, aloud, errand: None, occasion },
        receipts: vec![Receipt { message: id, fingerprint: 0, serial: 0 }],
        origin: match exchange {
            Some(exchange) => Origin::Handoff { exchange, on_behalf_of },
            None => Origin::Occasion { on_behalf_of },
        },
        proposals: vec![proposal],
        caps: Caps { max_bot_turns: settings.max_bot_turns, replies_per_bot: settings.replies_per_bot },
        reply_place: echo.map_or(place, |channel| Place { channel, ..place }),
        keep: generation.keep(&place),
        spaces: Vec::new(),
        traffic: None,
        is_transcript: false,
        now: now.timestamp().as_millisecond(),
    };
    let Reserved { decisions, turns, .. } = shared.store.reserve(shared.epoch, request).await?;
    let verdict = decisions.first().map(|decision| decision.verdict.clone());
    shared.announce(id, decisions);
    Ok((verdict, turns))
}

fn gate(shared: &Shared, generation: &Generation, bot: &Bot, summons: &Summons) -> Result<(), Reason> {
    let (holds, place) = (shared.holds.borrow(), &summons.place);
    match &summons.on_behalf_of {
        _ if holds.out => Err(Reason::Out),
        _ if holds.paused.contains(bot.key()) => Err(Reason::Paused),
        _ if !serves(&bot.spec, place) => Err(Reason::OtherChannel),
        _ if bot.is_too_adult_for(place) => Err(Reason::AdultOnly),
        Some(author) => Access { place, author, from_fleet: false, on_behalf_of: None }
            .check(&generation.fleet, &bot.spec)
            .map_err(|_| Reason::OpenerNotAllowed),
        None => Ok(()),
    }
}
