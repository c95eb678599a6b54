//! The stream decoder of the `anthropic` provider.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| greenroom_fuzz::streams::check_anthropic(data));
