//! Which node decides a channel's messages, and how turns keep to their bots and to their order across nodes.

use std::{collections::BTreeMap, time::Duration};

use futures::future::join_all;
use greenroom_conversation::serves;
use greenroom_domain::{
    BotKey, Place, Turn, TurnKey,
    ports::{Epoch, StoreResult},
};
use tokio::time::{sleep, timeout};

use super::{Cluster, Request, peers::LINE_WITHIN};
use crate::{
    generation::Bot,
    shared::Shared,
    turns::{Position, position},
};

/// A turn goes ahead with what the features know, if catching up takes longer.
const CATCH_UP_WITHIN: Duration = Duration::from_millis(500);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(20);
/// Each turn ahead has deadlines of its own. This only bounds the wait for a node that misbehaves.
const LONGEST_LINE: Duration = Duration::from_secs(15 * 60);

/// One of the nodes that have a bot there. If two decide after all, the store takes only one verdict for each bot.
pub fn decider(shared: &Shared, place: &Place) -> Option<Epoch> {
    let (view, generation) = (shared.cluster()?.node.view(), shared.generation());
    // Only the node that is in a call knows who is being spoken to.
    let is_room = generation.fleet.channel_at(place).is_some_and(|channel| channel.room().is_some());
    let is_there =
        |bot: &&Bot| (!is_room || bot.spec.voice.is_some()) && serves(&bot.spec, place) && bot.seat.link.can_see(place);
    view.elect(place.channel.0, generation.bots.iter().filter(is_there).map(Bot::key))
}

/// The node that reads this place's inbox back, unless it is this one.
pub fn rereader(shared: &Shared, place: &Place) -> Option<Epoch> {
    let lead = || Some(shared.cluster()?.node.view().lead()?.epoch);
    decider(shared, place).or_else(lead).filter(|node| *node != shared.epoch())
}

/// The lead ends the turns of a bot that has left every node's file.
pub fn runs_turns_of(shared: &Shared, bot: &BotKey) -> bool {
    let Some(Cluster { node, .. }) = shared.cluster() else { return true };
    match shared.generation().bot(bot) {
        Some(bot) => shared.runs(bot),
        None => {
            let view = node.view();
            // After an outage, the node that has the bot may be slower to come back.
            let has_waited = view.node(view.me).is_some_and(|me| me.age >= me.lease);
            node.leads() && has_waited && !view.has_place_for(bot)
        }
    }
}

struct Listed<'a>(&'a Cluster, &'a TurnKey);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.turns.send_modify(|turns| {
            if let Some(index) = turns.iter().position(|turn| turn == self.1) {
                turns.swap_remove(index);
            }
        });
    }
}

impl Cluster {
    /// Drops `work` as soon as its bot leaves this node. The turn's row stays, for the next holder.
    pub async fn while_held(
        &self,
        shared: &Shared,
        turn: &Turn,
        work: impl Future<Output = StoreResult<()>>,
    ) -> StoreResult<()> {
        self.turns.send_modify(|turns| turns.push(turn.key.clone()));
        let (_listed, bot) = (Listed(self, &turn.key), &turn.key.bot);
        let has_left_the_file = shared.generation().bot(bot).is_none();
        tokio::select! {
            biased;
            _ = self.node.lapse() => Ok(()),
            () = self.node.departure_of(bot), if !has_left_the_file => Ok(()),
            worked = work => worked,
        }
    }

    /// Waits until the turns before this one have ended or given way on the other nodes, and the features know
    /// what they did.
    pub async fn await_earlier_turns(&self, shared: &Shared, turn: &Turn) -> StoreResult<()> {
        let view = self.node.view();
        if view.others().next().is_none() {
            return Ok(());
        }
        let mut last_before: BTreeMap<Epoch, Position> = BTreeMap::new();
        let catch_up = || async { timeout(CATCH_UP_WITHIN, self.catch_up(shared)).await.unwrap_or(Ok(())) };
        let (open, ()) = tokio::try_join!(shared.store.open_turns(turn.key.channel), catch_up())?;
        for earlier in open {
            let holder = view.holder(&earlier.key.bot).filter(|holder| holder.epoch != view.me);
            if let Some(holder) = holder.filter(|_| position(&earlier) < position(turn)) {
                last_before.insert(holder.epoch, position(&earlier));
            }
        }
        if last_before.is_empty() {
            return Ok(());
        }
        let waits = last_before.into_iter().map(|(node, position)| async move {
            let request = Request::AwaitLine(turn.trigger.place, position);
            let has_passed = async || self.node.call(node, &request, LINE_WITHIN * 2).await == Ok(true);
            while !has_passed().await && self.node.view().is_responsive(node) {
                sleep(ASK_AGAIN_AFTER).await;
            }
        });
        let _ = timeout(LONGEST_LINE, join_all(waits)).await;
        catch_up().await
    }
}
