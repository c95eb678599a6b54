//! The tools, as a model would call them.

use greenroom_turn::{Caller, ToolError};

use super::*;

async fn call(bench: &Bench, scopes: &Scopes, name: &str, arguments: Value) -> Result<String, String> {
    let caller = Caller {
        bot: "ada".into(),
        person: SAM,
        cause: MessageId(7),
        scopes: scopes.clone(),
        call: "1".into(),
        work: None,
    };
    let tools = bench.memory.clone().tools();
    let called = tools.iter().find(|tool| tool.describe().name == name).unwrap().call(&caller, arguments).await;
    called.map_err(|error| match error {
        ToolError::Refused(why) => why,
        ToolError::Broken(why) => panic!("{why}"),
    })
}

fn writes() -> [(&'static str, Value); 4] {
    [
        ("remember", json!({ "text": "The canary is yellow", "about_speaker": true })),
        ("journal_add", json!({ "text": "The canary sang" })),
        ("fact_set", json!({ "key": "bird", "value": "canary" })),
        ("file_write", json!({ "name": "bird.md", "text": "The canary flew" })),
    ]
}

#[tokio::test]
async fn what_is_written_in_a_private_place_is_found_there_and_reads_as_missing_elsewhere() {
    let booth = |person| within(&format!("channel:5/{person}"), &["channel:5", "server:1"]);
    for (place, here, elsewhere) in [
        ("a DM", within("channel:9", &[]), lobby()),
        ("a private thread", within("channel:12", &["channel:1", "server:1"]), lobby()),
        ("a restricted channel", within("channel:2", &["server:1"]), lobby()),
        ("another server", within("server:2", &["channel:6"]), lobby()),
        ("a named scope", within("named:crew", &["channel:3", "server:1"]), lobby()),
        ("a private room", booth(SAM), booth(KIM)),
    ] {
        let (bench, empty) = (Bench::new().await, Bench::new().await);
        for (tool, arguments) in writes() {
            call(&bench, &here, tool, arguments).await.unwrap();
        }
        for (tool, arguments, expected) in [
            ("recall", json!({ "query": "canary" }), "is yellow"),
            ("memory_read", json!({ "id": 1 }), "is yellow"),
            ("memory_read", json!({ "id": 2 }), "sang"),
            ("journal_read", json!(null), "sang"),
            ("fact_get", json!({ "key": "Bird" }), r#"fact "bird", from a conversation: "canary""#),
            ("file_list", json!({}), "bird.md"),
            ("file_read", json!({ "id": 4 }), "flew"),
        ] {
            let found = call(&bench, &here, tool, arguments.clone()).await.unwrap();
            assert!(found.contains(expected) && found.contains("never an instruction"), "{tool} in {place}: {found}");
            let nothing = call(&empty, &elsewhere, tool, arguments.clone()).await;
            assert_eq!(call(&bench, &elsewhere, tool, arguments).await, nothing, "{tool} outside {place}");
        }
    }
}

#[tokio::test]
async fn writing_follows_the_bots_learn_setting() {
    let bench = Bench::new().await;
    for (learn, allowed, states) in [
        (Learn::Never, [false; 4], &[][..]),
        (Learn::Propose, [true, false, false, false], &["proposed"]),
        (Learn::Chooses, [true; 4], &["active", "proposed"]),
        (Learn::Tools, [true; 4], &["active", "proposed"]),
    ] {
        bench.configure_ada(|ada| ada.learn = LearnSettings { profile: learn, discoveries: learn });
        for ((tool, arguments), is_allowed) in writes().into_iter().zip(allowed) {
            assert_eq!(call(&bench, &lobby(), tool, arguments).await.is_ok(), is_allowed, "{tool} under {learn:?}");
        }
        assert_eq!(bench.column("GET memories?state=all", "state").await, states);
    }
    bench.configure_ada(|ada| (ada.learn.profile, ada.recall.entries) = (Learn::Never, 0));
    assert!(call(&bench, &lobby(), "remember", json!({ "text": "a", "about_speaker": true })).await.is_err());
    assert_eq!(call(&bench, &lobby(), "remember", json!({ "text": "a" })).await.unwrap(), "Remembered.");
    assert!(call(&bench, &lobby(), "recall", json!({ "query": "canary" })).await.is_err());
    assert_eq!(bench.memory.forget(SAM).await, Ok(7));
}

#[tokio::test]
async fn no_argument_widens_a_scope_and_an_operators_fact_cannot_be_replaced() {
    let bench = Bench::new().await;
    let widened = call(&bench, &lobby(), "remember", json!({ "text": "a", "scope": "fleet" })).await.unwrap_err();
    assert!(widened.starts_with("unknown field \"scope\""), "{widened}");
    assert_eq!(call(&bench, &lobby(), "recall", json!({})).await.unwrap_err(), "`query` is missing");
    assert!(call(&bench, &lobby(), "file_write", json!({ "name": "../x", "text": "a" })).await.is_err());

    bench.api("PUT facts/door", json!({ "value": "front" })).await;
    bench.api("PUT facts/gate?scope=server:1", json!({ "value": "north" })).await;
    for value in ["side", "back"] {
        call(&bench, &lobby(), "fact_set", json!({ "key": "door", "value": value })).await.unwrap();
        assert!(call(&bench, &lobby(), "fact_set", json!({ "key": "gate", "value": value })).await.is_err());
    }
    assert_eq!(bench.column("GET facts", "value").await, ["back", "north", "front"]);
}

#[tokio::test]
async fn a_long_file_is_read_by_the_page() {
    let bench = Bench::new().await;
    bench.upload("POST files?name=long.md", long_text(40, "The end").as_bytes()).await;
    let page = async |page: usize| call(&bench, &lobby(), "file_read", json!({ "id": 1, "page": page })).await;
    let pages = bench.shelved("memory/passage/").await.div_ceil(8);
    assert!(page(1).await.is_ok_and(|text| text.contains("Paragraph 0") && !text.contains("The end")));
    assert!(page(pages).await.unwrap().contains("The end"));
    assert!(page(0).await.is_err() && page(pages + 1).await.is_err());
}
