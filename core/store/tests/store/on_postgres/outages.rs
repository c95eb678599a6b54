//! A database that goes away, and answers that never come.

use std::cell::Cell;

use greenroom_rig::Shutdown;

use super::*;

#[tokio::test]
async fn a_call_whose_answer_is_lost_takes_effect_once_and_gives_its_result() {
    let database = Database::fresh().await;
    let (relay, south) = (database.relay(), join(database.url(), "south").await);
    relay.lose_answer_to("north");
    let north = join(relay.url(), "north").await;
    assert_eq!(south.commons.roll().await.unwrap().nodes.len(), 2);

    // Run again, it would find no room.
    relay.lose_answer_to("tokens_per_day");
    assert!(north.spend(10).await);
    assert_eq!([south.spend(20).await, south.spend(20).await], [true, false]);

    relay.lose_answer_to("first");
    for letter in ["first", "second"] {
        north.commons.send(north.epoch, None, letter.into()).await.unwrap();
        assert_eq!(next_mail(&south.commons).await, Mail::Letter { from: north.epoch, text: letter.into() });
    }

    relay.lose_answer_to("COMMIT");
    assert_eq!(north.store.restore(north.epoch, file_of(memos(3, "x")), false, NOW).await, Ok(3));
    assert_eq!(south.store.memo("000002".into()).await, Ok(Some("x".into())));
    assert_eq!(relay.answers_lost(), 4);
}

#[tokio::test]
async fn a_write_that_was_given_up_in_a_black_hole_cannot_land_later() {
    let database = Database::fresh().await;
    let relay = database.relay();
    let north = join(relay.url().replace("/test_", &format!(",127.0.0.1:{}/test_", database.port())), "north").await;
    // So that each worker has its connection through the relay, and its statement ready.
    eventually(async || {
        join_all((0..8).map(|_| north.shelve("a/key", "first"))).await;
        let ready = database.sql("select count(*) from receipts where call > 1").await;
        if ready == "4" { Ok(()) } else { Err(ready) }
    })
    .await;

    relay.black_hole();
    north.shelve("a/key", "older").await.unwrap();
    let south = join(database.url(), "south").await;
    south.shelve("a/key", "newer").await.unwrap();
    relay.mend();
    let log = || std::fs::read_to_string(database.server.folder().join("log")).unwrap();
    eventually(async || log().find("the connection has been replaced").ok_or_else(String::new)).await;
    assert_eq!(south.shelved("a/key").await.unwrap(), "newer");
}

#[tokio::test]
async fn a_node_that_falls_silent_while_it_excludes_all_writers_is_passed_over() {
    let database = Database::fresh().await;
    let relay = database.relay();
    let (north, south) = (join(relay.url(), "north").await, join(database.url(), "south").await);
    let gated = "create table gate as select;
        create or replace function lock_all() returns void language plpgsql as $$ begin
            perform pg_advisory_xact_lock(lock_space(), 0);
            while exists (select from gate) loop perform pg_sleep(0.01); end loop;
        end $$";
    database.sql(gated).await;

    let (is_over, spent) = (Cell::new(false), Cell::new(0));
    let contend = async || {
        while !is_over.get() {
            assert!(north.spend(u64::MAX).await);
            spent.set(spent.get() + allowance(0).hold);
        }
    };
    let pass_over = async {
        until_waiting_for(&database, "PgSleep").await;
        relay.black_hole();
        open_gate(&database).await;
        assert_eq!(south.shelve("a/key", "").await, Ok(()));
        is_over.set(true);
        relay.mend();
    };
    tokio::join!(join_all((0..8).map(|_| contend())), pass_over);
    let limit = spent.get() + allowance(0).hold;
    assert_eq!([south.spend(limit).await, south.spend(limit).await], [true, false]);
}

#[tokio::test]
async fn calls_wait_out_a_restart_and_only_a_renewal_does_not() {
    let server = Postgres::start().await;
    let database = server.database().await;
    let (north, south) = (join(database.url(), "north").await, join(database.url(), "south").await);
    for node in [&north, &south] {
        node.commons.renew(node.epoch).await.unwrap();
        node.shelve("a/before", "kept").await.unwrap();
    }

    server.stop(Shutdown::Immediate).await;
    let Err(StoreError::Unavailable(cause)) = north.commons.renew(north.epoch).await else { panic!() };
    assert!(cause.contains("FLEET_DATABASE") && !cause.contains(database.password()), "{cause}");
    tokio::join!(north.shelve("a/during", "kept"), server.resume()).0.unwrap();

    // Its connections died while they were idle.
    assert_eq!(south.commons.renew(south.epoch).await, Ok(()));
    assert_eq!(south.changes().await.keys, ["a/before", "a/during"]);
    while next_mail(&south.commons).await != Mail::Missed {}
    north.commons.send(north.epoch, None, "back".into()).await.unwrap();
    while next_mail(&south.commons).await != (Mail::Letter { from: north.epoch, text: "back".into() }) {}
}
