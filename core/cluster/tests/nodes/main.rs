//! Nodes at work, on simulated time and with the default lease.
#![cfg(test)]

mod wire;

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use greenroom_cluster::{Node, Tenant, View};
use greenroom_domain::{BotKey, NodeCard, NodeReport, Offer, ports::StoreResult, spec::ClusterSpec};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

use self::wire::Wire;

const BOTS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const LEASE: Duration = ClusterSpec::LEASE;

#[derive(Default)]
struct Fleet {
    busy: Mutex<BTreeSet<BotKey>>,
}

impl Tenant for Fleet {
    fn card(&self) -> NodeCard {
        let offers = BOTS.map(|bot| Offer { bot: bot.into(), login: bot.into(), group: None }).into();
        NodeCard { release: "1".into(), offers, ..NodeCard::default() }
    }
    fn report(&self) -> NodeReport {
        NodeReport { generation: 1, ..NodeReport::default() }
    }
    fn busy(&self) -> BTreeSet<BotKey> {
        self.busy.lock().clone()
    }
    async fn observe(&self, _: &View, _: bool) -> StoreResult<()> {
        Ok(())
    }
    async fn prepare(&self, _: &[BotKey]) -> StoreResult<()> {
        Ok(())
    }
    async fn seat(&self) -> StoreResult<()> {
        Ok(())
    }
    async fn unseat(&self, _: &[BotKey]) -> StoreResult<()> {
        Ok(())
    }
    async fn suspend(&self) -> StoreResult<()> {
        Ok(())
    }
    async fn resume(&self) -> StoreResult<()> {
        Ok(())
    }
    async fn catch_up(&self, _: &[&'static str]) -> StoreResult<()> {
        Ok(())
    }
    fn hear(&self, _: Value) {}
    async fn answer(&self, request: Value) -> Result<Value, String> {
        Ok(request)
    }
}

struct Member {
    node: Arc<Node>,
    wire: Arc<Wire>,
    fleet: Arc<Fleet>,
    actor: JoinHandle<()>,
}

impl Member {
    fn bots(&self) -> Vec<&'static str> {
        BOTS.into_iter().filter(|bot| self.node.runs_any(&(*bot).into())).collect()
    }

    fn cut(&self, is_cut: bool) {
        self.wire.is_cut.store(is_cut, Ordering::Relaxed);
    }
}

async fn cluster<const N: usize>() -> [Member; N] {
    let (tables, mut members) = (Arc::default(), Vec::new());
    for name in 0..N {
        let (wire, fleet) = (Wire::to(&tables), Arc::new(Fleet::default()));
        let node = Arc::new(Node::join(wire.clone(), name.to_string(), LEASE, fleet.card()).await.unwrap());
        let (running, tenant) = (node.clone(), fleet.clone());
        members.push(Member { node, wire, fleet, actor: tokio::spawn(async move { running.run(tenant).await }) });
        sleep(Duration::from_millis(300)).await;
    }
    until(&members, || members.iter().all(|member| member.bots().len() == BOTS.len() / N)).await;
    members.try_into().ok().unwrap()
}

/// Returns how long it took. No bot may run twice meanwhile.
async fn until(members: &[Member], is_done: impl Fn() -> bool) -> Duration {
    let began = Instant::now();
    while !is_done() {
        sleep(Duration::from_millis(5)).await;
        let running: Vec<_> = members.iter().flat_map(Member::bots).collect();
        assert_eq!(running.len(), BTreeSet::from_iter(&running).len(), "{running:?}");
        assert!(began.elapsed() < LEASE * 10, "{running:?}");
    }
    began.elapsed()
}

