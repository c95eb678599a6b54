//! Mail that waits for its reader. When there is too much, letters give way to one `Missed`.

use std::collections::VecDeque;

use greenroom_domain::ports::{Epoch, Mail};
use parking_lot::Mutex;
use tokio::sync::Notify;

const MOST_LETTERS: usize = 4096;
/// A letter is taken if less than this is waiting, whatever its own size.
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Mailbox {
    waiting: Mutex<Waiting>,
    arrived: Notify,
}

#[derive(Default)]
struct Waiting {
    reader: Option<Epoch>,
    mail: VecDeque<Mail>,
    bytes: usize,
}

impl Mailbox {
    /// Drops what was for the epoch before.
    pub fn open_for(&self, reader: Epoch) {
        *self.waiting.lock() = Waiting { reader: Some(reader), ..Waiting::default() };
    }

    pub fn put(&self, reader: Epoch, mail: Mail) {
        let mut waiting = self.waiting.lock();
        let is_full = waiting.mail.len() >= MOST_LETTERS || waiting.bytes >= MOST_BYTES;
        let mail = if is_full && matches!(mail, Mail::Letter { .. }) { Mail::Missed } else { mail };
        if waiting.reader == Some(reader) && (matches!(mail, Mail::Letter { .. }) || !waiting.mail.contains(&mail)) {
            waiting.bytes += size(&mail);
            waiting.mail.push_back(mail);
            self.arrived.notify_one();
        }
    }

    pub async fn take(&self) -> Mail {
        loop {
            if let Some(mail) = self.pop() {
                return mail;
            }
            self.arrived.notified().await;
        }
    }

    fn pop(&self) -> Option<Mail> {
        let mut waiting = self.waiting.lock();
        waiting.mail.pop_front().inspect(|mail| waiting.bytes -= size(mail))
    }
}

fn size(mail: &Mail) -> usize {
    if let Mail::Letter { text, .. } = mail { text.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_who_falls_behind_is_told_once_and_keeps_what_had_come() {
        let (mailbox, reader) = (Mailbox::default(), Epoch(1));
        let letter = |n: usize| Mail::Letter { from: Epoch(2), text: n.to_string() };
        mailbox.open_for(reader);
        (0..MOST_LETTERS + 9).map(letter).chain([Mail::Shelves, Mail::Shelves]).for_each(|it| mailbox.put(reader, it));
        let expected = (0..MOST_LETTERS).map(letter).chain([Mail::Missed, Mail::Shelves]);
        assert!(std::iter::from_fn(|| mailbox.pop()).eq(expected));
    }
}
