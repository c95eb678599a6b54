//! The order of a channel's turns. A place is given up by dropping it, so a crash cannot block the line.

use std::collections::VecDeque;

use greenroom_domain::{MessageId, Turn};
use tokio::sync::{oneshot, watch};

/// A turn's cause and rank, on which all nodes agree.
pub type Position = (MessageId, u32);

#[derive(Clone)]
pub struct Line(watch::Sender<Queue>);

struct Queue {
    /// Turns stand by position and not by arrival. Otherwise two nodes could each wait for the other.
    is_sorted: bool,
    issued: u64,
    waiting: VecDeque<(u64, Position)>,
}

pub struct Ticket {
    line: Line,
    number: u64,
}

pub fn position(turn: &Turn) -> Position {
    (turn.key.cause, turn.rank)
}

impl Line {
    pub fn new(is_sorted: bool) -> Self {
        Self(watch::Sender::new(Queue { is_sorted, issued: 0, waiting: VecDeque::new() }))
    }

    pub fn join(&self, position: Position) -> Ticket {
        let mut number = 0;
        // Joining moves nobody forward, so it wakes nobody.
        self.0.send_if_modified(|queue| {
            queue.issued += 1;
            number = queue.issued;
            let index = queue.waiting.partition_point(|(_, other)| !queue.is_sorted || *other <= position);
            queue.waiting.insert(index, (number, position));
            false
        });
        Ticket { line: self.clone(), number }
    }

    pub async fn tell_when_past(self, position: Position, mut done: oneshot::Sender<()>) {
        let mut queues = self.0.subscribe();
        let is_past = tokio::select! {
            _ = queues.wait_for(|queue| queue.waiting.iter().all(|(_, other)| *other > position)) => true,
            () = done.closed() => false,
        };
        if is_past {
            let _ = done.send(());
        }
    }
}

impl Ticket {
    pub async fn reach_front(&self) {
        let is_first = |queue: &Queue| queue.waiting.front().is_some_and(|(first, _)| *first == self.number);
        let _ = self.line.0.subscribe().wait_for(is_first).await;
    }

    pub fn give_way(&self) {
        self.line.0.send_modify(|queue| queue.waiting.retain(|(number, _)| *number != self.number));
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
        let line = Line::new(false);
        let [first, second, third] =
            [line.join((MessageId(0), 0)), line.join((MessageId(0), 0)), line.join((MessageId(0), 0))];
        drop(second);
        assert_eq!([&first, &third].map(|ticket| ticket.reach_front().now_or_never()), [Some(()), None]);
        first.give_way();
        assert_eq!(third.reach_front().now_or_never(), Some(()));
    }
}
