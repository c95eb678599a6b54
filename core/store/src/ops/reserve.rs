//! From verdicts to turns: dedupe, stop, caps and budget, in one transaction.

use greenroom_conversation::{Exchange, Membership, membership, take_turn};
use greenroom_domain::{ports::*, *};

use super::{budgets, exchanges, history, plugin_state, traffic};
use crate::{
    keys,
    records::MessageRecord,
    txn::{KEPT, Txn},
};

pub fn reserve(txn: &mut Txn, mut request: Reservation) -> StoreResult<Reserved> {
    if !plugin_state::is_current(txn, &request.spaces)? {
        return Ok(Reserved { is_outdated: true, ..Reserved::default() });
    }
    let mut records = Vec::new();
    for &receipt in &request.receipts {
        let record = MessageRecord::load(txn, receipt.message)?;
        if record.serial == receipt.serial {
            txn.remove(keys::inbound(request.trigger.place.channel, receipt.message));
        }
        records.push((receipt, record));
    }
    // An echo without its nonce looks like a stranger's message until the response to the post comes back.
    if !matches!(request.origin, Origin::Handoff { .. }) && records.iter().any(|(_, record)| record.ours) {
        return Ok(Reserved::default());
    }

    let decided: Vec<_> = records.iter().map(|(receipt, record)| record.decided(receipt.fingerprint)).collect();
    let mut proposals = std::mem::take(&mut request.proposals);
    proposals.retain(|Proposal { decision: Decision { bot, .. }, .. }| {
        let has_turn = records.iter().any(|(_, record)| record.turns.contains_key(bot));
        !has_turn && !decided.iter().all(|bots| bots.binary_search(bot).is_ok())
    });
    if proposals.is_empty() {
        return Ok(Reserved::default());
    }

    let is_deleted = records.iter().any(|(_, record)| record.deleted);
    if request.is_transcript && !is_deleted {
        let Trigger { place, row, .. } = &request.trigger;
        history::write(txn, *place, row.author.id(), std::slice::from_ref(row), request.keep)?;
    }
    if request.trigger.errand.is_some() {
        history::remove(txn, request.trigger.place.channel, &[request.trigger.row.id])?;
    }
    // A verdict that is dropped as a repeat must not be counted by its plugin either.
    let mut spaces = std::mem::take(&mut request.spaces);
    spaces.retain(|space| proposals.iter().any(|proposal| proposal.decision.bot == space.key.bot));
    if let (Some(heard), Some((receipt, record))) = (request.traffic.take(), records.first())
        && !is_deleted
        && record.revision.as_ref().is_none_or(|newest| heard.is_reply || newest.fingerprint == receipt.fingerprint)
    {
        traffic::record(txn, receipt.serial, heard, &spaces)?;
    }
    plugin_state::write(txn, spaces)?;

    let wakes_a_bot = !is_deleted && proposals.iter().any(|proposal| proposal.decision.verdict.answer);
    let mut exchange = find_exchange(txn, &request, wakes_a_bot)?;
    let mut reserved = Reserved::default();
    for mut proposal in proposals {
        if proposal.decision.verdict.answer {
            let rank = reserved.turns.len() as u32;
            let granted = match &mut exchange {
                _ if is_deleted => Err(Verdict::silent(Reason::Deleted)),
                None => Err(Verdict::silent(Reason::NoExchange)),
                Some(exchange) => grant(txn, &request, exchange, &proposal, rank)?,
            };
            match granted {
                Ok(turn) => reserved.turns.push(turn),
                Err(refusal) => proposal.decision.verdict = refusal,
            }
        }
        reserved.decisions.push(proposal.decision);
    }

    if let Some(exchange) = &exchange {
        exchanges::save(txn, exchange)?;
    }
    for (receipt, mut record) in records {
        record.exchange = exchange.as_ref().map(|exchange| (exchange.id, exchange.opened_by)).or(record.exchange);
        if let Trigger { occasion: Some(_), place, row: HistoryRow { author, .. }, .. } = &request.trigger {
            let (author, author_kind) = (author.id(), author.person.kind);
            record.about = Some(About { message: receipt.message, place: *place, author, author_kind });
        }
        record.set_verdicts(&reserved.decisions, Some(receipt.fingerprint));
        record.save(txn, receipt.message)?;
    }
    Ok(reserved)
}

