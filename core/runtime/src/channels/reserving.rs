//! From verdicts to what the store is asked to reserve, for a message and a summons alike.

use greenroom_conversation::allowances;
use greenroom_domain::{ports::*, *};

use crate::{Generation, generation::Bot, shared::Shared};

pub fn request(
    generation: &Generation,
    trigger: Trigger,
    receipts: Vec<Receipt>,
    origin: Origin,
    verdicts: Vec<(&Bot, Verdict)>,
) -> Reservation {
    let (fleet, now, place, author) = (&generation.fleet, generation.now(), trigger.place, &trigger.row.author);
    let (settings, day) = (fleet.settings_at(&place), now.date().to_string());
    let payer = match &origin {
        Origin::Handoff { on_behalf_of: Some(person), .. } | Origin::Occasion { on_behalf_of: Some(person) } => person,
        _ => author,
    };
    let proposal = |(bot, verdict): (&Bot, Verdict)| Proposal {
        allowances: if verdict.answer { allowances(fleet, &bot.spec, payer.id(), &day) } else { Vec::new() },
        rate_limit: bot.spec.rate_limit.filter(|_| author.id() != FROM_ELSEWHERE),
        decision: Decision { bot: bot.key().clone(), verdict },
    };
    let proposals = verdicts.into_iter().map(proposal).collect();
    let echo = if trigger.aloud { fleet.channel_at(&place).and_then(|channel| channel.room()?.echo) } else { None };
    let opens_thread =
        settings.auto_thread && place.parent.is_none() && author.is_human() && trigger.occasion.is_none();
    let reply_place = match echo {
        Some(channel) => Place { channel, ..place },
        None if opens_thread => place.thread_from(trigger.row.id),
        None => place,
    };
    Reservation {
        trigger,
        receipts,
        origin,
        proposals,
        caps: Caps { max_bot_turns: settings.max_bot_turns, replies_per_bot: settings.replies_per_bot },
        reply_place,
        keep: generation.keep(&place),
        spaces: Vec::new(),
        traffic: None,
        is_transcript: false,
        now: now.timestamp().as_millisecond(),
    }
}

/// Makes known what the store has recorded, and gives the turns to start.
pub fn announce(shared: &Shared, cause: MessageId, Reserved { decisions, turns, .. }: Reserved) -> Vec<Turn> {
    turns.iter().flat_map(|turn| &turn.held).for_each(|held| shared.observe_budget(&held.key, false));
    shared.announce(cause, decisions);
    turns
}
