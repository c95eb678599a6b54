//! A child, described as data.

use std::{sync::Arc, time::Duration};

use crate::{
    Address, GiveUp, Intensity, Restart, Step, Strategy, Worker,
    address::AnyAddress,
    worker::{AnyWorker, Task},
};

pub struct ChildSpec {
    pub(crate) kind: &'static str,
    pub(crate) name: String,
    pub(crate) id: String,
    pub(crate) restart: Restart,
    pub(crate) intensity: Box<dyn Fn() -> Intensity + Send + Sync>,
    pub(crate) give_up: GiveUp,
    pub(crate) strategy: Strategy,
    pub(crate) hang_after: Duration,
    pub(crate) stop_within: Duration,
    pub(crate) is_retry: bool,
    pub(crate) address: Arc<dyn AnyAddress>,
    pub(crate) make: Box<dyn Fn() -> Box<dyn AnyWorker> + Send + Sync>,
}

impl ChildSpec {
    /// A permanent child that escalates. `kind` and `name` label its metrics; `make` is called for every start.
    pub fn new<W: Worker>(
        kind: &'static str,
        name: impl Into<String>,
        address: Address<W::Message>,
        make: impl Fn() -> W + Send + Sync + 'static,
    ) -> Self {
        let name = name.into();
        Self {
            kind,
            id: name.clone(),
            name,
            restart: Restart::Permanent,
            intensity: Box::new(Intensity::default),
            give_up: GiveUp::Escalate,
            strategy: Strategy::OneForOne,
            hang_after: Duration::from_secs(60),
            stop_within: Duration::from_secs(5),
            is_retry: false,
            address: Arc::new(address.clone()),
            make: Box::new(move || Box::new((make(), address.clone()))),
        }
    }

    /// For a worker that takes no messages.
    pub fn unaddressed<W: Worker>(
        kind: &'static str,
        name: impl Into<String>,
        make: impl Fn() -> W + Send + Sync + 'static,
    ) -> Self {
        Self::new(kind, name, Address::new(0), make)
    }

    /// For an actor that is one long task. It has no handlers to hang in, so it must set its own deadlines.
    pub fn task<F: Future<Output = Step> + Send + 'static>(
        kind: &'static str,
        name: impl Into<String>,
        make: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self {
        Self::unaddressed(kind, name, move || Task(Some(Box::pin(make()))))
    }

    /// What tells it from its siblings. By default, its name.
    pub fn id(self, id: impl ToString) -> Self {
        Self { id: id.to_string(), ..self }
    }

    pub fn child_id(&self) -> &str {
        &self.id
    }

    pub fn restart(self, restart: Restart) -> Self {
        Self { restart, ..self }
    }

    /// Asked at each failure, so that the limit can change while the child runs.
    pub fn intensity(self, intensity: impl Fn() -> Intensity + Send + Sync + 'static) -> Self {
        Self { intensity: Box::new(intensity), ..self }
    }

    pub fn give_up(self, give_up: GiveUp) -> Self {
        Self { give_up, ..self }
    }

    /// How it treats its own children.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// The longest that one handler may run.
    pub fn hang_after(self, hang_after: Duration) -> Self {
        Self { hang_after, ..self }
    }

    /// How long it has to stop when asked, before it is killed.
    pub fn stop_within(self, stop_within: Duration) -> Self {
        Self { stop_within, ..self }
    }

    /// Counts this start as a restart, for a parent that retries a temporary child's work itself.
    pub fn retry(self, is_retry: bool) -> Self {
        Self { is_retry, ..self }
    }
}
