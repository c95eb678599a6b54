//! `make bench`: each speed target, beside a baseline from the same run.
#![allow(clippy::unwrap_used)]

mod recovery;
mod reload;
mod report;
mod router;

const BINARY: &str = env!("CARGO_BIN_EXE_greenroom");

#[tokio::main(flavor = "current_thread")]
async fn main() {
    report::heading();
    router::measure().await;
    reload::measure().await;
    recovery::measure().await;
}
