//! Vectors: made in the background, kept with their model's name, and never worth holding up a turn.

use super::*;

const CAT: [&str; 1] = [r#"memory: "The cat is called Miso""#];

async fn with_a_cat() -> Bench {
    let mut bench = Bench::new().await;
    bench.add(json!({ "text": "The cat is called Miso" })).await;
    bench.add(json!({ "text": "The boat is blue" })).await;
    bench.use_model("m");
    bench.run();
    bench.indexed(2).await;
    bench
}

#[tokio::test]
async fn a_paraphrase_is_recalled_and_a_restart_embeds_nothing_again() {
    let mut bench = with_a_cat().await;
    assert_eq!(bench.recalled("bram", lobby(), "which feline?").await, CAT);
    bench.restart().await;
    bench.model.asked.send_replace(Vec::new());
    let found = bench.ask("GET recall?q=vessel").await;
    assert_eq!(json!([found["embeddings"], found["items"][0]["id"]]), json!([true, 2]));
    assert_eq!(bench.model.texts_asked(), ["vessel"]);
}

#[tokio::test]
async fn a_change_of_model_reindexes_while_keywords_serve() {
    let bench = with_a_cat().await;
    bench.model.health.send_replace(Health::HangsOn("boat"));
    bench.model.asked.send_replace(Vec::new());
    bench.use_model("mm");
    bench.model.is_asked("boat").await;
    // To the new model, "feline" has the vector that "boat" had to the old.
    assert_eq!(bench.recalled("ada", lobby(), "which feline?").await, NOTHING);
    assert_eq!(bench.recalled("ada", lobby(), "Miso?").await, CAT);
    assert!(bench.model.texts_asked().contains(&"Miso?".into()), "a query does not wait behind a batch");

    bench.model.health.send_replace(Health::Well);
    bench.indexed(2).await;
    assert_eq!(bench.recalled("ada", lobby(), "which feline?").await, CAT);
    assert!(!bench.shelves().await.concat().contains("\"local m\""));
}

#[tokio::test]
async fn a_model_that_changes_under_its_name_is_noticed_by_its_vectors_length() {
    let bench = with_a_cat().await;
    bench.model.health.send_replace(Health::Wider);
    assert_eq!(bench.recalled("ada", lobby(), "Miso?").await, CAT);
    bench.indexed(2).await;
    assert_eq!(bench.recalled("ada", lobby(), "which feline?").await, CAT);
}

#[tokio::test]
async fn a_slow_or_dead_model_is_an_alert_and_turns_stop_asking_it_until_it_is_well() {
    for (health, cause) in [(Health::HangsOn(""), "no answer within 1 s"), (Health::Dead, "cannot be reached")] {
        let bench = with_a_cat().await;
        bench.model.health.send_replace(health);
        assert_eq!(bench.recalled("ada", lobby(), "Miso?").await, CAT);
        assert!(bench.alert("embedding model").unwrap().contains(cause));
        assert_eq!(bench.recalled("ada", lobby(), "Miso!").await, CAT);
        assert!(!bench.model.texts_asked().contains(&"Miso!".into()));

        bench.model.health.send_replace(Health::Well);
        until("the alert ends", async || bench.alert("embedding model").is_none()).await;
        assert_eq!(bench.recalled("ada", lobby(), "which feline?").await, CAT);
    }
}

#[tokio::test]
async fn a_model_that_cannot_be_opened_is_an_alert_until_the_file_is_mended() {
    let bench = with_a_cat().await;
    bench.use_model("missing");
    until("it is an alert", async || bench.alert("embedding model").is_some()).await;
    assert_eq!(bench.ask("GET knowledge").await["index"]["trouble"], "there is no such model");
    assert_eq!(bench.recalled("ada", lobby(), "Miso?").await, CAT);

    bench.model.asked.send_replace(Vec::new());
    bench.use_model("m");
    bench.indexed(2).await;
    assert_eq!((bench.alert("embedding model"), bench.model.texts_asked()), (None, vec![]));
}

#[tokio::test]
async fn one_refused_text_holds_up_no_other_and_batches_are_small() {
    let mut bench = Bench::new().await;
    bench.model.health.send_replace(Health::Refuses("poison"));
    bench.add(json!({ "text": long_text(30, "the end") })).await;
    bench.add(json!({ "text": "poison" })).await;
    bench.use_model("m");
    bench.run();
    bench.indexed(bench.shelved("memory/passage/").await).await;
    assert_eq!(
        (bench.alert("embedding model"), bench.texts("GET recall?q=poison").await),
        (None, vec!["poison".into()])
    );
    assert!(bench.model.asked.borrow().iter().all(|batch| batch.concat().len() < 6000));
}

#[tokio::test]
async fn what_is_forgotten_while_it_is_being_embedded_gets_no_vector() {
    let bench = with_a_cat().await;
    bench.model.health.send_replace(Health::HangsOn("tea"));
    bench.add(json!({ "text": "Likes tea", "about": [SAM] })).await;
    bench.model.is_asked("tea").await;
    bench.memory.forget(SAM).await.unwrap();
    bench.add(json!({ "text": "Something later" })).await;
    bench.model.health.send_replace(Health::Well);
    bench.indexed(3).await;
    assert_eq!(bench.shelved("memory/vector/").await, 3);
    assert_eq!(bench.recalled("ada", lobby(), "a brew?").await, NOTHING);
}
