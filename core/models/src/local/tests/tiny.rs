//! Builds a tiny model. Its tokens are the 256 bytes, then the markers.

use std::{collections::HashMap, fs};

use candle_core::{DType, Device, Tensor};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub(super) const START: u32 = 256;
pub(super) const END: u32 = 257;
const VOCABULARY: usize = 272;
const HIDDEN: usize = 32;
const TEMPLATE: &str = "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{% endfor %}\
                        <|start|>{{ 'assistant\\n' }}";

pub(in crate::local) struct TinyModel {
    pub(in crate::local) config: Value,
    pub(super) tensors: HashMap<String, Tensor>,
}

impl TinyModel {
    pub(in crate::local) fn random(family: &str) -> Self {
        let mut shapes = vec![("model.embed_tokens.weight".to_owned(), vec![VOCABULARY, HIDDEN])];
        shapes.push(("model.norm.weight".into(), vec![HIDDEN]));
        for layer in 0..2 {
            let mut add =
                |name: &str, shape: &[usize]| shapes.push((format!("model.layers.{layer}.{name}"), shape.into()));
            for (name, outputs) in [("q", HIDDEN), ("k", HIDDEN / 2), ("v", HIDDEN / 2)] {
                add(&format!("self_attn.{name}_proj.weight"), &[outputs, HIDDEN]);
                if family == "qwen2" {
                    add(&format!("self_attn.{name}_proj.bias"), &[outputs]);
                }
            }
            add("self_attn.o_proj.weight", &[HIDDEN, HIDDEN]);
            add("mlp.gate_proj.weight", &[48, HIDDEN]);
            add("mlp.up_proj.weight", &[48, HIDDEN]);
            add("mlp.down_proj.weight", &[HIDDEN, 48]);
            add("input_layernorm.weight", &[HIDDEN]);
            add("post_attention_layernorm.weight", &[HIDDEN]);
        }
        let mut rng = StdRng::seed_from_u64(8);
        let tensors = shapes.into_iter().map(|(name, shape)| {
            let range = if name.contains("norm") { 0.7f32..1.3 } else { -0.4..0.4 };
            let values = (0..shape.iter().product()).map(|_| rng.random_range(range.clone())).collect();
            (name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap())
        });
        let config = json!({
            "model_type": family, "vocab_size": VOCABULARY, "hidden_size": HIDDEN, "intermediate_size": 48,
            "num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2,
            "max_position_embeddings": 512, "rms_norm_eps": 1e-5, "rope_theta": 100.0, "tie_word_embeddings": true,
            "hidden_act": "silu", "sliding_window": 512, "max_window_layers": 2, "use_sliding_window": false,
        });
        Self { config, tensors: tensors.collect() }
    }

    /// Answers any prompt with `reply`, in which no byte may come twice: each token simply names the next.
    pub(super) fn reciting(reply: &str) -> Self {
        let chain: Vec<_> = format!("\n{reply}").bytes().map(usize::from).chain([END as usize]).collect();
        let (mut inputs, mut outputs) = (vec![0f32; VOCABULARY * HIDDEN], vec![0f32; VOCABULARY * HIDDEN]);
        for (place, pair) in chain.windows(2).enumerate() {
            inputs[pair[0] * HIDDEN + place] = 1.0;
            outputs[pair[1] * HIDDEN + place] = 10.0;
        }
        let mut model = Self::random("llama");
        for (_, tensor) in model.tensors.iter_mut().filter(|(name, _)| name.contains("proj")) {
            *tensor = tensor.zeros_like().unwrap();
        }
        for (name, values) in [("model.embed_tokens.weight", inputs), ("lm_head.weight", outputs)] {
            let table = Tensor::from_vec(values, (VOCABULARY, HIDDEN), &Device::Cpu).unwrap();
            model.tensors.insert(name.into(), table.to_dtype(DType::BF16).unwrap());
        }
        model
    }

    pub(in crate::local) fn save(&self) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in [
            ("config.json", &self.config),
            ("tokenizer.json", &tokenizer()),
            ("tokenizer_config.json", &json!({ "eos_token": "<|end|>", "chat_template": TEMPLATE })),
        ] {
            fs::write(folder.path().join(name), content.to_string()).unwrap();
        }
        candle_core::safetensors::save(&self.tensors, folder.path().join("model.safetensors")).unwrap();
        folder
    }

    /// With its weights in two files and an index.
    pub(in crate::local) fn save_sharded(&self) -> TempDir {
        let folder = self.save();
        fs::remove_file(folder.path().join("model.safetensors")).unwrap();
        let shard_of = |name: &str| if name.contains("mlp") { "two.safetensors" } else { "one.safetensors" };
        for shard in ["one.safetensors", "two.safetensors"] {
            let mut tensors = self.tensors.clone();
            tensors.retain(|name, _| shard_of(name) == shard);
            candle_core::safetensors::save(&tensors, folder.path().join(shard)).unwrap();
        }
        let map: Map<_, _> = self.tensors.keys().map(|name| (name.clone(), json!(shard_of(name)))).collect();
        fs::write(folder.path().join("model.safetensors.index.json"), json!({ "weight_map": map }).to_string())
            .unwrap();
        folder
    }
}

pub(in crate::local) fn tokenizer() -> Value {
    // Byte-level tokenizers write an unprintable byte as the next free character from U+0100.
    let mut spare = '\u{100}'..;
    let bytes = (0..=u8::MAX).map(|byte| {
        let is_printable = matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..);
        (if is_printable { char::from(byte) } else { spare.next().unwrap() }.to_string(), json!(byte))
    });
    let vocabulary: Map<_, _> = bytes.collect();
    let markers = [("<|start|>", true), ("<|end|>", true), ("<tool_call>", false), ("§", true)];
    let added = (START..).zip(markers).map(|(id, (content, special))| {
        json!({
            "id": id, "content": content, "special": special, "normalized": !special,
            "single_word": false, "lstrip": !special, "rstrip": false,
        })
    });
    let byte_level = json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true });
    json!({
        "added_tokens": added.collect::<Vec<_>>(),
        "normalizer": { "type": "NFKC" },
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": { "type": "BPE", "vocab": vocabulary, "merges": [] },
    })
}
