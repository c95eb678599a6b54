//! What a process uses, from Linux's `/proc`.

use std::{fs, time::Duration};

/// `USER_HZ` is 100 wherever Linux runs.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Usage(pub u32);

impl Usage {
    /// The stage, the model and whoever asks the questions.
    pub fn of_harness() -> Self {
        Self(std::process::id())
    }

    /// In millions of bytes.
    pub fn pss(self) -> f64 {
        let rollup = self.read("smaps_rollup");
        let kibibytes = rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()).unwrap();
        kibibytes.parse::<f64>().unwrap() * 1024.0 / 1e6
    }

    /// User and system time since it began, in whole ticks.
    pub fn cpu(self) -> Duration {
        let stat = self.read("stat");
        let after_name = stat.rsplit_once(')').unwrap().1.split_whitespace();
        after_name.skip(11).take(2).map(|ticks| TICK * ticks.parse().unwrap()).sum()
    }

    /// As `cpu`, but exact, and of its first thread alone. Absent once it has ended.
    pub fn first_threads_cpu(self) -> Option<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/schedstat", self.0)).ok()?;
        Some(Duration::from_nanos(stat.split_whitespace().next()?.parse().ok()?))
    }

    /// Whether any of its threads is running or waiting for a core.
    pub fn is_busy(self) -> bool {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).unwrap().flatten();
        threads
            .filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok())
            .any(|stat| stat.contains(") R "))
    }

    fn read(self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.0)).expect("this part needs Linux, and a program that runs")
    }
}
