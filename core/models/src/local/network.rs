//! The Llama transformer, which is also Qwen2's, with 8-bit weights.
//! candle's own versions hide their attention cache, so they cannot resume from the start of an earlier prompt.

use candle_core::{
    DType, Device, Module, Result, Tensor,
    quantized::{GgmlDType, QMatMul, QTensor},
};
use candle_nn::{
    kv_cache::KvCache,
    ops::{rms_norm, softmax_last_dim},
    rotary_emb::rope,
};

use super::{architecture::Architecture, weights::Weights};

/// Rows are padded with zeros to a multiple of this. Q8 needs 32, and candle's fast x86 kernels need 256.
const ROW_MULTIPLE: usize = if cfg!(target_arch = "x86_64") { 256 } else { 32 };
/// An attention cache grows by this many tokens at a time.
const CACHE_STEP: usize = 256;
/// Caches are shaped (head, token, value).
const TOKEN_AXIS: usize = 1;

pub(super) struct Network {
    shape: Architecture,
    embeddings: Tensor,
    layers: Vec<Layer>,
    final_norm: Tensor,
    head: Linear,
}

struct Layer {
    attention_norm: Tensor,
    query_key_value: Linear,
    attention_out: Linear,
    feed_forward_norm: Tensor,
    gate_and_up: Linear,
    down: Linear,
}

/// The tokens that the network has read, and each layer's keys and values for them. Useless after an error.
#[derive(Default)]
pub(super) struct Context {
    tokens: Vec<u32>,
    caches: Vec<KvCache>,
}

/// Where a step's tokens stand in the whole sequence.
struct Positions {
    cos: Tensor,
    sin: Tensor,
    /// Hides later tokens from earlier ones. A single token needs none.
    mask: Option<Tensor>,
}

impl Network {
    pub(super) fn load(shape: Architecture, weights: &Weights) -> Result<Self> {
        let table = [shape.vocabulary, shape.hidden];
        let embeddings = weights.get("model.embed_tokens.weight", &table)?;
        let head = if weights.has("lm_head.weight") { "lm_head" } else { "model.embed_tokens" };
        Ok(Self {
            embeddings,
            layers: (0..shape.layers).map(|index| Layer::load(&shape, weights, index)).collect::<Result<_>>()?,
            final_norm: weights.get("model.norm.weight", &[shape.hidden])?.to_dtype(DType::F32)?,
            head: Linear::load(weights, "", &[(head, shape.vocabulary)], shape.hidden)?,
            shape,
        })
    }

    pub(super) fn window(&self) -> usize {
        self.shape.window
    }

    /// Adds `tokens` to the context, and gives the logits of the token after them.
    pub(super) fn read(&self, context: &mut Context, tokens: &[u32]) -> Result<Vec<f32>> {
        Device::Cpu.with_context(|| {
            let positions = self.positions(context.tokens.len(), tokens.len())?;
            context.caches.resize_with(self.layers.len(), empty_cache);
            let mut state = self.embeddings.embedding(&Tensor::new(tokens, &Device::Cpu)?)?.to_dtype(DType::F32)?;
            for (layer, cache) in self.layers.iter().zip(&mut context.caches) {
                state = (layer.attend(&self.shape, &state, &positions, cache)? + state)?;
                state = (layer.feed_forward(&self.shape, &state)? + state)?;
            }
            context.tokens.extend(tokens);
            let last = state.narrow(0, tokens.len().saturating_sub(1), 1)?;
            self.head.apply(&rms_norm(&last, &self.final_norm, self.shape.norm_epsilon)?)?.flatten_all()?.to_vec1()
        })
    }

    fn positions(&self, start: usize, count: usize) -> Result<Positions> {
        let end = start + count;
        let table = |function: fn(f64) -> f64| {
            let row = |position| self.shape.frequencies.iter().map(move |it| function(it * position as f64) as f32);
            Tensor::from_vec((start..end).flat_map(row).collect(), (count, self.shape.head_size / 2), &Device::Cpu)
        };
        let mask = (count > 1).then(|| {
            let row = |position| (0..end).map(move |other| if other > position { f32::NEG_INFINITY } else { 0.0 });
            Tensor::from_vec((start..end).flat_map(row).collect(), (count, end), &Device::Cpu)
        });
        Ok(Positions { cos: table(f64::cos)?, sin: table(f64::sin)?, mask: mask.transpose()? })
    }
}

