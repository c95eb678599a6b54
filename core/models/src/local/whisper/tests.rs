//! A tiny Whisper with random weights, and the rules around it.

use std::{
    collections::HashMap,
    f32::consts::TAU,
    fs,
    sync::atomic::{AtomicUsize, Ordering},
};

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::whisper as reference;
use futures::FutureExt;
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{mel::Mel, network::Text, *};
use crate::{local::tests::tiny::tokenizer, speech::hint};

const WIDTH: usize = 16;
const BANDS: usize = 8;
/// Two seconds.
const POSITIONS: usize = 100;
const MARKERS: [&str; 9] = [
    "endoftext",
    "startoftranscript",
    "en",
    "de",
    "translate",
    "transcribe",
    "startofprev",
    "nospeech",
    "notimestamps",
];
const VOCABULARY: usize = 256 + MARKERS.len();
const START: u32 = 257;

pub(in crate::local) struct TinyWhisper {
    config: Value,
    tensors: HashMap<String, Tensor>,
}

impl TinyWhisper {
    pub(in crate::local) fn random() -> Self {
        let (mut tensors, mut rng) = (HashMap::new(), StdRng::seed_from_u64(5));
        let mut add = |name: String, shape: &[usize]| {
            let range = if name.ends_with("norm.weight") { 0.7f32..1.3 } else { -0.4..0.4 };
            let values = (0..shape.iter().product()).map(|_| rng.random_range(range.clone())).collect();
            tensors.insert(format!("model.{name}"), Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
        };
        let mut parts = vec![("encoder.conv1".to_owned(), vec![WIDTH, BANDS, 3])];
        parts.push(("encoder.conv2".into(), vec![WIDTH, WIDTH, 3]));
        for (side, attentions) in [("encoder", &["self_attn"][..]), ("decoder", &["self_attn", "encoder_attn"])] {
            parts.push((format!("{side}.layer_norm"), vec![WIDTH]));
            for layer in 0..2 {
                let mut part =
                    |name: &str, shape: &[usize]| parts.push((format!("{side}.layers.{layer}.{name}"), shape.into()));
                for attention in attentions {
                    part(&format!("{attention}_layer_norm"), &[WIDTH]);
                    ["q", "k", "v", "out"]
                        .iter()
                        .for_each(|it| part(&format!("{attention}.{it}_proj"), &[WIDTH, WIDTH]));
                }
                part("final_layer_norm", &[WIDTH]);
                part("fc1", &[4 * WIDTH, WIDTH]);
                part("fc2", &[WIDTH, 4 * WIDTH]);
            }
        }
        for (name, shape) in parts {
            add(format!("{name}.weight"), &shape);
            add(format!("{name}.bias"), &shape[..1]);
        }
        add("decoder.embed_tokens.weight".into(), &[VOCABULARY, WIDTH]);
        add("decoder.embed_positions.weight".into(), &[64, WIDTH]);
        // candle's encoder works these out, and a real model stores the same.
        let angle = |position, at| position as f32 * 10_000f32.powf(-((at % 8) as f32) / 7.0);
        let row = |position| {
            (0..WIDTH).map(move |at| if at < 8 { angle(position, at).sin() } else { angle(position, at).cos() })
        };
        let sinusoids = Tensor::from_vec((0..POSITIONS).flat_map(row).collect(), (POSITIONS, WIDTH), &Device::Cpu);
        tensors.insert("model.encoder.embed_positions.weight".into(), sinusoids.unwrap());
        let config = json!({
            "model_type": "whisper", "vocab_size": VOCABULARY, "d_model": WIDTH, "num_mel_bins": BANDS,
            "max_source_positions": POSITIONS, "max_target_positions": 64,
            "encoder_layers": 2, "encoder_attention_heads": 2, "encoder_ffn_dim": 4 * WIDTH,
            "decoder_layers": 2, "decoder_attention_heads": 2, "decoder_ffn_dim": 4 * WIDTH,
        });
        Self { config, tensors }
    }

    /// Its decoder says `letter` for ever, whatever it hears.
    fn stuck_on(letter: u8) -> Self {
        let mut model = Self::random();
        let mut table = vec![0f32; VOCABULARY * WIDTH];
        table[usize::from(letter) * WIDTH] = 10.0;
        let mut set = |name: &str, values: Vec<f32>| {
            let tensor = model.tensors.get_mut(&format!("model.decoder.{name}")).unwrap();
            *tensor = Tensor::from_vec(values, tensor.shape(), &Device::Cpu).unwrap();
        };
        set("embed_tokens.weight", table);
        set("layer_norm.weight", vec![0.0; WIDTH]);
        set("layer_norm.bias", vec![1.0; WIDTH]);
        model
    }

    pub(in crate::local) fn save(&self) -> TempDir {
        let (folder, mut tokenizer) = (tempfile::tempdir().unwrap(), tokenizer());
        let marker = |(id, name)| {
            json!({
                "id": id, "content": format!("<|{name}|>"), "special": true, "normalized": false,
                "single_word": false, "lstrip": false, "rstrip": false,
            })
        };
        tokenizer["added_tokens"] = (256..).zip(MARKERS).map(marker).collect();
        let generation = json!({ "is_multilingual": true });
        for (name, content) in [("config", &self.config), ("tokenizer", &tokenizer), ("generation_config", &generation)]
        {
            fs::write(folder.path().join(format!("{name}.json")), content.to_string()).unwrap();
        }
        candle_core::safetensors::save(&self.tensors, folder.path().join("model.safetensors")).unwrap();
        folder
    }

    fn engine(&self) -> Engine {
        Engine::load(self.save().path()).unwrap()
    }

    async fn open(&self, language: Option<&str>) -> Result<Whisper, ModelError> {
        LoadedWhispers::default().open(self.save().path(), language).await
    }
}

fn tone(hertz: f32, length: usize) -> Vec<f32> {
    (0..length).map(|at| 0.3 * (TAU * hertz * at as f32 / 16_000.0).sin()).collect()
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::to_owned).collect()
}

