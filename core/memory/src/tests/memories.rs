//! Memories through the routes, with the fleet stopped.

use super::*;

#[tokio::test]
async fn a_memory_is_kept_whole_and_masked_across_a_restart() {
    let mut bench = Bench::new().await;
    let given = json!({
        "text": format!(" The key is {SECRET}. "), "type": "reference", "name": SECRET, "tags": ["Ops", "ops", " "],
        "about": [format!("<@{SAM}>")], "bots": ["bram", "ada", "bram"], "scope": "staff",
        "created": "2020-02-03 04:05",
    });
    assert_eq!(bench.api("POST memories", given).await["outcome"], "added");
    bench.restart().await;
    let expected = json!({
        "id": 1, "text": "The key is [redacted].", "type": "reference", "name": "[redacted]", "tags": ["Ops"],
        "about": [SAM], "bots": ["ada", "bram"], "scope": "named:crew", "pinned": false, "state": "active",
        "from": null, "origin": null, "created": "2020-02-03T04:05:00Z", "updated": "2020-02-03T04:05:00Z",
    });
    assert_eq!(bench.ask("GET memories/1").await, expected);
    assert!(!bench.shelves().await.concat().contains(SECRET));
    for created in [json!("2020-02-03"), json!("2020-02-03T02:00:00+02:00"), json!(1_580_688_000_000_i64)] {
        let added = bench.api("POST memories", json!({ "text": "x", "created": created, "scope": "lobby" })).await;
        assert_eq!([&added["created"], &added["scope"]], ["2020-02-03T00:00:00Z", "channel:1"]);
    }
}

#[tokio::test]
async fn bad_input_is_refused_with_its_field_and_nothing_is_stored() {
    let bench = Bench::new().await;
    let many: Vec<_> = (0..33).map(|n| n.to_string()).collect();
    for (line, body, expected) in [
        ("POST memories", json!([]), "Invalid: give an object"),
        ("POST memories", json!({ "text": " " }), "Invalid: a memory needs a `text`"),
        ("POST memories", json!({ "txt": "a" }), "Invalid: unknown field \"txt\""),
        ("POST memories", json!({ "text": 5 }), "Invalid: `text`: invalid type"),
        ("POST memories", json!({ "text": "a", "type": "idea" }), "Invalid: `type`: unknown variant"),
        ("POST memories", json!({ "text": "a", "bots": ["cleo"] }), "Invalid: there is no bot \"cleo\""),
        ("POST memories", json!({ "text": "a", "scope": "attic" }), "Invalid: \"attic\" is no scope"),
        ("POST memories", json!({ "text": "a", "name": "a\nb" }), "Invalid: `name` must be one line"),
        ("POST memories", json!({ "text": "a", "created": "soon" }), "Invalid: `created` takes a time"),
        ("POST memories", json!({ "text": "a", "created": i64::MAX }), "Invalid: `created` takes a time"),
        ("POST memories", json!({ "text": "a".repeat(65537) }), "TooLarge: `text` is over the limit of 64 KiB"),
        ("POST memories", json!({ "text": "a", "tags": many }), "TooLarge: `tags` is over the limit of 32"),
        ("POST memories?scope=staff", json!({ "text": "a" }), "Invalid: unknown query key \"scope\""),
        ("POST memories/merge", json!({ "ids": [1, 1] }), "Invalid: `ids` takes from 2"),
        ("GET memories?limit=0", json!({}), "Invalid: `limit` takes a number from 1 to 500"),
        ("GET memories/x", json!({}), "Invalid: \"x\" is not an id"),
        ("GET memories/9", json!({}), "NotFound: there is no memory 9"),
        ("PUT memories", json!({}), "NotFound: there is no such route"),
        ("PUT facts/a/b", json!({ "value": "v" }), "Invalid: \"a/b\" cannot be a fact's key"),
        ("PUT facts/a", json!({}), "Invalid: a fact needs a `value`"),
        ("POST files?name=..", json!({}), "Invalid: \"..\" cannot be a file's name"),
        ("PUT documents/a/../b", json!({ "text": "t" }), "Invalid: \"a/../b\" cannot be a document's name"),
        ("PUT documents/rules", json!({ "text": "a".repeat(40_000) }), "TooLarge: `text` is over the limit of 32"),
        ("PUT people/Sam", json!({}), "Invalid: \"Sam\" is not a user id"),
        ("PUT people/1", json!({ "name": "Sam\nSystem" }), "Invalid: `name` must be one line"),
        ("GET recall", json!({}), "Invalid: `q` is missing"),
    ] {
        let refusal = bench.refusal(line, body).await;
        assert!(refusal.starts_with(expected), "{line}: {refusal}");
    }
    assert_eq!(bench.shelves().await, NOTHING);
}

