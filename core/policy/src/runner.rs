//! Decides where a call runs. Most take microseconds, less than a hop to another thread, so each starts on its
//! caller's thread. One that proves heavy is abandoned there and begun again on a thread of its own, which is
//! invisible to it: a call has no effect until it has ended.
//!
//! Overload: threads are capped for each plugin and overall. A heavy call waits for one until its time limit, and
//! then fails. Light calls never wait for heavy ones, and the built-ins have threads that no other plugin can take.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use greenroom_domain::spec::{PluginLimits, PluginSource, PluginSpec};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use wasmtime::Engine;

use crate::{
    fault::Fault,
    sandbox::{self, Sandbox},
    ticker::Ticker,
};

const LIGHT_CALLS: usize = 16;
const THREADS_FOR_FILES: usize = 32;
const THREADS_FOR_BUILTINS: usize = 8;
const THREADS_PER_PLUGIN: usize = 8;
pub(crate) const MAX_CALLS: usize = LIGHT_CALLS + THREADS_FOR_FILES + THREADS_FOR_BUILTINS;

/// A call is heavy at its fifth tick. Counting ticks seen, not time passed, spares one whose thread was preempted.
const LIGHT_TICKS: u32 = 5;
/// No tick interrupts one instruction, and one instruction can fill a whole memory.
const LIGHT_MEMORY_BYTES: usize = 8 << 20;
/// After this long on its thread, a call gives way to the rest of the process. Not in ticks, which a crowd of
/// spinning calls would see slowly.
const FULL_PRIORITY: Duration = Duration::from_millis(50);

/// One call, which may be run twice.
pub(crate) trait Job<T>: Fn(Sandbox) -> Result<T, Fault> + Send + 'static {}
impl<T, F: Fn(Sandbox) -> Result<T, Fault> + Send + 'static> Job<T> for F {}

pub(crate) struct Runner {
    engine: Engine,
    ticker: Ticker,
    light_calls: Semaphore,
    threads_for_files: Arc<Semaphore>,
    threads_for_builtins: Arc<Semaphore>,
}

/// One plugin's use of the runner.
pub(crate) struct Lane {
    runner: Arc<Runner>,
    limits: PluginLimits,
    own_threads: Arc<Semaphore>,
    shared_threads: Arc<Semaphore>,
}

impl Runner {
    pub(crate) fn new(engine: Engine) -> io::Result<Self> {
        let ticked = engine.clone();
        Ok(Self {
            engine,
            ticker: Ticker::start(move || ticked.increment_epoch())?,
            light_calls: Semaphore::new(LIGHT_CALLS),
            threads_for_files: Arc::new(Semaphore::new(THREADS_FOR_FILES)),
            threads_for_builtins: Arc::new(Semaphore::new(THREADS_FOR_BUILTINS)),
        })
    }

    pub(crate) fn lane(self: &Arc<Self>, spec: &PluginSpec) -> Lane {
        let shared_threads = match spec.source {
            PluginSource::Builtin => self.threads_for_builtins.clone(),
            PluginSource::File { .. } => self.threads_for_files.clone(),
        };
        let own_threads = Arc::new(Semaphore::new(THREADS_PER_PLUGIN));
        Lane { runner: self.clone(), limits: spec.limits, own_threads, shared_threads }
    }

    fn attempt<T>(
        &self,
        job: &impl Job<T>,
        limits: &PluginLimits,
        heavy_above: usize,
        mut on_tick: impl FnMut(u32) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Result<T, Fault> {
        let _ticking = self.ticker.keep_ticking();
        let mut ticks = 0_u32;
        job(sandbox::open(&self.engine, limits, heavy_above, move || {
            ticks = ticks.saturating_add(1);
            on_tick(ticks)
        }))
    }
}

impl Lane {
    pub(crate) fn limits(&self) -> &PluginLimits {
        &self.limits
    }

    /// Dropping the future ends the call at the next tick.
    pub(crate) async fn run<T: Send + 'static>(&self, job: impl Job<T>) -> Result<T, Fault> {
        let deadline = Deadline { began: Instant::now(), limit: self.limits.timeout };
        match self.run_here(&job, deadline) {
            Err(Fault::Heavy) => self.run_on_thread(job, deadline).await,
            result => result,
        }
    }

    fn run_here<T>(&self, job: &impl Job<T>, deadline: Deadline) -> Result<T, Fault> {
        let _slot = self.runner.light_calls.try_acquire().map_err(|_| Fault::Heavy)?;
        self.runner.attempt(job, &self.limits, LIGHT_MEMORY_BYTES, move |tick| {
            if tick < LIGHT_TICKS { deadline.check() } else { Err(Fault::Heavy) }
        })
    }

    async fn run_on_thread<T: Send + 'static>(&self, job: impl Job<T>, deadline: Deadline) -> Result<T, Fault> {
        deadline.check()?;
        let permits = tokio::time::timeout(deadline.left(), self.claim_thread()).await;
        let permits = permits.ok().flatten().ok_or(Fault::Crowded(deadline.limit))?;

        let interest = Interest::default();
        let (runner, limits, cancelled) = (self.runner.clone(), self.limits, interest.cancelled.clone());
        let (sender, result) = oneshot::channel();
        let work = move || {
            let mut favoured_since = Some(Instant::now());
            let result = runner.attempt(&job, &limits, usize::MAX, move |_| {
                if favoured_since.take_if(|since| since.elapsed() > FULL_PRIORITY).is_some() {
                    lower_priority();
                }
                if cancelled.load(Relaxed) { Err(Fault::Cancelled) } else { deadline.check() }
            });
            drop(permits);
            _ = sender.send(result);
        };
        let spawned = thread::Builder::new().name("plugin-call".into()).stack_size(2 << 20).spawn(work);
        spawned.map_err(|error| Fault::Unusable(format!("the system gave no thread: {error}")))?;
        // The thread keeps the deadline.
        result.await.unwrap_or_else(|_| Err(Fault::Unusable("its thread ended early".into())))
    }

    async fn claim_thread(&self) -> Option<[OwnedSemaphorePermit; 2]> {
        let own = self.own_threads.clone().acquire_owned().await.ok()?;
        Some([own, self.shared_threads.clone().acquire_owned().await.ok()?])
    }
}

#[derive(Clone, Copy)]
struct Deadline {
    began: Instant,
    limit: Duration,
}

impl Deadline {
    fn left(self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    fn check(self) -> Result<(), Fault> {
        if self.left().is_zero() { Err(Fault::Time(self.limit)) } else { Ok(()) }
    }
}

/// Held by the future that waits for a thread's result.
#[derive(Default)]
struct Interest {
    cancelled: Arc<AtomicBool>,
}

impl Drop for Interest {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}

pub(crate) fn lower_priority() {
    // Elsewhere this would apply to the whole process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
