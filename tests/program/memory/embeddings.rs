//! Recall by meaning.

use axum::{Json, Router, routing::post};

use super::*;

/// A server whose models agree on nothing but that a cat is a feline.
async fn embedding_server() -> String {
    let embed = async |Json(body): Json<Value>| {
        let shift = body["model"].as_str().unwrap().len();
        let data = body["input"].as_array().unwrap().iter().enumerate().map(|(index, text)| {
            let has = |word: &str| text.as_str().unwrap().contains(word);
            let topic = if has("cat") || has("feline") { 0 } else { 1 + usize::from(has("boat")) };
            let mut embedding = [0; 3];
            embedding[(topic + shift) % 3] = 1;
            json!({ "index": index, "embedding": embedding })
        });
        Json(json!({ "data": data.collect::<Vec<_>>() }))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/embeddings", post(embed))).into_future());
    url
}

async fn indexed(rig: &Rig, model: &str, passages: usize) {
    let is_done = async || {
        let index = rig.process().api("/api/knowledge").await["index"].take();
        index["model"].as_str().is_some_and(|name| name.contains(model)) && index["embedded"] == passages
    };
    until("all is embedded", is_done).await;
}

#[tokio::test]
async fn a_change_of_model_reindexes_and_a_failing_one_is_an_alert() {
    let url = embedding_server().await;
    let mut rig =
        fleet(json!({ "memory": { "embeddings": { "provider": "openai", "url": url, "model": "old" } } })).await;
    for text in ["The cat is called Miso.", "The boat is blue."] {
        send(&rig, Method::POST, "memories", json!({ "text": text })).await;
    }
    let cat = [r#"memory: "The cat is called Miso.""#];
    indexed(&rig, "old", 2).await;
    rig.ask("Ada, which feline?").await;
    assert_eq!(recalled(&rig, "which feline?"), cat);

    // To this one, a feline has the vector that the boat had.
    rig.reconfigure(json!({ "memory": { "embeddings": { "model": "newer" } } })).await;
    indexed(&rig, "newer", 2).await;
    rig.ask("Ada, and now which feline?").await;
    assert_eq!(recalled(&rig, "now which feline?"), cat);

    rig.reconfigure(json!({ "memory": { "embeddings": { "url": format!("{url}/nowhere") } } })).await;
    alert(&rig, "recall goes on by keywords").await;
    assert_eq!(rig.ask("Ada, who is Miso?").await, ["ada: hello"]);
    assert_eq!(recalled(&rig, "who is Miso?"), cat);
}

#[tokio::test]
#[ignore = "run by make test-interop; an unoptimised model misses a turn's deadline"]
async fn a_fact_told_to_one_bot_is_recalled_by_another_from_a_paraphrase_after_a_restart() {
    const FACT: &str = "The spare key to the office is hidden under the flowerpot.";
    const QUESTION: &str = "Bram, I am locked out of our workplace, how can I open its door?";
    assert_eq!(greenroom_recall::overlap(FACT, QUESTION), 0.0);
    let file = json!({ "memory": { "embeddings": { "provider": "local" } }, "bots": { "ada": { "learn": "always" } } });
    let mut rig = fleet(file).await;
    let lesson = format!("DISCOVERY: {FACT}");
    rig.model.script(move |request| vec![text(if request.ends_on("List the facts.") { &lesson } else { "hello" })]);
    for other in ["Releases go out on Tuesdays.", "Kim is allergic to peanuts.", "The team mascot is an otter."] {
        send(&rig, Method::POST, "memories", json!({ "text": other })).await;
    }
    rig.ask(format!("Ada, note this. {FACT}")).await;
    indexed(&rig, "all-MiniLM-L6-v2", 4).await;

    rig.crash().await;
    rig.start().await;
    until("the model is open", async || rig.process().api("/api/recall?q=otter").await["embeddings"] == true).await;
    rig.ask_as(STUDY, MEMBER, QUESTION).await;
    assert_eq!(rig.model.last_request().bot(), "bram");
    assert_eq!(recalled(&rig, QUESTION), [format!("memory: {FACT:?}")]);
}
