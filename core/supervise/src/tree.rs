//! A whole tree, under a guardian that restarts even its root and sweeps for hung handlers.

use std::time::Duration;

use parking_lot::Mutex;

use crate::{
    ChildSpec, Context, Failure, GiveUp, Intensity, Monitor, Step, Worker, host::Host, incarnation::Incarnation,
};

const SWEEP_EVERY: Duration = Duration::from_secs(1);

#[must_use = "a tree runs until it is stopped"]
pub struct Tree {
    guardian: Incarnation,
    stop_within: Duration,
}

impl Tree {
    pub async fn start(root: ChildSpec, monitor: &Monitor) -> Result<Self, Failure> {
        let stop_within = root.stop_within + SWEEP_EVERY;
        let root = Mutex::new(Some(root.intensity(|| Intensity::UNLIMITED).give_up(GiveUp::Park)));
        let swept = monitor.clone();
        let make = move || Guardian { root: root.lock().take(), monitor: swept.clone() };
        let spec = ChildSpec::unaddressed("guardian", "guardian", make);
        let (guardian, _) = Host::spawn(&spec, monitor, monitor.top.clone(), None).await?;
        Ok(Self { guardian, stop_within })
    }

    /// Stops every actor, in order, and returns when they are gone.
    pub async fn stop(self) {
        self.guardian.stop(self.stop_within).await;
    }
}

struct Guardian {
    root: Option<ChildSpec>,
    monitor: Monitor,
}

impl Worker for Guardian {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        cx.set_timer(SWEEP_EVERY);
        match self.root.take() {
            Some(root) => cx.start_child(root).await,
            None => Ok(()),
        }
    }

    async fn tick(&mut self, cx: &mut Context) -> Step {
        self.monitor.report_hangs();
        cx.set_timer(SWEEP_EVERY);
        Ok(())
    }
}
