//! The store's promises, through its port. Each backend has a copy of this module.

mod forgetting;
mod orders;
mod reposts;
mod restoring;
mod retention;

use greenroom_domain::{ports::*, *};

use super::BACKEND;
use crate::{desk::*, furniture::*};

#[tokio::test]
async fn copies_and_edits_give_a_bot_one_turn() {
    let desk = Desk::on(BACKEND).await;
    let mut message = human(1, "help");
    assert_eq!(desk.hear(&message, "ada", &[]).await, []);
    assert_eq!(desk.admit(&message, "ada").await, Admission::NothingToDecide);
    let original = message.clone();
    (message.text, message.edited_at) = ("ada, help".into(), Some(1));
    assert_eq!(desk.hear(&message, "ada", &["ada"]).await.len(), 1);
    (message.text, message.edited_at) = ("Ada, help".into(), Some(2));
    assert_eq!(desk.hear(&message, "ada", &["ada"]).await, []);
    assert_eq!(desk.admit(&original, "bram").await, Admission::NothingToDecide);
    assert_eq!(desk.history(Lane::Channel).await, ["Ada, help"]);
}

#[tokio::test]
async fn deciding_a_message_does_not_swallow_an_edit_that_came_meanwhile() {
    let desk = Desk::on(BACKEND).await;
    let Admission::Undecided(first) = desk.admit(&human(1, "help"), "ada").await else { panic!() };
    desk.admit(&Message { edited_at: Some(1), ..human(1, "ada, help") }, "ada").await;
    desk.decide(&first, &[]).await;
    let waiting = desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap();
    assert_eq!(waiting[0].message.text, "ada, help");
    assert_eq!(desk.decide(&waiting[0], &["ada"]).await.turns.len(), 1);
}

#[tokio::test]
async fn a_copy_that_adds_nothing_leaves_the_waiting_entry_as_it_is() {
    let desk = Desk::on(BACKEND).await;
    let first = desk.admit(&human(1, "help"), "ada").await;
    assert_eq!(desk.admit(&human(1, "help"), "ada").await, first);
    let second = desk.admit(&human(1, "help"), "bram").await;
    assert_eq!(desk.admit(&human(1, "help"), "ada").await, second);
    let (Admission::Undecided(first), Admission::Undecided(second)) = (first, second) else { panic!() };
    assert_eq!((first.receipt.serial, second.receipt.serial), (1, 2));
    assert_eq!(second.seen_by, ["ada".into(), "bram".into()]);
}

#[tokio::test]
async fn shelves_are_browsed_in_order_whatever_the_size_of_their_records() {
    let desk = Desk::on(BACKEND).await;
    let key = |n: usize| format!("a/{n:03}\0é");
    let text = |n: usize| "x".repeat(if n % 100 == 7 { 300_000 } else { n });
    let records = (0..600).map(|n| (key(n), Some(Record::of(&text(n)).unwrap())));
    desk.store.shelve(desk.epoch, records.chain([("b/".into(), Record::of(&0).ok())]).collect()).await.unwrap();
    let page = desk.store.browse("a/".into(), Some(key(4)), 1000).await.unwrap();
    let read = page.into_iter().map(|(key, record)| (key, record.read::<String>("").unwrap()));
    assert!(read.eq((5..600).map(|n| (key(n), text(n)))));
    assert!(desk.store.shelved(key(7)).await.unwrap().unwrap().read("") == Ok(text(7)));
}

#[tokio::test]
async fn an_echo_is_ours_by_nonce_and_author_together() {
    let desk = Desk::on(BACKEND).await;
    let nonce = Nonce::derived_from("alert");
    let intent = SendIntent { nonce: nonce.clone(), author: UserId(BOT), turn: None, now: NOW };
    desk.store.begin_send(desk.epoch, intent).await.unwrap();
    let with_nonce = |message| Message { nonce: Some(nonce.as_str().into()), ..message };
    assert_eq!(desk.admit(&with_nonce(from_bot(1, "alert")), "ada").await, Admission::Ours);
    assert_eq!(desk.admit(&from_bot(1, "alert, edited"), "ada").await, Admission::Ours);
    assert!(matches!(desk.admit(&with_nonce(human(2, "forged")), "ada").await, Admission::Undecided(_)));
}

#[tokio::test]
async fn a_deletion_cancels_the_turn_and_a_late_copy_does_not_bring_it_back() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&human(1, "oops"), "ada", &["ada"]).await.remove(0);
    desk.store.delete(desk.epoch, LOBBY.channel, vec![id(1)]).await.unwrap();
    assert_eq!(desk.admit(&human(1, "oops"), "bram").await, Admission::NothingToDecide);
    assert_eq!(desk.store.cancellation(turn.key).await, Ok(Some(Reason::Deleted)));
    assert_eq!(desk.history(Lane::Channel).await, [""; 0]);
    assert_eq!(desk.history(Lane::User(UserId(HUMAN))).await, [""; 0]);
}

