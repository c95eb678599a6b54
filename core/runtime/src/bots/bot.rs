//! The `bot` actor, which supervises one bot's outbox, gateway and voice sessions.

use std::{collections::BTreeSet, future::pending, sync::Arc};

use greenroom_domain::{BotKey, ServerId};
use greenroom_supervise::{ChildSpec, Context, Failure, GiveUp, Intensity, Step, Strategy, Worker};

use super::{Intake, Seat};
use crate::{outbox, shared::Shared};

pub fn spec(shared: &Arc<Shared>, key: &BotKey, seat: &Arc<Seat>) -> ChildSpec {
    let bot = Bot {
        intake: Intake { shared: shared.clone(), bot: key.clone(), seat: seat.clone() },
        voiced: BTreeSet::new(),
    };
    let intensity = bot.intensity();
    let spec = ChildSpec::new("bot", key.as_str(), seat.keeper.clone(), move || bot.clone());
    spec.strategy(Strategy::RestForOne).intensity(intensity).give_up(GiveUp::Park)
}

#[derive(Clone)]
struct Bot {
    intake: Intake,
    /// The servers for which it has a voice session.
    voiced: BTreeSet<ServerId>,
}

impl Bot {
    /// Read at each failure, so that a change to `restart` needs no reconnect.
    fn intensity(&self) -> impl Fn() -> Intensity + Send + Sync + use<> {
        let Intake { shared, bot, .. } = self.intake.clone();
        move || {
            let settings = shared.generation().bot(&bot).map(|bot| bot.spec.restart).unwrap_or_default();
            Intensity { max: Some(settings.max), within: settings.within }
        }
    }
}

impl Worker for Bot {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let (Intake { shared, bot, seat }, intake) = (&self.intake, self.intake.clone());
        let gateway = ChildSpec::task("gateway", bot.as_str(), move || listen(intake.clone()));
        for child in [outbox::spec(shared, bot, seat).id("outbox"), gateway.id("gateway")] {
            cx.start_child(child.intensity(self.intensity()).give_up(GiveUp::EscalateAsFatal)).await?;
        }
        self.handle(cx, ()).await
    }

    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        let Intake { shared, bot, seat } = &self.intake;
        let (generation, Some(rooms)) = (shared.generation(), shared.rooms()) else { return Ok(()) };
        let has_voice = generation.bot(bot).is_some_and(|bot| bot.spec.voice.is_some());
        let declared = generation.fleet.rooms().filter(|_| has_voice);
        let servers: BTreeSet<_> = declared.filter_map(|(room, _)| seat.link.place_of(room.id)?.server).collect();
        // While it reconnects it may know of no server, and its calls go on meanwhile.
        if !has_voice || seat.link.is_connected() {
            for gone in self.voiced.extract_if(.., |server| !servers.contains(server)).collect::<Vec<_>>() {
                cx.stop_child(&gone.to_string()).await;
            }
        }
        for server in servers {
            if self.voiced.insert(server) {
                // Trouble with a call must not park a bot that can still write.
                let session = rooms.clone().session(bot, server).id(server);
                cx.start_child(session.intensity(|| Intensity::UNLIMITED)).await?;
            }
        }
        Ok(())
    }
}

async fn listen(intake: Intake) -> Step {
    intake.seat.extend_grace();
    let lapse = async {
        match intake.shared.cluster() {
            Some(cluster) => drop(Box::pin(cluster.node.lapse()).await),
            None => pending().await,
        }
    };
    tokio::select! {
        biased;
        // The socket closes here and now, since stopping all the actors may take longer than the lease has left.
        () = lapse => {}
        refusal = intake.seat.link.listen(&intake) => return Err(Failure::fatal(refusal)),
        never = intake.seat.hearing.keep_saving(&intake.shared) => never,
    }
    pending().await
}
