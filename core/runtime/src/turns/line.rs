//! The order of a channel's turns. A place is given up by dropping it, so a crash cannot block the line.

use std::collections::VecDeque;

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Line(watch::Sender<Queue>);

#[derive(Default)]
struct Queue {
    issued: u64,
    waiting: VecDeque<u64>,
}

pub struct Ticket {
    line: Line,
    number: u64,
}

impl Line {
    pub fn join(&self) -> Ticket {
        let mut number = 0;
        // Joining moves nobody forward, so it wakes nobody.
        self.0.send_if_modified(|queue| {
            queue.issued += 1;
            number = queue.issued;
            queue.waiting.push_back(number);
            false
        });
        Ticket { line: self.clone(), number }
    }
}

impl Ticket {
    pub async fn reach_front(&self) {
        let _ = self.line.0.subscribe().wait_for(|queue| queue.waiting.front() == Some(&self.number)).await;
    }

    pub fn give_way(&self) {
        self.line.0.send_modify(|queue| queue.waiting.retain(|number| *number != self.number));
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.give_way();
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn one_who_leaves_from_the_middle_lets_nobody_past_the_front() {
        let line = Line::default();
        let [first, second, third] = [line.join(), line.join(), line.join()];
        drop(second);
        assert_eq!([&first, &third].map(|ticket| ticket.reach_front().now_or_never()), [Some(()), None]);
        first.give_way();
        assert_eq!(third.reach_front().now_or_never(), Some(()));
    }
}
