//! Bad files, bad folders and crashes.

use std::time::Duration;

use super::*;

#[tokio::test]
async fn malformed_rows_are_skipped_and_kept() {
    let desk = Desk::after_one_answer().await;
    let (tab, huge) = (desk.ada(), format!("{{\"mes\":\"{}\"}}", "x".repeat(3 << 20)));
    let bad = ["{\"mes\": oops", "[1]", "{\"mes\":7}", &huge];
    let mut lines = tab.lines();
    lines.splice(2..2, bad.map(String::from));
    lines.push(typed("You", "added").to_string());
    tab.save_as(lines.join("\n"));
    assert_eq!(desk.history().await, ["one", "first", "added"]);
    desk.catch_up().await;
    assert!(fs::read_to_string(&tab.path).unwrap().lines().skip(2).take(4).eq(bad));
}

#[tokio::test]
async fn any_encoding_is_read_and_comes_back_as_utf8() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encodings: [fn(&str) -> Vec<u8>; 3] =
        [utf16, |text| text.chars().map(|it| it as u8).collect(), |text| format!("\u{feff}{text}\n\n").into()];
    for encode in encodings {
        let desk = Desk::after_one_answer().await;
        let mut tab = desk.ada();
        tab.rows[1]["mes"] = json!("café");
        tab.save_as(encode(&tab.lines().join("\r\n")));
        assert_eq!(desk.history().await, ["one", "café"]);
        desk.say(PAT, "two").await;
        desk.catch_up().await;
        assert_eq!(desk.ada().texts(), ["one", "café", "two"]);
        assert_eq!(fs::read_to_string(tab.path).unwrap().lines().count(), 4);
    }
}

#[tokio::test]
async fn a_file_that_is_torn_emptied_or_deleted_costs_no_row() {
    let desk = Desk::after_one_answer().await;
    let tab = desk.ada();
    let whole = fs::read(&tab.path).unwrap();
    for length in [whole.len() - 20, 30, 0] {
        tab.save_as(&whole[..length]);
        desk.catch_up().await;
        assert_eq!(desk.ada().texts(), ["one", "first"]);
        assert_eq!(desk.history().await, ["one", "first"]);
    }
    fs::remove_file(&tab.path).unwrap();
    desk.catch_up().await;
    assert!(!tab.path.exists());
    desk.say(PAT, "two").await;
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first", "two"]);
}

#[tokio::test]
async fn a_folder_that_cannot_be_written_is_trouble_until_it_can() {
    let desk = Desk::new().await;
    fs::create_dir(&desk.user_dir).unwrap();
    fs::write(desk.user_dir.join("chats"), "in the way").unwrap();
    desk.converse(PAT, "one", "ada", &["first"]).await;
    let trouble = desk.characters.catch_up().await.unwrap().unwrap();
    assert!(trouble.contains("chats/Ada") && trouble.contains("Not a directory"), "{trouble}");
    assert_eq!(desk.history().await, ["one", "first"]);
    fs::remove_file(desk.user_dir.join("chats")).unwrap();
    desk.catch_up().await;
    assert_eq!(desk.ada().texts(), ["one", "first"]);
}

/// Each round stops one wait later than the last, and goes on from what is stored.
#[test]
fn a_crash_at_any_point_loses_no_row_and_doubles_none() {
    // With one thread for files, `spawn_blocking` returns only after the work that the crash left running.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.max_blocking_threads(1).enable_all().build().unwrap().block_on(async {
        let (mut desk, mut expected) = (Desk::after_one_answer().await, vec!["one".to_string(), "first".into()]);
        for is_saved in [false, true] {
            for waits in 0.. {
                if is_saved {
                    let mut tab = desk.ada();
                    expected.push(format!("added {waits}"));
                    tab.rows.push(typed("You", expected.last().unwrap()));
                    tab.save();
                }
                expected.push(format!("said {waits}"));
                desk.say(PAT, expected.last().unwrap()).await;
                let is_done = stopped_after(waits, desk.characters.catch_up()).await;
                tokio::task::spawn_blocking(|| ()).await.unwrap();
                desk.restart(|_| ()).await;
                desk.catch_up().await;
                assert_eq!(desk.ada().texts(), expected);
                assert!(expected.ends_with(&desk.history().await));
                if is_done {
                    break;
                }
            }
        }
    });
}

/// Returns whether `work` ended first.
async fn stopped_after(mut waits: usize, work: impl Future) -> bool {
    let mut work = std::pin::pin!(work);
    let stopped = std::future::poll_fn(|context| match work.as_mut().poll(context) {
        std::task::Poll::Pending if waits > 0 => {
            waits -= 1;
            std::task::Poll::Pending
        }
        polled => std::task::Poll::Ready(polled.is_ready()),
    });
    tokio::time::timeout(Duration::from_secs(60), stopped).await.unwrap()
}
