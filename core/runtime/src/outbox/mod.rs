//! The `outbox` actor, through which all that a bot sends goes. Each order runs as a task of its own, so a slow
//! reaction or channel holds up no other.

mod delivery;
mod indicator;
pub mod notice;
mod tap;

use std::{sync::Arc, time::Duration};

pub use delivery::{Delivery, Draft, DraftState};
use greenroom_domain::{
    BotKey, ChannelId, MessageId, Outcome, Reason, TextReply,
    ports::{StoreResult, Tap},
};
use greenroom_supervise::{ChildSpec, Context, Step, Worker};
pub use indicator::{Indicator, LastReactions, Phase};
use tokio::sync::oneshot;

use crate::{bots::Seat, shared::Shared};

pub const MAILBOX: usize = 1024;
const MOST_ORDERS: usize = 8192;
const MOST_SUBMISSIONS: usize = 8;
const ROOM_WITHIN: Duration = Duration::from_secs(10);

/// An order is dropped when whoever gave it stops waiting for the result.
pub enum Order {
    Reply(Arc<Delivery>, oneshot::Sender<StoreResult<Result<(), Outcome>>>),
    Indicate(Arc<Indicator>, oneshot::Sender<()>),
    Alert(ChannelId, TextReply),
    React(ChannelId, MessageId, String),
    Tap(BotKey, Box<Tap>),
}

pub fn spec(shared: &Arc<Shared>, bot: &BotKey, seat: &Arc<Seat>) -> ChildSpec {
    let outbox = Outbox { shared: shared.clone(), seat: seat.clone() };
    ChildSpec::new("outbox", bot.as_str(), seat.outbox.clone(), move || outbox.clone())
}

/// Gives the order again if the outbox crashes or the bot gets a new login. An order picks up where it left off.
pub async fn submit<T>(
    shared: &Shared,
    bot: &BotKey,
    order: impl Fn(oneshot::Sender<T>) -> Order,
) -> Result<T, Outcome> {
    let mut generations = shared.generations.subscribe();
    for _ in 0..MOST_SUBMISSIONS {
        let seat = shared.generation().bot(bot).ok_or(Outcome::Silent(Reason::AccessRevoked))?.seat.clone();
        let (done, result) = oneshot::channel();
        if seat.is_parked() || seat.outbox.send(order(done), ROOM_WITHIN).await.is_err() {
            break;
        }
        tokio::select! {
            result = result => if let Ok(result) = result { return Ok(result) },
            _ = generations.wait_for(|now| now.bot(bot).is_none_or(|bot| !Arc::ptr_eq(&bot.seat, &seat))) => {}
        }
    }
    Err(Outcome::failed(Reason::SendFailed, "its outbox is down or overloaded"))
}

#[derive(Clone)]
struct Outbox {
    shared: Arc<Shared>,
    seat: Arc<Seat>,
}

impl Worker for Outbox {
    type Message = Order;

    async fn handle(&mut self, cx: &mut Context, order: Order) -> Step {
        let Self { shared, seat } = self.clone();
        match order {
            _ if cx.running_tasks() >= MOST_ORDERS => {}
            Order::Reply(delivery, done) => {
                cx.spawn(while_wanted(done, async move { delivery.run(&shared, &seat).await }))
            }
            Order::Indicate(indicator, done) => {
                cx.spawn(while_wanted(done, async move { indicator.run(&shared, &seat).await }));
            }
            Order::Alert(channel, text) => cx.spawn(async move { notice::alert(&shared, &seat, channel, text).await }),
            Order::Tap(bot, tap) => cx.spawn(async move { tap::take(&shared, &seat, &bot, &tap).await }),
            Order::React(channel, message, emoji) => {
                cx.spawn(async move { drop(seat.link.react(channel, message, &emoji).await) })
            }
        }
        Ok(())
    }
}

async fn while_wanted<T>(mut done: oneshot::Sender<T>, work: impl Future<Output = T>) {
    tokio::select! {
        biased;
        () = done.closed() => {}
        result = work => drop(done.send(result)),
    }
}
