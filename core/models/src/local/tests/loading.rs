//! What is said about a folder that cannot be loaded.

use std::{fs, sync::Arc};

use serde_json::{Value, json};

use super::tiny::TinyModel;
use crate::local::{LoadedModels, engine::Engine};

#[track_caller]
fn check_config(key: &str, value: Value, part: &str) {
    let mut model = TinyModel::random("llama");
    model.config[key] = value;
    let error = Engine::load(model.save().path()).err().unwrap();
    assert!(error.contains(part), "{error}");
}

/// `change` gives the file's new content, or `None` to delete it.
#[track_caller]
fn check_file(name: &str, change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>, part: &str) {
    let folder = TinyModel::random("llama").save_sharded();
    let path = folder.path().join(name);
    change(fs::read(&path).unwrap()).map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
    let error = Engine::load(folder.path()).err().unwrap();
    assert!(error.contains(part), "{error}");
}

#[test]
fn a_model_that_cannot_run_is_refused_by_name() {
    check_config("model_type", json!("gemma3"), "the `gemma3` architecture, and `provider: local` runs only");
    check_config("hidden_act", json!("gelu"), "`gelu` activation");
    check_config("quantization_config", json!({ "bits": 4 }), "already quantized");
    check_config("rope_scaling", json!({ "type": "yarn" }), "`yarn` rope scaling");
    check_config("use_sliding_window", json!(true), "sliding-window");
}

#[test]
fn sizes_are_checked_before_they_are_used() {
    check_config("num_attention_heads", json!(0), "`num_attention_heads` in config.json");
    check_config("num_key_value_heads", json!(3), "do not fit together");
    check_config("vocab_size", json!(u64::MAX), "`vocab_size`");
    check_config("hidden_size", json!(64), "config.json implies [272, 64]");
    check_config("num_hidden_layers", json!(3), "the weights lack model.layers.2.");
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    let pointer = "version https://git-lfs.github.com/spec/v1";
    let escape = r#"{"weight_map":{"a":"../one.safetensors"}}"#;
    check_file("config.json", |_| None, "config.json is missing");
    check_file("config.json", |_| Some("{".into()), "config.json is not valid JSON");
    check_file("tokenizer.json", |_| Some("{}".into()), "tokenizer.json is invalid");
    check_file("tokenizer_config.json", |_| Some("\u{feff}{}".into()), "no chat template");
    check_file("model.safetensors.index.json", |_| None, "model.safetensors is missing");
    check_file("model.safetensors.index.json", |_| Some(escape.into()), "files beside it");
    check_file("two.safetensors", |bytes| Some(bytes[..bytes.len() - 1].into()), "two.safetensors: it is cut short");
    check_file("two.safetensors", |_| Some(pointer.into()), "Git LFS pointer");
}

#[tokio::test]
async fn one_folder_is_loaded_once_while_it_is_in_use() {
    let (folder, models) = (TinyModel::random("qwen2").save_sharded(), LoadedModels::default());
    let first = models.open(folder.path()).await.unwrap();
    assert!(Arc::ptr_eq(&first, &models.open(folder.path()).await.unwrap()));
    assert_eq!(Arc::strong_count(&first), 1);
}