#[tokio::test]
async fn history_keeps_the_newest_by_id_whatever_the_order_of_arrival() {
    let desk = Desk::on(BACKEND).await;
    for n in [5, 1, 6, 3, 2, 4] {
        desk.hear(&human(n, &n.to_string()), "ada", &[]).await;
    }
    assert_eq!(desk.history(Lane::Channel).await, ["3", "4", "5", "6"]);
    assert_eq!(desk.history(Lane::User(UserId(HUMAN))).await, ["5", "6"]);
}

#[tokio::test]
async fn a_budget_is_held_before_a_turn_and_squared_after_it() {
    let mut desk = Desk::on(BACKEND).await;
    desk.allowances = vec![hundred_tokens()];
    let mut turns = Vec::new();
    for n in 1..=5 {
        turns.extend(desk.hear(&human(n, "go"), "ada", &["ada"]).await);
    }
    assert_eq!(turns.len(), 2);
    assert_eq!(desk.store.report(id(3)).await.unwrap().unwrap().bots[0].verdict.reason, Reason::OverBudget);
    desk.answer(&turns[0], 10).await;
    assert_eq!(desk.hear(&human(6, "go"), "ada", &["ada"]).await.len(), 1);
}

#[tokio::test]
async fn open_work_survives_a_restart_and_the_old_owner_is_fenced() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&human(1, "one"), "ada", &["ada"]).await.remove(0);
    desk.admit(&human(2, "two"), "ada").await;

    let Desk { store, epoch: old, site, .. } = desk;
    drop(store);
    let store = site.open().await;
    let epoch = store.take_ownership().await.unwrap();
    assert_eq!(store.claim(old, turn.key.clone(), NOW).await, Err(StoreError::Fenced));
    assert_eq!(store.busy_places().await.unwrap(), [LOBBY]);
    assert_eq!(store.open_turns(LOBBY.channel).await.unwrap(), [turn]);
    assert_eq!(store.inbox(epoch, LOBBY.channel).await.unwrap()[0].message.text, "two");
}

#[tokio::test]
async fn a_turn_that_is_run_again_must_hold_its_budget_anew() {
    let mut desk = Desk::on(BACKEND).await;
    desk.allowances = vec![hundred_tokens()];
    let turn = desk.hear(&human(1, "go"), "ada", &["ada"]).await.remove(0);
    let claim = async || desk.store.claim(desk.epoch, turn.key.clone(), NOW).await.unwrap();
    assert!(matches!([claim().await, claim().await], [Claim::Granted(_), Claim::Granted(_)]));
    assert_eq!(claim().await, Claim::OverBudget("budget.tokens_per_day".into()));
    desk.answer(&turn, 0).await;
    assert_eq!(desk.hear(&human(2, "go"), "ada", &["ada"]).await, [], "what the lost attempts held stays spent");
}

#[tokio::test]
async fn a_post_whose_response_was_lost_is_found_by_author_reply_and_order() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&human(1, "go"), "ada", &["ada"]).await.remove(0);
    let begin = async |chunk| {
        let (nonce, turn) = (Nonce::for_chunk(&turn.key, chunk), Some((turn.key.clone(), chunk)));
        desk.store.begin_send(desk.epoch, SendIntent { nonce, author: UserId(BOT), turn, now: NOW }).await.unwrap()
    };
    let replying = |to, message: Message| {
        let replied =
            Replied { id: id(to), author: message.author.person.clone(), text: String::new(), attachments: vec![] };
        Message { reply_to: Some(replied), ..message }
    };
    let is_ours = async |message| desk.admit(&message, "ada").await == Admission::Ours;
    assert!(!is_ours(replying(1, from_bot(2, "before any intent"))).await);
    begin(0).await;
    assert!(!is_ours(replying(1, human(3, "another author"))).await);
    assert!(!is_ours(replying(3, from_bot(4, "another question"))).await);
    assert!(is_ours(replying(1, from_bot(6, "first"))).await);
    assert!(!is_ours(from_bot(7, "no post is under way")).await);
    begin(1).await;
    assert!(!is_ours(from_bot(5, "older than the first chunk")).await);
    assert!(is_ours(from_bot(8, "second")).await);
    let sent = desk.store.open_turns(LOBBY.channel).await.unwrap().remove(0).sent;
    assert_eq!(sent.iter().map(|chunk| chunk.id).collect::<Vec<_>>(), [id(6), id(8)]);
}

fn hundred_tokens() -> Allowance {
    Allowance {
        key: "budget.tokens_per_day".into(),
        account: "2027-01-15".into(),
        unit: Unit::Tokens,
        limit: 100,
        hold: 40,
    }
}
