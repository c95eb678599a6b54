//! Gets each of a channel's turns started, here or on the node that holds its bot.

use greenroom_domain::{BotKey, Turn};
use greenroom_supervise::{Context, Step};

use super::Channel;
use crate::{
    cluster::{self, Signal},
    turns,
};

impl Channel {
    /// Starts the stored turns that are this process's to run.
    pub(super) async fn adopt(&mut self, cx: &mut Context) -> Step {
        let open = self.shared.store.open_turns(self.place.channel).await?.into_iter();
        let (own, away): (Vec<_>, Vec<_>) = open.partition(|turn| cluster::runs_turns_of(&self.shared, &turn.key.bot));
        self.backlog.recount(&away);
        for turn in own {
            if !self.turns.contains_key(&child_id(&turn)) && !self.shared.is_closing() {
                self.heard_lately = true;
                self.start_turn(cx, turn, 0).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn count_backlog(&mut self, cx: &mut Context) -> Step {
        if self.backlog.is_in_doubt() {
            Box::pin(self.adopt(cx)).await?;
        }
        self.backlog.here = self.turns.len();
        Ok(())
    }

    /// Starts each new turn, or tells of it. All nodes are told, since its bot may be moving.
    pub(super) async fn dispatch(&mut self, cx: &mut Context, turns: Vec<Turn>) -> Step {
        let mut bots = Vec::new();
        for turn in turns {
            if cluster::runs_turns_of(&self.shared, &turn.key.bot) {
                self.start_turn(cx, turn, 0).await?;
            } else {
                self.backlog.send_away(&turn);
                bots.push(turn.key.bot);
            }
        }
        self.tell_holders(bots);
        Ok(())
    }

    pub(super) fn tell_holders(&self, bots: Vec<BotKey>) {
        if !bots.is_empty() {
            self.shared.broadcast(|| Signal::Turns { place: self.place, bots });
        }
    }

    pub(super) async fn start_turn(&mut self, cx: &mut Context, turn: Turn, crashes: u32) -> Step {
        let id = child_id(&turn);
        self.turns.insert(id.clone(), (turn.clone(), crashes));
        cx.start_child(turns::spec(&self.shared, turn, crashes, &self.line).id(id).retry(crashes > 0)).await
    }
}

fn child_id(turn: &Turn) -> String {
    format!("{}/{}", turn.key.cause, turn.key.bot)
}
