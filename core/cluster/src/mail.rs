//! Signals and calls between nodes. Either may be lost, so what matters is in the store first.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use greenroom_domain::ports::{Epoch, Mail};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::{
    sync::{Notify, oneshot},
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{Node, Tenant, timing::renew_every};

const MOST_UNSENT: usize = 8192;
const MOST_ANSWERED_AT_ONCE: usize = 4096;
const ANSWER_WITHIN: Duration = Duration::from_secs(300);

type Answer = Result<Value, String>;

#[derive(Default)]
pub struct Post {
    pub has_missed: AtomicBool,
    unsent: Mutex<Vec<(Option<Epoch>, Letter)>>,
    written: Notify,
    awaited: Mutex<HashMap<u64, oneshot::Sender<Answer>>>,
    last_call: AtomicU64,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Letter {
    /// The roll has changed.
    Roll,
    /// The sender has had to drop letters.
    Dropped,
    Signal(Value),
    Call(u64, Value),
    Reply(u64, Answer),
}

struct Awaited<'a>(&'a Post, u64);

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.0.awaited.lock().remove(&self.1);
    }
}

impl Post {
    fn write(&self, to: Option<Epoch>, letter: Letter) {
        let mut unsent = self.unsent.lock();
        let entry = if unsent.len() < MOST_UNSENT { (to, letter) } else { (None, Letter::Dropped) };
        if unsent.last() != Some(&entry) {
            unsent.push(entry);
        }
        self.written.notify_one();
    }
}

impl Node {
    /// To one node, or else to all the others.
    pub fn tell(&self, to: Option<Epoch>, signal: &impl Serialize) {
        // A node that has only just joined may be missing from the view, so it is told all the same.
        if let Ok(signal) = serde_json::to_value(signal) {
            self.post.write(to, Letter::Signal(signal));
        }
    }

    /// It fails as soon as the other node is late.
    pub async fn call<A: DeserializeOwned>(
        &self,
        to: Epoch,
        request: &(impl Serialize + Sync),
        within: Duration,
    ) -> Result<A, String> {
        let name = self.view().node(to).map(|node| node.card.name.clone()).ok_or("that node has left the cluster")?;
        let request = serde_json::to_value(request).map_err(|error| error.to_string())?;
        let (id, (reply, replied)) = (self.post.last_call.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.post.awaited.lock().insert(id, reply);
        let (_awaited, mut views) = (Awaited(&self.post, id), self.views());
        self.post.write(Some(to), Letter::Call(id, request));
        let answer = tokio::select! {
            biased;
            replied = timeout(within, replied) => replied.ok().and_then(Result::ok),
            _ = views.wait_for(|view| !view.is_responsive(to)) => None,
            why = self.lapse() => return Err(format!("node {} has no lease: {why}", self.name)),
        };
        let answer = answer.ok_or_else(|| format!("node {name} did not answer"))??;
        serde_json::from_value(answer).map_err(|_| format!("node {name} answered as another release does"))
    }

    pub(crate) fn announce_roll(&self) {
        self.post.write(None, Letter::Roll);
    }

    /// All that waits for one address goes as one batch.
    pub(crate) async fn send_mail(&self) -> ! {
        // A crash may have taken a batch with it.
        self.post.write(None, Letter::Dropped);
        loop {
            let mut batches: BTreeMap<Option<Epoch>, Vec<Letter>> = BTreeMap::new();
            for (to, letter) in std::mem::take(&mut *self.post.unsent.lock()) {
                batches.entry(to).or_default().push(letter);
            }
            for (to, letters) in batches {
                let Ok(text) = serde_json::to_string(&letters) else { continue };
                if let Err(error) = self.commons.send(self.epoch(), to, text).await {
                    tracing::debug!(%error, "letters to other nodes are lost");
                    self.post.write(None, Letter::Dropped);
                    sleep(renew_every(self.lease)).await;
                }
            }
            self.post.written.notified().await;
        }
    }

    pub(crate) async fn read_mail<T: Tenant>(self: &Arc<Self>, tenant: &Arc<T>) -> ! {
        let mut answering = JoinSet::new();
        loop {
            let mail = self.commons.receive().await;
            while answering.try_join_next().is_some() {}
            match mail {
                Mail::Shelves => self.feed.stir(),
                Mail::Missed => self.open(tenant, &mut answering, self.epoch(), Letter::Dropped),
                Mail::Letter { from, text } => {
                    // One by one, since a later release may send some that this one does not know.
                    let letters: Vec<Value> = serde_json::from_str(&text).unwrap_or_default();
                    let letters = letters.into_iter().filter_map(|letter| serde_json::from_value(letter).ok());
                    letters.for_each(|letter| self.open(tenant, &mut answering, from, letter));
                }
            }
        }
    }

    fn open<T: Tenant>(self: &Arc<Self>, tenant: &Arc<T>, answering: &mut JoinSet<()>, from: Epoch, letter: Letter) {
        match letter {
            Letter::Roll => self.stir(),
            Letter::Dropped => {
                self.post.has_missed.store(true, Ordering::Relaxed);
                self.feed.stir();
                self.stir();
            }
            Letter::Signal(signal) if self.is_at_work() => tenant.hear(signal),
            Letter::Signal(_) => {}
            Letter::Reply(id, answer) => drop(self.post.awaited.lock().remove(&id).map(|reply| reply.send(answer))),
            Letter::Call(id, _) if !self.is_at_work() || answering.len() >= MOST_ANSWERED_AT_ONCE => {
                let refusal = format!("node {} is starting or overloaded", self.name);
                self.post.write(Some(from), Letter::Reply(id, Err(refusal)));
            }
            Letter::Call(id, request) => {
                let (node, tenant) = (self.clone(), tenant.clone());
                answering.spawn(async move {
                    let answer = tokio::select! {
                        biased;
                        _ = node.lapse() => return,
                        answer = timeout(ANSWER_WITHIN, tenant.answer(request)) => answer,
                    };
                    let answer = answer.unwrap_or_else(|_| Err(format!("node {} took too long", node.name)));
                    node.post.write(Some(from), Letter::Reply(id, answer));
                });
            }
        }
    }
}
