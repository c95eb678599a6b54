//! One message, from the inbox to recorded verdicts: host gate, routers, commands, then the store's reservation.

use std::sync::{Arc, atomic::Ordering};

use greenroom_domain::{ports::*, *};
use greenroom_routing::{Hearing, Listener, Ruling, Standing};
use greenroom_turn::Claim;

use super::{backlog::Backlog, commands, recording, reserving};
use crate::{Generation, generation::Bot, plugin_state::Deferred, shared::Shared};

/// Each time that a decision is made again, another channel's has got through.
const MOST_REDECISIONS: usize = 100;

/// `parts` are one message, or the chunks of one. Answers for which there is no room are shed.
pub async fn decide(shared: &Shared, parts: Vec<Inbound>, backlog: &Backlog) -> StoreResult<Vec<Turn>> {
    let generation = shared.generation();
    let Some(mut case) = Case::new(&generation, parts) else { return Ok(Vec::new()) };
    if let Some(rooms) = case.message.medium.cue().and_then(|_| shared.rooms()) {
        let cue = rooms.cue(&case.message);
        Arc::make_mut(&mut case.message).medium = Medium::Aloud(cue);
    }
    let mut turn = None;
    for _ in 0..=MOST_REDECISIONS {
        match case.hear(shared, backlog).await? {
            Some(turns) => return Ok(turns),
            None if turn.is_none() => turn = Some(shared.redeciding.lock().await),
            None => {}
        }
    }
    case.set_aside(shared, Verdict::silent(Reason::Overloaded)).await.map(|()| Vec::new())
}

