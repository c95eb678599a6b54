//! The thread on which a model runs, and the queue before it. One reply is made at a time.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::{Duration, Instant},
};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use greenroom_domain::ports::{ChatRequest, ModelError, ModelEvent};
use tokio::sync::{
    mpsc::{self, error::TrySendError},
    watch,
};

/// Requests beyond these are refused at once.
pub(super) const MAX_WAITING: usize = 16;
/// A thread that spends this long on one step of a reply is stuck.
pub(super) const STUCK_AFTER: Duration = Duration::from_secs(120);

pub(super) trait Generator: Send + 'static {
    /// The most events that one reply can have.
    fn max_events(&self) -> usize;

    fn generate(&mut self, request: &ChatRequest, listener: &dyn Listener) -> Result<(), ModelError>;

    /// Drops whatever a panic may have left half changed.
    fn recover(&mut self);
}

/// The receiver of one reply.
pub(super) trait Listener {
    fn send(&self, event: ModelEvent);

    /// The reply's stream was dropped, so further work is wasted.
    fn has_left(&self) -> bool;
}

/// The thread ends when this is dropped and the queue is empty.
pub(super) struct Worker {
    queue: mpsc::Sender<(ChatRequest, Outlet)>,
    max_events: usize,
    pulse: Pulse,
}

/// When the thread last took a step. `None` while it has no work.
type Pulse = watch::Sender<Option<Instant>>;

struct Outlet {
    updates: mpsc::Sender<Update>,
    pulse: Pulse,
}

enum Update {
    Event(ModelEvent),
    End(Result<(), ModelError>),
}

impl Worker {
    pub(super) fn start(mut generator: impl Generator) -> Result<Self, ModelError> {
        let (queue, mut jobs) = mpsc::channel::<(ChatRequest, Outlet)>(MAX_WAITING);
        let max_events = generator.max_events();
        let pulse = Pulse::default();
        let serve = move || {
            while let Some((request, listener)) = jobs.blocking_recv() {
                let outcome =
                    if listener.has_left() { Ok(()) } else { generate_guarded(&mut generator, &request, &listener) };
                listener.pulse.send_replace(None);
                listener.deliver(Update::End(outcome));
            }
        };
        match thread::Builder::new().name("local-model".into()).spawn(serve) {
            Ok(_) => Ok(Self { queue, max_events, pulse }),
            Err(error) => Err(ModelError::Unavailable(format!("cannot start the local model's thread: {error}"))),
        }
    }

    /// Whether the thread serves. It does not join the queue, so a busy model is a healthy one.
    pub(super) fn check(&self, now: Instant) -> Result<(), ModelError> {
        let fault = if self.queue.is_closed() {
            "has ended".to_owned()
        } else if self.pulse.borrow().is_some_and(|step| now.saturating_duration_since(step) >= STUCK_AFTER) {
            format!("has made no progress for {STUCK_AFTER:?}")
        } else {
            return Ok(());
        };
        Err(ModelError::Unavailable(format!("the local model's thread {fault}; restart Greenroom")))
    }

    pub(super) fn submit(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        // There is room for a whole reply, so a slow reader never holds up the thread.
        let (sender, updates) = mpsc::channel(self.max_events + 1);
        let outlet = Outlet { updates: sender, pulse: self.pulse.clone() };
        if let Err(TrySendError::Full((_, listener))) = self.queue.try_send((request, outlet)) {
            let message = format!("{MAX_WAITING} requests already wait for the local model; lower its `concurrency`");
            listener.deliver(Update::End(Err(ModelError::Unavailable(message))));
        }
        stream::unfold(Some(updates), |updates| async move {
            let mut updates = updates?;
            match updates.recv().await {
                Some(Update::Event(event)) => Some((Ok(event), Some(updates))),
                Some(Update::End(outcome)) => outcome.err().map(|error| (Err(error), None)),
                None => Some((Err(ModelError::Broken("the local model stopped in mid-reply".into())), None)),
            }
        })
        .fuse()
        .boxed()
    }
}

fn generate_guarded(generator: &mut impl Generator, request: &ChatRequest, to: &Outlet) -> Result<(), ModelError> {
    catch_unwind(AssertUnwindSafe(|| generator.generate(request, to))).unwrap_or_else(|panic| {
        generator.recover();
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ModelError::Broken(format!("the local model crashed, and was reset: {}", cause.unwrap_or("no message"))))
    })
}

impl Outlet {
    fn deliver(&self, update: Update) {
        // This fails only when the listener has left.
        let _ = self.updates.try_send(update);
    }
}

impl Listener for Outlet {
    fn send(&self, event: ModelEvent) {
        self.deliver(Update::Event(event));
    }

    fn has_left(&self) -> bool {
        // A generator asks this at every step.
        self.pulse.send_replace(Some(Instant::now()));
        self.updates.is_closed()
    }
}
