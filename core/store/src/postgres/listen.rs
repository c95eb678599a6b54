//! The thread that hears one epoch's mail.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{Epoch, MOST_NODES, Mail, StoreResult};
use tokio::sync::{Notify, mpsc, watch};

use super::{
    dial::Database,
    fault::{Fault, SILENT, Tried},
    line::Line,
    mailbox::Mailbox,
    number,
    pool::Pool,
    post::{Content, HISTORY, Notice, SHELVES},
};
use crate::engine::PATIENCE;

const BACKLOG: usize = 4096;
/// After so long a silence, the connection is tested.
const QUIET: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(100);

/// Listening ends when this is dropped.
pub struct Listener {
    _wanted: watch::Sender<()>,
}

struct Ear {
    epoch: Epoch,
    mailbox: Arc<Mailbox>,
    history_news: Arc<Notify>,
    wanted: watch::Receiver<()>,
    /// The number of the last notice from each sender.
    heard: BTreeMap<Epoch, u64>,
}

impl Listener {
    pub fn start(
        database: &Arc<Database>,
        epoch: Epoch,
        mailbox: Arc<Mailbox>,
        history_news: Arc<Notify>,
    ) -> StoreResult<Self> {
        let (_wanted, wanted) = watch::channel(());
        mailbox.open_for(epoch);
        let mut ear = Ear { epoch, mailbox, history_news, wanted, heard: BTreeMap::new() };
        Pool::start(database, 1)?.offer(move |line| {
            while ear.wanted.has_changed().is_ok()
                && let Err(error) = line.once(|line| ear.listen(line))
            {
                tracing::debug!(%error, "listening to the other nodes was interrupted");
                std::thread::sleep(PAUSE);
            }
        });
        Ok(Self { _wanted })
    }
}

impl Ear {
    /// Until the connection fails, or it is no longer wanted.
    fn listen(&mut self, line: &mut Line) -> Tried<()> {
        let (sender, mut payloads) = mpsc::channel(BACKLOG);
        (line.notifications, line.deadline) = (Some(sender), Instant::now() + PATIENCE);
        line.query("SELECT listen_as($1)", &[&number(self.epoch)])?;
        // So that the channel closes with the connection.
        line.notifications = None;
        self.mailbox.put(self.epoch, Mail::Missed);
        self.history_news.notify_one();
        loop {
            let heard = line.runtime.block_on(async {
                tokio::select! {
                    _ = self.wanted.changed() => None,
                    heard = tokio::time::timeout(QUIET, payloads.recv()) => Some(heard),
                }
            });
            line.deadline = Instant::now() + PATIENCE;
            match heard {
                None => return Ok(()),
                Some(Ok(None)) => return Err(Fault::Passing(SILENT.into())),
                Some(Ok(Some(payload))) => Notice::parse(&payload).map_or(Ok(()), |notice| self.hear(line, notice))?,
                Some(Err(_)) => line.script("")?,
            }
        }
    }

    fn hear(&mut self, line: &mut Line, Notice { from, is_to_all, number, content }: Notice) -> Tried<()> {
        if (is_to_all && from == self.epoch) || self.heard.get(&from) >= Some(&number) {
            return Ok(());
        }
        self.heard.insert(from, number);
        if self.heard.len() > 4 * MOST_NODES {
            self.heard.pop_first();
        }
        let mail = match content {
            Content::Letter(text) => Mail::Letter { from, text },
            Content::LongLetter(id) => {
                match line.query("SELECT body FROM letters WHERE id = $1::text::uuid", &[&id])?.pop() {
                    Some(row) => Mail::Letter { from, text: String::from_utf8_lossy(row.try_get(0)?).into_owned() },
                    None => Mail::Missed,
                }
            }
            Content::Nudges(nudges) => {
                if nudges & HISTORY != 0 {
                    self.history_news.notify_one();
                }
                if nudges & SHELVES == 0 {
                    return Ok(());
                }
                Mail::Shelves
            }
        };
        self.mailbox.put(self.epoch, mail);
        Ok(())
    }
}
