//! A fleet's records on their way between backends, and a restore under living nodes.

use std::{io::Write, os::fd::OwnedFd};

use greenroom_domain::spec::Retention;

use super::*;

#[tokio::test]
async fn from_sled_to_postgresql_and_back_nothing_changes() {
    let original = export(&furnished(Backend::Sled).await.store).await;
    let mut moved = original.clone();
    for backend in [Backend::Postgres, Backend::Sled] {
        let desk = Desk::on(backend).await;
        desk.store.restore(desk.epoch, file_of(&moved), false, NOW).await.unwrap();
        moved = export(&desk.store).await;
        assert_eq!(moved, original);
    }
    assert_eq!(export(&furnished(Backend::Postgres).await.store).await, original);
}

#[tokio::test]
async fn nodes_work_on_during_a_restore_and_then_see_only_its_records() {
    let (database, north, south) = two_nodes().await;
    let text = export(&furnished(Backend::Sled).await.store).await;
    let (header, rest) = text.split_at(text.find('\n').unwrap() + 1);
    let (pipe, mut inlet) = std::io::pipe().unwrap();
    inlet.write_all(header.as_bytes()).unwrap();
    let meanwhile = async {
        until_true(&database, "to_regclass('spare') is not null").await;
        south.shelve("a/key", "replaced").await.unwrap();
        south.hear(&human(30, "replaced"), "ada", &[]).await;
        let second = south.store.restore(south.epoch, file_of(&text), true, NOW).await;
        assert!(matches!(second, Err(StoreError::Refused(why)) if why.contains("another restore")));
        inlet.write_all(rest.as_bytes()).unwrap();
        drop(inlet);
    };
    let from = Arc::new(OwnedFd::from(pipe).into());
    tokio::join!(north.store.restore(north.epoch, from, true, NOW), meanwhile).0.unwrap();

    assert_eq!(next_mail(&south.commons).await, Mail::Shelves);
    assert!(south.changes().await.was_restored);
    assert_eq!(south.shelved("a/key").await, None);
    assert_eq!(south.store.report(id(30)).await, Ok(None));
    prune(&south, Retention { max_messages: 3, ..Retention::default() }, NOW).await;
    assert_eq!(census(&south.store).await["message"], 3);
}
