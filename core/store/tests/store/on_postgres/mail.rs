//! How nodes hear of each other's letters and writes.

use futures::FutureExt;

use super::*;

#[tokio::test]
async fn letters_of_any_size_come_in_order_and_only_to_their_readers() {
    let (database, north, south) = two_nodes().await;
    let east = join(database.url(), "east").await;
    let letters = ["".into(), "twice".into(), "twice".into(), "é🎭 %41\0".repeat(100_000), "é \0%00".to_owned()];
    for letter in &letters {
        north.commons.send(north.epoch, Some(south.epoch), letter.clone()).await.unwrap();
    }
    north.commons.send(north.epoch, None, "all".into()).await.unwrap();
    south.commons.send(south.epoch, Some(north.epoch), "answer".into()).await.unwrap();

    let from = |node: &Node, text: &str| Mail::Letter { from: node.epoch, text: text.into() };
    for letter in letters.iter().map(String::as_str).chain(["all"]) {
        assert!(next_mail(&south.commons).await == from(&north, letter), "{letter:.20}");
    }
    assert_eq!(next_mail(&east.commons).await, from(&north, "all"));
    assert_eq!(next_mail(&north.commons).await, from(&south, "answer"));
}

#[tokio::test]
async fn a_commit_that_began_earlier_and_ended_later_is_not_missed() {
    let (database, north, south) = two_nodes().await;
    close_gate(&database, "slow").await;
    let overtake = async {
        until_waiting_for(&database, "PgSleep").await;
        north.shelve("a/quick", "").await.unwrap();
        south.shelve("a/own", "").await.unwrap();
        assert_eq!(next_mail(&south.commons).await, Mail::Shelves);
        assert_eq!(south.changes().await.keys, ["a/quick"]);
        open_gate(&database).await;
    };
    tokio::join!(north.shelve("a/slow", ""), overtake).0.unwrap();
    north.store.shelve(north.epoch, vec![("a/own".into(), None)]).await.unwrap();
    assert_eq!(south.changes().await.keys, ["a/own", "a/slow"]);
    assert_eq!(south.changes().await, ShelfChanges::default());

    // As when the server has crashed, and gives out a transaction id again.
    database.sql("insert into shelf_changes (xid, epoch, keys) values ('3', 0, '{a/again}')").await;
    assert_eq!(south.changes().await.keys, ["a/again"]);
    assert_eq!(south.changes().await, ShelfChanges::default());
}

#[tokio::test]
async fn another_nodes_history_wakes_its_follower_and_nobody_else() {
    let (_, north, south) = two_nodes().await;
    // Whatever was sent before a letter has been heard once that has.
    let is_woken = async || {
        north.commons.send(north.epoch, None, String::new()).await.unwrap();
        next_mail(&south.commons).await;
        south.store.await_history_news().now_or_never().is_some()
    };
    is_woken().await;
    north.admit(&human(1, "unfollowed"), "ada").await;
    assert!(!is_woken().await);
    south.store.follow_history(south.epoch, true).await.unwrap();
    north.admit(&human(2, "followed"), "ada").await;
    assert!(is_woken().await);
    assert_eq!(Vec::from_iter(south.store.history_news(9).await.unwrap().iter().map(|news| news.id)), [id(2)]);
}
