//! The faults that only a cluster can have.
//!
//! Fencing cannot stop a request that has passed its check when its node is frozen. The judge makes no allowance for
//! that. Instead each freeze comes when any such request is harmless, or when there can be none.

use greenroom_rig::*;
use greenroom_stage::Route;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{
    cast::account,
    faults::Landing,
    fleet::LEASE,
    judge::Question,
    moments::MOMENT_WITHIN,
    plan::{Break, NodeFault},
    replies::{FINISH, ONE_POST, Shape, THAW, Tag},
    run::Run,
};

impl Run {
    pub async fn trouble_node(&mut self, fault: NodeFault, bot: usize) -> Landing {
        match fault {
            NodeFault::FreezeMidReply => ("freezes in mid-reply, past the nonces", self.freeze_mid_reply(bot).await),
            NodeFault::Freeze => ("freezes at any moment", self.freeze(bot).await),
            NodeFault::CutOff(how) => self.cut_off(bot, how).await,
            NodeFault::Drain => ("drains", self.drain(bot).await),
            NodeFault::RestartDatabase(how) => {
                self.begin_a_reply(bot).await;
                let server = self.fleet.cluster().database.server.clone();
                tokio::join!(server.restart(how), self.chatter(self.messages_per_fault));
                ("database restarts", true)
            }
            NodeFault::LoseDatabase(how) => {
                self.begin_a_reply(bot).await;
                let server = self.fleet.cluster().database.server.clone();
                server.stop(how).await;
                tokio::join!(sleep(LEASE), self.chatter(self.messages_per_fault));
                server.resume().await;
                ("database outages longer than the lease", true)
            }
            NodeFault::KillClusterActor => {
                self.begin_a_reply(bot).await;
                ("kills of the cluster actor", self.fleet.process_of(bot).await.kill_actor("cluster", "cluster").await)
            }
        }
    }

    /// Three replies wait for something outside the node, so none has passed a check: one shows half, one shows
    /// nothing, and one lacks the response to its post. At the thaw another node is halfway through each, so their
    /// turns are still open, and Discord has forgotten their nonces. Only fencing stands in their way.
    async fn freeze_mid_reply(&mut self, bot: usize) -> bool {
        self.settle().await;
        self.model.close(THAW);
        self.model.close(FINISH);
        let shown = self.ask_in(self.places[0], bot, Shape::Halfway);
        self.await_chunks(shown.tag, 1).await;
        let silent = self.ask_in(self.places[1], bot, Shape::Stalled);
        self.model.streams(2).await;
        self.stage.hold_responses(account(bot), Route::CreateMessage).unwrap();
        let held = self.ask_in(self.places[2], bot, Shape::Halfway);
        self.await_chunks(held.tag, 1).await;

        let cluster = self.fleet.cluster();
        let node = cluster.holder_of(BOTS[bot].0).await;
        let (process, stage) = (cluster.node(node).process(), &self.stage);
        cluster.freeze(node);
        stage.release_responses(account(bot), Route::CreateMessage).unwrap();
        stage.forget_nonces(account(bot)).unwrap();
        let is_retried = |asked: &Question| {
            let is_later = |tag: Tag| tag.number == asked.tag.number && tag.attempt > 1;
            stage.messages(asked.place.channel).iter().any(|post| Tag::all_in(&post.text).any(is_later))
        };
        let taken_over = stage.wait_until(MOMENT_WITHIN, |_| [shown, silent, held].iter().all(is_retried)).await;
        stage.forget_nonces(account(bot)).unwrap();

        let rejoining = process.logged_after(process.log_length(), |entry| entry["message"] == "joined the cluster");
        self.model.open(THAW);
        cluster.thaw(node);
        let _ = timeout(MOMENT_WITHIN, rejoining).await;
        self.model.open(FINISH);
        taken_over.is_ok()
    }

    /// Until the freeze every reply is a single post, and its nonce outlasts the freeze.
    async fn freeze(&mut self, bot: usize) -> bool {
        self.settle().await;
        let node = self.fleet.cluster().holder_of(BOTS[bot].0).await;
        self.chatter_of(&ONE_POST, self.messages_per_fault).await;
        self.fleet.cluster().freeze(node);
        self.chatter(self.messages_per_fault).await;
        let successor = self.fleet.cluster().holder_of(BOTS[bot].0).await;
        self.fleet.cluster().thaw(node);
        successor != node
    }

    /// For as long as it takes another node to connect the bot.
    async fn cut_off(&mut self, bot: usize, how: Break) -> Landing {
        let node = self.fleet.holder_of(bot).await;
        let relay = self.fleet.cluster().nodes[node].relay.clone();
        self.begin_a_reply(bot).await;
        let (kind, sever): (_, fn(&Relay)) = match how {
            Break::Reset => ("nodes cut off by resets", Relay::cut),
            Break::Silence => ("nodes cut off by silence", Relay::black_hole),
        };
        sever(&relay);
        self.chatter(self.messages_per_fault).await;
        let successor = self.fleet.holder_of(bot).await;
        relay.mend();
        (kind, successor != node)
    }

    async fn drain(&mut self, bot: usize) -> bool {
        let node = Probe::clone(self.fleet.process_of(bot).await);
        self.begin_a_reply(bot).await;
        let ((_, drained), ()) =
            tokio::join!(node.post("/api/drain", json!({})), self.chatter(self.messages_per_fault));
        let (status, lifted) = node.post("/api/drain", json!({ "lift": true })).await;
        self.note(&format!("# Drained: {drained}. Lifted: {status} {lifted}"));
        drained["moved"].as_array().is_some_and(|moved| !moved.is_empty())
    }

    async fn begin_a_reply(&mut self, bot: usize) {
        let asked = self.ask(bot, Shape::Long).tag;
        self.await_chunks(asked, 1).await;
    }
}
