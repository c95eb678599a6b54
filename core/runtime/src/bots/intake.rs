//! Where a gateway's events enter. Each is stored before the gateway counts it as delivered.
//!
//! Stops and deletions take effect here, ahead of every queue, so no backlog can delay or shed them.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_conversation::serves;
use greenroom_domain::{ports::*, *};

use super::arrivals::Version;
use crate::{
    Generation,
    channels::{self, Notice},
    shared::{Shared, now},
};

pub struct Intake {
    pub shared: Arc<Shared>,
    pub bot: BotKey,
}

#[async_trait]
impl EventSink for Intake {
    async fn accept(&self, event: DiscordEvent) {
        let stored = match event {
            DiscordEvent::Connected(connected) => {
                tracing::info!(bot = %self.bot, "{}", if connected { "connected" } else { "disconnected" });
                self.shared.connections.send_replace(());
                return;
            }
            DiscordEvent::Message(message) => self.take(*message).await,
            DiscordEvent::Deleted { place, messages } => self.delete(place, messages).await,
        };
        self.shared.watchdogs.observe_store(&stored);
    }
}

impl Intake {
    async fn take(&self, message: Message) -> StoreResult<()> {
        let generation = self.shared.generation();
        if message.is_blanked() {
            return self.note_blank(&generation, &message).await;
        }
        let version = Version::of(&message);
        let mut recent = self.shared.arrivals.lock(message.place.channel).await;
        if recent.covers(version, &self.bot) {
            return Ok(());
        }
        let seers = generation.bots.iter().filter(|bot| *bot.key() == self.bot || bot.seat.can_see(&message.place));
        let seen_by: Vec<BotKey> = seers.map(|bot| bot.key().clone()).collect();
        if generation.bots.iter().any(|bot| serves(&bot.spec, &message.place)) {
            self.admit(&generation, message, seen_by.clone()).await?;
        } else {
            // Of a channel that no bot serves, no text is kept.
            self.note(message.id, &seen_by, Reason::OtherChannel).await?;
        }
        recent.remember(version, seen_by);
        Ok(())
    }

    async fn admit(&self, generation: &Generation, message: Message, seen_by: Vec<BotKey>) -> StoreResult<()> {
        let Shared { store, epoch, .. } = &*self.shared;
        let (id, author, place) = (message.id, message.author.id(), message.place);
        if let Some(bots) = generation.stop_targets(&message) {
            let opened_by = (!generation.fleet.operators.contains(&author)).then_some(author);
            store.stop(*epoch, Stop { message: id, channel: place.channel, opened_by, bots }).await?;
            self.shared.rechecks.send_replace(());
        }
        let message = generation.redactor.mask_message(message);
        let (row, keep) = (generation.redactor.history_row(&message), generation.keep(&place));
        match store.admit(*epoch, MessageCopy { seen_by: seen_by.clone(), message, row, keep, now: now() }).await? {
            Admission::Undecided(inbound) => channels::forward(&self.shared, inbound).await,
            Admission::TooOld => self.note(id, &seen_by, Reason::Expired).await,
            Admission::Ours | Admission::NothingToDecide => Ok(()),
        }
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
        self.note(message.id, std::slice::from_ref(&self.bot), reason).await
    }

    async fn note(&self, message: MessageId, bots: &[BotKey], reason: Reason) -> StoreResult<()> {
        let decisions =
            bots.iter().map(|bot| Decision { bot: bot.clone(), verdict: Verdict::silent(reason) }).collect();
        self.shared.announce(message, self.shared.store.note(self.shared.epoch, message, decisions).await?);
        Ok(())
    }

    async fn delete(&self, place: Place, messages: Vec<MessageId>) -> StoreResult<()> {
        self.shared.store.delete(self.shared.epoch, place.channel, messages.clone()).await?;
        self.shared.rechecks.send_replace(());
        self.shared.channels.tell_if_awake(place.channel, Notice::Deleted(messages));
        Ok(())
    }
}