fn find_exchange(txn: &mut Txn, request: &Reservation, wakes_a_bot: bool) -> StoreResult<Option<Exchange>> {
    let Trigger { place, row, .. } = &request.trigger;
    let latest = exchanges::latest_before(txn, place.channel, row.id)?;
    let mut found = match membership(&request.origin, row.id, wakes_a_bot, latest.as_ref()) {
        Membership::None => None,
        Membership::Joins(id) => txn.get(&keys::exchange(id))?,
        // An edit, or a late copy, finds the exchange that the message has opened already.
        Membership::Opens => {
            let opener = match &request.origin {
                Origin::Occasion { on_behalf_of: Some(person) } => person,
                _ => &row.author,
            };
            txn.get(&keys::exchange(row.id))?.or_else(|| Some(Exchange::open(row.id, opener.id(), request.caps)))
        }
    };
    if let Some(exchange) = &mut found {
        exchange.touch(row.id);
        exchanges::spread(txn, exchange, place.channel)?;
        if wakes_a_bot {
            exchanges::spread(txn, exchange, request.reply_place.channel)?;
        }
    }
    Ok(found)
}

/// A turn that is refused uses up nothing.
fn grant(
    txn: &mut Txn,
    request: &Reservation,
    exchange: &mut Exchange,
    proposal: &Proposal,
    rank: u32,
) -> StoreResult<Result<Turn, Verdict>> {
    let (Reservation { trigger, origin, .. }, bot) = (request, &proposal.decision.bot);
    let (triggered_by_bot, on_behalf_of) = match origin {
        Origin::AllowedHuman { .. } => (false, Some(trigger.row.author.clone())),
        Origin::Handoff { on_behalf_of, .. } => (true, on_behalf_of.clone()),
        Origin::Occasion { on_behalf_of } => (false, on_behalf_of.clone()),
        Origin::OutsideBot { .. } | Origin::Bystander => (true, None),
    };
    if exchanges::is_stopped(txn, exchange, bot)? {
        return Ok(Err(Verdict::silent(Reason::Stopped)));
    }
    if triggered_by_bot && let Err(cap) = exchange.check_caps(bot) {
        return Ok(Err(Verdict::silent(cap)));
    }
    // A handoff is bounded by the caps, and is not the person's own asking.
    let rate_limit = proposal.rate_limit.filter(|_| !matches!(origin, Origin::Handoff { .. }));
    let (rate_key, asked_at) = (keys::recent_turns(bot, trigger.row.author.id()), trigger.row.id.created_at());
    let mut recent = if rate_limit.is_some() { txn.get(&rate_key)?.unwrap_or_default() } else { Vec::new() };
    if rate_limit.is_some_and(|limit| !take_turn(&mut recent, limit, asked_at)) {
        return Ok(Err(Verdict::silent(Reason::RateLimited)));
    }
    if let Err(key) = budgets::hold(txn, &proposal.allowances, request.now)? {
        return Ok(Err(Verdict::silent(Reason::OverBudget).with_detail(key)));
    }
    if let Some(limit) = rate_limit {
        txn.put(rate_key, &recent, request.now.saturating_add(limit.per.as_millis() as i64))?;
    }
    if triggered_by_bot {
        exchange.count_bot_turn(bot);
    }
    let turn = Turn {
        key: TurnKey { channel: trigger.place.channel, cause: trigger.row.id, bot: bot.clone() },
        trigger: trigger.clone(),
        exchange: exchange.id,
        on_behalf_of,
        reply_place: request.reply_place,
        keep: request.keep,
        held: proposal.allowances.clone(),
        rank,
        attempts: 0,
        sent: Vec::new(),
        posting: None,
    };
    txn.put(keys::turn(&turn.key), &turn, KEPT)?;
    Ok(Ok(turn))
}
