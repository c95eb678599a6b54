//! Everything logged on a test's thread, at every level and from every crate.

use std::{cell::RefCell, io, sync::Once};

thread_local!(static LOG: RefCell<String> = const { RefCell::new(String::new()) });

struct ToThread;

impl io::Write for ToThread {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(bytes);
        // The servers run here too, and their sockets log the frames that they get, and those that they send, which
        // have no mask.
        if !["Received message", "received frame", "mask: None", "mask: <none>"].iter().any(|it| line.contains(it)) {
            LOG.with_borrow_mut(|log| log.push_str(&line));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn capture() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::TRACE)
            .with_ansi(false)
            .with_writer(|| ToThread)
            .init();
    });
}

pub fn lines_with(words: &str) -> Vec<String> {
    LOG.with_borrow(|log| log.lines().filter(|line| line.contains(words)).map(str::to_owned).collect())
}
