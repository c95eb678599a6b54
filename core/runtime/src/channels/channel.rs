//! The `channel` actor: it decides each message in order, for all bots at once, and starts their turns.

mod dispatch;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use greenroom_conversation::{Bursts, Holding, Service, Trace, may_be_reposted, serves};
use greenroom_domain::{
    Medium, MessageId, Place, Reason, Turn, UnixMs, Verdict,
    ports::{Inbound, Receipt},
};
use greenroom_supervise::{Address, Context, Exit, Failure, Step, Undelivered, Worker};
use greenroom_turn::Summons;
use tokio::sync::oneshot;

use super::{
    backlog::Backlog,
    decide::{decide, set_aside},
    summons, voice_messages,
};
use crate::{
    Generation,
    bots::reposts,
    cluster,
    generation::Bot,
    shared::{Shared, now},
    turns::{Line, MOST_ATTEMPTS, MOST_CRASHES, Position},
};

const REREAD_WAITING_AFTER_MS: i64 = 10_000;
const RECEIPTS_KEPT: usize = 512;
const LONGEST_ROLL_CALL: Duration = Duration::from_secs(30);
const RETIRE_AFTER: Duration = Duration::from_secs(300);

pub enum Notice {
    Undecided(Box<Inbound>),
    Deleted(Vec<MessageId>),
    /// The search for a repost's sender has ended.
    Traced(MessageId, Option<Box<Trace>>),
    /// The inbox may hold something that the channel was never told of, as when a turn crashes just after settling.
    Reread,
    Summons(Box<Summons>, oneshot::Sender<Option<Verdict>>),
    /// Another node may have reserved turns for bots that run here.
    Adopt,
    /// Answered once no turn here is in line at this position or before it.
    AwaitLine(Position, oneshot::Sender<()>),
}

pub struct Channel {
    shared: Arc<Shared>,
    place: Place,
    address: Address<Notice>,
    holding: Holding,
    bursts: Bursts,
    line: Line,
    /// By child id, with the number of crashes.
    turns: HashMap<String, (Turn, u32)>,
    /// What was read back from the store, and may be in the mailbox as well.
    reread: Vec<Receipt>,
    /// In a cluster, the latest that were heard. Each node hands over its own copy.
    heard: VecDeque<Receipt>,
    backlog: Backlog,
    heard_lately: bool,
    is_restart: bool,
    is_reread_due: bool,
    reread_at: UnixMs,
}

impl Worker for Channel {
    type Message = Notice;

    async fn start(&mut self, cx: &mut Context) -> Step {
        if !self.shared.channels.lists(self.place.channel, &self.address) {
            cx.finish();
            return Ok(());
        }
        self.set_timer(cx);
        self.adopt(cx).await?;
        // A crash may have come between reserving them and telling of them.
        self.tell_holders(self.backlog.bots_away());
        if self.is_restart || cluster::rereader(&self.shared, &self.place).is_none() {
            self.reread(cx).await?;
        }
        Ok(())
    }

    async fn handle(&mut self, cx: &mut Context, notice: Notice) -> Step {
        match notice {
            Notice::Undecided(inbound)
                if self.reread.contains(&inbound.receipt) || self.heard.contains(&inbound.receipt) => {}
            Notice::Undecided(inbound) => self.hear(cx, *inbound).await?,
            Notice::Deleted(messages) => {
                for inbound in self.bursts.remove(&messages) {
                    set_aside(&self.shared, inbound, Verdict::silent(Reason::Deleted)).await?;
                }
            }
            // Boxed, so that its state is no part of every message's.
            Notice::Traced(repost, trace) => Box::pin(self.settle_repost(cx, repost, trace)).await?,
            Notice::Reread if self.shared.cluster().is_none() => self.reread(cx).await?,
            Notice::Reread => {
                self.adopt(cx).await?;
                self.is_reread_due = true;
                self.reread_if_due(cx).await?;
            }
            Notice::Adopt => self.adopt(cx).await?,
            Notice::AwaitLine(position, done) => {
                self.adopt(cx).await?;
                cx.spawn(self.line.clone().tell_when_past(position, done));
            }
            Notice::Summons(..) if self.shared.is_closing() => {}
            Notice::Summons(summons, done) => {
                self.heard_lately = true;
                self.count_backlog(cx).await?;
                let (verdict, turns) = Box::pin(summons::reserve(&self.shared, *summons, &self.backlog)).await?;
                let _ = done.send(verdict);
                self.dispatch(cx, turns).await?;
            }
        }
        Ok(())
    }

