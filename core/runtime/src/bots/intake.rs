//! Where a gateway's events enter. Each is stored before the gateway counts it as delivered.
//!
//! Stops and deletions take effect here, ahead of every queue, so no backlog can delay or shed them.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_conversation::{Access, Service, may_be_reposted, serves};
use greenroom_domain::{ports::*, *};

use super::{Seat, arrivals::Version};
use crate::{
    Generation,
    channels::{self, Notice},
    cluster::Signal,
    outbox::Order,
    shared::{Shared, now},
};

const STORE_RETRY_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Intake {
    pub shared: Arc<Shared>,
    pub bot: BotKey,
    pub seat: Arc<Seat>,
}

#[async_trait]
impl EventSink for Intake {
    async fn accept(&self, event: DiscordEvent) {
        match event {
            DiscordEvent::Connected(connected) => {
                tracing::info!(bot = %self.bot, "{}", if connected { "connected" } else { "disconnected" });
                self.seat.extend_grace();
                if connected {
                    self.store_surely(|| async { self.load_hearing().await.map(drop) }).await;
                }
                self.shared.connections.send_replace(());
                self.stir_voice();
            }
            DiscordEvent::Voice => self.stir_voice(),
            // Boxed, so that a rare read's state is no part of every event's.
            DiscordEvent::NewSession => Box::pin(self.store_surely(|| self.begin_session())).await,
            // If the outbox has no room, Discord tells the person that the button failed.
            DiscordEvent::Tapped(tap) => drop(self.seat.outbox.try_send(Order::Tap(self.bot.clone(), tap))),
            // Not by way of the outbox, which a command may restart.
            DiscordEvent::Invoked(invocation) => {
                let features = self.shared.features.read().all.clone();
                features.iter().for_each(|feature| feature.invoked(&self.seat.link, &invocation));
            }
            DiscordEvent::Message(message) => {
                if message.text.starts_with(['!', '/']) && self.seat.link.is_connected() {
                    self.shared.arrivals.note_live(message.id);
                }
                self.store_surely(|| self.take(&message, self.shared.answerable_from())).await;
                // Before that, a new session's events may be ahead of a gap.
                if self.seat.link.is_connected() {
                    self.seat.hearing.advance(message.id);
                }
            }
            DiscordEvent::Deleted { place, messages } => {
                self.store_surely(|| self.delete(place, messages.clone())).await
            }
        }
    }

    async fn recall(&self, slot: &'static str) -> StoreResult<Option<String>> {
        self.shared.store.memo(self.seat.memo(slot)).await
    }

    async fn remember(&self, slot: &'static str, value: Option<String>) -> StoreResult<()> {
        self.shared.store.write_memo(self.shared.epoch(), self.seat.memo(slot), value, now()).await?;
        if slot == DIRECTORY {
            self.shared.broadcast(|| Signal::Directory(self.bot.clone()));
        }
        Ok(())
    }
}

impl Intake {
    /// While the store is unavailable the gateway waits here, so that it counts nothing as delivered that was not.
    pub(super) async fn store_surely<F: Future<Output = StoreResult<()>>>(&self, write: impl Fn() -> F) {
        loop {
            let stored = write().await;
            self.shared.watchdogs.observe_store(&stored);
            match stored {
                Err(StoreError::Unavailable(_)) => tokio::time::sleep(STORE_RETRY_EVERY).await,
                _ => return,
            }
        }
    }

    /// Returns whether the bot has connected before.
    async fn load_hearing(&self) -> StoreResult<bool> {
        match self.seat.link.account() {
            Some(account) => self.seat.hearing.load(&self.shared, account.id).await,
            None => Ok(false),
        }
    }

    async fn begin_session(&self) -> StoreResult<()> {
        if self.load_hearing().await? { self.backfill().await } else { Ok(()) }
    }

