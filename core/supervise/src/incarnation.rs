//! One life of a child, from its start until it is confirmed gone.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use ractor::ActorRef;
use tokio::{
    sync::oneshot,
    time::{Instant, timeout},
};

use crate::host::Signal;

/// A kill lands at the next await, so anything that takes longer than this is not going to reach one.
const DIES_WITHIN: Duration = Duration::from_secs(1);

pub(crate) struct Incarnation {
    pub actor: ActorRef<Signal>,
    pub gone: oneshot::Receiver<()>,
}

impl Incarnation {
    /// Ask, wait, kill, confirm.
    pub async fn stop(mut self, within: Duration) {
        self.actor.stop(None);
        if timeout(within, &mut self.gone).await.is_err() {
            self.kill().await;
        }
    }

    pub async fn kill(self) {
        self.actor.kill();
        if timeout(DIES_WITHIN, self.gone).await.is_err() {
            tracing::error!("an actor is blocking its thread and cannot be killed; going on without it");
        }
    }
}

/// Held by an actor, its tasks and its descendants. The incarnation is gone when the last copy drops.
#[derive(Clone)]
pub(crate) struct Alive {
    _links: Arc<(oneshot::Sender<()>, Option<Alive>)>,
}

impl Alive {
    pub fn new(parent: Option<Alive>) -> (Self, oneshot::Receiver<()>) {
        let (held, gone) = oneshot::channel();
        (Self { _links: Arc::new((held, parent)) }, gone)
    }
}

/// When the handler that is running must have finished.
pub(crate) type HandlerDeadline = Arc<Mutex<Option<Instant>>>;

/// What the sweep for hangs needs to know of a running actor.
#[derive(Clone)]
pub(crate) struct Pulse {
    pub actor: ActorRef<Signal>,
    pub parent: ActorRef<Signal>,
    pub deadline: HandlerDeadline,
}

impl Pulse {
    /// The parent does the killing, because a blocked thread would never deliver ractor's own notice.
    pub fn report_if_hung(&self) {
        if self.deadline.lock().take_if(|deadline| *deadline <= Instant::now()).is_some() {
            Signal::Hung(self.actor.get_id()).send(&self.parent);
        }
    }
}