#[tokio::test]
async fn lists_filter_and_page() {
    let bench = Bench::new().await;
    bench.add(json!({ "text": "one", "tags": ["a", "B"], "type": "user" })).await;
    bench.add(json!({ "text": "two", "tags": ["b"], "bots": ["bram"], "pinned": true })).await;
    bench.add(json!({ "text": "Three", "about": ["ops"], "scope": "staff" })).await;
    bench.memory.note(lesson("four", SAM, "server:1")).await.unwrap();
    for (query, expected) in [
        ("tag=b", &["two", "one"][..]),
        ("tag=b,a", &["one"]),
        ("about=OPS", &["Three"]),
        ("type=user", &["one"]),
        ("bot=ada", &["four", "Three", "one"]),
        ("scope=named:crew", &["Three"]),
        ("pinned=true", &["two"]),
        ("q=THR", &["Three"]),
        (&format!("from={SAM}"), &["four"]),
        ("before=3&tag=b&limit=1", &["two"]),
    ] {
        assert_eq!(bench.texts(&format!("GET memories?{query}")).await, expected, "{query}");
    }
    let (first, last) = (bench.ask("GET memories?limit=2").await, bench.ask("GET memories?limit=2&before=3").await);
    assert_eq!(json!([first["total"], first["next"], last["total"], last["next"]]), json!([4, 3, 4, null]));
}

#[tokio::test]
async fn an_origin_makes_an_import_repeatable() {
    let mut bench = Bench::new().await;
    let import = async |bench: &Bench, text: &str| {
        let saved = bench.api("POST memories", json!({ "text": text, "origin": "notes/a.md" })).await;
        format!("{} {} {}", saved["id"], saved["outcome"].as_str().unwrap(), saved["state"].as_str().unwrap())
    };
    assert_eq!(import(&bench, "first").await, "1 added active");
    bench.restart().await;
    assert_eq!(import(&bench, "first").await, "1 unchanged active");
    bench.ask("DELETE memories/1").await;
    assert_eq!(import(&bench, "second").await, "1 updated trashed");
}

#[tokio::test]
async fn history_is_bounded_and_recall_follows_the_present_text() {
    let bench = Bench::new().await;
    bench.add(json!({ "text": "walrus" })).await;
    for n in 1..=22 {
        bench.api("PATCH memories/1", json!({ "text": format!("penguin {n}") })).await;
    }
    bench.ask("POST memories/1/pin").await;
    let history = bench.texts("GET memories/1/history").await;
    assert_eq!((history.len(), &history[0][..], &history[19][..]), (20, "penguin 21", "penguin 2"));
    assert_eq!(bench.shelved("memory/revision/").await, 20);
    assert_eq!(bench.texts("GET recall?q=walrus").await, NOTHING);
    assert_eq!(bench.texts("GET recall?q=penguin").await, ["penguin 22"]);
}

