//! One message, from the inbox to recorded verdicts: host gate, then routers, then the store's reservation.

use std::sync::Arc;

use greenroom_conversation::{Access, allowances, serves};
use greenroom_domain::{ports::*, *};

use super::route::route;
use crate::{Generation, generation::Bot, shared::Shared};

/// `parts` are one message, or the chunks of one. Without `has_room`, answers are shed.
pub async fn decide(shared: &Shared, parts: Vec<Inbound>, has_room: bool) -> StoreResult<Vec<Turn>> {
    let generation = shared.generation();
    let Some(case) = Case::new(&generation, parts) else { return Ok(Vec::new()) };
    let is_stop = generation.stop_targets(&case.message).is_some();
    let from_fleet = !case.message.author.is_human() && generation.is_fleet_account(case.message.author.id());
    let holds = shared.holds.borrow().clone();
    let gated: Vec<_> = case.undecided().map(|bot| (bot, case.gate(bot, &holds, is_stop, from_fleet))).collect();

    let candidates: Vec<&Bot> = gated.iter().filter(|(_, gate)| gate.is_ok()).map(|(bot, _)| *bot).collect();
    let mut routed = route(&generation, &case.message, case.last_answer.as_ref(), &candidates).await;
    let verdicts = gated.into_iter().map(|(bot, gate)| {
        let verdict = gate.and_then(|()| routed.remove(bot.key()).ok_or(Reason::PluginFailed));
        let verdict =
            verdict.and_then(|said| if said.answer && !has_room { Err(Reason::Overloaded) } else { Ok(said) });
        (bot, verdict.unwrap_or_else(Verdict::silent))
    });
    case.reserve(shared, case.origin(!candidates.is_empty()), verdicts.collect()).await
}

/// Records one reason for every bot, without reading the message.
pub async fn set_aside(shared: &Shared, inbound: Inbound, reason: Reason) -> StoreResult<()> {
    let generation = shared.generation();
    let Some(case) = Case::new(&generation, vec![inbound]) else { return Ok(()) };
    let verdicts = case.undecided().map(|bot| (bot, Verdict::silent(reason))).collect();
    case.reserve(shared, case.origin(false), verdicts).await.map(drop)
}

/// A message with its chunks joined, and what the store knows of it.
struct Case<'a> {
    generation: &'a Generation,
    message: Arc<Message>,
    row: HistoryRow,
    receipts: Vec<Receipt>,
    seen_by: Vec<BotKey>,
    decided: Vec<BotKey>,
    handoff: Option<Handoff>,
    last_answer: Option<LastAnswer>,
}

impl<'a> Case<'a> {
    fn new(generation: &'a Generation, parts: Vec<Inbound>) -> Option<Self> {
        let receipts: Vec<Receipt> = parts.iter().map(|part| part.receipt).collect();
        let mut parts = parts.into_iter();
        let Inbound { mut message, mut row, mut seen_by, mut decided, handoff, last_answer, .. } = parts.next()?;
        for part in parts {
            message.text.extend(["\n", &part.message.text]);
            message.mentions.extend(part.message.mentions);
            message.attachments.extend(part.message.attachments);
            message.forwards.extend(part.message.forwards);
            message.embeds.extend(part.message.embeds);
            seen_by.extend(part.seen_by);
            decided.retain(|bot| part.decided.contains(bot));
        }
        if receipts.len() > 1 {
            row = generation.redactor.history_row(&message);
        }
        seen_by.sort_unstable();
        Some(Self { generation, message: Arc::new(message), row, receipts, seen_by, decided, handoff, last_answer })
    }

