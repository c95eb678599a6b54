//! From the files to the history.

use super::*;

#[tokio::test]
async fn a_stale_save_erases_nothing_and_undoes_nothing() {
    let desk = Desk::after_one_answer().await;
    let (edited, deleted) = (desk.say(PAT, "typo").await, desk.say(PAT, "regret").await);
    desk.catch_up().await;
    let stale = desk.ada();
    desk.edit(&edited, "mended").await;
    desk.delete(deleted.id).await;
    desk.converse(PAT, "two", "ada", &["second"]).await;
    for _ in 0..2 {
        desk.catch_up().await;
        stale.save();
        assert_eq!(desk.history().await, ["one", "first", "mended", "two", "second"]);
        desk.catch_up().await;
        assert_eq!(desk.ada().texts(), desk.history().await);
    }
}

#[tokio::test]
async fn a_stale_tab_can_still_delete_even_its_last_row() {
    let desk = Desk::after_one_answer().await;
    desk.say(PAT, "appended").await;
    desk.catch_up().await;
    let mut tab = desk.ada();
    desk.say(PAT, "unseen").await;
    desk.catch_up().await;
    tab.rows.pop();
    tab.save();
    assert_eq!(desk.history().await, ["one", "first", "unseen"]);
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first", "unseen"]);
}

#[tokio::test]
async fn edits_and_hiding_reach_the_history_and_can_be_taken_back() {
    let desk = Desk::new().await;
    desk.converse(PAT, "one", "ada", &["a", "b"]).await;
    desk.catch_up().await;
    let (original, mut tab) = (desk.ada(), desk.ada());
    (tab.rows[0]["is_system"], tab.rows[1]["mes"]) = (json!(true), json!("better"));
    tab.save();
    assert_eq!(desk.history().await, ["better"]);
    desk.catch_up().await;
    assert_eq!((desk.ada().texts(), &desk.ada().rows[0]["is_system"]), (vec!["one", "better"], &json!(true)));
    original.save();
    assert_eq!(desk.history().await, ["one", "a\nb"]);
}

#[tokio::test]
async fn added_rows_keep_their_place_and_count_once_however_often_they_are_saved() {
    let desk = Desk::after_one_answer().await;
    let mut tab = desk.ada();
    tab.rows.insert(0, typed("You", "prologue"));
    tab.rows.insert(2, typed("You", "aside"));
    tab.rows.extend([typed("You", &format!("it is {SECRET}")), typed("Ada", "noted")]);
    desk.say(SAM, "meanwhile").await;
    for _ in 0..3 {
        desk.catch_up().await;
        tab.save();
        let (rows, history) = (desk.rows().await, desk.history().await);
        assert_eq!(
            [&history[..5], &history[6..]].concat(),
            ["prologue", "one", "aside", "first", "meanwhile", "noted"]
        );
        assert!(history[5].starts_with("it is ") && !history[5].contains(SECRET));
        assert_eq!((rows[0].author.id(), &rows[0].answer), (FROM_ELSEWHERE, &None));
        assert_eq!(rows[6].answer.as_ref().unwrap().bot.as_str(), "ada");
        desk.catch_up().await;
        assert_eq!(desk.ada().texts(), history);
    }
    assert!(!desk.shelves().await.contains(SECRET));

    tab.rows.pop();
    tab.rows[2]["mes"] = json!("whisper");
    tab.save();
    let history = desk.history().await;
    assert!(history.len() == 6 && history[2] == "whisper", "{history:?}");
}

#[tokio::test]
async fn a_row_that_one_tab_added_survives_another() {
    let desk = Desk::after_one_answer().await;
    let older = desk.ada();
    desk.say(PAT, "two").await;
    desk.catch_up().await;
    let mut newer = desk.ada();
    newer.rows.push(newer.rows[0].clone());
    newer.save();
    desk.catch_up().await;
    older.save();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first", "two", "one"]);
    assert_eq!(desk.history().await, desk.ada().texts());
}

#[tokio::test]
async fn a_change_in_the_group_reaches_each_characters_chat() {
    let desk = Desk::after_one_answer().await;
    desk.converse(SAM, "two", "bram", &["second"]).await;
    desk.catch_up().await;
    let (mut group, mut added) = (desk.open("group chats"), typed("Abraham", "third"));
    added["original_avatar"] = json!("Bram.png");
    group.rows[0]["mes"] = json!("uno");
    group.rows.remove(2);
    group.rows.push(added);
    group.save();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["uno", "first"]);
    let bram = desk.open("chats/Bram");
    assert_eq!(bram.texts(), ["uno", "second", "third"]);
    assert_eq!(bram.rows[2]["send_date"], "2026-03-04T09:05:00.000Z");
}

#[tokio::test]
async fn unknown_keys_survive() {
    let desk = Desk::after_one_answer().await;
    let asked = desk.say(PAT, "two").await;
    desk.catch_up().await;
    let mut tab = desk.ada();
    tab.header["chat_metadata"]["note_prompt"] = json!("mine");
    (tab.rows[2]["title"], tab.rows[2]["extra"]["other"]) = (json!("kept"), json!("BIG"));
    tab.save_as(tab.lines().join("\n").replace("\"BIG\"", "123456789012345678901234567890"));
    desk.edit(&asked, "deux").await;
    desk.catch_up().await;
    let after = desk.ada();
    assert!(after.header["chat_metadata"]["note_prompt"] == "mine" && after.rows[2]["title"] == "kept");
    assert!(
        after.rows[2]["mes"] == "deux"
            && fs::read_to_string(after.path).unwrap().contains("123456789012345678901234567890")
    );
}

#[tokio::test]
async fn of_a_long_chat_only_the_tail_is_taken_and_the_rest_is_left_alone() {
    let desk = Desk::after_one_answer().await;
    for number in 0..300 {
        desk.say(PAT, &format!("line {number}")).await;
    }
    desk.catch_up().await;
    let mut tab = desk.ada();
    desk.say(PAT, "unseen").await;
    desk.catch_up().await;
    tab.rows.splice(..0, (0..5000).map(|number| typed("You", &format!("pasted {number}"))));
    tab.rows.pop();
    tab.rows.last_mut().unwrap()["mes"] = json!("edited");
    tab.save();
    assert_eq!(desk.history().await.iter().rev().take(3).collect::<Vec<_>>(), ["unseen", "edited", "line 297"]);
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), [tab.texts(), vec!["unseen"]].concat());
    assert!(!desk.shelves().await.contains("pasted"));
}