    pub(super) async fn take(&self, message: &Message, answerable_from: MessageId) -> StoreResult<()> {
        let generation = self.shared.generation();
        if message.place.is_dm() && self.welcomes(&generation, message) {
            self.load_hearing().await?;
            let (hearing, author) = (&self.seat.hearing, message.author.id());
            if hearing.is_correspondent(author) || !is_erased(&self.shared, message.id).await? {
                hearing.note_correspondent(&self.shared, author).await?;
            }
        }
        if message.is_blanked() {
            return self.note_blank(&generation, message).await;
        }
        let version = Version::of(message);
        let mut recent = self.shared.arrivals.lock(message.place.channel).await;
        if recent.covers(version, &self.bot) {
            return Ok(());
        }
        let seers = generation.bots.iter().filter(|bot| *bot.key() == self.bot || bot.seat.can_see(&message.place));
        let seen_by: Vec<BotKey> = seers.map(|bot| bot.key().clone()).collect();
        if generation.bots.iter().any(|bot| serves(&bot.spec, &message.place)) {
            admit(&self.shared, &generation, message.clone(), seen_by.clone(), answerable_from).await?;
        } else {
            // Of a channel that no bot serves, no text is kept.
            self.shared.note(About::of(message), &seen_by, Verdict::silent(Reason::OtherChannel)).await?;
        }
        recent.remember(version, seen_by);
        Ok(())
    }

    fn welcomes(&self, generation: &Generation, Message { place, author, .. }: &Message) -> bool {
        let access = Access { place, author, from_fleet: false, on_behalf_of: None };
        author.is_human()
            && generation.bot(&self.bot).is_some_and(|bot| access.check(&generation.fleet, &bot.spec).is_ok())
    }

    /// Another bot's copy may have the text, so this settles nothing.
    async fn note_blank(&self, generation: &Generation, message: &Message) -> StoreResult<()> {
        let reason = match generation.bot(&self.bot) {
            Some(_) if generation.is_fleet_account(message.author.id()) => return Ok(()),
            Some(bot) if !serves(&bot.spec, &message.place) => Reason::OtherChannel,
            Some(bot) if !bot.spec.message_content => Reason::ContentHidden,
            Some(_) => Reason::Blank,
            None => return Ok(()),
        };
        self.shared.note(About::of(message), std::slice::from_ref(&self.bot), Verdict::silent(reason)).await
    }

    fn stir_voice(&self) {
        if self.shared.generation().bot(&self.bot).is_some_and(|bot| bot.spec.voice.is_some()) {
            self.seat.tend_voice();
            self.shared.voice_states.send_replace(());
        }
    }

    async fn delete(&self, place: Place, messages: Vec<MessageId>) -> StoreResult<()> {
        self.shared.store.delete(self.shared.epoch(), place.channel, messages.clone()).await?;
        self.shared.recheck_everywhere();
        self.shared.channels.tell_if_awake(place.channel, Notice::Deleted(messages));
        Ok(())
    }
}

/// Obeys a message if it is a stop, stores it, and hands it to its channel.
pub async fn admit(
    shared: &Shared,
    generation: &Generation,
    message: Message,
    seen_by: Vec<BotKey>,
    answerable_from: MessageId,
) -> StoreResult<()> {
    let (about @ About { place, .. }, reposts) = (About::of(&message), &generation.fleet.reposts);
    obey_stop(shared, generation, &message).await?;
    let mut message = generation.redactor.mask_message(message);
    if Service::of(&message).is_some_and(|service| !service.is_on(reposts)) {
        message.application = None;
    } else if may_be_reposted(&message, reposts) {
        shared.arrivals.originals.lock().note(&message, now());
    }
    let (row, keep) = (generation.redactor.history_row(&message), generation.keep(&place));
    let copy = MessageCopy { seen_by: seen_by.clone(), message, row, keep, answerable_from };
    match shared.store.admit(shared.epoch(), copy).await? {
        Admission::Undecided(inbound) => channels::forward(shared, inbound).await,
        Admission::TooOld => shared.note(about, &seen_by, Verdict::silent(Reason::Expired)).await,
        Admission::Ours | Admission::NothingToDecide => Ok(()),
    }
}

pub(super) async fn obey_stop(shared: &Shared, generation: &Generation, message: &Message) -> StoreResult<()> {
    let Message { id, place, author, .. } = message;
    let Some(bots) = generation.stop_targets(message) else { return Ok(()) };
    let opened_by = (!generation.fleet.is_operator(author)).then_some(author.id());
    if opened_by.is_none() || !is_erased(shared, *id).await? {
        shared.store.stop(shared.epoch(), Stop { message: *id, channel: place.channel, opened_by, bots }).await?;
        shared.recheck_everywhere();
    }
    Ok(())
}

/// A resume or a backfill may bring a forgotten person's message again, and that must not store their id anew.
async fn is_erased(shared: &Shared, message: MessageId) -> StoreResult<bool> {
    Ok(shared.store.report(message).await?.is_some_and(|report| report.deleted && report.about.is_none()))
}