    async fn tick(&mut self, cx: &mut Context) -> Step {
        let is_idle = !std::mem::take(&mut self.heard_lately) && self.turns.is_empty() && !self.is_waiting();
        if is_idle && self.shared.channels.retire(self.place.channel) {
            cx.finish();
            return Ok(());
        }
        Box::pin(self.release(cx)).await?;
        for parts in self.bursts.take_due(now()) {
            self.decide(cx, parts).await?;
        }
        self.set_timer(cx);
        Box::pin(self.reread_if_due(cx)).await
    }

    async fn child_ended(&mut self, cx: &mut Context, id: String, exit: Exit) -> Step {
        let Some((turn, crashes)) = self.turns.remove(&id) else { return Ok(()) };
        if exit == Exit::Normal || !cluster::runs_turns_of(&self.shared, &turn.key.bot) {
            return Ok(());
        }
        // A turn gives up by itself before this, unless the store is what fails. Then the channel backs off.
        if crashes >= MOST_CRASHES {
            return Err(Failure::new(exit.cause()));
        }
        let _ = self.shared.channels.tell(turn.reply_place, Notice::Reread);
        self.start_turn(cx, turn, crashes + 1).await
    }
}

impl Channel {
    pub fn new(shared: Arc<Shared>, place: Place, address: Address<Notice>, is_restart: bool) -> Self {
        let (holding, bursts, turns, reread, heard, backlog, heard_lately, is_reread_due, reread_at) =
            Default::default();
        let line = Line::new(shared.cluster().is_some());
        Self {
            shared,
            place,
            address,
            holding,
            bursts,
            line,
            turns,
            reread,
            heard,
            backlog,
            heard_lately,
            is_restart,
            is_reread_due,
            reread_at,
        }
    }

    fn is_waiting(&self) -> bool {
        !self.holding.is_empty() || self.bursts.next_due().is_some()
    }

    /// A cluster may ask many times a second, and each reading counts as an attempt at the oldest message. One that only
    /// waits for its chunks or its repost must not come to be taken for the cause of crashes.
    async fn reread_if_due(&mut self, cx: &mut Context) -> Step {
        let is_too_soon = self.is_waiting() && now() - self.reread_at < REREAD_WAITING_AFTER_MS;
        if self.is_reread_due && !is_too_soon && !self.shared.is_closing() { self.reread(cx).await } else { Ok(()) }
    }

    async fn reread(&mut self, cx: &mut Context) -> Step {
        (self.is_reread_due, self.reread_at) = (false, now());
        let waiting = self.shared.store.inbox(self.shared.epoch(), self.place.channel).await?;
        self.reread = waiting.iter().map(|inbound| inbound.receipt).collect();
        let mut recordings = 0;
        for inbound in waiting {
            // Each may take long, and a row of them would make this one handler look hung.
            recordings += usize::from(inbound.message.medium == Medium::Recorded);
            if recordings > 1 {
                self.reread.retain(|receipt| *receipt != inbound.receipt);
                let _ = self.address.try_send(Notice::Undecided(Box::new(inbound)));
            } else if inbound.attempts > MOST_ATTEMPTS {
                set_aside(&self.shared, inbound, Verdict::silent(Reason::Crashed)).await?;
            } else {
                self.hear(cx, inbound).await?;
            }
        }
        Ok(())
    }

    async fn hear(&mut self, cx: &mut Context, inbound: Inbound) -> Step {
        self.heard_lately = true;
        if self.shared.cluster().is_some() {
            self.heard.truncate(RECEIPTS_KEPT - 1);
            self.heard.push_front(inbound.receipt);
        }
        self.await_roll_call(&inbound).await;
        let (generation, message) = (self.shared.generation(), &inbound.message);
        let awaits_repost =
            may_be_reposted(message, &generation.fleet.reposts) && generation.stop_targets(message).is_none();
        if awaits_repost || Service::of(message).is_some() || self.holding.has(message.id) {
            return Box::pin(self.hold(cx, inbound, generation.fleet.reposts.wait)).await;
        }
        self.consider(cx, inbound).await
    }