#[track_caller]
fn check_close(got: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(got.len(), expected.len());
    let worst = got.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst < tolerance, "off by {worst}");
}

#[test]
fn cached_decoding_equals_uncached_decoding_and_candles_own() {
    let model = TinyWhisper::random();
    let Engine { network, mel, .. } = model.engine();
    let mel = mel.of(&tone(700.0, 20_000), 2 * POSITIONS).unwrap();
    let sound = network.encode(mel.clone(), POSITIONS, &|| true).unwrap();

    let weights = VarBuilder::from_tensors(model.tensors, candle_core::DType::F32, &Device::Cpu);
    let mut theirs = reference::model::Whisper::load(&weights, serde_json::from_value(model.config).unwrap()).unwrap();
    let mel = Tensor::from_vec(mel, (1, 2 * POSITIONS, BANDS), &Device::Cpu).unwrap().transpose(1, 2).unwrap();
    let features = theirs.encoder.forward(&mel.contiguous().unwrap(), true).unwrap();

    let (tokens, mut text) = ([START, 258, 261, 264, 72, 105, 33, 9], Text::default());
    for step in [0..3, 3..4, 4..5, 5..8] {
        let cached = network.read(&sound, &mut text, &tokens[step.clone()]).unwrap();
        let so_far = &tokens[..step.end];
        check_close(&cached, &network.read(&sound, &mut Text::default(), so_far).unwrap(), 1e-4);
        let input = Tensor::new(so_far, &Device::Cpu).unwrap().unsqueeze(0).unwrap();
        let state = theirs.decoder.forward(&input, &features, true).unwrap().narrow(1, step.end - 1, 1).unwrap();
        let logits = theirs.decoder.final_linear(&state).unwrap().flatten_all().unwrap().to_vec1().unwrap();
        // candle takes a rougher formula for GELU.
        check_close(&cached, &logits, 5e-3);
    }
}

#[test]
fn remembered_silence_stands_in_for_the_padding() {
    let Engine { network, mel, .. } = TinyWhisper::random().engine();
    let logits = |positions| {
        let sound = network.encode(mel.of(&[], 2 * positions).unwrap(), positions, &|| true).unwrap();
        network.read(&sound, &mut Text::default(), &[START]).unwrap()
    };
    // Only the last position differs, where the convolutions meet the edge.
    check_close(&logits(20), &logits(POSITIONS), 0.03);
}

#[test]
fn a_tone_lights_its_own_band_at_any_volume() {
    let mel = Mel::new(80);
    for (hertz, band) in [(440.0, 11), (1000.0, 26), (4000.0, 62)] {
        let levels = mel.of(&tone(hertz, 1600), 20).unwrap();
        let loudest = levels[5 * 80..6 * 80].iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        assert_eq!(loudest.0, band, "{hertz} Hz");
        assert_eq!(levels[19 * 80..], mel.of(&[], 1).unwrap());
        let quiet: Vec<_> = tone(hertz, 1600).iter().map(|sample| sample / 4.0).collect();
        check_close(&mel.of(&quiet, 20).unwrap(), &levels, 1e-3);
    }
}

#[test]
fn the_opening_has_the_names_as_plain_text_and_leaves_room() {
    let tokens = TinyWhisper::random().engine().tokens;
    assert_eq!(tokens.opening(&[], None), [START, 264]);
    let opening = tokens.opening(&names("Al<|de|>"), tokens.language("de").unwrap());
    let (prompt, task) = opening.split_at(opening.len() - 4);
    assert_eq!((prompt[0], task), (262, &[START, 259, 261, 264][..]));
    assert!(prompt[1..].iter().all(|token| *token < 256) && tokens.text(prompt).contains("Al"));
    assert!(tokens.opening(&vec!["Seraphina".into(); 500], Some(258)).len() <= 32);
}