impl Layer {
    fn load(shape: &Architecture, weights: &Weights, index: usize) -> Result<Self> {
        let Architecture { hidden, intermediate, .. } = *shape;
        let (queries, keys) = (shape.heads * shape.head_size, shape.key_value_heads * shape.head_size);
        let prefix = format!("model.layers.{index}.");
        let norm = |name| weights.get(&format!("{prefix}{name}.weight"), &[hidden])?.to_dtype(DType::F32);
        let linear = |parts: &[(&str, usize)], inputs| Linear::load(weights, &prefix, parts, inputs);
        let projections = [("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)];
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            query_key_value: linear(&projections, hidden)?,
            attention_out: linear(&[("self_attn.o_proj", hidden)], queries)?,
            feed_forward_norm: norm("post_attention_layernorm")?,
            gate_and_up: linear(&[("mlp.gate_proj", intermediate), ("mlp.up_proj", intermediate)], hidden)?,
            down: linear(&[("mlp.down_proj", hidden)], intermediate)?,
        })
    }

    fn attend(&self, shape: &Architecture, state: &Tensor, at: &Positions, cache: &mut KvCache) -> Result<Tensor> {
        let Architecture { heads, key_value_heads: groups, head_size, .. } = *shape;
        let count = state.dim(0)?;
        let projected = self.query_key_value.apply(&rms_norm(state, &self.attention_norm, shape.norm_epsilon)?)?;
        let projected = projected.reshape((count, heads + 2 * groups, head_size))?.transpose(0, 1)?.contiguous()?;
        let rotated = rope(&projected.narrow(0, 0, heads + groups)?.unsqueeze(0)?, &at.cos, &at.sin)?.squeeze(0)?;
        let (keys, values) =
            cache.append(&rotated.narrow(0, heads, groups)?, &projected.narrow(0, heads + groups, groups)?)?;

        // The queries that share a key head are stacked, which saves copying the cache for each of them.
        let queries = (rotated.narrow(0, 0, heads)? / (head_size as f64).sqrt())?.reshape((groups, (), head_size))?;
        let mut scores = queries.matmul(&keys.t()?)?;
        if let Some(mask) = &at.mask {
            scores = scores.reshape((heads, count, ()))?.broadcast_add(mask)?.reshape(scores.shape())?;
        }
        let mixed = softmax_last_dim(&scores)?.matmul(&values)?.reshape((heads, count, head_size))?;
        self.attention_out.apply(&mixed.transpose(0, 1)?.reshape((count, heads * head_size))?)
    }

    fn feed_forward(&self, shape: &Architecture, state: &Tensor) -> Result<Tensor> {
        let both = self.gate_and_up.apply(&rms_norm(state, &self.feed_forward_norm, shape.norm_epsilon)?)?;
        let width = shape.intermediate;
        self.down.apply(&(both.narrow(1, 0, width)?.silu()? * both.narrow(1, width, width)?)?)
    }
}

struct Linear {
    matrix: QMatMul,
    padding: usize,
    bias: Option<Tensor>,
}

impl Linear {
    /// Stacks matrices that take the same input, so that they cost one multiplication.
    fn load(weights: &Weights, prefix: &str, parts: &[(&str, usize)], inputs: usize) -> Result<Self> {
        let (mut matrices, mut biases) = (Vec::new(), Vec::new());
        for &(name, outputs) in parts {
            matrices.push(weights.get(&format!("{prefix}{name}.weight"), &[outputs, inputs])?);
            let bias = format!("{prefix}{name}.bias");
            if weights.has(&bias) {
                biases.push(weights.get(&bias, &[outputs])?.to_dtype(DType::F32)?);
            }
        }
        let padding = inputs.next_multiple_of(ROW_MULTIPLE) - inputs;
        let matrix = QTensor::quantize(&Tensor::cat(&matrices, 0)?.pad_with_zeros(1, 0, padding)?, GgmlDType::Q8_0)?;
        let bias = (!biases.is_empty()).then(|| Tensor::cat(&biases, 0)).transpose()?;
        Ok(Self { matrix: QMatMul::from_qtensor(matrix)?, padding, bias })
    }

    fn apply(&self, input: &Tensor) -> Result<Tensor> {
        let output = self.matrix.forward(&input.pad_with_zeros(1, 0, self.padding)?.contiguous()?)?;
        match &self.bias {
            Some(bias) => output.broadcast_add(bias),
            None => Ok(output),
        }
    }
}

impl Context {
    /// The context as it was after `length` tokens.
    pub(super) fn copy_first(&self, length: usize) -> Result<Self> {
        let copy = |cache: &KvCache| {
            let mut copy = empty_cache();
            if let (Some(keys), Some(values)) = (cache.k()?, cache.v()?) {
                let first = |all: Tensor| all.narrow(TOKEN_AXIS, 0, length)?.contiguous();
                copy.append(&first(keys)?, &first(values)?)?;
            }
            Ok(copy)
        };
        let caches = self.caches.iter().map(copy).collect::<Result<_>>()?;
        Ok(Self { tokens: self.tokens.iter().take(length).copied().collect(), caches })
    }
}

impl AsRef<[u32]> for Context {
    fn as_ref(&self) -> &[u32] {
        &self.tokens
    }
}

fn empty_cache() -> KvCache {
    KvCache::new(TOKEN_AXIS, CACHE_STEP)
}
