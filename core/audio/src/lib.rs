//! Reads, writes and reshapes sound. Nothing here does I/O.

mod decode;
mod encode;
mod resample;
mod restyle;
mod trim;

pub use self::{
    decode::{AudioError, decode, decode_raw},
    encode::encode_wav,
    resample::resample,
    restyle::restyle,
    trim::trim_silence,
};

fn in_range(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}
