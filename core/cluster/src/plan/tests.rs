use std::{sync::Arc, time::Duration};

use greenroom_domain::{
    NodeCard, NodeReport, Offer,
    ports::{Enrolled, Lease},
};
use proptest::prelude::*;

use super::*;

const LEASE: Duration = Duration::from_secs(10);

fn offer(bot: &str) -> Offer {
    Offer { bot: bot.into(), login: bot.into(), group: None }
}

fn voiced(bot: &str, group: &str) -> Offer {
    Offer { group: Some(group.into()), ..offer(bot) }
}

fn numbered(bots: usize) -> Vec<Offer> {
    (0..bots).map(|n| offer(&format!("bot{n}"))).collect()
}

fn join(roll: &mut Roll, epoch: u64, offers: Vec<Offer>) {
    let card = Arc::new(NodeCard { name: epoch.to_string(), offers, ..NodeCard::default() });
    let report = Arc::new(NodeReport { generation: 1, ..NodeReport::default() });
    roll.nodes.push(Enrolled { epoch: Epoch(epoch), card, report, age: LEASE, lease: LEASE, silence: Duration::ZERO });
}

fn cluster(files: impl IntoIterator<Item = Vec<Offer>>) -> Roll {
    let mut roll = Roll::default();
    (1..).zip(files).for_each(|(epoch, offers)| join(&mut roll, epoch, offers));
    settle(&mut roll);
    roll
}

/// One node's round, as the database would take it. Returns how many bots it released and took.
fn round(roll: &mut Roll, node: usize) -> (usize, usize) {
    let (plan, Enrolled { epoch, card, .. }) = (plan(roll), roll.nodes[node].clone());
    let is_own = |bot: &BotKey| plan.get(bot).is_some_and(|placement| placement.node == epoch);
    let leases = Arc::make_mut(&mut roll.leases);
    leases.retain(|_, lease| roll.nodes.iter().any(|node| node.epoch == lease.holder));
    let released = leases.extract_if(.., |bot, lease| lease.holder == epoch && !is_own(bot)).count();
    let before = leases.len();
    for Offer { bot, login, .. } in card.offers.iter().filter(|offer| is_own(&offer.bot)) {
        if leases.values().all(|lease| lease.login != *login) {
            leases.entry(bot.clone()).or_insert(Lease { holder: epoch, login: login.clone(), node: card.name.clone() });
        }
    }
    (released, leases.len() - before)
}

/// Returns how many bots were released.
fn settle(roll: &mut Roll) -> usize {
    let mut moves = 0;
    for _ in 0..20 {
        let rounds: Vec<_> = (0..roll.nodes.len()).map(|node| round(roll, node)).collect();
        if rounds.iter().all(|round| *round == (0, 0)) {
            return moves;
        }
        moves += rounds.iter().map(|(released, _)| released).sum::<usize>();
    }
    panic!("the nodes keep moving bots");
}

fn loads(roll: &Roll) -> Vec<usize> {
    roll.nodes.iter().map(|node| roll.leases.values().filter(|lease| lease.holder == node.epoch).count()).collect()
}

fn holder(roll: &Roll, bot: &str) -> Option<u64> {
    roll.leases.get(bot).map(|lease| lease.holder.0)
}

fn drain(roll: &mut Roll, node: usize) {
    Arc::make_mut(&mut roll.nodes[node].card).is_draining = true;
}

#[test]
fn a_new_node_gets_its_share_and_nothing_else_moves() {
    let mut roll = cluster(vec![numbered(300); 3]);
    assert_eq!(loads(&roll), [100; 3]);
    join(&mut roll, 4, numbered(300));
    assert!(plan(&roll).values().all(|placement| placement.is_optional == (placement.node == Epoch(4))));
    assert_eq!((settle(&mut roll), loads(&roll)), (75, vec![75; 4]));
}

#[test]
fn only_a_dead_nodes_bots_move() {
    let mut roll = cluster(vec![numbered(30); 3]);
    roll.nodes.remove(1);
    assert_eq!((settle(&mut roll), loads(&roll)), (0, vec![15; 2]));
}

