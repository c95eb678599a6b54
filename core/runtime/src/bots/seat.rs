//! A bot's presence in Discord. It passes from one generation to the next for as long as its login is the same.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use greenroom_domain::{
    Place, UserId,
    ports::{DiscordLink, DiscordLinks, Login},
};
use greenroom_supervise::Address;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::hearing::Hearing;
use crate::{
    outbox::{self, LastReactions, Order},
    shared::Shared,
};

/// How long work waits for a bot that is connecting, before it goes on without its gateway.
const GRACE: Duration = Duration::from_secs(30);

pub struct Seat {
    pub login: Login,
    /// Names the token in a lease.
    pub token_digest: String,
    pub link: Arc<dyn DiscordLink>,
    pub outbox: Address<Order>,
    /// The `bot` actor.
    pub keeper: Address<()>,
    pub hearing: Hearing,
    /// Why it has stopped for good.
    pub parked: Mutex<Option<String>>,
    /// Another node runs its token under another name, and that bot answers for the account.
    pub is_shadowed: AtomicBool,
    pub last_reactions: LastReactions,
    pub warned_of_reactions: AtomicBool,
    grace_ends: Mutex<Instant>,
    user: OnceLock<UserId>,
}

impl Seat {
    pub fn new(discord: &dyn DiscordLinks, login: Login) -> Self {
        Self {
            link: discord.link(login.clone()),
            token_digest: digest(&[login.token.expose()]),
            login,
            outbox: Address::new(outbox::MAILBOX),
            keeper: Address::new(1),
            hearing: Hearing::default(),
            parked: None.into(),
            is_shadowed: false.into(),
            last_reactions: LastReactions::default(),
            warned_of_reactions: false.into(),
            user: OnceLock::new(),
            grace_ends: Mutex::new(Instant::now() + GRACE),
        }
    }

    /// Has the bot look again at which servers need a voice session. If its mailbox is full, it has yet to look.
    pub fn tend_voice(&self) {
        let _ = self.keeper.try_send(());
    }

    pub fn is_parked(&self) -> bool {
        self.parked.lock().is_some()
    }

    pub fn can_see(&self, place: &Place) -> bool {
        self.link.can_see(place) && !self.is_parked()
    }

    /// Known once it has connected. A token never changes its account.
    pub fn user(&self) -> Option<UserId> {
        self.user.get().copied().or_else(|| self.link.account().map(|account| *self.user.get_or_init(|| account.id)))
    }

    /// Whether it is known not to be in this place's server. Such a bot has no part in what is said there.
    pub fn is_stranger_to(&self, place: &Place) -> bool {
        place.server.is_some_and(|server| !self.link.is_in(server) && self.link.is_connected())
    }

    /// It has just lost its connection, or is making progress towards one.
    pub fn extend_grace(&self) {
        *self.grace_ends.lock() = Instant::now() + GRACE;
    }

    /// Until when it is worth waiting for. Absent if it is connected, parked or long overdue.
    pub fn awaited_until(&self) -> Option<Instant> {
        let ends = *self.grace_ends.lock();
        (!self.link.is_connected() && !self.is_parked() && Instant::now() < ends).then_some(ends)
    }

    /// Quotas belong to the token, and a session to the intents too, so the link's slots tell those apart themselves.
    pub fn memo(&self, slot: &str) -> String {
        format!("link/{}/{slot}", digest(&[&self.login.api_url, self.login.token.expose()]))
    }

    /// Closes the gateway, and saves all that the next process needs to go on from here.
    pub async fn suspend(&self, shared: &Shared) {
        self.link.suspend().await;
        shared.watchdogs.observe_store(&self.hearing.save(shared).await);
    }

    /// Drops what another node may change or has changed, so that it is read again.
    pub async fn vacate(&self) {
        self.link.abandon().await;
        self.hearing.unload();
        self.is_shadowed.store(false, Ordering::Relaxed);
        *self.parked.lock() = None;
        self.extend_grace();
    }

    /// No node is going to connect it.
    pub fn end_grace(&self) {
        *self.grace_ends.lock() = Instant::now();
    }
}

fn digest(parts: &[&str]) -> String {
    let digest = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part)).finalize();
    digest.iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}
