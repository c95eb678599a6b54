//! A model small enough to write out by hand. It says "hello" after any other word, and then stops.

use super::*;

const WORDS: [&str; 4] = ["[UNK]", "hello", "<end>", "[PAD]"];

pub fn save(folder: &std::path::Path) {
    let config = json!({
        "model_type": "llama", "vocab_size": 4, "hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1,
        "num_attention_heads": 1, "num_key_value_heads": 1, "max_position_embeddings": 2048, "rms_norm_eps": 1e-5,
        "rope_theta": 100.0, "tie_word_embeddings": false, "hidden_act": "silu", "eos_token_id": 2,
    });
    let vocabulary = Value::from_iter(WORDS.into_iter().zip(0..));
    let tokenizer = json!({
        "pre_tokenizer": { "type": "Whitespace" },
        "model": { "type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]" },
    });
    let template = "{% for message in messages %}{{ message.content }} {% endfor %}answer";
    fs::create_dir(folder).unwrap();
    for (name, content) in [
        ("config.json", config),
        ("tokenizer.json", tokenizer),
        ("tokenizer_config.json", json!({ "eos_token": "<end>", "chat_template": template })),
    ] {
        fs::write(folder.join(name), content.to_string()).unwrap();
    }
    fs::write(folder.join("model.safetensors"), weights()).unwrap();
}

fn weights() -> Vec<u8> {
    let table = |ones: &[usize]| (0..16).map(|at| if ones.contains(&at) { 20f32 } else { 0.0 }).collect::<Vec<_>>();
    let mut tensors = vec![
        ("model.embed_tokens".to_owned(), table(&[0, 5, 10, 15])),
        ("lm_head".into(), table(&[4, 9])),
        ("model.norm".into(), vec![1.0; 4]),
    ];
    let layer = |part: String| format!("model.layers.0.{part}");
    let parts = ["self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"];
    tensors.extend(parts.map(|part| (layer(format!("{part}_proj")), table(&[]))));
    tensors.extend(["input", "post_attention"].map(|part| (layer(format!("{part}_layernorm")), vec![1.0; 4])));
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, values) in tensors {
        let (start, shape) = (data.len(), if values.len() == 4 { vec![4] } else { vec![4, 4] });
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header[name + ".weight"] = json!({ "dtype": "F32", "shape": shape, "data_offsets": [start, data.len()] });
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &data].concat()
}
