//! What bots note, and what is forgotten.

use super::*;

#[tokio::test]
async fn a_lesson_is_kept_once_in_each_scope_and_for_each_person() {
    let bench = Bench::new().await;
    let profile = |person| Lesson { is_profile: true, ..lesson("Plays chess", person, "server:1") };
    for _ in 0..2 {
        for scope in ["server:1", "channel:9"] {
            bench.memory.note(lesson("The ferry leaves at 9", SAM, scope)).await.unwrap();
        }
        bench.memory.note(lesson("the ferry leaves at 10.", KIM, "server:1")).await.unwrap();
        bench.memory.note(profile(SAM)).await.unwrap();
        bench.memory.note(profile(KIM)).await.unwrap();
    }
    assert_eq!(
        bench.column("GET memories", "scope").await,
        ["server:1", "server:1", "server:1", "channel:9", "server:1"]
    );
    let newest = bench.ask("GET memories/5").await;
    let expected = json!(["profile", [KIM], { "user": KIM, "bot": "ada", "message": "7" }]);
    assert_eq!(json!([newest["type"], newest["about"], newest["from"]]), expected);
}

#[tokio::test]
async fn a_lesson_in_other_words_is_known_by_its_meaning() {
    let mut bench = Bench::new().await;
    bench.use_model("m");
    bench.run();
    bench.memory.note(lesson("The cat sleeps", SAM, "server:1")).await.unwrap();
    bench.indexed(1).await;
    bench.memory.note(lesson("A feline naps", SAM, "server:1")).await.unwrap();
    bench.memory.note(lesson("A feline never naps", SAM, "server:1")).await.unwrap();
    assert_eq!(bench.texts("GET memories").await, ["A feline never naps", "The cat sleeps"]);
}

#[tokio::test]
async fn a_proposal_is_not_recalled_until_accepted_and_once_rejected_is_not_made_again() {
    let bench = Bench::new().await;
    let proposal = Lesson { is_proposal: true, is_profile: true, ..lesson("Owns a walrus", SAM, "server:1") };
    bench.memory.note(proposal.clone()).await.unwrap();
    bench.ask("POST memories/1/pin").await;
    assert_eq!(bench.ask("DELETE memories/1").await["state"], "trashed");
    bench.memory.note(proposal).await.unwrap();
    assert!(bench.refusal("POST memories/1/accept", json!({})).await.starts_with("Conflict"));
    bench.ask("POST memories/1/restore").await;
    assert_eq!(bench.texts("GET memories?state=proposed").await, ["Owns a walrus"]);
    assert_eq!(bench.recalled("ada", lobby(), "walrus").await, NOTHING);
    bench.ask("POST memories/1/accept").await;
    assert_eq!(bench.recalled("ada", lobby(), "walrus").await, [r#"memory about "Member": "Owns a walrus""#]);
}

#[tokio::test]
async fn forgetting_leaves_nothing_from_or_about_the_person() {
    let bench = Bench::new().await;
    bench.use_model("m");
    bench.memory.note(lesson("Kim's own", KIM, "server:1")).await.unwrap();
    bench.memory.note(lesson("canary said", SAM, "server:1")).await.unwrap();
    bench.add(json!({ "text": "an operator's", "scope": "server:1" })).await;
    bench.api("POST memories/merge", json!({ "ids": [3, 2] })).await;
    bench.add(json!({ "text": "canary once", "about": [SAM] })).await;
    bench.api("PATCH memories/4", json!({ "text": "now general", "about": [] })).await;
    bench.add(json!({ "text": long_text(4, &format!("canary <@{SAM}>")) })).await;
    bench.add(json!({ "text": "canary in the booth", "scope": format!("channel:5/{SAM}") })).await;
    bench.api("POST journal", json!({ "text": "canary", "actor": SAM })).await;
    bench.api("PUT facts/canary", json!({ "value": "v", "about": [SAM] })).await;
    bench.upload(&format!("POST files?name=canary.txt&about={SAM}"), b"canary").await;
    bench.api(&format!("PUT people/{SAM}"), json!({ "name": "canary" })).await;
    bench.add(json!({ "text": "There are 42 of them" })).await;
    assert!(!bench.texts("GET recall?q=canary").await.is_empty());

    assert_eq!(bench.memory.forget(UserId(42)).await, Ok(0));
    assert_eq!(bench.memory.forget(SAM).await, Ok(9));
    let left = bench.shelves().await.concat();
    assert!(!left.contains("canary") && !left.contains(&SAM.to_string()) && !left.contains("memory/content"), "{left}");
    assert_eq!(bench.texts("GET memories?state=all").await, ["There are 42 of them", "now general", "Kim's own"]);
    assert_eq!((bench.shelved("memory/vector/").await, bench.shelved("memory/passage/").await), (3, 0));
    assert_eq!(bench.ask("GET people").await["items"], json!([]));
}