#[tokio::test(start_paused = true)]
async fn a_node_that_is_cut_off_stops_before_another_takes_over_and_comes_back_with_a_higher_fence() {
    let members = cluster::<2>().await;
    let (fence, bot) = (members[0].node.epoch(), members[0].bots()[0]);
    members[0].cut(true);
    assert!(members[0].node.confirm(&bot.into(), bot).await.is_err());
    assert_eq!((members[0].bots().len(), members[1].bots().len()), (0, 3));
    let margin = until(&members, || members[1].bots() == BOTS).await;
    assert!((LEASE / 10..LEASE * 4 / 10).contains(&margin), "{margin:?}");
    members[0].cut(false);
    until(&members, || members[0].bots().len() == 3).await;
    assert!(members[0].node.epoch() > fence);
}

#[tokio::test(start_paused = true)]
async fn a_lease_is_given_up_in_time_even_with_no_actor_running() {
    let members = cluster::<2>().await;
    members[0].actor.abort();
    timeout(LEASE * 8 / 10, members[0].node.lapse()).await.unwrap();
    until(&members, || members[1].bots() == BOTS).await;
}

#[tokio::test(start_paused = true)]
async fn no_bot_moves_over_an_outage_of_the_database_short_or_long() {
    let members = cluster::<3>().await;
    let placed = || members.iter().map(Member::bots).collect::<Vec<_>>();
    let (before, fence) = (placed(), members[0].node.epoch());
    for (outage, is_ridden_out) in [(LEASE / 2, true), (LEASE * 3, false)] {
        members.iter().for_each(|member| member.cut(true));
        sleep(outage).await;
        for member in &members {
            member.cut(false);
            sleep(LEASE / 20).await;
        }
        until(&members, || placed().concat().len() == BOTS.len()).await;
        assert_eq!((placed(), members[0].node.epoch() == fence), (before.clone(), is_ridden_out));
        sleep(LEASE).await;
        assert_eq!(placed(), before);
    }
}

#[tokio::test(start_paused = true)]
async fn a_drain_moves_idle_bots_at_once_and_cuts_a_busy_one_short_later() {
    let members = cluster::<2>().await;
    let busy = members[0].bots()[0];
    members[0].fleet.busy.lock().insert(busy.into());
    let (drained, _) = tokio::join!(members[0].node.drain(false), async {
        assert!(until(&members, || members[1].bots().len() == 5).await < LEASE / 10);
        assert!(until(&members, || members[1].bots() == BOTS).await > Duration::from_secs(9));
    });
    assert_eq!(drained.map(|drained| (drained.moved.len(), drained.kept.len())), Ok((3, 0)));
    assert_eq!(members[1].node.drain(false).await.unwrap().kept.len(), BOTS.len());
}

#[tokio::test(start_paused = true)]
async fn balance_is_worth_no_interruption() {
    let members = cluster::<2>().await;
    members[0].node.drain(false).await.unwrap();
    members[1].fleet.busy.lock().extend(BOTS.map(BotKey::from));
    members[0].node.drain(true).await.unwrap();
    sleep(LEASE * 60).await;
    assert_eq!(members[1].bots(), BOTS);
    members[1].fleet.busy.lock().clear();
    until(&members, || members[0].bots().len() == 3).await;
}

#[tokio::test(start_paused = true)]
async fn a_lock_has_one_holder_and_is_freed_by_a_drop_or_by_the_end_of_a_lease() {
    let [first, second] = cluster().await;
    let held = first.node.lock("desk").await.unwrap();
    for member in [&first, &second] {
        assert!(timeout(LEASE, member.node.lock("desk")).await.is_err());
    }
    drop(held);
    let _held = second.node.lock("desk").await.unwrap();
    second.cut(true);
    first.node.lock("desk").await.unwrap();
    assert!(!second.node.has_lease());
}

#[tokio::test(start_paused = true)]
async fn a_call_is_answered_or_else_fails_once_the_other_node_is_late() {
    let [first, second] = cluster().await;
    let call = || first.node.call::<String>(second.node.epoch(), &"hello", LEASE * 10);
    assert_eq!(call().await, Ok("hello".into()));
    second.actor.abort();
    assert_eq!(timeout(LEASE / 2, call()).await, Ok(Err("node 1 did not answer".into())));
}
