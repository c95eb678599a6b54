//! What the targets share: a way to read the fuzzer's bytes as text, and the rules of a stream decoder.

// By path, so that neither an HTTP client nor a neural network is built.
#[path = "../../core/models/src/server/decode/mod.rs"]
pub mod decode;
pub mod input;
pub mod streams;
