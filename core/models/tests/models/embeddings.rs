//! Embeddings from a mock server, and from the real all-MiniLM-L6-v2, which the `fetch` example must have fetched.

use std::sync::Arc;

use axum::{
    Json, Router,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use greenroom_domain::{
    Secret,
    ports::{
        Embedder, Embedders,
        ModelError::{self, Broken, Busy, Refused, Unavailable},
    },
    spec::{EmbeddingSpec, LocalSource},
};
use greenroom_models::Providers;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    DEADLINE,
    mock::{KEY, check_kind, listen, serve},
};

async fn open(spec: EmbeddingSpec) -> Result<Arc<dyn Embedder>, ModelError> {
    Providers::new().unwrap().open(&spec).await
}

async fn embed(url: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
    let spec = EmbeddingSpec::OpenAi { url: format!("{url}/v1"), model: "tiny".into(), key: Some(Secret::new(KEY)) };
    timeout(DEADLINE, open(spec).await?.embed(texts.iter().map(|text| text.to_string()).collect())).await.unwrap()
}

/// A text's vector has the slope of its length in bytes.
async fn measuring(max_texts: usize, max_bytes: usize) -> String {
    let answer = move |Json(body): Json<Value>| async move {
        let lengths: Vec<_> = body["input"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().len()).collect();
        assert!(lengths.len() <= max_texts);
        if lengths.iter().any(|length| *length > max_bytes) {
            return (StatusCode::INTERNAL_SERVER_ERROR, "input is too large to process").into_response();
        }
        let data: Vec<_> = lengths.iter().map(|length| json!({ "embedding": [1, length] })).collect();
        Json(json!({ "data": data })).into_response()
    };
    listen(Router::new().fallback(answer)).await
}

fn lengths(vectors: &[Vec<f32>]) -> Vec<usize> {
    vectors.iter().map(|vector| (vector[1] / vector[0]).round() as usize).collect()
}

#[tokio::test]
async fn vectors_are_ordered_by_index_and_given_a_length_of_one() {
    let data = json!([{ "index": 1, "embedding": [0, -2] }, { "index": 0, "embedding": [3.0, 4.0] }]);
    let (url, mut seen) = serve(Json(json!({ "object": "list", "data": data }))).await;
    assert_eq!(embed(&url, &["tea", ""]).await.unwrap(), [[0.6, 0.8], [0.0, -1.0]]);
    let (uri, headers, body) = seen.recv().await.unwrap();
    assert_eq!((uri.path(), body), ("/v1/embeddings", json!({ "model": "tiny", "input": ["tea", " "] })));
    assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
}

#[tokio::test]
async fn many_texts_go_in_several_requests_and_none_in_none() {
    let texts: Vec<_> = (1..=70).map(|length| "x".repeat(length)).collect();
    let vectors = embed(&measuring(32, 100).await, &texts.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(lengths(&vectors.unwrap()), (1..=70).collect::<Vec<_>>());
    let (url, mut seen) = serve("unused").await;
    assert!(embed(&url, &[]).await.unwrap().is_empty() && seen.try_recv().is_err());
}

#[tokio::test]
async fn a_long_text_is_cut_until_the_server_takes_it() {
    let texts = [&*"語".repeat(5000), "tea"];
    for (window, expected) in [(9000, 1998), (800, 750), (256, 249)] {
        assert_eq!(lengths(&embed(&measuring(2, window).await, &texts).await.unwrap()), [expected, 3]);
    }
    check_kind(&embed(&measuring(2, 10).await, &texts).await.unwrap_err(), Refused, "raise its window");
}

#[tokio::test]
async fn each_failure_names_the_server_and_what_to_change() {
    let status = |code, message: &str| {
        (StatusCode::from_u16(code).unwrap(), Json(json!({ "error": { "message": message } }))).into_response()
    };
    let data = |first: Value, second: Value| Json(json!({ "data": [first, second] })).into_response();
    let vector = |index: usize, values: &[f64]| json!({ "index": index, "embedding": values });
    type Kind = fn(String) -> ModelError;
    let cases: [(Response, Kind, &str); _] = [
        (status(401, KEY), Refused, "rejects the key"),
        (status(400, &format!("{KEY} cannot embed")), Refused, "is an embedding model"),
        (status(404, "model \"tiny\" not found"), Refused, "install the `model`"),
        (status(404, "no such page"), Refused, "check `url`"),
        (status(429, "insufficient_quota"), Refused, "add credit"),
        (status(429, "slow down"), Unavailable, "rate limit"),
        (status(501, "Start it with `--embeddings`"), Unavailable, "Start it with `--embeddings`"),
        (status(200, "no model is loaded"), Unavailable, "no model is loaded"),
        (Redirect::temporary("/elsewhere").into_response(), Refused, "redirects to"),
        ("<html>Sign in</html>".into_response(), Unavailable, "web page"),
        (Json(json!({ "embeddings": [[1.0], [1.0]] })).into_response(), Broken, "OpenAI's format"),
        (" ".repeat(9 << 20).into_response(), Broken, "over 8 MiB"),
        (Json(json!({ "data": [vector(0, &[1.0])] })).into_response(), Broken, "1 vectors for 2 texts"),
        (data(vector(0, &[1.0]), vector(0, &[1.0])), Broken, "`index`"),
        (data(vector(0, &[1.0]), vector(2, &[1.0])), Broken, "`index`"),
        (data(vector(0, &[1.0]), vector(1, &[1.0, 1.0])), Broken, "different lengths"),
        (data(vector(0, &[1.0]), vector(1, &[0.0])), Broken, "empty vector"),
        (data(vector(0, &[1.0]), vector(1, &[])), Broken, "empty vector"),
    ];
    for (response, kind, part) in cases {
        let (url, _) = serve(response).await;
        let error = embed(&url, &["one", "two"]).await.unwrap_err();
        check_kind(&error, kind, part);
        check_kind(&error, kind, &format!("{url}/v1/embeddings"));
    }
    check_kind(&embed("localhost", &[]).await.unwrap_err(), Refused, "not an HTTP address");

    let (url, _) = serve((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")])).await;
    assert!(matches!(embed(&url, &["one"]).await, Err(Busy { retry_after, .. }) if retry_after.as_secs() == 7));
}

/// `minilm.json` is what `minilm.py` computes with ONNX Runtime.
#[tokio::test]
#[ignore = "needs all-MiniLM-L6-v2"]
async fn the_real_model_agrees_with_an_independent_run() {
    #[derive(Deserialize)]
    struct Reference {
        text: String,
        repeats: usize,
        start: Vec<f32>,
    }
    let references: Vec<Reference> = serde_json::from_str(include_str!("minilm.json")).unwrap();
    let source = LocalSource::Hub { repo: "sentence-transformers/all-MiniLM-L6-v2".into(), revision: None };
    let model = open(EmbeddingSpec::Local(source)).await.unwrap();
    let vectors = model.embed(references.iter().map(|it| it.text.repeat(it.repeats)).collect()).await.unwrap();
    assert_eq!(vectors.len(), 4);
    for (vector, Reference { text, start, .. }) in vectors.iter().zip(references) {
        assert_eq!(vector.len(), 384);
        let worst = vector.iter().zip(start).map(|(ours, theirs)| (ours - theirs).abs()).reduce(f32::max).unwrap();
        assert!(worst < 1e-4, "{worst} off for {text:?}");
    }
}
