//! What an actor's author writes.

use std::fmt;

use futures::{FutureExt, future::BoxFuture};

use crate::{Address, Context, Exit};

/// The result of one handler. An error ends the actor.
pub type Step = Result<(), Failure>;

/// Handlers run one at a time. Slow work belongs in [`Context::spawn`] or [`Context::run`].
pub trait Worker: Send + 'static {
    type Message: Send + 'static;

    fn start(&mut self, _cx: &mut Context) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }

    fn handle(&mut self, _cx: &mut Context, _message: Self::Message) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }

    /// The timer of [`Context::set_timer`] has run out.
    fn tick(&mut self, _cx: &mut Context) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }

    /// A child has ended by itself and will not be restarted.
    fn child_ended(&mut self, _cx: &mut Context, _id: String, _exit: Exit) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    cause: String,
    fatal: bool,
}

impl Failure {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), fatal: false }
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// A failure that a restart cannot mend.
    pub fn fatal(cause: impl fmt::Display) -> Self {
        Self { fatal: true, ..Self::new(cause) }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl From<Failure> for Exit {
    fn from(Failure { cause, fatal }: Failure) -> Self {
        if fatal { Self::Fatal(cause) } else { Self::Failed(cause) }
    }
}

/// A worker that is one task, and ends with it.
pub(crate) struct Task(pub Option<BoxFuture<'static, Step>>);

impl Worker for Task {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.0.take().into_iter().for_each(|task| cx.run(task));
        Ok(())
    }
}

pub(crate) enum Call {
    Start,
    NextMessage,
    Tick,
    ChildEnded(String, Exit),
}

/// A worker with its types erased, so that ractor is compiled for one actor type alone.
pub(crate) trait AnyWorker: Send {
    fn call<'a>(&'a mut self, cx: &'a mut Context, call: Call) -> BoxFuture<'a, Step>;
}

impl<W: Worker> AnyWorker for (W, Address<W::Message>) {
    fn call<'a>(&'a mut self, cx: &'a mut Context, call: Call) -> BoxFuture<'a, Step> {
        let (worker, address) = self;
        match call {
            Call::Start => worker.start(cx).boxed(),
            Call::NextMessage => match address.take() {
                Some(message) => worker.handle(cx, message).boxed(),
                None => async { Ok(()) }.boxed(),
            },
            Call::Tick => worker.tick(cx).boxed(),
            Call::ChildEnded(id, exit) => worker.child_ended(cx, id, exit).boxed(),
        }
    }
}