#[test]
fn nothing_is_evened_out_while_a_node_is_new_or_late() {
    let mut roll = cluster(vec![numbered(12); 2]);
    join(&mut roll, 3, numbered(12));
    roll.nodes[2].age = Duration::ZERO;
    assert_eq!(settle(&mut roll), 0);
    (roll.nodes[2].age, roll.nodes[0].silence) = (LEASE, LEASE / 2);
    assert_eq!((settle(&mut roll), loads(&roll)), (0, vec![6, 6, 0]));
}

#[test]
fn a_draining_node_keeps_only_what_no_other_can_run() {
    let mut roll = cluster([[numbered(4), vec![offer("pinned")]].concat(), numbered(4)]);
    drain(&mut roll, 0);
    assert!(plan(&roll).values().all(|placement| !placement.is_optional));
    settle(&mut roll);
    assert_eq!((loads(&roll), holder(&roll, "pinned")), (vec![1, 4], Some(1)));
    drain(&mut roll, 1);
    assert_eq!(settle(&mut roll), 0);
}

#[test]
fn a_node_that_is_still_starting_is_given_nothing() {
    let mut roll = cluster(vec![numbered(12); 2]);
    join(&mut roll, 3, numbered(12));
    roll.nodes[2].report = Arc::default();
    drain(&mut roll, 0);
    settle(&mut roll);
    assert_eq!(loads(&roll), [0, 12, 0]);
}

#[test]
fn a_draining_node_takes_its_pinned_bot_back_after_a_lapse_but_none_of_a_node_that_shuts_down() {
    let mut roll = cluster([[numbered(4), vec![offer("pinned")]].concat(), numbered(4)]);
    drain(&mut roll, 0);
    settle(&mut roll);
    roll.nodes[0].epoch = Epoch(3);
    settle(&mut roll);
    assert_eq!((loads(&roll), holder(&roll, "pinned")), (vec![1, 4], Some(3)));
    roll.nodes.remove(1);
    settle(&mut roll);
    assert_eq!(loads(&roll), [1]);
}

#[test]
fn bots_that_come_to_share_a_room_are_gathered() {
    let mut roll = cluster(vec![vec![offer("ada"), offer("bram")]; 2]);
    assert_ne!(holder(&roll, "ada"), holder(&roll, "bram"));
    Arc::make_mut(&mut roll.nodes[1].card).offers = vec![voiced("ada", "ada"), voiced("bram", "ada")];
    assert_eq!((settle(&mut roll), loads(&roll)), (1, vec![2, 0]));
}

#[test]
fn a_token_that_two_files_name_differently_is_held_once() {
    let roll = cluster([vec![offer("ada")], vec![Offer { bot: "countess".into(), ..offer("ada") }]]);
    assert_eq!(plan(&roll).keys().map(BotKey::as_str).collect::<Vec<_>>(), ["ada"]);
}

proptest! {
    #[test]
    fn nodes_with_any_files_come_to_rest_with_every_group_on_one_node(
        files in prop::collection::vec(prop::collection::btree_map(0..12u8, prop::option::weighted(0.2, 0..12u8), 0..12), 1..5),
    ) {
        let offers = |file: &BTreeMap<u8, Option<u8>>| -> Vec<Offer> {
            let group = |group: &Option<u8>| group.map(|group| group.to_string().as_str().into());
            file.iter().map(|(bot, with)| Offer { group: group(with), ..offer(&bot.to_string()) }).collect()
        };
        let mut roll = Roll::default();
        for (epoch, file) in (1..).zip(&files) {
            join(&mut roll, epoch, offers(file));
            settle(&mut roll);
        }
        let is_grouped = |bot: &u8| files.iter().flatten().any(|(it, with)| with.is_some_and(|with| it == bot || with == *bot));
        for (bot, with) in files.iter().flatten() {
            let holders = [Some(bot), with.as_ref()].map(|bot| holder(&roll, &bot?.to_string()));
            prop_assert!(holders[0].is_some() || is_grouped(bot));
            prop_assert!(holders[0].zip(holders[1]).is_none_or(|(one, other)| one == other));
        }
    }
}
