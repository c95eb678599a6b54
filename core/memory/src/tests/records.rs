//! The journal, facts and documents, and a store that is not as it was left.

use super::*;

#[tokio::test]
async fn the_journal_is_edited_filtered_and_recalled_with_its_date() {
    let bench = Bench::new().await;
    bench.api("POST journal", json!({ "text": "We launched", "title": "Launch", "actor": "ada" })).await;
    bench.api("POST journal", json!({ "text": "A quiet day" })).await;
    bench.api("PATCH journal/1", json!({ "text": "The rocket flew" })).await;
    assert_eq!(bench.texts("GET journal?actor=ada").await, ["The rocket flew"]);
    let recalled = bench.recalled("bram", lobby(), "the rocket?").await;
    assert_eq!(recalled, [r#"journal entry "Launch" of 2026-05-01: "The rocket flew""#]);
    assert_eq!(bench.refusal("DELETE memories/1", json!({})).await, "NotFound: there is no memory 1");
    assert_eq!(bench.ask("POST journal/2/pin").await["pinned"], true);
    bench.ask("DELETE journal/1").await;
    assert_eq!(bench.texts("GET journal").await, ["A quiet day"]);
}

#[tokio::test]
async fn words_are_found_alike_among_many_and_among_few() {
    let bench = Bench::new().await;
    let texts = ["ΟΔΟΣ Ærø", "say \"hi\"\nto C:\\dir"];
    for text in texts.into_iter().chain(["filler"; 32]) {
        bench.add(json!({ "text": text })).await;
    }
    for text in texts {
        bench.api("POST journal", json!({ "text": text })).await;
    }
    for route in ["memories", "journal"] {
        for (words, text) in [("οδος", 0), ("æRØ", 0), ("\"HI\"", 1), ("\nto", 1), ("c:\\d", 1)] {
            assert_eq!(bench.texts(&format!("GET {route}?q={words}")).await, [texts[text]], "{route}: {words}");
        }
        // Every record holds these, but not in its text.
        for words in ["fleet", "pinned", "\\n"] {
            assert_eq!(bench.ask(&format!("GET {route}?q={words}")).await["total"], 0, "{route}: {words}");
        }
    }
}

#[tokio::test]
async fn a_fact_is_exact_and_has_one_value_in_each_scope() {
    let mut bench = Bench::new().await;
    bench.api("PUT facts/Wifi.Name", json!({ "value": " guest\n", "note": "upstairs" })).await;
    bench.api("PUT facts/wifi.name?scope=staff", json!({ "value": "crew" })).await;
    bench.restart().await;
    assert_eq!(bench.ask("GET facts/WIFI.NAME").await["value"], " guest\n");
    let updated = bench.api("PUT facts/wifi.name", json!({ "value": "visitor" })).await;
    assert_eq!([&updated["outcome"], &updated["key"], &updated["note"]], ["updated", "Wifi.Name", "upstairs"]);
    assert_eq!(bench.column("GET facts", "value").await, ["crew", "visitor"]);
    bench.ask("DELETE facts/wifi.name").await;
    let refusal = bench.refusal("GET facts/wifi.name", json!({})).await;
    assert_eq!(refusal, "NotFound: there is no fact \"wifi.name\" in fleet, but there is one in the scope named:crew");
    assert_eq!(bench.ask("GET facts/wifi.name?scope=named:crew").await["value"], "crew");
}

#[tokio::test]
async fn a_document_has_a_bounded_history_and_refuses_a_stale_write() {
    let bench = Bench::new().await;
    let route = "documents/persona/ada/persona.md";
    for n in 1..=23 {
        bench.api(&format!("PUT {route}"), json!({ "text": format!("v{n}"), "if_version": n - 1 })).await;
    }
    assert_eq!(bench.api(&format!("PUT {route}"), json!({ "text": "v23" })).await["outcome"], "unchanged");
    let stale = bench.refusal(&format!("PUT {route}"), json!({ "text": "late", "if_version": 22 })).await;
    assert!(stale.starts_with("Conflict: persona/ada/persona.md is at version 23"), "{stale}");
    let history = bench.texts(&format!("GET {route}?history=true")).await;
    assert_eq!((history.len(), &history[0][..], &history[20][..]), (21, "v23", "v3"));
    assert_eq!(bench.ask(&format!("GET {route}?version=7")).await["text"], "v7");
    assert!(bench.refusal(&format!("GET {route}?version=2"), json!({})).await.starts_with("NotFound"));
    assert_eq!(bench.column("GET documents?prefix=persona/", "name").await, ["persona/ada/persona.md"]);
    assert_eq!(bench.contribute("ada", lobby(), material(SAM, "v23")).await, material(SAM, "v23"));
    bench.ask(&format!("DELETE {route}")).await;
    assert_eq!(bench.shelves().await, NOTHING);
}

async fn plant(bench: &Bench, key: &str, value: Value) {
    let change = (key.to_owned(), Some(Record::of(&value).unwrap()));
    bench.wings.store().shelve(bench.wings.epoch(), vec![change]).await.unwrap();
}

#[tokio::test]
async fn what_a_crash_left_half_written_is_cleared_at_the_next_start() {
    let mut bench = Bench::new().await;
    let kept = bench.upload("POST files?name=a.txt", b"walrus").await;
    let whole = bench.shelves().await;
    plant(&bench, "memory/passage/0000000002/0/0000", json!({ "heading": null, "text": "orphan" })).await;
    plant(&bench, "memory/vector/0000000001/7/0000", json!({ "model": "m", "vector": "" })).await;
    plant(&bench, "memory/content/abc/00000", json!("AAAA")).await;
    plant(&bench, "memory/loose/abc", json!(3)).await;
    plant(&bench, &format!("memory/loose/{}", kept["sha256"].as_str().unwrap()), json!(6)).await;
    bench.restart().await;
    assert_eq!(bench.shelves().await, whole);
}

#[tokio::test]
async fn an_unreadable_record_is_an_alert_and_is_not_destroyed() {
    let mut bench = Bench::new().await;
    bench.add(json!({ "text": long_text(3, "penguin") })).await;
    bench.add(json!({ "text": "walrus" })).await;
    plant(&bench, "memory/entry/0000000001", json!({ "id": "one" })).await;
    let before = bench.shelves().await;
    bench.restart().await;
    assert_eq!(bench.alert("the memory").unwrap(), "the memory: 1 of its records cannot be read, and are left out");
    assert_eq!((bench.texts("GET memories").await, bench.shelves().await), (vec!["walrus".into()], before));
}

#[tokio::test]
async fn a_write_that_is_given_up_halfway_still_reaches_the_catalog() {
    let bench = Bench::new().await;
    assert!(futures::poll!(Box::pin(bench.add(json!({ "text": "walrus" })))).is_pending());
    assert_eq!(bench.add(json!({ "text": "penguin" })).await, 2);
    assert_eq!(bench.texts("GET recall?q=walrus").await, ["walrus"]);
}