/// Records one verdict for every bot, without reading the message.
pub async fn set_aside(shared: &Shared, inbound: Inbound, verdict: Verdict) -> StoreResult<()> {
    let generation = shared.generation();
    let Some(case) = Case::new(&generation, vec![inbound]) else { return Ok(()) };
    case.set_aside(shared, verdict).await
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

    /// Absent if another channel changed the routers' state meanwhile, so that their verdicts may no longer hold.
    async fn hear(&self, shared: &Shared, backlog: &Backlog) -> StoreResult<Option<Vec<Turn>>> {
        let (holds, place) = (shared.holds.borrow().clone(), &self.message.place);
        let bots: Vec<&Bot> = self.present().collect();
        let listener = |bot: &&'a Bot| Listener {
            member: bot.member(place),
            router: &bot.router,
            standing: self.standing(bot, &holds),
        };
        let hearing = Hearing {
            fleet: &self.generation.fleet,
            message: &self.message,
            on_behalf_of: self.on_behalf_of(),
            last_answer: self.last_answer.as_ref(),
            listeners: &bots.iter().map(listener).collect::<Vec<_>>(),
        };
        let state = Arc::new(Deferred::new(shared.store.clone()));
        let call = self.generation.call(state.clone());
        let ruling = hearing.rule(&call).await;
        let mut claim = None;
        if self.decided.is_empty() {
            claim = commands::claim(shared, &hearing, &ruling).await;
        }
        let (Ruling { mut verdicts, admitting, errand }, is_command) = (ruling, claim.is_some());
        match claim {
            Some(Claim::Obeyed(verdict)) => return self.set_aside(shared, verdict).await.map(|()| Some(Vec::new())),
            Some(Claim::AnsweredBy(chosen)) => {
                for &index in &admitting {
                    let answer = chosen.contains(bots[index].key());
                    verdicts[index] = Some(Verdict { answer, ..Verdict::silent(Reason::Command) });
                }
            }
            None => {}
        }

        let mut traffic = None;
        if hearing.fleet.retention.traffic.is_some() && !is_command {
            recording::keep_roster(shared, &hearing).await?;
            traffic = Some(recording::traffic(&hearing, &call, self.handoff.is_some(), &verdicts));
        }
        let shed = |bot: &Bot, said: Verdict| match said.answer && !backlog.has_room(shared, bot) {
            true => Verdict::silent(Reason::Overloaded),
            false => said,
        };
        let verdicts = bots.iter().zip(verdicts).filter_map(|(bot, verdict)| Some((*bot, shed(bot, verdict?))));
        let mut reservation = self.reservation(self.origin(!admitting.is_empty()), verdicts.collect());
        if errand.is_some() || is_command {
            (reservation.trigger.errand, reservation.reply_place) = (errand, *place);
        }
        self.reserve(shared, Reservation { spaces: state.take(), traffic, ..reservation }).await
    }

    async fn set_aside(&self, shared: &Shared, verdict: Verdict) -> StoreResult<()> {
        let verdicts = self.present().filter(|bot| self.concerns(bot)).map(|bot| (bot, verdict.clone()));
        self.reserve(shared, self.reservation(self.origin(false), verdicts.collect())).await.map(drop)
    }

    fn present(&self) -> impl Iterator<Item = &'a Bot> {
        // A mirror may not know yet of a server that its bot has joined.
        let has_seen = |bot: &Bot| self.seen_by.binary_search(bot.key()).is_ok();
        let is_there = move |bot: &Bot| !bot.seat.is_stranger_to(&self.message.place) || has_seen(bot);
        self.generation.bots.iter().filter(move |bot| is_there(bot) && !bot.seat.is_shadowed.load(Ordering::Relaxed))
    }

    /// A DM concerns only the bot that it was sent to.
    fn concerns(&self, bot: &Bot) -> bool {
        (!self.message.place.is_dm() || self.sees(bot)) && !self.decided.contains(bot.key())
    }

    fn sees(&self, bot: &Bot) -> bool {
        match self.handoff {
            Some(_) => bot.seat.can_see(&self.message.place),
            None => self.seen_by.binary_search(bot.key()).is_ok() && !bot.seat.is_parked(),
        }
    }

    fn standing(&self, bot: &Bot, holds: &Holds) -> Standing {
        let cue = self.message.medium.cue();
        match bot.user() {
            _ if !self.concerns(bot) => Standing::Unconcerned,
            _ if holds.out => Standing::Prevented(Reason::Out),
            _ if holds.paused.contains(bot.key()) => Standing::Prevented(Reason::Paused),
            _ if cue.is_some_and(|cue| !cue.present.contains(bot.key())) => Standing::Prevented(Reason::NotInRoom),
            _ if cue.is_some_and(|cue| self.handoff.is_some() && !cue.in_group) => Standing::Prevented(Reason::NoGroup),
            Some(_) if bot.is_too_adult_for(&self.message.place) => Standing::Prevented(Reason::AdultOnly),
            Some(_) if cue.is_some() || self.sees(bot) => Standing::Hears,
            _ => Standing::Prevented(Reason::CannotSee),
        }
    }

    fn on_behalf_of(&self) -> Option<&Author> {
        self.handoff.as_ref().and_then(|handoff| handoff.on_behalf_of.as_ref())
    }

    fn origin(&self, is_admitted: bool) -> Origin {
        let Message { place, author, mentions, reply_to, .. } = &*self.message;
        let mut called = mentions.iter().chain(reply_to.iter().map(|replied| &replied.author));
        let reopen_after = self.generation.fleet.settings_at(place).reopen_after;
        match self.handoff.clone() {
            Some(Handoff { exchange, on_behalf_of, .. }) => Origin::Handoff { exchange, on_behalf_of },
            None if !is_admitted => Origin::Bystander,
            None if author.is_human() => {
                Origin::AllowedHuman { calls_a_bot: called.any(|person| !person.kind.is_human()) }
            }
            None => {
                Origin::OutsideBot { reopen_after_ms: reopen_after.and_then(|after| after.as_millis().try_into().ok()) }
            }
        }
    }

    fn reservation(&self, origin: Origin, verdicts: Vec<(&Bot, Verdict)>) -> Reservation {
        let mut request = reserving::request(self.generation, self.trigger(), self.receipts.clone(), origin, verdicts);
        // The point of a group conversation is that bots take several turns each.
        if self.message.medium.cue().is_some_and(|cue| cue.in_group) {
            request.caps.replies_per_bot = request.caps.max_bot_turns;
        }
        request.is_transcript = self.message.medium == Medium::Recorded && self.message.attachments.is_empty();
        request
    }

    async fn reserve(&self, shared: &Shared, request: Reservation) -> StoreResult<Option<Vec<Turn>>> {
        let reserved = shared.store.reserve(shared.epoch(), request).await?;
        if let Some(rooms) = self.message.medium.cue().and_then(|_| shared.rooms()) {
            rooms.decided(&self.message, &reserved.decisions);
        }
        Ok((!reserved.is_outdated).then(|| reserving::announce(shared, self.message.id, reserved)))
    }

    fn trigger(&self) -> Trigger {
        let parts = match &self.handoff {
            Some(handoff) => handoff.parts.clone(),
            None => self.receipts.iter().map(|receipt| receipt.message).collect(),
        };
        let quoted = self.message.reply_to.as_ref().map(|Replied { id, author, text, .. }| {
            let author = Author { person: author.clone(), roles: Vec::new() };
            HistoryRow::new(*id, author, self.generation.redactor.history_text(text))
        });
        let quoted_files = self.message.reply_to.iter().flat_map(|replied| &replied.attachments);
        let attachments = self.message.attachments.iter().chain(quoted_files).cloned().collect();
        let aloud = self.message.medium.cue().is_some();
        Trigger {
            place: self.message.place,
            row: self.row.clone(),
            parts,
            quoted,
            attachments,
            aloud,
            errand: None,
            occasion: None,
        }
    }
}
