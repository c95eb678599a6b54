//! The `bots` supervisor, which keeps its children in step with the file, and each `bot` under it.

mod arrivals;
mod intake;

use std::{collections::HashMap, sync::Arc};

pub use arrivals::Arrivals;
use futures::future::join_all;
use greenroom_domain::BotKey;
use greenroom_supervise::{Address, ChildSpec, Context, Exit, Failure, GiveUp, Intensity, Step, Strategy, Worker};

use self::intake::Intake;
use crate::{generation::Seat, outbox, shared::Shared};

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let (shared, address) = (shared.clone(), Address::new(1));
    ChildSpec::new("bots", "bots", address.clone(), move || Bots {
        shared: shared.clone(),
        address: address.clone(),
        seated: HashMap::new(),
    })
}

struct Bots {
    shared: Arc<Shared>,
    address: Address<()>,
    seated: HashMap<BotKey, Arc<Seat>>,
}

impl Worker for Bots {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.shared.forward_reloads(cx, self.address.clone(), || ());
        self.handle(cx, ()).await
    }

    /// Stops the bots that are gone or have a new login, and starts those that are new or parked.
    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        let generation = self.shared.generation();
        let is_gone =
            |key: &BotKey, seat: &mut Arc<Seat>| generation.bot(key).is_none_or(|bot| !Arc::ptr_eq(&bot.seat, seat));
        let gone: Vec<_> = self.seated.extract_if(is_gone).collect();
        join_all(gone.iter().map(|(_, seat)| seat.link.log_out())).await;
        for (key, _) in &gone {
            cx.stop_child(key.as_str()).await;
        }
        for bot in &generation.bots {
            let was_parked = bot.seat.parked.lock().take().is_some();
            if self.seated.insert(bot.key().clone(), bot.seat.clone()).is_none() || was_parked {
                let worker = Bot { shared: self.shared.clone(), key: bot.key().clone(), seat: bot.seat.clone() };
                let intensity = worker.intensity();
                let spec = ChildSpec::unaddressed("bot", bot.key().as_str(), move || worker.clone());
                let spec = spec.strategy(Strategy::RestForOne).intensity(intensity).give_up(GiveUp::Park);
                cx.start_child(spec.retry(was_parked)).await?;
            }
        }
        Ok(())
    }

    async fn child_ended(&mut self, _: &mut Context, bot: String, exit: Exit) -> Step {
        tracing::error!(bot, cause = exit.cause(), "parked until the next reload");
        if let Some(seat) = self.seated.get(bot.as_str()) {
            *seat.parked.lock() = Some(exit.cause().into());
        }
        self.shared.connections.send_replace(());
        self.shared.rechecks.send_replace(());
        Ok(())
    }
}

#[derive(Clone)]
struct Bot {
    shared: Arc<Shared>,
    key: BotKey,
    seat: Arc<Seat>,
}

impl Bot {
    /// Read at each failure, so that a change to `restart` needs no reconnect.
    fn intensity(&self) -> impl Fn() -> Intensity + Send + Sync + use<> {
        let (shared, key) = (self.shared.clone(), self.key.clone());
        move || {
            let settings = shared.generation().bot(&key).map(|bot| bot.spec.restart).unwrap_or_default();
            Intensity { max: Some(settings.max), within: settings.within }
        }
    }
}

impl Worker for Bot {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let bot = self.clone();
        let gateway = ChildSpec::task("gateway", self.key.as_str(), move || {
            let Bot { shared, key, seat } = bot.clone();
            async move { Err(Failure::fatal(seat.link.listen(&Intake { shared, bot: key }).await)) }
        });
        for child in [outbox::spec(&self.shared, &self.key, &self.seat).id("outbox"), gateway.id("gateway")] {
            cx.start_child(child.intensity(self.intensity()).give_up(GiveUp::EscalateAsFatal)).await?;
        }
        Ok(())
    }
}
