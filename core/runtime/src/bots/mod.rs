//! The `bots` supervisor, which keeps its children in step with the file, with `out` and with a node's leases.

mod arrivals;
mod backfill;
mod bot;
mod hearing;
mod intake;
pub mod reposts;
mod seat;

use std::{collections::HashMap, sync::Arc, time::Duration};

pub use arrivals::Arrivals;
use futures::future::join_all;
use greenroom_domain::{BotKey, UserId, spec::Presence};
use greenroom_supervise::{ChildSpec, Context, Exit, Step, Worker};
pub use intake::{Intake, admit};
pub use seat::Seat;
use tokio::{sync::oneshot, time::timeout};

use crate::shared::Shared;

pub const MAILBOX: usize = 16;
pub const CONFIRM_WITHIN: Duration = Duration::from_secs(20);

pub enum Notice {
    Reloaded,
    /// The holds or the leases have changed, or this bot is to be restarted. Answered once it is done.
    Command(Option<BotKey>, oneshot::Sender<()>),
}

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let (address, shared) = (shared.bots.clone(), shared.clone());
    ChildSpec::new("bots", "bots", address, move || Bots { shared: shared.clone(), seated: HashMap::new() })
}

/// Brings the bots into line, and restarts the one that is given. Returns whether that was confirmed.
pub async fn command(shared: &Shared, restart: Option<BotKey>) -> bool {
    let (done, confirmed) = oneshot::channel();
    let _ = shared.bots.send(Notice::Command(restart, done), CONFIRM_WITHIN).await;
    matches!(timeout(CONFIRM_WITHIN, confirmed).await, Ok(Ok(())))
}

/// Drops what the gateways remember of a person, so that they do not store it again once the store has forgotten it.
pub fn forget(shared: &Shared, person: UserId) {
    shared.arrivals.originals.lock().forget(person);
    for bot in shared.generation().bots.iter() {
        bot.seat.hearing.forget(person);
        bot.seat.link.forget(person);
    }
}

struct Bots {
    shared: Arc<Shared>,
    seated: HashMap<BotKey, Arc<Seat>>,
}

impl Worker for Bots {
    type Message = Notice;

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.shared.forward_reloads(cx, self.shared.bots.clone(), || Notice::Reloaded);
        self.handle(cx, Notice::Reloaded).await
    }

    async fn handle(&mut self, cx: &mut Context, notice: Notice) -> Step {
        match notice {
            Notice::Reloaded => self.reconcile(cx, |_, seat| seat.is_parked()).await,
            Notice::Command(bot, done) => {
                self.reconcile(cx, |key, _| bot.as_ref() == Some(key)).await?;
                let _ = done.send(());
                Ok(())
            }
        }
    }

    async fn child_ended(&mut self, _: &mut Context, bot: String, exit: Exit) -> Step {
        tracing::error!(bot, cause = exit.cause(), "parked until the next reload");
        if let Some(seat) = self.seated.get(bot.as_str()) {
            *seat.parked.lock() = Some(exit.cause().into());
        }
        self.shared.connections.send_replace(());
        self.shared.voice_states.send_replace(());
        self.shared.rechecks.send_replace(());
        Ok(())
    }
}

impl Bots {
    /// Logs out the bots that are gone, out, or have a new login. Starts those that are new, or that are to `restart`.
    async fn reconcile(&mut self, cx: &mut Context, restart: impl Fn(&BotKey, &Seat) -> bool + Send) -> Step {
        let (generation, is_out) = (self.shared.generation(), self.shared.holds.borrow().out);
        let is_gone = |key: &BotKey, seat: &mut Arc<Seat>| {
            is_out || generation.bot(key).is_none_or(|bot| !Arc::ptr_eq(&bot.seat, seat))
        };
        let gone: Vec<_> = self.seated.extract_if(is_gone).collect();
        join_all(gone.iter().map(|(_, seat)| seat.link.log_out())).await;
        let runs = |key: &BotKey| generation.bot(key).is_some_and(|bot| self.shared.runs(bot));
        let moved: Vec<_> = self.seated.extract_if(|key, _| !runs(key)).collect();
        join_all(moved.iter().map(|(_, seat)| self.hand_over(seat))).await;
        for (key, _) in gone.iter().chain(&moved) {
            cx.stop_child(key.as_str()).await;
        }
        for bot in generation.bots.iter().filter(|bot| !is_out && self.shared.runs(bot)) {
            let text = bot.spec.presence.text.as_deref().map(|text| generation.redactor.mask(text));
            bot.seat.link.set_presence(Presence { text, ..bot.spec.presence });
            let is_new = self.seated.insert(bot.key().clone(), bot.seat.clone()).is_none();
            if is_new || restart(bot.key(), &bot.seat) {
                *bot.seat.parked.lock() = None;
                cx.start_child(bot::spec(&self.shared, bot.key(), &bot.seat).retry(!is_new)).await?;
            } else {
                bot.seat.tend_voice();
            }
        }
        self.shared.connections.send_replace(());
        Ok(())
    }

    /// Leaves the session for the bot's next node to resume.
    async fn hand_over(&self, seat: &Seat) {
        let in_calls = seat.link.servers().into_iter().filter(|server| seat.link.voice_ticket(*server).is_some());
        in_calls.for_each(|server| seat.link.leave_voice(server));
        if self.shared.cluster().is_some_and(|cluster| cluster.node.has_lease()) {
            seat.suspend(&self.shared).await;
        }
    }
}
