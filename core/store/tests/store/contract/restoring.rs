//! Export and restore.

use std::{
    io::{BufRead, BufReader},
    os::fd::OwnedFd,
    sync::Arc,
};

use super::*;

async fn restore(desk: &Desk, text: impl AsRef<[u8]>, replace: bool) -> StoreResult<u64> {
    desk.store.restore(desk.epoch, file_of(text), replace, NOW + 1000).await
}

#[tokio::test]
async fn into_an_empty_store_the_round_trip_is_exact() {
    let original = furnished(BACKEND).await;
    assert_eq!(census(&original.store).await.len(), 16);
    let text = export(&original.store).await;
    for written in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")), text.trim_end().into()] {
        let mut desk = Desk::on(BACKEND).await;
        desk.epoch = desk.store.take_ownership().await.unwrap();
        assert_eq!(restore(&desk, written, false).await, Ok(text.lines().count() as u64 - 2));
        assert_eq!(export(&desk.store).await, text);
        drop(desk.store);
        let store = desk.site.open().await;
        assert_eq!(store.take_ownership().await, Ok(Epoch(3)));
        assert_eq!(export(&store).await, text);
    }
}

#[tokio::test]
async fn a_kind_that_has_no_name_is_kept() {
    let (desk, record) = (Desk::on(BACKEND).await, r#"{"kind":"q","key":"%00%FFa","time":null,"value":[1.50,{}]}"#);
    let text = memos(0, "").replacen('\n', &format!("\n{record}\n"), 1).replace(":0}", ":1}");
    assert_eq!(restore(&desk, text, false).await, Ok(1));
    assert_eq!(export(&desk.store).await.lines().nth(1), Some(record));
}

#[tokio::test]
async fn a_bad_file_is_refused_by_line_and_changes_nothing() {
    let desk = furnished(BACKEND).await;
    let good = export(&desk.store).await;
    let lines: Vec<&str> = good.lines().collect();
    let (last, turn) = (lines.len(), 1 + lines.iter().position(|line| line.contains(r#""kind":"turn""#)).unwrap());
    let check = async |text: &[u8], line: usize, problem: &str| {
        let Err(StoreError::Refused(refusal)) = restore(&desk, text, true).await else { panic!("{problem}") };
        assert!(refusal.starts_with(&format!("line {line}: ")) && refusal.contains(problem), "{refusal}");
        assert_eq!(export(&desk.store).await, good);
    };
    let with_line = |number: usize, new: &str| good.replacen(lines[number - 1], new, 1).into_bytes();
    let record =
        |kind, key, value| with_line(2, &format!(r#"{{"kind":"{kind}","key":"{key}","time":1,"value":{value}}}"#));

    check(b"", 1, "empty").await;
    check(b"bots:\n  ada: {}\n", 1, "not a file that").await;
    check(&[0xff, 0xfe, b'{', 0], 1, "not a file that").await;
    check(&with_line(1, r#"{"greenroom":"export","format":3,"release":"9.0.0"}"#), 1, "9.0.0, has format 3").await;
    check(&with_line(last, ""), last + 1, "cut short").await;
    check(&good.as_bytes()[..lines[0].len() + 20], 2, "cut short").await;
    check(&with_line(2, ""), last, "should hold").await;
    check(good.replace("question 1", "question 2").as_bytes(), last, "sha256").await;
    check(good.repeat(2).as_bytes(), last + 1, "more after").await;
    check(&with_line(3, lines[1]), 3, "repeated").await;
    check(&with_line(2, &"x".repeat(9 << 20)), 2, "longer than 8 MiB").await;
    check(&with_line(2, &"[".repeat(100_000)), 2, "not a record").await;
    check(&record("banana", "1", "1"), 2, "`banana` is not a kind").await;
    check(&record("message", "one", "{}"), 2, "not a key").await;
    check(&record("message", "1/more", "{}"), 2, "not a key").await;
    check(&record("fleet", "epoch", "7"), 2, "not a key").await;
    check(&record("fleet", "horizon", "7"), 2, "not a valid `fleet`").await;
    check(&record("history", "1/0/2", "{}"), 2, "missing field").await;
    check(&with_line(turn, &lines[turn - 1].replacen("/ada", "/bram", 1)), turn, "another key").await;
    let long = memos(700, "x").replace("000650", "000000");
    check(long.as_bytes(), 652, "out of order").await;
    assert_eq!(desk.store.restore(Epoch(0), file_of(&good), true, NOW).await, Err(StoreError::Fenced));
}

#[tokio::test]
async fn replacing_a_used_store_answers_nothing_twice_and_refunds_nothing() {
    let mut desk = furnished(BACKEND).await;
    let text = export(&desk.store).await;
    // Discord's clock is ahead for the second.
    for n in [500, 2000] {
        converse(&desk, n).await;
    }
    desk.store.write_memo(desk.epoch, "session/ada 100%".into(), None, NOW).await.unwrap();
    desk.store.write_memo(desk.epoch, "identifies".into(), Some("7".into()), NOW).await.unwrap();
    let holds = desk.store.change_holds(desk.epoch, HoldChange::Resume { bot: "bram".into() }, NOW).await.unwrap();

    assert!(matches!(restore(&desk, &text, false).await, Err(StoreError::Refused(why)) if why.contains("--replace")));
    restore(&desk, &text, true).await.unwrap();
    assert_eq!(desk.history(Lane::Channel).await, ["question 1", "answer", "still running 🎭", "still waiting"]);
    assert_eq!(desk.store.busy_places().await.unwrap(), []);
    for n in [20, 500, 2000] {
        assert_eq!(desk.hear(&human(n, "again"), "ada", &["ada"]).await, []);
    }
    assert_eq!(desk.store.holds().await, Ok(holds));
    assert_eq!(desk.store.memo("identifies".into()).await, Ok(Some("7".into())));
    assert_eq!(desk.store.memo("session/ada 100%".into()).await, Ok(None));
    // 20 tokens were used or held at the export, and 40 are now.
    for (n, limit, turns) in [(3000, 49, 0), (3001, 50, 1)] {
        desk.allowances = vec![allowance(limit)];
        assert_eq!(desk.hear(&human(n, "more"), "ada", &["ada"]).await.len(), turns);
    }
}

#[tokio::test]
async fn an_export_shows_one_moment_and_a_slow_reader_holds_nobody_up() {
    let desk = Desk::on(BACKEND).await;
    restore(&desk, memos(2000, &"x".repeat(200)), false).await.unwrap();
    let before = export(&desk.store).await;
    let (pipe, inlet) = std::io::pipe().unwrap();
    let meddle = async {
        let mut pipe = BufReader::new(pipe);
        let started = tokio::task::spawn_blocking(move || pipe.fill_buf().map(drop).map(|()| pipe));
        let pipe = started.await.unwrap().unwrap();
        // The pipe fills, so the export cannot pass these.
        for (key, value) in
            [("000000", None), ("001500", None), ("001999", Some("a")), ("001999", None), ("zz", Some("b"))]
        {
            desk.store.write_memo(desk.epoch, key.into(), value.map(String::from), NOW).await.unwrap();
        }
        converse(&desk, 1).await;
        tokio::task::spawn_blocking(move || std::io::read_to_string(pipe)).await.unwrap().unwrap()
    };
    let (records, text) = tokio::join!(desk.store.export(Arc::new(OwnedFd::from(inlet).into())), meddle);
    assert_eq!(records, Ok(2000));
    assert!(text == before);
}

/// Never regenerate the file: operators hold exports like it. A new format adds a file of its own.
#[tokio::test]
async fn an_export_of_format_2_always_restores_and_reads_back() {
    let mut desk = Desk::on(BACKEND).await;
    restore(&desk, include_str!("../../fixtures/format-2.jsonl"), false).await.unwrap();
    assert_eq!(desk.history(Lane::Channel).await, ["question 1", "answer", "still running 🎭", "still waiting"]);
    let ada = desk.store.report(id(1)).await.unwrap().unwrap().bots.remove(0);
    assert_eq!((ada.outcome, ada.replies), (Some(Outcome::Answered), vec![id(2)]));
    assert_eq!(desk.store.memo("session/ada 100%".into()).await, Ok(Some("\"é\"\n".into())));
    assert!(desk.store.holds().await.unwrap().paused.contains("bram"));

    let turn = desk.store.open_turns(LOBBY.channel).await.unwrap().remove(0);
    assert!(desk.answer(&turn, 10).await.is_some());
    let waiting = desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap().remove(0);
    desk.allowances = vec![allowance(30)];
    assert_eq!(desk.decide(&waiting, &["ada", "cleo"]).await.turns.len(), 1);
    desk.hear(&human(4, "before the stop"), "ada", &["ada"]).await;
    assert_eq!(desk.store.report(id(4)).await.unwrap().unwrap().bots[0].verdict.reason, Reason::Stopped);
}
