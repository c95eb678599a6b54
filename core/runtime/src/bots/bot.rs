//! The `bot` actor, which supervises one bot's outbox and gateway.

use std::sync::Arc;

use greenroom_domain::BotKey;
use greenroom_supervise::{ChildSpec, Context, Failure, GiveUp, Intensity, Step, Strategy, Worker};

use super::{Intake, Seat};
use crate::{outbox, shared::Shared};

pub fn spec(shared: &Arc<Shared>, key: &BotKey, seat: &Arc<Seat>) -> ChildSpec {
    let bot = Bot(Intake { shared: shared.clone(), bot: key.clone(), seat: seat.clone() });
    let intensity = bot.intensity();
    let spec = ChildSpec::unaddressed("bot", key.as_str(), move || bot.clone());
    spec.strategy(Strategy::RestForOne).intensity(intensity).give_up(GiveUp::Park)
}

#[derive(Clone)]
struct Bot(Intake);

impl Bot {
    /// Read at each failure, so that a change to `restart` needs no reconnect.
    fn intensity(&self) -> impl Fn() -> Intensity + Send + Sync + use<> {
        let Intake { shared, bot, .. } = self.0.clone();
        move || {
            let settings = shared.generation().bot(&bot).map(|bot| bot.spec.restart).unwrap_or_default();
            Intensity { max: Some(settings.max), within: settings.within }
        }
    }
}

impl Worker for Bot {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let (Intake { shared, bot, seat }, intake) = (&self.0, self.0.clone());
        let gateway = ChildSpec::task("gateway", bot.as_str(), move || listen(intake.clone()));
        for child in [outbox::spec(shared, bot, seat).id("outbox"), gateway.id("gateway")] {
            cx.start_child(child.intensity(self.intensity()).give_up(GiveUp::EscalateAsFatal)).await?;
        }
        Ok(())
    }
}

async fn listen(intake: Intake) -> Step {
    intake.seat.extend_grace();
    tokio::select! {
        refusal = intake.seat.link.listen(&intake) => Err(Failure::fatal(refusal)),
        never = intake.seat.hearing.keep_saving(&intake.shared) => never,
    }
}
