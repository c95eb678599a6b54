//! Learns from songbird's and davey's tracing whether a call is encrypted, which neither has a way to ask.
//!
//! Events are handled where they are emitted, so a loss of keys is known before it takes effect.

use std::{
    cell::{Cell, RefCell},
    fmt,
    sync::Arc,
};

use tracing::{
    Event, Level, Metadata, Subscriber,
    field::{Field, Visit},
    level_filters::LevelFilter,
    span,
};
use tracing_subscriber::{Layer, filter::filter_fn, layer::Context, registry::LookupSpan};

use super::line::Line;

const SESSION: &str = "davey::session";
const CONNECTION: &str = "songbird::driver::connection";
const SIGNALLING: &str = "songbird::driver::tasks::ws";
const PROBE: &str = "Looking for the encryption witness";

thread_local! {
    /// The call whose thread this is.
    static LINE: RefCell<Option<Arc<Line>>> = const { RefCell::new(None) };
    static SAW_PROBE: Cell<bool> = const { Cell::new(false) };
}

/// Install this beside the log layer. That layer's filter must be its own (`with_filter`): a global one would hide
/// the evidence. It prints nothing, and never enables TRACE, at which davey logs keys.
pub fn encryption_witness<S: Subscriber + for<'a> LookupSpan<'a>>() -> impl Layer<S> {
    Witness.with_filter(filter_fn(is_evidence).with_max_level_hint(LevelFilter::DEBUG))
}

/// Gives this thread's evidence to `line`. Returns whether any will come.
pub fn attend(line: &Arc<Line>) -> bool {
    LINE.set(Some(line.clone()));
    tracing::debug!(target: SESSION, "{PROBE}");
    SAW_PROBE.get()
}

fn is_evidence(metadata: &Metadata<'_>) -> bool {
    match metadata.target() {
        SESSION => metadata.is_event() && *metadata.level() == Level::DEBUG,
        CONNECTION => metadata.is_event() && *metadata.level() == Level::INFO,
        SIGNALLING => metadata.is_span() && metadata.name() == "runner",
        _ => false,
    }
}

struct Witness;

impl<S: Subscriber> Layer<S> for Witness {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        with_line(|line| {
            let mut message = Message::default();
            event.record(&mut message);
            let says = |words| message.0.starts_with(words);
            if says("New Voice Privacy Code") {
                line.keys_made();
            } else if says("Resetting MLS session") {
                line.keys_lost();
            } else if says("Connected to:") {
                // A resumed connection keeps its keys and its speakers, and says "Reconnected".
                line.keys_lost();
                line.health.lock().forget_speakers();
            } else if says(PROBE) {
                SAW_PROBE.set(true);
            }
        });
    }

    // The one span is entered whenever the task that handles the voice server's messages runs.
    fn on_enter(&self, _: &span::Id, _: Context<'_, S>) {
        with_line(|line| line.interlock.begin_signalling());
    }

    fn on_exit(&self, _: &span::Id, _: Context<'_, S>) {
        with_line(|line| line.interlock.end_signalling());
    }
}

fn with_line(act: impl FnOnce(&Line)) {
    let _ = LINE.try_with(|line| line.borrow().as_deref().map(act));
}

#[derive(Default)]
struct Message(String);

impl Visit for Message {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "message" {
            self.0 = format!("{value:?}");
        }
    }
}

#[cfg(test)]
mod tests {
    use tracing::enabled;
    use tracing_subscriber::layer::SubscriberExt;

    use super::*;

    #[test]
    fn it_enables_neither_secrets_nor_anyone_elses_logging() {
        tracing::subscriber::with_default(tracing_subscriber::registry().with(encryption_witness()), || {
            assert_eq!(LevelFilter::current(), Level::DEBUG);
            assert!(!enabled!(target: SESSION, Level::TRACE));
            assert!(!enabled!(target: "davey::cryptor::mlspp_crypto", Level::DEBUG));
            assert!(!enabled!(target: "greenroom_runtime", Level::ERROR));
        });
    }
}
