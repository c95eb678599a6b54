//! Named lines in which turns wait, in the order of joining. A place is given up by dropping it.

use tokio::sync::watch;

#[derive(Default)]
pub struct Lines(watch::Sender<Waiting>);

#[derive(Default)]
struct Waiting {
    issued: u64,
    tickets: Vec<(String, u64)>,
}

pub struct Ticket<'a> {
    lines: &'a Lines,
    line: String,
    number: u64,
}

impl Lines {
    pub fn join(&self, line: String) -> Ticket<'_> {
        let mut number = 0;
        self.0.send_if_modified(|waiting| {
            waiting.issued += 1;
            number = waiting.issued;
            waiting.tickets.push((line.clone(), number));
            false
        });
        Ticket { lines: self, line, number }
    }

    pub fn is_empty(&self, line: &str) -> bool {
        self.0.borrow().first_in(line).is_none()
    }
}

impl Waiting {
    fn first_in(&self, line: &str) -> Option<u64> {
        self.tickets.iter().find(|(name, _)| name == line).map(|(_, number)| *number)
    }
}

impl Ticket<'_> {
    /// It needs no deadline, since each turn before it has one.
    pub async fn reach_front(&self) {
        let _ = self.lines.0.subscribe().wait_for(|waiting| waiting.first_in(&self.line) == Some(self.number)).await;
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.lines.0.send_modify(|waiting| waiting.tickets.retain(|(_, number)| *number != self.number));
    }
}
