//! Epochs, bots and locks.

use greenroom_domain::spec::Retention;

use super::*;

const FENCED: StoreResult<()> = Err(StoreError::Fenced);

#[tokio::test]
async fn nothing_is_done_under_a_lease_that_has_ended() {
    let (database, north, south) = two_nodes().await;
    let (store, epoch) = (&north.commons, north.epoch);
    north.take(&["ada"]).await;
    assert_eq!([store.renew(epoch).await, store.confirm(epoch, "ada".into()).await], [Ok(()), Ok(())]);
    lapse(&database, &north).await;
    let calls = [
        store.renew(epoch).await,
        north.shelve("a/key", "late").await,
        store.delete(epoch, LOBBY.channel, vec![]).await,
        store.confirm(epoch, "ada".into()).await,
        store.publish(epoch, Some(card("north")), None).await,
        store.take(epoch, vec![]).await.map(drop),
        store.release(epoch, vec![]).await,
        store.try_lock(epoch, "lock".into()).await.map(drop),
        store.unlock(epoch, "lock".into()).await,
        store.send(epoch, None, "letter".into()).await,
        store.shelf_changes(epoch).await.map(drop),
        store.restore(epoch, file_of(memos(0, "")), true, NOW).await.map(drop),
        store.renew(epoch).await,
    ];
    assert_eq!(calls, [FENCED; 13]);
    assert_eq!(south.shelved("a/key").await, None);
    assert_eq!(store.leave(epoch).await, Ok(()));

    let again = store.join(card("north"), LEASE).await.unwrap();
    assert!(again.epoch > south.epoch && again.slot != south.slot);
    assert_eq!(store.confirm(again.epoch, "ada".into()).await, FENCED);
}

#[tokio::test]
async fn a_turn_is_written_only_by_the_holder_of_its_bot() {
    let (_, north, south) = two_nodes().await;
    let turn = south.hear(&human(1, "go"), "ada", &["ada"]).await.remove(0).key;
    let settlement = Settlement {
        turn: turn.clone(),
        outcome: Outcome::Silent(Reason::Expired),
        author: None,
        whole: greenroom_output::Redactor::default().reply(""),
        asks_question: false,
        said: None,
        shelved: Vec::new(),
        trail: Vec::new(),
        usage: Usage::default(),
        now: NOW,
    };
    let work = async |node: &Node| {
        let (nonce, chunk) = (Nonce::for_chunk(&turn, 0), Some((turn.clone(), 0)));
        let intent = SendIntent { nonce, author: UserId(BOT), turn: chunk, now: NOW };
        [
            node.store.claim(node.epoch, turn.clone(), NOW).await.map(drop),
            node.store.begin_send(node.epoch, intent).await.map(drop),
            node.store.record_sent(node.epoch, turn.clone(), LOBBY, vec![]).await,
            node.store.settle(node.epoch, settlement.clone()).await.map(drop),
        ]
    };
    north.take(&["ada"]).await;
    assert_eq!(work(&south).await, [FENCED; 4]);
    assert_eq!(work(&north).await, [Ok(()), Ok(()), Ok(()), Ok(())]);
    north.commons.release(north.epoch, vec!["ada".into()]).await.unwrap();
    assert_eq!(work(&north).await, [FENCED, FENCED, FENCED, Ok(())]);
}

#[tokio::test]
async fn a_bot_or_its_login_has_one_living_holder() {
    let (database, north, south) = two_nodes().await;
    let (norths, souths) = tokio::join!(north.take(&BOTS), south.take(&BOTS));
    let (holder, other) = if norths.is_empty() { (&south, &north) } else { (&north, &south) };
    assert_eq!([norths, souths].concat(), BOTS);
    assert_eq!(holder.take(&["ada"]).await, ["ada"]);
    let renamed = Offer { bot: "countess".into(), login: "ada".into(), group: None };
    assert_eq!(other.commons.take(other.epoch, vec![renamed.clone()]).await, Ok(vec![]));
    other.commons.release(other.epoch, vec!["ada".into()]).await.unwrap();
    holder.commons.release(holder.epoch, vec!["bram".into()]).await.unwrap();
    assert_eq!(Vec::from_iter(other.commons.roll().await.unwrap().leases.keys().map(BotKey::as_str)), ["ada", "cleo"]);
    assert_eq!(other.take(&BOTS).await, ["bram"]);

    lapse(&database, holder).await;
    let roll = other.commons.roll().await.unwrap();
    assert_eq!(Vec::from_iter(roll.nodes.iter().map(|node| node.epoch)), [other.epoch]);
    let lease = &roll.leases[&BotKey::from("cleo")];
    assert!(lease.holder == holder.epoch && lease.node != roll.nodes[0].card.name && !lease.node.is_empty());
    assert_eq!(other.commons.take(other.epoch, vec![renamed]).await, Ok(vec!["countess".into()]));
    assert_eq!(other.take(&BOTS).await, ["bram", "cleo"]);
}

