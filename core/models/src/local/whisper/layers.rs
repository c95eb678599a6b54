//! The parts of Whisper's network. A state is shaped (position, value), and keys and values (head, position, value).

use std::f32::consts::FRAC_1_SQRT_2;

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::{layer_norm, softmax_last_dim};

use crate::local::weights::Weights;

/// The weights whose names begin alike.
pub(super) struct Scope<'a> {
    pub(super) weights: &'a Weights,
    pub(super) prefix: String,
    pub(super) width: usize,
}

impl Scope<'_> {
    pub(super) fn within(&self, name: &str) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..*self }
    }

    pub(super) fn get(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        self.weights.get(&format!("{}{name}", self.prefix), shape)?.to_dtype(DType::F32)
    }
}

pub(super) struct Linear {
    matrix: Tensor,
    bias: Option<Tensor>,
}

impl Linear {
    fn load(scope: &Scope, outputs: usize, inputs: usize) -> Result<Self> {
        Ok(Self { matrix: scope.get("weight", &[outputs, inputs])?, bias: Some(scope.get("bias", &[outputs])?) })
    }

    pub(super) fn without_bias(matrix: Tensor) -> Self {
        Self { matrix, bias: None }
    }

    pub(super) fn apply(&self, state: &Tensor) -> Result<Tensor> {
        let product = state.matmul(&self.matrix.t()?)?;
        match &self.bias {
            Some(bias) => product.broadcast_add(bias),
            None => Ok(product),
        }
    }
}

/// Over three positions, done as one matrix product.
pub(super) struct Convolution {
    linear: Linear,
    stride: usize,
}

impl Convolution {
    pub(super) fn load(scope: &Scope, inputs: usize, stride: usize) -> Result<Self> {
        let matrix = scope.get("weight", &[scope.width, inputs, 3])?.transpose(1, 2)?.flatten_from(1)?;
        Ok(Self { linear: Linear { matrix, bias: Some(scope.get("bias", &[scope.width])?) }, stride })
    }

    pub(super) fn apply(&self, state: &Tensor) -> Result<Tensor> {
        let starts = (0..state.dim(0)? as u32).step_by(self.stride);
        let count = starts.len();
        let rows = Tensor::from_iter(starts.flat_map(|start| start..start + 3), &Device::Cpu)?;
        gelu(&self.linear.apply(&state.pad_with_zeros(0, 1, 1)?.index_select(&rows, 0)?.reshape((count, ()))?)?)
    }
}

pub(super) struct Norm {
    scale: Tensor,
    shift: Tensor,
}

impl Norm {
    pub(super) fn load(scope: &Scope) -> Result<Self> {
        Ok(Self { scale: scope.get("weight", &[scope.width])?, shift: scope.get("bias", &[scope.width])? })
    }

    pub(super) fn apply(&self, state: &Tensor) -> Result<Tensor> {
        layer_norm(state, &self.scale, &self.shift, 1e-5)
    }
}

/// What one attention layer can look at.
#[derive(Clone)]
pub(super) struct Memory {
    keys: Tensor,
    values: Tensor,
}

impl Memory {
    pub(super) fn followed_by(&self, later: &Self) -> Result<Self> {
        let join = |first: &Tensor, second: &Tensor| Tensor::cat(&[first, second], 1);
        Ok(Self { keys: join(&self.keys, &later.keys)?, values: join(&self.values, &later.values)? })
    }

    /// With the positions of `whole` that lie beyond its own.
    pub(super) fn completed_from(self, whole: Option<&Self>) -> Result<Self> {
        let start = self.keys.dim(1)?;
        let Some(whole) = whole.filter(|whole| whole.keys.dims()[1] > start) else { return Ok(self) };
        let rest = |all: &Tensor| all.narrow(1, start, all.dim(1)? - start)?.contiguous();
        self.followed_by(&Self { keys: rest(&whole.keys)?, values: rest(&whole.values)? })
    }
}

pub(super) struct Attention {
    pub(super) norm: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    heads: usize,
}

impl Attention {
    pub(super) fn load(layer: &Scope, name: &str, heads: usize) -> Result<Self> {
        let (scope, width) = (layer.within(name), layer.width);
        let linear = |name| Linear::load(&scope.within(name), width, width);
        Ok(Self {
            norm: Norm::load(&layer.within(&format!("{name}_layer_norm")))?,
            query: linear("q_proj")?,
            key: Linear::without_bias(scope.get("k_proj.weight", &[width, width])?),
            value: linear("v_proj")?,
            out: linear("out_proj")?,
            heads,
        })
    }

    pub(super) fn remember(&self, state: &Tensor) -> Result<Memory> {
        Ok(Memory { keys: self.by_head(&self.key, state)?, values: self.by_head(&self.value, state)? })
    }

    pub(super) fn attend(&self, state: &Tensor, memory: &Memory, mask: Option<&Tensor>) -> Result<Tensor> {
        let queries = self.by_head(&self.query, state)?;
        let mut scores = (&queries / (queries.dim(2)? as f64).sqrt())?.matmul(&memory.keys.t()?)?;
        if let Some(mask) = mask {
            scores = scores.broadcast_add(mask)?;
        }
        self.out.apply(&softmax_last_dim(&scores)?.matmul(&memory.values)?.transpose(0, 1)?.flatten_from(1)?)
    }

    fn by_head(&self, linear: &Linear, state: &Tensor) -> Result<Tensor> {
        linear.apply(state)?.reshape((state.dim(0)?, self.heads, ()))?.transpose(0, 1)?.contiguous()
    }
}

pub(super) struct FeedForward {
    norm: Norm,
    up: Linear,
    down: Linear,
}

impl FeedForward {
    pub(super) fn load(layer: &Scope, inner: usize) -> Result<Self> {
        Ok(Self {
            norm: Norm::load(&layer.within("final_layer_norm"))?,
            up: Linear::load(&layer.within("fc1"), inner, layer.width)?,
            down: Linear::load(&layer.within("fc2"), layer.width, inner)?,
        })
    }

    pub(super) fn apply(&self, state: &Tensor) -> Result<Tensor> {
        self.down.apply(&gelu(&self.up.apply(&self.norm.apply(state)?)?)?)
    }
}

/// With formula 7.1.28 of Abramowitz and Stegun for erf. Unlike candle's, it compiles to vector instructions.
fn gelu(state: &Tensor) -> Result<Tensor> {
    const TERMS: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let mut values = state.flatten_all()?.to_vec1::<f32>()?;
    for value in &mut values {
        let distance = value.abs() * FRAC_1_SQRT_2;
        let base = TERMS.iter().fold(0.0, |sum, term| sum * distance + term);
        *value = value.max(0.0) - 0.5 * value.abs() / (0..4).fold(base, |power, _| power * power);
    }
    Tensor::from_vec(values, state.shape(), &Device::Cpu)
}
