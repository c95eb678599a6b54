//! A bounded mailbox that outlives the actor behind it.
//!
//! ractor's own mailbox is unbounded and dies with its actor, so it carries only one empty signal for each message
//! that waits here.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use ractor::ActorRef;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::host::Signal;

pub struct Address<M>(Arc<Mailbox<M>>);

/// The mailbox was full. The message comes back, so that the sender can shed it with a reason.
#[derive(Debug)]
pub struct Undelivered<M>(pub M);

struct Mailbox<M> {
    capacity: usize,
    room: Semaphore,
    waiting: Mutex<Waiting<M>>,
}

struct Waiting<M> {
    messages: VecDeque<M>,
    reader: Option<ActorRef<Signal>>,
}

impl<M: Send + 'static> Address<M> {
    /// Messages may be sent before any actor reads them.
    pub fn new(capacity: usize) -> Self {
        let waiting = Mutex::new(Waiting { messages: VecDeque::new(), reader: None });
        Self(Arc::new(Mailbox { capacity, room: Semaphore::new(capacity), waiting }))
    }

    pub fn try_send(&self, message: M) -> Result<(), Undelivered<M>> {
        self.push(self.0.room.try_acquire().ok(), message)
    }

    /// Waits for room, for at most `patience`.
    pub async fn send(&self, message: M, patience: Duration) -> Result<(), Undelivered<M>> {
        let room = tokio::time::timeout(patience, self.0.room.acquire()).await;
        self.push(room.ok().and_then(Result::ok), message)
    }

    pub fn depth(&self) -> usize {
        self.0.waiting.lock().messages.len()
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn push(&self, room: Option<SemaphorePermit<'_>>, message: M) -> Result<(), Undelivered<M>> {
        let Some(room) = room else { return Err(Undelivered(message)) };
        room.forget();
        let mut waiting = self.0.waiting.lock();
        waiting.messages.push_back(message);
        if let Some(reader) = &waiting.reader {
            Signal::Mail.send(reader);
        }
        Ok(())
    }

    pub(crate) fn take(&self) -> Option<M> {
        let message = self.0.waiting.lock().messages.pop_front()?;
        self.0.room.add_permits(1);
        Some(message)
    }
}

impl<M> Clone for Address<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// An address with its message type erased.
pub(crate) trait AnyAddress: Send + Sync {
    fn attach(&self, reader: ActorRef<Signal>);
    fn depth(&self) -> usize;
    fn capacity(&self) -> usize;
}

impl<M: Send + 'static> AnyAddress for Address<M> {
    fn attach(&self, reader: ActorRef<Signal>) {
        let mut waiting = self.0.waiting.lock();
        waiting.messages.iter().for_each(|_| Signal::Mail.send(&reader));
        waiting.reader = Some(reader);
    }

    fn depth(&self) -> usize {
        Address::depth(self)
    }

    fn capacity(&self) -> usize {
        self.0.capacity
    }
}
