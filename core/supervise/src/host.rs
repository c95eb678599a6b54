//! The one ractor actor, which hosts a worker and supervises its children.

use std::{any::Any, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::{sync::Mutex, time::Instant};

use crate::{
    ChildSpec, Context, Exit, Failure, Monitor, Step,
    address::AnyAddress,
    children::Children,
    context::Tasks,
    incarnation::{Alive, HandlerDeadline, Incarnation},
    node::Branches,
    worker::{AnyWorker, Call},
};

/// ractor reports a kill like a clean stop, so a clean stop has to say that it is one.
pub(crate) const FINISHED: &str = "finished";

pub(crate) enum Signal {
    /// A message waits at the worker's address.
    Mail,
    Tick(u64),
    RestartDue(u64),
    Hung(ActorId),
    End(Step),
    /// A drill.
    Panic,
}

impl Signal {
    pub fn send(self, to: &ActorRef<Signal>) {
        // A signal concerns one incarnation, so none is owed to an actor that has ended.
        let _ = to.send_message(self);
    }
}

/// The state is kept here and not in `Actor::State`, which ractor hands to the parent's mailbox. It would stay alive
/// there while the parent waits for it to be gone.
pub(crate) struct Host {
    hosted: Mutex<Option<Hosted>>,
    deadline: HandlerDeadline,
    hang_after: Duration,
}

struct Hosted {
    worker: Box<dyn AnyWorker>,
    cx: Context,
}

pub(crate) struct Start {
    worker: Box<dyn AnyWorker>,
    children: Children,
    address: Arc<dyn AnyAddress>,
    alive: Alive,
}

enum Event {
    Start,
    Signal(Signal),
    ChildEnded(ActorId, Exit),
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause())]
struct Ended(Exit);

impl Host {
    pub async fn spawn(
        spec: &ChildSpec,
        monitor: &Monitor,
        branches: Arc<Branches>,
        parent: Option<&Tasks>,
    ) -> Result<(Incarnation, HandlerDeadline), Failure> {
        let (alive, gone) = Alive::new(parent.map(|parent| parent.alive.clone()));
        let children = Children::new(spec.strategy, monitor.clone(), branches);
        let start = Start { worker: (spec.make)(), children, address: spec.address.clone(), alive };
        let deadline = HandlerDeadline::default();
        let host = Host { hosted: Mutex::new(None), deadline: deadline.clone(), hang_after: spec.hang_after };
        let (actor, _) = match parent {
            Some(parent) => Actor::spawn_linked(None, host, start, parent.owner.get_cell()).boxed().await?,
            None => Actor::spawn(None, host, start).boxed().await?,
        };
        Ok((Incarnation { actor, gone }, deadline))
    }

    async fn step(&self, event: Event) -> Result<(), ActorProcessingErr> {
        let mut hosted = self.hosted.lock().await;
        let Some(hosted) = hosted.as_mut() else { return Ok(()) };
        *self.deadline.lock() = Instant::now().checked_add(self.hang_after);
        let step = AssertUnwindSafe(hosted.step(event)).catch_unwind().await;
        *self.deadline.lock() = None;
        let step = step.unwrap_or_else(|panic| Err(Failure::new(panic_message(&*panic))));
        step.map_err(|failure| Ended(failure.into()).into())
    }
}

impl Hosted {
    /// Boxed, since it may start a child and so would contain its own type.
    fn step(&mut self, event: Event) -> BoxFuture<'_, Step> {
        let Self { worker, cx } = self;
        Box::pin(async move {
            let (child, exit) = match event {
                Event::Start => return worker.call(cx, Call::Start).await,
                Event::Signal(Signal::Mail) => return worker.call(cx, Call::NextMessage).await,
                Event::Signal(Signal::Tick(number)) if cx.take_timer(number) => {
                    return worker.call(cx, Call::Tick).await;
                }
                Event::Signal(Signal::Tick(_)) => return Ok(()),
                Event::Signal(Signal::RestartDue(number)) => return cx.children.restart(number, &cx.tasks).await,
                Event::Signal(Signal::End(step)) => return step.map(|()| cx.finish()),
                Event::Signal(Signal::Panic) => std::panic::resume_unwind(Box::new("a drill")),
                Event::Signal(Signal::Hung(child)) => (child, Exit::Failed("a handler hung".into())),
                Event::ChildEnded(child, exit) => (child, exit),
            };
            match cx.children.ended(child, &exit, &mut cx.tasks).await? {
                Some(id) => worker.call(cx, Call::ChildEnded(id, exit)).await,
                None => Ok(()),
            }
        })
    }
}

impl Actor for Host {
    type Msg = Signal;
    type State = ();
    type Arguments = Start;

    // This runs in the parent's task, so the worker's own start waits for `post_start`.
    async fn pre_start(&self, myself: ActorRef<Signal>, start: Start) -> Result<(), ActorProcessingErr> {
        start.address.attach(myself.clone());
        let cx = Context::new(start.children, Tasks::new(myself, start.alive));
        *self.hosted.lock().await = Some(Hosted { worker: start.worker, cx });
        Ok(())
    }

    async fn post_start(&self, _: ActorRef<Signal>, _: &mut ()) -> Result<(), ActorProcessingErr> {
        self.step(Event::Start).await
    }

    async fn handle(&self, _: ActorRef<Signal>, signal: Signal, _: &mut ()) -> Result<(), ActorProcessingErr> {
        self.step(Event::Signal(signal)).await
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Signal>,
        event: SupervisionEvent,
        _: &mut (),
    ) -> Result<(), ActorProcessingErr> {
        let (child, exit) = match event {
            SupervisionEvent::ActorTerminated(child, _, Some(reason)) if reason == FINISHED => (child, Exit::Normal),
            SupervisionEvent::ActorTerminated(child, ..) => (child, Exit::Failed("it was killed".into())),
            SupervisionEvent::ActorFailed(child, error) => match error.downcast::<Ended>() {
                Ok(ended) => (child, ended.0),
                Err(error) => (child, Exit::Failed(error.to_string())),
            },
            _ => return Ok(()),
        };
        self.step(Event::ChildEnded(child.get_id(), exit)).await
    }

    async fn post_stop(&self, _: ActorRef<Signal>, _: &mut ()) -> Result<(), ActorProcessingErr> {
        if let Some(hosted) = self.hosted.lock().await.as_mut() {
            hosted.cx.children.stop_all().await;
        }
        Ok(())
    }
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("it panicked: {}", text.unwrap_or("no message"))
}
