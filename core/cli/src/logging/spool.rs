//! Hands log entries to a thread that writes them, so that nobody who logs waits for a disk. What the disk cannot
//! take is dropped and counted.

use std::{collections::VecDeque, io, sync::Arc, time::Duration};

use parking_lot::{Condvar, Mutex};

const LARGEST_BACKLOG: usize = 4 << 20;

#[derive(Default)]
pub struct Spool {
    backlog: Mutex<Backlog>,
    changed: Condvar,
}

#[derive(Default)]
struct Backlog {
    entries: VecDeque<Vec<u8>>,
    /// Of the entries, and of the one that is being written.
    bytes: usize,
    shed: usize,
}

impl Spool {
    /// Its thread lasts as long as the process.
    pub fn start(disk: impl FnMut(&[u8]) -> io::Result<()> + Send + 'static) -> io::Result<Arc<Self>> {
        let spool = Arc::new(Self::default());
        let served = spool.clone();
        std::thread::Builder::new().name("log file".into()).spawn(move || served.serve(disk))?;
        Ok(spool)
    }

    /// Returns whether the disk caught up in time.
    pub fn drain(&self, within: Duration) -> bool {
        !self.changed.wait_while_for(&mut self.backlog.lock(), |backlog| backlog.bytes > 0, within).timed_out()
    }

    /// Says so once when writing begins to fail, and once when it has caught up again.
    fn serve(&self, mut disk: impl FnMut(&[u8]) -> io::Result<()>) {
        let (mut lost, mut is_failing) = (0, false);
        loop {
            let entry = self.next();
            match disk(&entry) {
                Ok(()) => {
                    lost += self.shed_if_caught_up();
                    if lost > 0 {
                        tracing::warn!(lost, "the log file is written again");
                    }
                    (lost, is_failing) = (0, false);
                }
                Err(error) => {
                    if !is_failing {
                        tracing::error!("alert: cannot write the log file: {error}; mend that, or change --log-file");
                    }
                    (lost, is_failing) = (lost + 1, true);
                }
            }
            self.backlog.lock().bytes -= entry.len();
            self.changed.notify_all();
        }
    }

    fn next(&self) -> Vec<u8> {
        let mut backlog = self.backlog.lock();
        self.changed.wait_while(&mut backlog, |backlog| backlog.entries.is_empty());
        backlog.entries.pop_front().unwrap_or_default()
    }

    /// Until then, the notice of the loss might be shed too.
    fn shed_if_caught_up(&self) -> usize {
        let mut backlog = self.backlog.lock();
        if backlog.entries.is_empty() { std::mem::take(&mut backlog.shed) } else { 0 }
    }
}

/// tracing writes each entry in one call.
impl io::Write for &Spool {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let mut backlog = self.backlog.lock();
        if backlog.bytes + entry.len() > LARGEST_BACKLOG {
            backlog.shed += 1;
        } else {
            backlog.bytes += entry.len();
            backlog.entries.push_back(entry.into());
            self.changed.notify_all();
        }
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::{io::Write, sync::mpsc::sync_channel};

    use super::*;

    const DEADLINE: Duration = Duration::from_secs(60);

    #[test]
    fn a_disk_that_hangs_holds_up_nobody_and_takes_bounded_memory() {
        let (disk, written) = sync_channel(0);
        let spool = Spool::start(move |entry| disk.send(entry[0]).map_err(io::Error::other)).unwrap();
        for number in 0..10 {
            (&*spool).write_all(&vec![number; LARGEST_BACKLOG / 4]).unwrap();
        }
        assert!(!spool.drain(Duration::from_millis(1)), "a shutdown gives up on it");
        assert_eq!(spool.backlog.lock().shed, 6);

        assert_eq!([(); 4].map(|()| written.recv_timeout(DEADLINE).unwrap()), [0, 1, 2, 3]);
        assert!(spool.drain(DEADLINE));
        (&*spool).write_all(&[99]).unwrap();
        assert_eq!(written.recv_timeout(DEADLINE), Ok(99));
    }

    #[test]
    fn writing_goes_on_after_a_full_disk() {
        let (disk, written) = sync_channel(8);
        let spool = Spool::start(move |entry| match entry {
            b"full" => Err(io::ErrorKind::StorageFull.into()),
            _ => disk.send(entry.to_vec()).map_err(io::Error::other),
        });
        let spool = spool.unwrap();
        for entry in ["before", "full", "full", "after"] {
            (&*spool).write_all(entry.as_bytes()).unwrap();
        }
        assert!(spool.drain(DEADLINE));
        assert_eq!(written.try_iter().collect::<Vec<_>>(), [&b"before"[..], b"after"]);
    }
}
