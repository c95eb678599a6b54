//! `forget` and `retention.history`.

use std::time::Duration;

use super::*;

#[tokio::test]
async fn forget_removes_a_persons_rows_and_their_answers_for_good() {
    let mut desk = Desk::after_one_answer().await;
    desk.converse(SAM, "private matter", "ada", &["private answer"]).await;
    desk.catch_up().await;
    desk.converse(SAM, "private and not yet mirrored", "bram", &["private too"]).await;
    let (stale, backup) = (desk.ada(), desk.user_dir.join("backups/chat_ada.jsonl"));
    fs::create_dir(backup.parent().unwrap()).unwrap();
    fs::copy(&stale.path, &backup).unwrap();

    desk.restart(|_| ()).await;
    assert!(desk.characters.forget(UserId(SAM)).await.unwrap() >= 4);
    for folder in ["chats/Ada", "group chats", "backups"] {
        assert_eq!(desk.open(folder).texts(), ["one", "first"]);
    }
    desk.restart(|_| ()).await;
    stale.save();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first"]);
    let shelves = desk.shelves().await;
    assert!(["private", "Sam", &SAM.to_string()].iter().all(|trace| !shelves.contains(trace)), "{shelves}");

    desk.clock.set(now());
    desk.say(SAM, "back again").await;
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first", "back again"]);
}

#[tokio::test]
async fn old_rows_leave_the_log_and_can_still_be_forgotten_from_the_file() {
    let mut desk = Desk::new().await;
    desk.clock.set(now() - 7_200_000);
    desk.converse(SAM, "ancient", "ada", &["ancient answer"]).await;
    desk.clock.set(now() - 1000);
    desk.say(PAT, "recent").await;
    desk.catch_up().await;
    let stale = desk.ada();

    desk.restart(|fleet| fleet.retention.history = Some(Duration::from_secs(3600))).await;
    let pruned = async { while desk.shelves().await.contains("ancient") {} };
    tokio::select! {
        ended = desk.characters.clone().run() => panic!("{ended}"),
        pruned = tokio::time::timeout(Duration::from_secs(60), pruned) => pruned.unwrap(),
    }
    assert!(desk.shelves().await.contains("recent"));
    stale.save();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["ancient", "ancient answer", "recent"]);

    assert_eq!(desk.characters.forget(UserId(SAM)).await, Ok(2));
    stale.save();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["recent"]);
}
