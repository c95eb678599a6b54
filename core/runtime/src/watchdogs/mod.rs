//! How the rest of the fleet tells the watchdogs what it sees. They alert the log and the ops channel.

mod alarms;
mod concern;
mod deafness;
mod nodes;
mod patrols;
pub mod quarantine;
mod watchdog;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

pub use concern::Concern;
use greenroom_domain::{
    Trouble,
    ports::{StoreError, StoreResult},
};
use greenroom_supervise::Address;
use greenroom_turn::Peer;
use parking_lot::Mutex;
pub use watchdog::spec;

use self::alarms::Alarms;
use crate::Generation;

const MAILBOX: usize = 256;

struct Observation {
    subject: String,
    trouble: Option<String>,
}

/// A watchdog's address, and its memory of what it has said.
struct Post {
    address: Address<Observation>,
    alarms: Mutex<Alarms>,
    /// Until it has been told of any trouble, news that all is well need not reach it.
    has_seen_trouble: AtomicBool,
}

pub struct Watchdogs {
    posts: [Post; Concern::ALL.len()],
    is_node: bool,
    /// As what this node last found each of the features' subjects in trouble.
    duties: Mutex<BTreeMap<String, Peer>>,
}

impl Watchdogs {
    pub fn new(is_node: bool) -> Self {
        let post =
            |_| Post { address: Address::new(MAILBOX), alarms: Mutex::default(), has_seen_trouble: false.into() };
        Self { posts: Concern::ALL.map(post), is_node, duties: Mutex::default() }
    }

    /// No `trouble` means that `subject` is well. A watchdog that is behind misses it; the log has the event itself.
    pub fn observe(&self, concern: Concern, subject: &str, trouble: Option<String>) {
        let post = self.post(concern);
        if trouble.is_some() {
            post.has_seen_trouble.store(true, Ordering::Relaxed);
        }
        if post.has_seen_trouble.load(Ordering::Relaxed) {
            let _ = post.address.try_send(Observation { subject: subject.into(), trouble });
        }
    }

    pub fn observe_as(&self, peer: Peer, subject: &str, trouble: Option<String>) {
        if trouble.is_some() {
            self.duties.lock().insert(subject.into(), peer);
        }
        self.observe(Concern::Features, subject, trouble);
    }

    /// Only the node that has the work can see it recover, so the others end their alerts, and announce nothing.
    pub fn hand_over(&self, is: impl Fn(&Peer) -> bool) {
        for concern in Concern::ALL {
            let peer = |subject: &str| match concern {
                Concern::Features => self.duties.lock().get(subject).cloned(),
                _ => concern.is_the_holders().then(|| Peer::HolderOf(subject.into())),
            };
            self.post(concern).alarms.lock().silence(|subject| peer(subject).is_some_and(|peer| !is(&peer)));
        }
    }

    pub fn observe_store<T>(&self, result: &StoreResult<T>) {
        match result {
            // A node joins again by itself, and the lead reports one that does not.
            Err(StoreError::Fenced) if self.is_node => {}
            Err(error) => {
                tracing::error!(%error, "the store failed");
                self.observe(Concern::Store, "the store", Some(error.to_string()));
            }
            Ok(_) if self.is_standing(Concern::Store, "the store") => self.observe(Concern::Store, "the store", None),
            Ok(_) => {}
        }
    }

    pub fn troubles(&self) -> Vec<Trouble> {
        let mut troubles = Vec::new();
        for concern in Concern::ALL {
            let trouble = |(subject, text): (&str, &str)| Trouble {
                watchdog: concern.name().into(),
                subject: subject.into(),
                text: text.into(),
            };
            troubles.extend(self.post(concern).alarms.lock().standing().map(trouble));
        }
        troubles
    }

    pub fn forget_departed(&self, generation: &Generation) {
        for concern in Concern::ALL {
            self.post(concern).alarms.lock().retain(|subject| concern.still_has(subject, generation));
        }
    }

    /// A patrol's whole finding. A subject that is left out is well, and one with no trouble is in between.
    fn survey(&self, concern: Concern, findings: BTreeMap<String, Option<String>>) {
        let standing: Vec<String> =
            self.post(concern).alarms.lock().standing().map(|(subject, _)| subject.into()).collect();
        standing
            .iter()
            .filter(|subject| !findings.contains_key(*subject))
            .for_each(|well| self.observe(concern, well, None));
        for (subject, trouble) in
            findings.into_iter().filter(|(subject, trouble)| trouble.is_some() && !standing.contains(subject))
        {
            self.observe(concern, &subject, trouble);
        }
    }

    fn is_standing(&self, concern: Concern, subject: &str) -> bool {
        self.post(concern).alarms.lock().standing().any(|(standing, _)| standing == subject)
    }

    fn post(&self, concern: Concern) -> &Post {
        &self.posts[concern as usize]
    }
}
