//! The `agent_pool` actor: it starts an `agent` for each child, and retires those that are no longer wanted.

use std::sync::Arc;

use futures::StreamExt;
use greenroom_domain::BotKey;
use greenroom_supervise::{ChildSpec, Context, Failure, Restart, Step, Worker};
use greenroom_turn::{Peer, at_work_here};
use parking_lot::Mutex;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

use crate::{
    Agents,
    agent::{Order, tend},
    pool::Tenancy,
    wire::Wire,
};

pub struct Supervisor(pub Arc<Agents>);

/// A child that has just been started.
pub struct Hire {
    pub bot: BotKey,
    pub wire: Wire,
    pub orders: mpsc::Receiver<Order>,
    pub tenancy: Tenancy,
}

impl Worker for Supervisor {
    type Message = Hire;

    async fn start(&mut self, cx: &mut Context) -> Step {
        cx.spawn(keep_retiring(self.0.clone()));
        Ok(())
    }

    /// The child is temporary, since the next turn starts another.
    async fn handle(&mut self, cx: &mut Context, hire: Hire) -> Step {
        let (name, id, hire) = (hire.bot.to_string(), hire.tenancy.number(), Mutex::new(Some(hire)));
        let spec = ChildSpec::task("agent", name, move || {
            let hire = hire.lock().take();
            async move {
                let Some(Hire { wire, orders, tenancy: _tenancy, .. }) = hire else { return Ok(()) };
                tend(wire, orders).await.map_err(Failure::new)
            }
        });
        cx.start_child(spec.id(id).restart(Restart::Temporary)).await
    }
}

async fn keep_retiring(agents: Arc<Agents>) {
    let (mut reloads, mut berths) = (agents.backstage.changes(), agents.pool.subscribe());
    let backstage = &*agents.backstage;
    loop {
        agents.unsettled.lock().retain(|turn| backstage.is(&Peer::HolderOf(turn.bot.clone())));
        let due = {
            let fleet = backstage.fleet();
            let here = backstage.node().map(|_| at_work_here(backstage, &fleet));
            let is_here = |bot: &BotKey| here.as_ref().is_none_or(|here| here.contains_key(bot));
            agents.pool.retire(&fleet, is_here, Instant::now())
        };
        tokio::select! {
            Some(()) = reloads.next() => {}
            _ = berths.changed() => {}
            () = async { sleep_until(due.unwrap_or_else(Instant::now)).await }, if due.is_some() => {}
        }
    }
}
