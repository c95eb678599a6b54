//! A tiny BERT with random weights, whose words are the letters.

use std::{collections::HashMap, fs, pin::pin};

use candle_core::{Device, Tensor};
use futures::{future::join_all, poll};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::*;

const WIDTH: usize = 8;
const POSITIONS: usize = 12;

pub(in crate::local) fn tiny_bert(change: impl FnOnce(&mut Value)) -> TempDir {
    let words = ["[UNK]", "[CLS]", "[SEP]"].map(String::from).into_iter().chain(('a'..='z').map(String::from));
    let vocabulary: Map<_, _> = words.zip(0..).map(|(word, id)| (word, json!(id))).collect();
    let mut shapes = Vec::new();
    for (name, rows) in [("word", vocabulary.len()), ("position", POSITIONS), ("token_type", 2)] {
        shapes.push((format!("embeddings.{name}_embeddings.weight"), vec![rows, WIDTH]));
    }
    let linear = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"];
    let linear = linear.into_iter().chain(["intermediate.dense", "output.dense"]).map(|name| (name, 2));
    let layer = linear.chain([("attention.output.LayerNorm", 1), ("output.LayerNorm", 1)]);
    let layer = layer.map(|(name, rank)| (format!("encoder.layer.0.{name}"), rank));
    for (name, rank) in layer.chain([("embeddings.LayerNorm".into(), 1)]) {
        shapes.extend([(format!("{name}.weight"), vec![WIDTH; rank]), (format!("{name}.bias"), vec![WIDTH])]);
    }
    let mut rng = StdRng::seed_from_u64(3);
    let random = |(name, shape): (String, Vec<usize>)| {
        let values = (0..shape.iter().product()).map(|_| rng.random_range(-1f32..1.0)).collect();
        (name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap())
    };
    let tensors: HashMap<_, _> = shapes.into_iter().map(random).collect();
    let mut config = json!({
        "model_type": "bert", "vocab_size": vocabulary.len(), "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_hidden_layers": 1, "num_attention_heads": 2, "hidden_act": "gelu", "hidden_dropout_prob": 0.1,
        "max_position_embeddings": POSITIONS, "type_vocab_size": 2, "initializer_range": 0.02,
        "layer_norm_eps": 1e-12, "pad_token_id": 0,
    });
    change(&mut config);
    let tokenizer = json!({
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2] },
        "model": { "type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]" },
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    candle_core::safetensors::save(&tensors, folder.path().join("model.safetensors")).unwrap();
    folder
}

async fn open(folder: &TempDir) -> Arc<Bert> {
    LoadedBerts::default().open(folder.path()).await.unwrap()
}

async fn embed(folder: &TempDir, texts: &[&str]) -> Vec<Vec<f32>> {
    open(folder).await.embed(texts.iter().map(|text| text.to_string()).collect()).await.unwrap()
}

#[tokio::test]
async fn each_text_gets_a_vector_of_length_one_whatever_its_company() {
    let folder = tiny_bert(|_| {});
    let vectors = embed(&folder, &["a b", "", "c d e ☃"]).await;
    for vector in &vectors {
        assert_eq!(vector.len(), WIDTH);
        assert!((vector.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-5);
    }
    assert_ne!(vectors[0], vectors[2]);
    assert_eq!(embed(&folder, &["c d e ☃"]).await, vectors[2..]);
    assert!(embed(&folder, &[]).await.is_empty());
}

#[tokio::test]
async fn a_long_text_is_cut_to_the_window_that_the_model_was_trained_with() {
    let folder = tiny_bert(|_| {});
    let texts = [&*"é ".repeat(100_000), &"é ".repeat(POSITIONS - 2), "é é é"];
    let vectors = embed(&folder, &texts).await;
    assert!(vectors[0] == vectors[1] && vectors[1] != vectors[2]);
    fs::write(folder.path().join(SENTENCE_CONFIG), r#"{ "max_seq_length": 5 }"#).unwrap();
    assert_eq!(embed(&folder, &texts[..1]).await, vectors[2..]);
}

#[tokio::test]
async fn a_model_may_ask_for_its_first_token_in_place_of_the_mean() {
    let folder = tiny_bert(|_| {});
    let mean = embed(&folder, &["a b"]).await;
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    for asks in [false, true] {
        fs::write(folder.path().join(POOLING_CONFIG), json!({ "pooling_mode_cls_token": asks }).to_string()).unwrap();
        assert_eq!(embed(&folder, &["a b"]).await != mean, asks);
    }
}

#[tokio::test]
async fn a_query_passes_a_batch_that_was_there_first() {
    let model = open(&tiny_bert(|_| {})).await;
    tokio::select! {
        biased;
        _ = model.embed(vec!["a b c".into(); 500]) => panic!("the query waited for the whole batch"),
        query = model.embed(vec!["a".into()]) => assert_eq!(query.unwrap().len(), 1),
    }
    assert_eq!(model.places.available_permits(), MAX_WAITING, "the batch was dropped");
}

#[tokio::test]
async fn requests_beyond_the_queue_are_refused_and_the_rest_are_served() {
    let model = open(&tiny_bert(|_| {})).await;
    let busy = model.encoder.lock().await;
    let mut waiting: Vec<_> = (0..MAX_WAITING).map(|_| model.embed(vec!["a".into()])).collect();
    for request in &mut waiting {
        assert!(poll!(pin!(tokio::task::unconstrained(request))).is_pending());
    }
    assert!(matches!(model.embed(vec!["a".into()]).await, Err(ModelError::Unavailable(_))));
    drop(busy);
    assert!(join_all(waiting).await.iter().all(Result::is_ok));
}

#[tokio::test]
async fn the_same_folder_is_loaded_once() {
    let (folder, loaded) = (tiny_bert(|_| {}), LoadedBerts::default());
    assert!(Arc::ptr_eq(&loaded.open(folder.path()).await.unwrap(), &loaded.open(folder.path()).await.unwrap()));
}

#[tokio::test]
async fn a_model_that_cannot_run_names_its_folder_and_the_cause() {
    let without = |name| {
        let folder = tiny_bert(|_| {});
        fs::remove_file(folder.path().join(name)).unwrap();
        folder
    };
    for (folder, cause) in [
        (tiny_bert(|config| config["model_type"] = "mpnet".into()), "`model_type` is mpnet"),
        (tiny_bert(|config| config["hidden_act"] = "swish".into()), "swish"),
        (tiny_bert(|config| config["num_attention_heads"] = 0.into()), "`num_attention_heads`"),
        (tiny_bert(|config| config["max_position_embeddings"] = 1.into()), "no room"),
        (tiny_bert(|config| config["num_hidden_layers"] = 2.into()), "the weights lack encoder.layer.1"),
        (tiny_bert(|config| config["hidden_size"] = 16.into()), "config.json implies"),
        (without("tokenizer.json"), "tokenizer.json is missing"),
        (without("model.safetensors"), "model.safetensors is missing"),
    ] {
        let error = LoadedBerts::default().open(folder.path()).await.err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains(folder.path().to_str().unwrap()), "{error}");
    }
}
