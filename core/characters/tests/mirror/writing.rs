//! From Discord to the files.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use greenroom_cards::read_card;
use greenroom_domain::ports::Shelves;

use super::*;

#[tokio::test]
async fn a_character_gets_a_private_chat_and_a_card_once_it_has_answered() {
    let desk = Desk::new().await;
    desk.say(SAM, "before").await;
    desk.say(STRANGER, "not admitted").await;
    desk.catch_up().await;
    assert!(!desk.user_dir.exists());

    let ids = desk.converse(PAT, "one", "ada", &["first", "half"]).await;
    desk.catch_up().await;
    let chat = desk.ada();
    assert_eq!(chat.texts(), ["before", "one", "first\nhalf"]);
    let (asked, answer) = (&chat.rows[1], &chat.rows[2]);
    assert_eq!(
        json!([asked["name"], asked["is_user"], answer["name"], answer["is_user"]]),
        json!(["Pat", true, "Ada", false])
    );
    assert_eq!(asked["extra"]["greenroom"]["user_id"], PAT.to_string());
    let sent: jiff::Timestamp = asked["send_date"].as_str().unwrap().parse().unwrap();
    assert_eq!(sent.as_millisecond(), ids[0].created_at());
    let card = desk.user_dir.join("characters/Ada.png");
    assert_eq!(read_card(&fs::read(&card).unwrap()).unwrap().card.description, "A tester.");
    for file in [&card, &chat.path] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(desk.files("group chats").is_empty() && desk.files("chats/Bram").is_empty());
}

#[tokio::test]
async fn new_rows_are_appended_even_after_a_save_with_no_last_newline() {
    let desk = Desk::after_one_answer().await;
    let before = desk.ada();
    before.save();
    desk.catch_up().await;
    let inode = before.path.metadata().unwrap().ino();
    desk.converse(PAT, "two", "ada", &["second"]).await;
    desk.catch_up().await;
    let after = desk.ada();
    assert_eq!(after.texts(), ["one", "first", "two", "second"]);
    assert_eq!(after.path.metadata().unwrap().ino(), inode);
    assert_eq!(after.header["chat_metadata"]["integrity"], before.header["chat_metadata"]["integrity"]);
}

#[tokio::test]
async fn two_that_have_answered_also_have_a_group() {
    let desk = Desk::after_one_answer().await;
    desk.converse(SAM, "two", "bram", &["second"]).await;
    desk.catch_up().await;
    let chat = desk.open("group chats");
    assert_eq!(desk.ada().texts(), ["one", "first", "two"]);
    assert_eq!(desk.open("chats/Bram").texts(), ["one", "two", "second"]);
    assert_eq!(chat.texts(), ["one", "first", "two", "second"]);
    assert_eq!(chat.rows[3]["original_avatar"], "Bram.png");

    let group = desk.open("groups");
    assert_eq!(group.header["members"], json!(["Ada.png", "Bram.png"]));
    assert_eq!(group.header["chats"], json!([chat.path.file_stem().unwrap().to_str()]));
    group.save_as(json!({ "name": "Renamed", "members": ["Ada.png"] }).to_string());
    desk.say(PAT, "three").await;
    desk.catch_up().await;
    let mended = desk.open("groups").header;
    assert!(mended["name"] == "Renamed" && ["members", "chats"].iter().all(|key| mended[key] == group.header[key]));
}

#[tokio::test]
async fn edits_and_deletions_follow() {
    let desk = Desk::new().await;
    let (edited, deleted) = (desk.say(PAT, "typo").await, desk.say(PAT, "regret").await);
    let ids = desk.converse(PAT, "one", "ada", &["a", "b", "c"]).await;
    desk.catch_up().await;
    desk.edit(&edited, "mended").await;
    for id in [deleted.id, ids[1], ids[3]] {
        desk.delete(id).await;
    }
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["mended", "one", "b"]);
    assert!(!desk.shelves().await.contains("regret"));
}

#[tokio::test]
async fn histories_that_are_kept_apart_have_chats_apart() {
    let mut desk = Desk::new().await;
    desk.restart(|fleet| Arc::make_mut(&mut fleet.bots[0]).history.per_user = true).await;
    desk.converse(PAT, "mine", "ada", &["to Pat"]).await;
    desk.converse(SAM, "theirs", "ada", &["to Sam"]).await;
    desk.catch_up().await;
    let mut chats: Vec<_> = desk.files("chats/Ada").iter().map(|path| Tab::open(path).texts().join(", ")).collect();
    chats.sort();
    assert_eq!(chats, ["mine, to Pat", "theirs, to Sam"]);
}

#[tokio::test]
async fn a_card_is_made_once_inside_the_folder_and_never_over_another() {
    let mut desk = Desk::new().await;
    desk.restart(|fleet| Arc::make_mut(&mut fleet.bots[0]).name = "../../Ada".into()).await;
    let taken = desk.user_dir.join("characters/Ada.png");
    fs::create_dir_all(taken.parent().unwrap()).unwrap();
    fs::write(&taken, "someone else's").unwrap();
    for persona in ["One.", "Two."] {
        desk.restart(|fleet| Arc::make_mut(&mut fleet.bots[0]).persona = persona.into()).await;
        desk.converse(PAT, "hi", "ada", &[persona]).await;
        desk.catch_up().await;
    }
    assert_eq!(desk.files("characters"), [taken.clone(), taken.with_file_name("Ada1.png")]);
    assert_eq!(fs::read_to_string(taken).unwrap(), "someone else's");
    assert_eq!(desk.open("chats/Ada1").texts(), ["hi", "One.", "hi", "Two."]);
}

#[tokio::test]
async fn a_fleet_without_the_mirror_leaves_no_news_and_no_record() {
    let mut desk = Desk::new().await;
    desk.restart(|fleet| fleet.sillytavern = None).await;
    desk.converse(PAT, "one", "ada", &["first"]).await;
    assert_eq!(desk.store.history_news(9).await.unwrap(), []);
    assert_eq!((desk.characters.forget(UserId(PAT)).await, desk.shelves().await), (Ok(0), "[]".into()));
}