    async fn hold(&mut self, cx: &mut Context, inbound: Inbound, wait: Duration) -> Step {
        let (id, is_new) = (inbound.message.id, !self.holding.has(inbound.message.id));
        if is_new && self.holding.is_full() {
            return Ok(set_aside(&self.shared, inbound, Verdict::silent(Reason::Overloaded)).await?);
        } else if is_new && Service::of(&inbound.message).is_some() {
            let (shared, address, repost) = (self.shared.clone(), self.address.clone(), inbound.clone());
            cx.spawn(async move {
                let mut notice = Notice::Traced(id, reposts::trace(&shared, &repost).await.map(Box::new));
                // The channel waits for it, so it must not be shed.
                while let Err(Undelivered(returned)) = address.send(notice, RETIRE_AFTER).await {
                    notice = returned;
                }
            });
        } else if is_new {
            // After a restart, only the inbox knows of it.
            self.shared.arrivals.originals.lock().note(&inbound.message, now());
        }
        self.holding.add(inbound, now(), wait.as_millis().try_into().unwrap_or(i64::MAX));
        self.release(cx).await
    }

    async fn settle_repost(&mut self, cx: &mut Context, id: MessageId, trace: Option<Box<Trace>>) -> Step {
        if let Some(repost) = self.holding.untraced(id) {
            let settled = reposts::settle(&self.shared, repost, trace.map(|trace| *trace)).await?;
            self.holding.settle(id, settled);
        }
        self.release(cx).await
    }

    async fn release(&mut self, cx: &mut Context) -> Step {
        while let Some(inbound) = self.holding.take_due(now()) {
            let may_take_long = inbound.message.medium == Medium::Recorded;
            self.consider(cx, inbound).await?;
            if may_take_long {
                break;
            }
        }
        self.set_timer(cx);
        Ok(())
    }

    async fn consider(&mut self, cx: &mut Context, mut inbound: Inbound) -> Step {
        if inbound.message.medium == Medium::Recorded
            && let Err(verdict) = Box::pin(voice_messages::transcribe(&self.shared, &mut inbound)).await
        {
            return Ok(set_aside(&self.shared, inbound, verdict).await?);
        }
        if inbound.message.author.is_human() || inbound.handoff.is_some() {
            return self.decide(cx, vec![inbound]).await;
        }
        let settle = self.shared.generation().fleet.settings_at(&self.place).settle;
        self.bursts.add(inbound, now(), settle.as_millis().try_into().unwrap_or(i64::MAX));
        self.set_timer(cx);
        Ok(())
    }

    /// No gateway brings a completion record again, nor a message to a bot that saw it before a restart. So a bot
    /// that is about to connect must not be passed over.
    async fn await_roll_call(&self, inbound: &Inbound) {
        let is_owed = |bot: &Bot| inbound.handoff.is_some() || inbound.seen_by.contains(bot.key());
        let is_known = |bot: &Bot| bot.user().is_some() && (self.place.is_dm() || bot.seat.can_see(&self.place));
        let is_unsure = |bot: &&Bot| {
            !bot.seat.link.is_connected() && !is_known(bot) && is_owed(bot) && serves(&bot.spec, &self.place)
        };
        let awaited =
            |now: &Generation| now.bots.iter().filter(is_unsure).filter_map(|bot| bot.seat.awaited_until()).min();
        let _ = tokio::time::timeout(LONGEST_ROLL_CALL, self.shared.await_seats(awaited)).await;
    }

    async fn decide(&mut self, cx: &mut Context, parts: Vec<Inbound>) -> Step {
        if !self.shared.is_closing() {
            self.count_backlog(cx).await?;
            let turns = decide(&self.shared, parts, &self.backlog).await?;
            self.dispatch(cx, turns).await?;
        }
        Ok(())
    }

    fn set_timer(&self, cx: &mut Context) {
        let until = |due: i64| Duration::from_millis(due.saturating_sub(now()).max(0).unsigned_abs());
        let due = self.bursts.next_due().into_iter().chain(self.holding.next_due()).min();
        cx.set_timer(due.map_or(RETIRE_AFTER, until));
    }
}
