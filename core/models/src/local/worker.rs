//! The thread on which a model runs, and the queue before it. One reply is made at a time.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use greenroom_domain::ports::{ChatRequest, ModelError, ModelEvent};
use tokio::sync::mpsc::{self, error::TrySendError};

/// Requests beyond these are refused at once.
pub(super) const MAX_WAITING: usize = 16;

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
}

struct Outlet(mpsc::Sender<Update>);

enum Update {
    Event(ModelEvent),
    End(Result<(), ModelError>),
}

impl Worker {
    pub(super) fn start(mut generator: impl Generator) -> Result<Self, ModelError> {
        let (queue, mut jobs) = mpsc::channel::<(ChatRequest, Outlet)>(MAX_WAITING);
        let max_events = generator.max_events();
        let serve = move || {
            while let Some((request, listener)) = jobs.blocking_recv() {
                if !listener.has_left() {
                    let outcome = generate_guarded(&mut generator, &request, &listener);
                    listener.deliver(Update::End(outcome));
                }
            }
        };
        match thread::Builder::new().name("local-model".into()).spawn(serve) {
            Ok(_) => Ok(Self { queue, max_events }),
            Err(error) => Err(ModelError::Unavailable(format!("cannot start the local model's thread: {error}"))),
        }
    }

    pub(super) fn submit(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        // There is room for a whole reply, so a slow reader never holds up the thread.
        let (sender, updates) = mpsc::channel(self.max_events + 1);
        if let Err(TrySendError::Full((_, listener))) = self.queue.try_send((request, Outlet(sender))) {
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
        let _ = self.0.try_send(update);
    }
}

impl Listener for Outlet {
    fn send(&self, event: ModelEvent) {
        self.deliver(Update::Event(event));
    }

    fn has_left(&self) -> bool {
        self.0.is_closed()
    }
}
