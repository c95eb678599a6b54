//! The stream decoder of the `openai` provider.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| greenroom_fuzz::streams::check_openai(data));
