//! The network agrees with candle's full-precision models, however a prompt is divided or resumed.

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::{llama, qwen2};
use serde_json::json;

use super::tiny::TinyModel;
use crate::local::{
    architecture::Architecture,
    network::{Context, Network},
    weights::Weights,
};

const PROMPT: &[u8] = b"Ada and Bram, pick one.";
/// What rounding to 8 bits may cost, as a share of the logits' size.
const QUANTIZED: f32 = 0.06;

fn tokens(text: &[u8]) -> Vec<u32> {
    text.iter().copied().map(u32::from).collect()
}

fn load(model: &TinyModel) -> Network {
    let folder = model.save();
    let weights = Weights::open(folder.path(), &["model.safetensors".to_owned()].into()).unwrap();
    Network::load(Architecture::read(&model.config).unwrap(), &weights).unwrap()
}

fn reference(model: &TinyModel) -> Vec<f32> {
    let weights = VarBuilder::from_tensors(model.tensors.clone(), DType::F32, &Device::Cpu);
    let input = Tensor::new(tokens(PROMPT), &Device::Cpu).unwrap().unsqueeze(0).unwrap();
    let logits = if model.config["model_type"] == "qwen2" {
        let config = serde_json::from_value(model.config.clone()).unwrap();
        qwen2::ModelForCausalLM::new(&config, weights).unwrap().forward(&input, 0)
    } else {
        let config = serde_json::from_value::<llama::LlamaConfig>(model.config.clone()).unwrap().into_config(false);
        let mut cache = llama::Cache::new(false, DType::F32, &config, &Device::Cpu).unwrap();
        llama::Llama::load(weights, &config).unwrap().forward(&input, 0, &mut cache)
    };
    logits.unwrap().flatten_all().unwrap().to_vec1().unwrap()
}

fn distance(actual: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(actual.len(), expected.len());
    let error: f32 = actual.iter().zip(expected).map(|(actual, expected)| (actual - expected).powi(2)).sum();
    (error / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

#[track_caller]
fn check(actual: &[f32], expected: &[f32]) {
    let distance = distance(actual, expected);
    assert!(distance < QUANTIZED, "the logits differ by {distance}");
}

#[test]
fn llama_llama3_and_qwen2_match_their_references() {
    let mut llama3 = TinyModel::random("llama");
    llama3.config["rope_scaling"] = json!({
        "rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
        "original_max_position_embeddings": 16,
    });
    assert!(distance(&reference(&llama3), &reference(&TinyModel::random("llama"))) > 3.0 * QUANTIZED);
    for model in [TinyModel::random("llama"), llama3, TinyModel::random("qwen2")] {
        check(&load(&model).read(&mut Context::default(), &tokens(PROMPT)).unwrap(), &reference(&model));
    }
}

#[test]
fn a_prompt_may_be_read_in_steps_of_any_size() {
    let model = TinyModel::random("llama");
    let network = load(&model);
    for size in [1, 7] {
        let mut context = Context::default();
        let steps: Vec<_> = tokens(PROMPT).chunks(size).map(|step| network.read(&mut context, step).unwrap()).collect();
        check(steps.last().unwrap(), &reference(&model));
    }
}

#[test]
fn a_copy_forgets_what_came_later_and_leaves_the_original_alone() {
    let model = TinyModel::random("llama");
    let network = load(&model);
    let mut original = Context::default();
    network.read(&mut original, &tokens(&PROMPT[..15])).unwrap();

    let mut detour = original.copy_first(4).unwrap();
    network.read(&mut detour, &tokens(b"zzzzzzzzzzzzzzzz")).unwrap();
    check(&network.read(&mut detour.copy_first(4).unwrap(), &tokens(&PROMPT[4..])).unwrap(), &reference(&model));
    check(&network.read(&mut original, &tokens(&PROMPT[15..])).unwrap(), &reference(&model));
}