#[test]
fn a_loop_is_cut_to_one_round_but_emphasis_is_kept() {
    let check = |text: &str| rules::before_loop(&text.bytes().map(u32::from).collect::<Vec<_>>());
    assert_eq!(check("so abcdefabcdefabcdef"), Some(9));
    assert_eq!(check("xaaaaaaaaaaaaaaaa"), Some(2));
    for fine in ["", "nonono", "abcdefghijabcdefghij", "aaaaaaaaaaaaaaaaaaaab"] {
        assert_eq!(check(fine), None, "{fine}");
    }
}

#[test]
fn an_echo_of_the_names_is_told_from_a_call() {
    let check = |text, no_speech| hint::is_echo(text, &names("Ada,Bram,Mira"), Some(no_speech));
    assert!(check("Ada, Bram, Mira. Hello.", 0.0) && check("Bram, Mira.", 0.0) && check("Mira.", 0.9));
    assert!(check("Okay, go ahead.", 0.0) && !check("Ada, go ahead.", 0.0));
    assert!(!check("Mira?", 0.1) && !check("Ada, Bram, come here.", 0.0) && !check("you", 0.9));
}

#[test]
fn a_long_sound_is_cut_in_its_pauses_and_nothing_is_lost() {
    let mut samples = tone(300.0, 70_000);
    samples[27_200..28_800].fill(0.0);
    let windows = rules::windows(&samples, 32_000);
    assert_eq!((windows.len(), &windows[0], windows[2].end), (3, &(0..28_000), 70_000));
    assert!(windows.windows(2).all(|pair| pair[0].end == pair[1].start && pair[1].len() <= 32_000));
    assert_eq!(rules::windows(&samples, 70_000).len(), 1);
}

#[test]
fn silent_windows_add_no_words_to_speech() {
    let part = |text: &str, chance| Transcript { text: text.into(), no_speech: Some(chance) };
    assert_eq!(join(vec![part("One.", 0.2), part("you", 0.9), part("Two.", 0.1)]), part("One. Two.", 0.1));
    assert_eq!(join(vec![part("you", 0.9)]), part("you", 0.9));
}

#[test]
fn work_stops_at_the_next_step_once_nobody_waits() {
    let engine = TinyWhisper::stuck_on(b'a').engine();
    for allowed in [0, 1, 5] {
        let steps = AtomicUsize::new(0);
        let is_wanted = || steps.fetch_add(1, Ordering::Relaxed) < allowed;
        assert!(engine.hear(&tone(300.0, 8000), &[], None, &is_wanted).is_err());
        assert_eq!(steps.into_inner(), allowed + 1);
    }
}

#[tokio::test]
async fn any_rate_and_length_is_heard_window_by_window() {
    let whisper = TinyWhisper::stuck_on(b'a').open(None).await.unwrap();
    let hear = async |rate, samples| whisper.transcribe(Arc::new(Audio { rate, samples }), &names("Bo")).await.unwrap();
    let heard = hear(8000, tone(300.0, 36_000)).await;
    assert_eq!(heard.text, "a a a");
    assert!(heard.no_speech.unwrap() < 0.01);
    for silence in [Vec::new(), vec![0.0; 4800]] {
        assert_eq!(hear(48_000, silence).await, Transcript { text: String::new(), no_speech: Some(1.0) });
    }
}

#[tokio::test]
async fn the_queue_is_bounded_and_a_stuck_model_fails_its_probe() {
    let whisper = TinyWhisper::stuck_on(b'a').open(Some("en")).await.unwrap();
    let hear = || whisper.transcribe(Arc::new(Audio { rate: 16_000, samples: tone(300.0, 800) }), &[]);
    let (turn, later) = (whisper.model.turn.lock().await, Instant::now() + STUCK_AFTER);
    let mut waiting: Vec<_> = (0..MAX_WAITING).map(|_| hear()).collect();
    assert!(waiting.iter_mut().all(|call| call.now_or_never().is_none()));
    assert!(matches!(hear().await, Err(ModelError::Unavailable(why)) if why.contains("already wait")));
    assert!(whisper.check(later).unwrap_err().to_string().contains("no progress"));
    drop((waiting, turn));
    assert_eq!(whisper.check(later), Ok(()));
    assert_eq!(hear().await.unwrap().text, "a");
}

#[tokio::test]
async fn a_model_or_language_that_cannot_work_is_refused_with_the_reason() {
    let refusal = async |key: &str, value: Value, language| {
        let mut model = TinyWhisper::random();
        model.config[key] = value;
        model.open(language).await.err().unwrap().to_string()
    };
    assert!(refusal("model_type", json!("llama"), None).await.contains("openai/whisper-base"));
    assert!(refusal("encoder_attention_heads", json!(0), None).await.contains("encoder_attention_heads"));
    assert!(refusal("decoder_layers", json!(3), None).await.contains("lack model.decoder.layers.2"));
    assert!(refusal("vocab_size", json!(100), None).await.contains("lacks Whisper's token"));
    assert!(refusal("unread", json!(0), Some("translate")).await.contains("change `language`"));
}