    /// A DM concerns only the bot that it was sent to, and a server's message only the bots in that server.
    fn undecided(&self) -> impl Iterator<Item = &'a Bot> {
        let place = &self.message.place;
        let concerns = move |bot: &&Bot| if place.is_dm() { self.sees(bot) } else { !bot.seat.is_stranger_to(place) };
        self.generation.bots.iter().filter(concerns).filter(|bot| !self.decided.contains(bot.key()))
    }

    fn sees(&self, bot: &Bot) -> bool {
        match self.handoff {
            Some(_) => bot.seat.can_see(&self.message.place),
            None => self.seen_by.binary_search(bot.key()).is_ok() && !bot.seat.is_parked(),
        }
    }

    fn gate(&self, bot: &Bot, holds: &Holds, is_stop: bool, from_fleet: bool) -> Result<(), Reason> {
        let Message { place, author, system, .. } = &*self.message;
        let on_behalf_of = self.handoff.as_ref().and_then(|handoff| handoff.on_behalf_of.as_ref());
        match bot.user() {
            Some(user) if user == author.id() => Err(Reason::OwnMessage),
            _ if *system => Err(Reason::SystemMessage),
            _ if !serves(&bot.spec, place) => Err(Reason::OtherChannel),
            _ if holds.out => Err(Reason::Out),
            _ if holds.paused.contains(bot.key()) => Err(Reason::Paused),
            Some(_) if self.sees(bot) && is_stop => Err(Reason::StopCommand),
            Some(_) if self.sees(bot) => {
                Access { place, author, from_fleet, on_behalf_of }.check(&self.generation.fleet, &bot.spec)
            }
            _ => Err(Reason::CannotSee),
        }
    }

    fn origin(&self, is_admitted: bool) -> Origin {
        let Message { place, author, mentions, reply_to, .. } = &*self.message;
        let mut called = mentions.iter().chain(reply_to.iter().map(|replied| &replied.author));
        let reopen_after = self.generation.fleet.settings_at(place).reopen_after;
        match self.handoff.clone() {
            Some(Handoff { exchange, on_behalf_of, .. }) => Origin::Handoff { exchange, on_behalf_of },
            None if !is_admitted => Origin::Bystander,
            None if author.is_human() => {
                Origin::AllowedHuman { calls_a_bot: called.any(|person| person.kind != AccountKind::Human) }
            }
            None => {
                Origin::OutsideBot { reopen_after_ms: reopen_after.and_then(|after| after.as_millis().try_into().ok()) }
            }
        }
    }

    async fn reserve(&self, shared: &Shared, origin: Origin, verdicts: Vec<(&Bot, Verdict)>) -> StoreResult<Vec<Turn>> {
        let (Message { id, place, .. }, generation) = (&*self.message, self.generation);
        let settings = generation.fleet.settings_at(place);
        let opens_thread = settings.auto_thread && place.parent.is_none() && self.message.author.is_human();
        let now = generation.call().now;
        let on_behalf_of = self.handoff.as_ref().and_then(|handoff| handoff.on_behalf_of.as_ref());
        let (payer, day) = (on_behalf_of.unwrap_or(&self.message.author).id(), now.date().to_string());
        let proposal = |(bot, verdict): (&Bot, Verdict)| Proposal {
            allowances: if verdict.answer { allowances(&generation.fleet, &bot.spec, payer, &day) } else { Vec::new() },
            rate_limit: bot.spec.rate_limit,
            decision: Decision { bot: bot.key().clone(), verdict },
        };
        let request = Reservation {
            trigger: self.trigger(),
            receipts: self.receipts.clone(),
            origin,
            proposals: verdicts.into_iter().map(proposal).collect(),
            caps: Caps { max_bot_turns: settings.max_bot_turns, replies_per_bot: settings.replies_per_bot },
            reply_place: if opens_thread { place.thread_from(*id) } else { *place },
            keep: generation.keep(place),
            now: now.timestamp().as_millisecond(),
        };
        let Reserved { decisions, turns } = shared.store.reserve(shared.epoch, request).await?;
        turns.iter().flat_map(|turn| &turn.held).for_each(|held| shared.observe_budget(&held.key, false));
        shared.announce(*id, decisions);
        Ok(turns)
    }

    fn trigger(&self) -> Trigger {
        let parts = match &self.handoff {
            Some(handoff) => handoff.parts.clone(),
            None => self.receipts.iter().map(|receipt| receipt.message).collect(),
        };
        let quoted = self.message.reply_to.as_ref().map(|Replied { id, author, text, .. }| HistoryRow {
            id: *id,
            author: Author { person: author.clone(), roles: Vec::new() },
            text: self.generation.redactor.history_text(text),
            mentions: Vec::new(),
            answer: None,
        });
        let quoted_files = self.message.reply_to.iter().flat_map(|replied| &replied.attachments);
        let attachments = self.message.attachments.iter().chain(quoted_files).cloned().collect();
        Trigger { place: self.message.place, row: self.row.clone(), parts, quoted, attachments }
    }
}
