//! Advances wasmtime's epoch while any plugin runs, from an OS thread, so that a busy runtime cannot delay a deadline.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, Thread},
    time::Duration,
};

const TICK: Duration = Duration::from_millis(1);

/// The fewest ticks after a wake-up, so that a burst of calls pays for only one.
const LINGER_TICKS: usize = 10;

pub(crate) struct Ticker {
    demand: Arc<Demand>,
    thread: Thread,
}

#[derive(Default)]
struct Demand {
    calls: AtomicUsize,
    closed: AtomicBool,
}

/// Ticks come for as long as this lives.
pub(crate) struct Ticking<'a>(&'a Demand);

impl Ticker {
    pub(crate) fn start(tick: impl Fn() + Send + 'static) -> io::Result<Self> {
        let demand = Arc::new(Demand::default());
        let shared = demand.clone();
        let handle = thread::Builder::new().name("plugin-ticker".into()).spawn(move || shared.serve(tick))?;
        Ok(Self { demand, thread: handle.thread().clone() })
    }

    pub(crate) fn keep_ticking(&self) -> Ticking<'_> {
        self.demand.calls.fetch_add(1, SeqCst);
        self.thread.unpark();
        Ticking(&self.demand)
    }
}

impl Demand {
    fn serve(&self, tick: impl Fn()) {
        let step = || {
            thread::sleep(TICK);
            tick();
        };
        while !self.closed.load(SeqCst) {
            // A call that begins just before this leaves a token, so `park` returns at once.
            thread::park();
            (0..LINGER_TICKS).for_each(|_| step());
            while self.calls.load(SeqCst) > 0 {
                step();
            }
        }
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.demand.closed.store(true, SeqCst);
        self.thread.unpark();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{RecvTimeoutError, sync_channel};

    use super::*;

    #[test]
    fn it_ticks_throughout_a_call_then_rests_and_ends_with_its_owner() {
        let patience = Duration::from_secs(60);
        let (sender, ticks) = sync_channel(0);
        let ticker = Ticker::start(move || _ = sender.send(())).unwrap();

        let call = ticker.keep_ticking();
        (0..5 * LINGER_TICKS).for_each(|_| ticks.recv_timeout(patience).unwrap());
        drop(call);

        let after_the_call = (0..5 * LINGER_TICKS).take_while(|_| ticks.recv_timeout(100 * TICK).is_ok()).count();
        assert!(after_the_call < 5 * LINGER_TICKS, "it ticks with nothing running");

        drop(ticker);
        let end = (0..5 * LINGER_TICKS).find_map(|_| ticks.recv_timeout(patience).err());
        assert_eq!(end, Some(RecvTimeoutError::Disconnected));
    }
}