#[tokio::test]
async fn a_write_that_passed_the_fence_commits_before_a_successor_takes_over() {
    let (database, north, south) = two_nodes().await;
    north.take(&["ada"]).await;
    close_gate(&database, "slow").await;
    let succeed = async {
        until_waiting_for(&database, "PgSleep").await;
        lapse(&database, &north).await;
        let meanwhile = async {
            until_waiting_for(&database, "advisory").await;
            assert_eq!(south.commons.renew(south.epoch).await, Ok(()));
            open_gate(&database).await;
        };
        tokio::join!(async { (south.take(&["ada"]).await, south.shelved("a/slow").await) }, meanwhile).0
    };
    let (_, (taken, read)) = tokio::join!(north.shelve("a/slow", "last words"), succeed);
    assert_eq!((taken, read), (vec!["ada".into()], Some("last words".into())));
}

#[tokio::test]
async fn a_lock_is_kept_until_it_is_given_back_or_its_lease_ends() {
    let (database, north, south) = two_nodes().await;
    let lock = async |node: &Node| node.commons.try_lock(node.epoch, "ledger".into()).await.unwrap();
    let unlock = async |node: &Node| node.commons.unlock(node.epoch, "ledger".into()).await.unwrap();
    assert_eq!([lock(&north).await, lock(&north).await, lock(&south).await], [true, true, false]);
    unlock(&south).await;
    assert!(!lock(&south).await);
    unlock(&north).await;
    assert!(lock(&south).await);
    lapse(&database, &south).await;
    assert!(lock(&north).await);

    prune(&north, Retention::default(), NOW).await;
    assert_eq!(database.sql("select name from cards").await, "north");
}

#[tokio::test]
async fn the_roll_shows_what_each_node_last_published() {
    let (_, north, south) = two_nodes().await;
    let before = north.commons.roll().await.unwrap();
    let report = NodeReport { generation: 7, parked: [("ada".into(), "é\0".into())].into(), ..NodeReport::default() };
    south.commons.publish(south.epoch, None, Some(report.clone())).await.unwrap();
    let after = north.commons.roll().await.unwrap();
    assert_eq!(Vec::from_iter(after.nodes.iter().map(|node| node.card.name.as_str())), ["north", "south"]);
    assert_eq!((&*after.nodes[1].report, after.nodes[1].lease), (&report, LEASE));
    assert!(after.nodes[1].age > before.nodes[1].age && north.slot != south.slot);
    assert!(Arc::ptr_eq(&before.nodes[1].card, &after.nodes[1].card), "what has not changed is not sent again");

    let draining = NodeCard { is_draining: true, ..card("south") };
    south.commons.publish(south.epoch, Some(draining.clone()), None).await.unwrap();
    north.commons.leave(north.epoch).await.unwrap();
    let [only] = &north.commons.roll().await.unwrap().nodes[..] else { panic!() };
    assert_eq!((&*only.card, &*only.report), (&draining, &report));
}

#[tokio::test]
async fn a_command_owns_the_store_only_while_no_node_lives() {
    let (database, north, south) = two_nodes().await;
    let command = north.site.open().await;
    let Err(StoreError::Refused(refusal)) = command.take_ownership().await else { panic!() };
    assert!(refusal.contains("north, south"), "{refusal}");
    north.commons.leave(north.epoch).await.unwrap();
    lapse(&database, &south).await;

    let owning = command.take_ownership().await.unwrap();
    assert_eq!(command.record_notice(owning, id(1)).await, Ok(()));
    assert_eq!(command.record_notice(Epoch(0), id(2)).await, FENCED);
    north.commons.join(card("north"), LEASE).await.unwrap();
    assert_eq!(command.record_notice(owning, id(2)).await, FENCED);
}