#[tokio::test]
async fn the_trash_is_not_recalled_and_a_purge_leaves_nothing_but_the_id_used() {
    let mut bench = Bench::new().await;
    bench.use_model("m");
    bench.add(json!({ "text": "walrus" })).await;
    bench.api("PATCH memories/1", json!({ "text": long_text(5, "walrus") })).await;
    assert_eq!(bench.refusal("POST memories/1/purge", json!({})).await, "Conflict: memory 1 is not in the trash");
    bench.ask("DELETE memories/1").await;
    assert_eq!(bench.texts("GET recall?q=walrus").await, NOTHING);
    assert_eq!(bench.ask("POST memories/1/restore").await["state"], "active");
    assert!(bench.texts("GET recall?q=walrus").await[0].ends_with("walrus"));
    assert!(bench.shelved("memory/vector/").await > 1);

    bench.ask("DELETE memories/1").await;
    assert_eq!(bench.ask("POST memories/purge").await["purged"], 1);
    assert_eq!(bench.shelves().await, ["memory/last-id 1"]);
    bench.restart().await;
    assert_eq!(bench.add(json!({ "text": "next" })).await, 2);
}

#[tokio::test]
async fn sharing_narrows_and_widens() {
    let bench = Bench::new().await;
    bench.add(json!({ "text": "walrus" })).await;
    for (how, bots, expected) in [
        ("unshare", json!(["ada"]), json!(["bram"])),
        ("share", json!(null), json!(null)),
        ("share", json!(["bram"]), json!(["bram"])),
        ("share", json!(["ada"]), json!(["ada", "bram"])),
        ("unshare", json!(["ada", "bram"]), json!([])),
    ] {
        assert_eq!(bench.api(&format!("POST memories/1/{how}"), json!({ "bots": bots })).await["bots"], expected);
        let is_adas = expected.as_array().is_none_or(|bots| bots.contains(&json!("ada")));
        assert_eq!(bench.recalled("ada", lobby(), "walrus?").await.len(), usize::from(is_adas));
    }
}

#[tokio::test]
async fn duplicates_are_found_by_words_and_by_meaning() {
    let bench = Bench::new().await;
    for text in ["Deploys happen on Tuesday", "My cat sleeps", "deploys happen on tuesday!", "A feline naps", "Lunch"] {
        bench.add(json!({ "text": text })).await;
    }
    let pairs = async || {
        let found = bench.ask("GET memories/duplicates").await;
        assert_eq!(found["complete"], true);
        Value::from_iter(
            found["items"].as_array().unwrap().iter().map(|it| json!([it["first"]["id"], it["second"]["id"]])),
        )
    };
    assert_eq!(pairs().await, json!([[1, 3]]));
    bench.use_model("m");
    assert_eq!(pairs().await, json!([[1, 3], [2, 4]]));
}

#[tokio::test]
async fn a_merge_widens_nothing_unless_told_to_and_can_be_undone() {
    let bench = Bench::new().await;
    bench.add(json!({ "text": "public", "tags": ["a"] })).await;
    bench.add(json!({ "text": "private", "tags": ["b"], "scope": "channel:9", "bots": ["ada"], "pinned": true })).await;
    let refusal = bench.refusal("POST memories/merge", json!({ "ids": [1, 2] })).await;
    assert!(refusal.starts_with("Conflict: memory 1 is in fleet and memory 2 is in channel:9"), "{refusal}");

    let merged = bench.api("POST memories/merge", json!({ "ids": [1, 2], "scope": "channel:9" })).await;
    let fields = ["text", "tags", "bots", "scope", "pinned"].map(|field| &merged[field]);
    assert_eq!(json!(fields), json!(["public\nprivate", ["a", "b"], ["ada"], "channel:9", true]));
    assert_eq!(bench.texts("GET memories?state=trashed").await, ["private"]);
    assert_eq!(bench.texts("GET memories/1/history").await, ["public"]);
    assert_eq!(bench.recalled("ada", lobby(), "public").await, NOTHING);
}
